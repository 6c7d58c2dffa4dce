"""Print the tables of docs/comparison.md: `python -m benchmarks.compare PANDA_FOLDER`."""

import argparse
from concurrent.futures import Executor
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.compare import panda, reach
from benchmarks.markdown import print_markdown
from benchmarks.workers import worker_pool
from sctrnn_ros.cli.arguments import at_least


def main() -> None:
    """Run the contests, a process for each core."""
    parser = argparse.ArgumentParser(description="Compare the S-CTRNN with ProMP and GMM/GMR.")
    add = parser.add_argument
    add("panda", type=Path, help="the folder of the Panda tasks' .npy files")
    add("--only", choices=("panda", "reach"), help="run one of the two contests")
    add("--seeds", type=at_least(1), default=2)
    add("--out", type=Path, default="out/reach", help="bags found here are used again")
    args = parser.parse_args()
    tasks, seeds = sorted(args.panda.glob("*.npy")), range(args.seeds)
    if not tasks and args.only != "reach":
        parser.error(f"{args.panda} holds no .npy file. docs/comparison.md says where they are")
    with worker_pool() as pool:
        if args.only != "reach":
            _panda_table(pool, tasks, seeds)
        if args.only != "panda":
            _reach_table(pool, args.out, seeds)


def _panda_table(pool: Executor, tasks: list[Path], seeds: range) -> None:
    pending = [pool.map(partial(panda.contest, panda.read_task(path)), seeds) for path in tasks]
    results = [list(each) for each in pending]
    rows = (
        [name, *panda.cells(np.array([[each[name] for each in task] for task in results]))]
        for name in results[0][0]
    )
    print_markdown(("Method", *(path.stem for path in tasks), "Mean", *panda.HEADER), rows)


def _reach_table(pool: Executor, out: Path, seeds: range) -> None:
    from benchmarks.reach import taught_bags  # Only teaching needs ROS.

    trials = list(
        pool.map(reach.contest, pool.map(partial(taught_bags, "seeds", out), seeds), seeds)
    )
    rows = ([name, *reach.cells([each[name] for each in trials])] for name in trials[0])
    print_markdown(("Method", *reach.HEADER), rows)


if __name__ == "__main__":
    main()
