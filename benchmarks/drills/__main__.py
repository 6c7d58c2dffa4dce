"""Run the drills, print their table, and fail if any did."""

import argparse
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from rich import box
from rich.console import Console
from rich.table import Table

from benchmarks.drills import (
    combinations,
    endurance,
    from_tests,
    holds,
    model_files,
    motion,
    random_faults,
    recorder,
    starts,
)
from benchmarks.drills.outcome import Outcome
from sctrnn_ros.errors import SctrnnError, UnknownNameError


def main() -> int:
    """Run the groups of drills that the command line names, or all of them."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.drills", description=__doc__)
    add = parser.add_argument
    add("groups", nargs="*", help="which to run, such as holds or starts; by default all")
    add("--faults", type=int, default=100, help="how many random faults on the simulated NAO")
    add("--combinations", type=int, default=300, help="how many with a gripper, for each driver")
    add("--starts", type=int, default=300, help="how many random starts, for each robot")
    add("--minutes", type=float, default=10.0, help="the length of the group 'hour'")
    add("--seed", type=int, default=0, help="seeds all that is random")
    args = parser.parse_args()
    groups: dict[str, Callable[[Path], Iterator[Outcome]]] = {
        "holds": partial(holds.drills, seed=args.seed),
        "random": partial(random_faults.drills, count=args.faults, seed=args.seed),
        "motion": motion.drills,
        "combinations": partial(combinations.drills, count=args.combinations, seed=args.seed),
        "starts": partial(starts.drills, count=args.starts, seed=args.seed),
        "outputs": from_tests.drills,
        "models": model_files.drills,
        "recorder": recorder.drills,
        "hour": partial(endurance.drills, minutes=args.minutes, seed=args.seed),
    }
    for name in set(args.groups) - set(groups):
        parser.error(str(UnknownNameError("group", name, groups)))

    outcomes = []
    for name in args.groups or groups:
        print(f"drilling: {name}", file=sys.stderr, flush=True)
        with TemporaryDirectory() as folder:
            try:
                for outcome in groups[name](Path(folder)):
                    outcomes.append(outcome)
            except SctrnnError as error:
                outcomes.append(Outcome(name, str(error), passed=False))

    table = Table("Fault", "Observed", "Result", box=box.SIMPLE_HEAD)
    for fault, observed, passed in outcomes:
        table.add_row(fault, observed, "pass" if passed else "FAIL")
    Console(markup=False, width=None if sys.stdout.isatty() else 150).print(table)
    return 0 if all(outcome.passed for outcome in outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
