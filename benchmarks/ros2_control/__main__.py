"""Print a table for each arm and rate. The exit status is 1 if a line fails."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from benchmarks.drills.outcome import Outcome
from benchmarks.markdown import print_markdown
from benchmarks.ros2_control.arms import ARMS
from benchmarks.ros2_control.carrying import Carrying
from benchmarks.ros2_control.cell import Cell
from benchmarks.ros2_control.circle import follow, teach, train
from benchmarks.ros2_control.drills import drills, stop
from benchmarks.ros2_control.handing_over import HandingOver
from benchmarks.ros2_control.plant import ARM

WITH_AN_OBJECT: dict[str, type[Carrying | HandingOver]] = {
    "carrying": Carrying,
    "handing-over": HandingOver,
}


def try_arm(name: str, args: Namespace) -> Iterator[Outcome]:
    """Teach one arm, unless its recordings are there, and run it at each rate."""
    folder = args.out / name
    folder.mkdir(parents=True, exist_ok=True)
    robots = args.prefix / "share" / "example-robot-data" / "robots"
    if name in WITH_AN_OBJECT:
        with Cell(ARM, folder, robots=robots, manager=args.manager) as cell:
            cell.boot()
            yield from WITH_AN_OBJECT[name](cell).outcomes()
        return
    with Cell(ARMS[name], folder, robots=robots, manager=args.manager) as cell:
        cell.boot()
        if not (folder / "bags").exists():
            teach(cell)
    for rate in args.rates:
        model = train(folder, rate)
        with Cell(ARMS[name], folder, robots=robots, manager=args.manager) as cell:
            cell.boot()
            controller = cell.spawn("controller", model=model)
            for outcome in (*follow(cell), stop(cell)):
                yield outcome._replace(fault=f"{rate:g} Hz: {outcome.fault}")
            if rate == args.rates[-1] and args.drills:
                yield from drills(cell, controller, model)


def main() -> None:
    """Try the arms."""
    parser = ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--manager", required=True, help="the path of controller_manager's ros2_control_node")
    add("--prefix", type=Path, required=True, help="the folder with share/example-robot-data")
    add("--arms", nargs="+", choices=[*ARMS, *WITH_AN_OBJECT], default=[*ARMS, *WITH_AN_OBJECT])
    add("--rates", nargs="+", type=float, default=[2, 30, 10], help="drills run at the last")
    add("--no-drills", dest="drills", action="store_false")
    add("--out", type=Path, default="out/ros2_control", help="bags and models here are used again")
    args = parser.parse_args()
    os.environ["AMENT_PREFIX_PATH"] = f"{os.environ.get('AMENT_PREFIX_PATH', '')}:{args.prefix}"
    passed = []

    def rows() -> Iterator[list[str]]:
        for name in args.arms:
            for outcome in try_arm(name, args):
                passed.append(outcome.passed)
                yield [name, outcome.fault, outcome.observed, "yes" if outcome.passed else "NO"]

    print_markdown(["Arm", "Trial", "Measured", "Passed"], rows())
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
