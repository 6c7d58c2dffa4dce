"""The verdict against the true error, on trainings that are right and wrong."""

import argparse
import sys
from itertools import product

import numpy as np

from benchmarks.markdown import print_markdown
from benchmarks.tasks.trainings import TRAININGS
from benchmarks.workers import worker_pool
from sctrnn_ros.cli.arguments import at_least
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.trainer import train

GOOD, BAD = 0.006, 0.012
"""The true errors, in metres, below which a model is good and above which it is bad. The hand dents
the sphere by a centimetre, and the gripper clears the cube by about as much."""


def trial(case: tuple[str, int]) -> tuple[float, bool]:
    """Return one training's true error, and whether it passed its verdict."""
    name, seed = case
    demonstrations, settings, error = TRAININGS[name](np.random.default_rng(seed))
    model = train(demonstrations, Settings(seed=seed, **settings), threads=1)
    return error(model), model.verdict.passed


def main() -> None:
    """Print a row for each kind of training. Fail if a bad model passes, or two good ones fail."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.verdict", description=__doc__)
    parser.add_argument("--seeds", type=at_least(1), default=5)
    parser.add_argument("--first-seed", type=at_least(0), default=0)
    args = parser.parse_args()
    cases = product(TRAININGS, range(args.first_seed, args.first_seed + args.seeds))
    with worker_pool() as pool:
        results = np.reshape(list(pool.map(trial, cases)), (len(TRAININGS), args.seeds, 2))
    errors, passed = results[..., 0], results[..., 1] > 0
    rows = (
        [name, f"{1000 * own.min():.1f} to {1000 * own.max():.1f}", f"{ok.sum()} of {len(ok)}"]
        for name, own, ok in zip(TRAININGS, errors, passed, strict=True)
    )
    print_markdown(("Training", "True error (mm)", "Passed"), rows)
    good, bad = errors < GOOD, errors > BAD
    print(f"Of {good.sum()} good models, {(good & ~passed).sum()} failed.")
    print(f"Of {bad.sum()} bad models, {(bad & passed).sum()} passed.")
    print(f"Of {(~good & ~bad).sum()} in between, {(~good & ~bad & passed).sum()} passed.")
    sys.exit(bool((bad & passed).any() or (good & ~passed).sum() > 1))


if __name__ == "__main__":
    main()
