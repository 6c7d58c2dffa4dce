"""Print the tables of docs/benchmarks/comparison.md."""

import argparse
from concurrent.futures import Executor
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.compare import panda, pick, reach
from benchmarks.markdown import print_markdown
from benchmarks.tasks.recorded import read_task
from benchmarks.workers import worker_pool
from sctrnn_ros.cli.arguments import at_least


def main() -> None:
    """Run the contests, a process for each core."""
    parser = argparse.ArgumentParser(description="Compare the S-CTRNN with ProMP and GMM/GMR.")
    add = parser.add_argument
    add("panda", type=Path, help="the folder of the Panda tasks' .npy files")
    add("--only", choices=("panda", "pick", "reach"), help="run one of the contests")
    add("--seeds", type=at_least(1), default=5)
    add("--out", type=Path, default="out/reach", help="bags found here are used again")
    args = parser.parse_args()
    tasks, seeds = sorted(args.panda.glob("*.npy")), range(args.seeds)
    if not tasks and args.only in (None, "panda"):
        parser.error(f"{args.panda} holds no .npy file. See docs/benchmarks/comparison.md")
    with worker_pool() as pool:
        if args.only in (None, "panda"):
            _panda_table(pool, tasks, seeds)
        if args.only in (None, "pick"):
            found = list(pool.map(pick.contest, seeds))
            rows = ([name, *pick.cells(np.hstack([x[name] for x in found]))] for name in found[0])
            print_markdown(("Method", *pick.HEADER), rows)
        if args.only in (None, "reach"):
            _reach_table(pool, args.out, seeds)


def _panda_table(pool: Executor, tasks: list[Path], seeds: range) -> None:
    pending = [pool.map(partial(panda.contest, read_task(path)), seeds) for path in tasks]
    results = [list(each) for each in pending]
    rows = (
        [name, *panda.cells(np.array([[each[name] for each in task] for task in results]))]
        for name in results[0][0]
    )
    print_markdown(("Method", *(path.stem for path in tasks), "Mean", *panda.HEADER), rows)


def _reach_table(pool: Executor, out: Path, seeds: range) -> None:
    from benchmarks.reach import taught_bags  # Only teaching needs ROS.

    trials = list(
        pool.map(reach.contest, pool.map(partial(taught_bags, "demo", out), seeds), seeds)
    )
    rows = ([name, *reach.cells([each[name] for each in trials])] for name in trials[0])
    print_markdown(("Method", *reach.HEADER), rows)


if __name__ == "__main__":
    main()
