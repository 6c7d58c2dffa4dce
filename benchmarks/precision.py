"""Default training on scripted and recorded tasks: how precise and how smooth its rollouts are."""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.markdown import print_markdown
from benchmarks.tasks import pick, reach, recorded
from benchmarks.tasks.measuring import run_picks, run_reaches
from benchmarks.workers import worker_pool
from sctrnn_ros.cli.arguments import at_least, names
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.motion import step_size
from sctrnn_ros.network.generation import sample
from sctrnn_ros.network.model import Model
from sctrnn_ros.sim.teacher import PERIOD
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.trainer import train

TAUGHT = 6
Figures = dict[str, float]


def reaching(seed: int, rate: int, *, volume: bool, scatter: float = 0.001) -> Figures:
    """At 2 Hz it has the paper's settings. Misses are in millimetres."""
    rng = np.random.default_rng(seed)
    places, sensed = (
        (reach.places(15, rng), reach.SENSED) if volume else (reach.LINE, reach.SENSED[:2])
    )
    teach = partial(reach.demonstrate, rng=rng, rate=rate, scatter=scatter)
    shown = [teach(x, reaches=5 if volume else 15) for x in places]
    paper = {"units": 30, "tau": 2.0} if rate == 2 else {}
    model = _train(shown, seed, joints=(*sensed, *reach.CHANNELS[3:]), sensed=sensed, **paper)
    plain, noisy = (1000 * run_reaches(model, places, noise=noise)[1] for noise in (0, 1))
    own = [reach.misses(teach(x, reaches=100).values, x, period=PERIOD * rate) for x in places[:3]]
    ratio = np.percentile(noisy, 95) / (1000 * np.percentile(np.concatenate(own), 95))
    return _misses(noisy, plain) | {"to the teacher": ratio} | manner(model, shown)


def picking(seed: int, rate: int) -> Figures:
    """Misses are in millimetres, and so is the farthest from home that a run ends."""
    rng = np.random.default_rng(seed)
    cubes = pick.places(rng)
    shown = [pick.demonstrate(cube, rng, rate=rate) for cube in cubes]
    model = _train(shown, seed, sensed=pick.SENSED)
    plain, noisy = (run_picks(model, cubes, noise=noise) for noise in (0, 1))
    home = np.linalg.norm(pick.hand(noisy[:, -1]) - pick.HOME, axis=1).max()
    misses = _misses(1000 * pick.misses(noisy), 1000 * pick.misses(plain))
    return misses | {"end": 1000 * home} | manner(model, shown)


def panda(seed: int, rate: int, *, path: Path, return_home: bool) -> Figures:
    """Six demonstrations teach, and the rollouts start where the other three do."""
    rng = np.random.default_rng(seed)
    task = recorded.read_task(path, rate=rate, return_home=return_home)
    taught, held_out = np.split(rng.permutation(task), [TAUGHT])
    shown, truth = recorded.demonstrations(taught, rate=rate), held_out.repeat(10, axis=0)
    model, steps = _train(shown, seed), task.shape[1] - 1
    runs = sample(model, steps=3 * steps, rng=rng, start=truth[:, 0]).values
    return {
        "distance": _apart(runs[:, :steps], truth[:, 1:]) / _apart(taught[:, None], held_out),
        "end": 10 * _apart(runs[:, -1], taught[:, -1].mean(axis=0)),
    } | manner(model, shown)


def main() -> None:
    """Print the range of each figure over the seeds."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.precision", description=__doc__)
    parser.add_argument("panda", type=Path, nargs="?", help="the folder of the Panda tasks")
    parser.add_argument("--rate", type=int, choices=(2, 10, 100), default=10)
    parser.add_argument("--seeds", type=at_least(1), default=5)
    parser.add_argument("--only", type=names, metavar="A,B", help="the tasks whose names begin so")
    args = parser.parse_args()
    tasks: dict[str, Callable[[int, int], Figures]] = {
        "line": partial(reaching, volume=False),
        "volume": partial(reaching, volume=True),
        "unsteady line": partial(reaching, volume=False, scatter=0.002),
        "unsteady volume": partial(reaching, volume=True, scatter=0.002),
        "pick": picking,
    }
    for home, path in product(
        (False, True), sorted(args.panda.glob("*.npy")) if args.panda else []
    ):
        tasks[path.stem + " and home" * home] = partial(panda, path=path, return_home=home)
    chosen = [name for name in tasks if name.startswith(tuple(args.only or [""]))]
    header = (
        "median",
        "95th",
        "95th, no noise",
        "to the teacher",
        "distance",
        "end",
        "acceleration",
        "passed",
    )
    with worker_pool() as pool:
        seeds, rates = range(args.seeds), [args.rate] * args.seeds
        pending = {name: pool.map(tasks[name], seeds, rates) for name in chosen}
        rows = ([name, *_cells(list(each), header)] for name, each in pending.items())
        print_markdown(("Task", *map(str.capitalize, header)), rows)


def _train(shown: Sequence[Demonstration], seed: int, **settings: Any) -> Model:
    return train(shown, Settings(seed=seed, **settings), threads=1)


def _misses(noisy: np.ndarray, plain: np.ndarray) -> Figures:
    median, worst = np.percentile(noisy, (50, 95), method="higher")
    return {"median": median, "95th": worst, "95th, no noise": np.percentile(plain, 95)}


def manner(model: Model, shown: Sequence[Demonstration]) -> Figures:
    """Measure the acceleration from the taught starts, until the motion is done."""
    joints = [name for name in model.driven if model.kinds.get(name) != "switch"]
    theirs = [each.values[:, list(map(each.channels.index, joints))] for each in shown]
    steps, starts = 2 * max(map(len, theirs)), model.starts.repeat(3, axis=0)
    trace = sample(model, steps=steps, rng=np.random.default_rng(0), start=starts)
    runs = trace.values[..., list(map(model.channels.index, joints))]
    ours = [run[~done] for run, done in zip(runs, trace.done, strict=True)]
    ratio = step_size(ours, order=2) / step_size(theirs, order=2)
    return {"acceleration": ratio, "passed": model.verdict.passed}


def _apart(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.linalg.norm(first - second, axis=-1).mean())


def _cells(results: list[Figures], header: Sequence[str]) -> list[str]:
    cells = []
    for key in header[:-1]:
        found, digits = (
            [x[key] for x in results if key in x],
            1 + (key in ("to the teacher", "distance", "acceleration")),
        )
        ends = dict.fromkeys(f"{end(found):.{digits}f}" for end in (min, max) if found)
        cells.append(" to ".join(ends))
    return [*cells, f"{sum(each['passed'] for each in results)} of {len(results)}"]


if __name__ == "__main__":
    main()
