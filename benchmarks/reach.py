"""The reaching experiment through the nodes, against its targets: docs/benchmarks/reach.md."""

import argparse
import shutil
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

import sctrnn_ros
from benchmarks.markdown import print_markdown
from benchmarks.workers import worker_pool
from sctrnn_ros.experiments.reach.experiment import perform, teach
from sctrnn_ros.experiments.reach.score import Trial, score
from sctrnn_ros.experiments.volume.demo import VolumeDemo
from sctrnn_ros.sim.scene import read_scene

SPREAD_RATIO = 0.5


class Protocol(NamedTuple):
    """What is taught, and the share of touches and the 95th percentile (mm) that it must reach."""

    seeds: int
    teaching: dict[str, Any]
    touches: float
    miss: float = np.inf
    miss_with_no_noise: float | None = None


PROTOCOLS = {
    "demo": Protocol(5, {"demonstrations": 1}, touches=0.99, miss=5, miss_with_no_noise=3),
    "paper": Protocol(1, {"demonstrations": 10}, touches=0.99, miss=5),
    "volume": Protocol(
        5,
        {"demonstrations": 1, "reaches": VolumeDemo.taught_reaches, "scene": VolumeDemo.scene},
        0.95,
    ),
}
PLACES, REACHES = 5, 10


def taught_bags(name: str, out: Path, seed: int) -> Path:
    """Return the folder of a protocol's demonstrations, teaching unless an earlier run has."""
    bags = out / f"{name}_{seed}"
    if not bags.exists():
        out.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=out) as draft:
            teach(Path(draft, "bags"), seed=seed, **PROTOCOLS[name].teaching)
            Path(draft, "bags").rename(bags)
    return bags


def experiment(name: str, out: Path, seed: int) -> list[Trial]:
    """Teach, train and reach at random places: with noise and, if that has a target, without."""
    bags = taught_bags(name, out, seed)
    path = bags.with_suffix(".safetensors")
    if name == "volume":
        demo = VolumeDemo(out, seed=seed)
        demo.bags, demo.model_file = bags, path
        demo.learn().save(path)
        return [demo.trial()]
    sctrnn_ros.train(sctrnn_ros.read(bags), seed=seed).save(path)
    first, *_, last = read_scene().taught
    shares = np.sort(np.random.default_rng(seed).random((PLACES, 1)), axis=0)
    places = list(map(tuple, (first + shares * np.subtract(last, first)).tolist()))
    noises = (1, 0) if PROTOCOLS[name].miss_with_no_noise else (1,)
    return [perform(path, reaches=REACHES, places=places, noise=x, seed=seed) for x in noises]


def main() -> None:
    """Print the table, and fail if a target is missed."""
    parser = argparse.ArgumentParser(description="Measure the simulated robot's reaching.")
    add = parser.add_argument
    add("protocol", choices=PROTOCOLS)
    add("--out", type=Path, default="out/reach", help="bags found here are used again")
    add("--seeds", type=int, help="how many; default: the protocol's")
    add("--first-seed", type=int, default=0)
    add("--model", type=Path, help="copy the first seed's model here")
    args = parser.parse_args()
    protocol = PROTOCOLS[args.protocol]
    seeds = range(args.first_seed, args.first_seed + (args.seeds or protocol.seeds))
    with worker_pool() as pool:
        found = list(pool.map(partial(experiment, args.protocol, args.out), seeds))
    if args.model:
        shutil.copy(args.out / f"{args.protocol}_{seeds[0]}.safetensors", args.model)

    rows, met = [], []
    limits = {"1": protocol.miss, "0": protocol.miss_with_no_noise}
    for (noise, limit), trials in zip(limits.items(), zip(*found, strict=True), strict=False):
        reaches = [reach for trial in trials for run in trial.runs for reach in run.reaches()]
        touches = sum(reach.touched for reach in reaches)
        median, worst = 1000 * np.percentile([reach.miss for reach in reaches], (50, 95))
        rows.append([noise, f"{touches} of {len(reaches)}", f"{median:.1f} mm", f"{worst:.1f} mm"])
        met += [touches >= protocol.touches * len(reaches), worst <= limit]
    print_markdown(("Noise", "Touches", "Median miss", "95th percentile"), rows)
    result = score([trials[0] for trials in found])
    print(*result.sentences(), sep="\n")
    met.append(result.second_reach_touches == result.jumps)
    met.append(result.spread_at_touch < SPREAD_RATIO * result.spread_at_retreat)
    sys.exit(None if all(met) else "A target is missed.")


if __name__ == "__main__":
    main()
