"""What each mechanism of the learner is worth: the same tasks with one of them left out."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import sctrnn_ros
from benchmarks import cyclic
from benchmarks.markdown import print_markdown
from benchmarks.precision import manner
from benchmarks.tasks import trainings
from sctrnn_ros.cli.arguments import names
from sctrnn_ros.network.model import Model


def _network(model: Model, **changes: Any) -> Model:
    return replace(model, network=replace(model.network, **changes))


def _with_white_noise(model: Model) -> Model:
    """Return the model with no autoregression, and noise of the same size."""
    readout = model.network.readout
    correlations = readout.errors.correlations
    errors = replace(readout.errors, correlations=0 * correlations)
    errors = errors.scaled(1 / np.prod(1 - correlations**2, axis=0))
    return _network(model, readout=replace(readout, errors=errors))


IN_TRAINING: dict[str, dict[str, Any]] = {
    "augmentation, and the phase as an input": {"blend": False},
    "input noise": {"input_noise": 0},
    "carry": {"carry": 0},
    "weight decay": {"weight_decay": 0},
}
IN_THE_LOOP: dict[str, Callable[[Model], Model]] = {
    "nothing": lambda model: model,
    "autoregression": _with_white_noise,
    "timing noise": lambda model: _network(model, timing_noise=0.0),
    "fading at the goals": lambda model: _network(model, variation=np.ones(2)),
}


def main() -> None:
    """Print a row for each mechanism."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ablation", description=__doc__)
    parser.add_argument("recording", type=Path, help="one of a cyclic motion")
    parser.add_argument("--joints", type=names, metavar="A,B")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    reach, pick = (
        x(np.random.default_rng(args.seed)) for x in (trainings.reaches, trainings.picks)
    )
    (recording,) = sctrnn_ros.read(args.recording, joints=args.joints, rate=10)
    taught, held_out = np.split(recording.values, [round(0.7 * len(recording.values))])

    def train(**settings: Any) -> list[Model]:
        tasks = [reach[:2], pick[:2], ([recording.cut(0, len(taught))], {})]
        return [
            sctrnn_ros.train(x, seed=args.seed, threads=1, **own | settings) for x, own in tasks
        ]

    def row(name: str, models: list[Model]) -> list[str]:
        cells = [name]
        for task, model in zip((reach, pick), models, strict=False):
            acceleration = manner(model, task.demonstrations)["acceleration"]
            cells.append(f"{1000 * task.error(model):.1f} mm, {acceleration:.2f}")
        result = cyclic.measure(models[-1], taught, held_out, seed=args.seed)
        return [*cells, f"{result.stray:.2f}, {result.acceleration:.2f}"]

    whole = train()
    rows = [row(name, list(map(change, whole))) for name, change in IN_THE_LOOP.items()]
    rows += [row(name, train(**settings)) for name, settings in IN_TRAINING.items()]
    header = (
        "Left out",
        "Reach: miss, acceleration",
        "Pick: the same",
        "Recording: stray, acceleration",
    )
    print_markdown(header, rows)


if __name__ == "__main__":
    main()
