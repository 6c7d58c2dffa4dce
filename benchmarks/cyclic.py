"""Default training on recordings of cyclic motions, for docs/benchmarks/learning.md.

Each recording is cut in two: the first part teaches a model, and the rest is held out.
"""

import argparse
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.markdown import print_markdown
from benchmarks.workers import worker_pool
from sctrnn_ros.cli.arguments import at_least, names
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.motion import distances, step_size
from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.evaluation.measures import coverage
from sctrnn_ros.network.generation import predict, sample
from sctrnn_ros.network.model import Model
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.trainer import train

TAUGHT_SHARE = 0.7
RUNS, SECONDS = 10, 100


class Result(NamedTuple):
    """One model's figures. Distances are in the data's own units.

    Attributes:
        coverage: The share of held-out values inside the 95 % intervals.
        stray: The 95th percentile of the distance to the nearest taught pose: the rollouts' over
            that of the held-out part.
        step: The rollouts' mean step over the teacher's.
        acceleration: The same for the change from one step to the next.
        passed: The verdict.
    """

    coverage: float
    stray: float
    step: float
    acceleration: float
    passed: bool

    def met(self) -> bool:
        """Tell whether the four figures are within their targets."""
        like = self.stray <= 1.5 and abs(self.step - 1) <= 0.3 and self.acceleration <= 1.5
        return like and 0.91 <= self.coverage <= 0.99


def measure(model: Model, taught: np.ndarray, held_out: np.ndarray, *, seed: int) -> Result:
    """Predict the held-out rows, and run the closed loop from the taught start."""
    predicted = predict(model, held_out)
    starts = np.tile(model.start, (RUNS, 1))
    steps = round(SECONDS * (model.rate or 10))
    runs = sample(model, steps=steps, rng=np.random.default_rng(seed), start=starts).values
    ours, teachers = (
        np.quantile(distances(rows, taught), 0.95) for rows in (np.vstack(list(runs)), held_out)
    )
    return Result(
        coverage=coverage(predicted.values - predicted.mean, predicted.variance),
        stray=ours / teachers,
        step=step_size(list(runs)) / step_size([taught]),
        acceleration=step_size(list(runs), order=2) / step_size([taught], order=2),
        passed=model.verdict.passed,
    )


def trial(recording: Demonstration, seed: int) -> Result:
    """Train on the first part of a recording, and measure on the rest."""
    taught, held_out = np.split(recording.values, [round(TAUGHT_SHARE * len(recording.values))])
    model = train([replace(recording, values=taught)], Settings(seed=seed), threads=1)
    return measure(model, taught, held_out, seed=seed)


def main() -> None:
    """Print a row for each recording, and fail if any model missed a target."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cyclic", description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", help="bags or CSV files")
    parser.add_argument("--joints", type=names, metavar="A,B")
    parser.add_argument("--rate", type=float, metavar="HZ")
    parser.add_argument("--seeds", type=at_least(1), default=5)
    args = parser.parse_args()
    recordings = read_demonstrations(args.data, channels=args.joints, rate=args.rate)
    with worker_pool() as pool:
        pending = [pool.map(partial(trial, each), range(args.seeds)) for each in recordings]
        results = [list(each) for each in pending]
    print_markdown(
        ("Recording", "Coverage", "Stray", "Step", "Acceleration", "All four met", "Passed"),
        map(_cells, recordings, results),
    )
    sys.exit(not all(result.met() for each in results for result in each))


def _cells(recording: Demonstration, results: list[Result]) -> list[str]:
    figures = zip(np.min(results, axis=0)[:-1], np.max(results, axis=0)[:-1], strict=True)
    return [
        Path(recording.source).stem,
        *(f"{low:.2f} to {high:.2f}" for low, high in figures),
        f"{sum(result.met() for result in results)} of {len(results)}",
        f"{sum(result.passed for result in results)} of {len(results)}",
    ]


if __name__ == "__main__":
    main()
