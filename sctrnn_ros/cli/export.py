"""`sctrnn export`: write demonstrations as CSV or as a LeRobot data set."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sctrnn_ros.cli.arguments import add_reading, reading_options
from sctrnn_ros.outputs import DEMONSTRATION, check_output

if TYPE_CHECKING:
    from sctrnn_ros.data.demonstration import Demonstration

LEROBOT_VERSIONS = {"lerobot": "v3.0", "lerobot-v2.1": "v2.1"}


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's arguments."""
    add = parser.add_argument
    add("data", type=Path, nargs="+", metavar="DATA", help="recordings, or folders of them")
    add("-o", "--out", type=Path, required=True, help="a CSV file, or a folder for anything more")
    add("--format", choices=["csv", *LEROBOT_VERSIONS], default="csv", help="default: csv")
    add("--rate", type=float, metavar="HZ", help="default: the data's own")
    add("--robot", metavar="ROBOT", help="convert by this robot's 'lerobot' (default: the bags')")
    add_reading(parser)


def run(args: Namespace) -> None:
    """Resample the demonstrations and write every step of them."""
    from sctrnn_ros.cli.tables import print_notes
    from sctrnn_ros.data.export import export_csv, export_lerobot
    from sctrnn_ros.data.reader import read_demonstrations
    from sctrnn_ros.data.sources import find_sources, is_lerobot

    version = LEROBOT_VERSIONS.get(args.format)
    commands = bool(version) and all(map(is_lerobot, find_sources(args.data)))
    found = read_demonstrations(
        args.data, rate=args.rate, commands=commands, **reading_options(args)
    )
    found = [_converted(each, args.robot, to_lerobot=bool(version)) for each in found]
    if version:
        export_lerobot(args.out, found, version=version)
    else:
        export_csv(
            args.out, found, check=partial(check_output, kind=DEMONSTRATION, inputs=args.data)
        )
    print_notes(found)
    several = f"{len(found)} demonstrations, " if len(found) > 1 else ""
    steps = sum(len(each.values) for each in found)
    print(f"Wrote {several}{steps} steps of {len(found[0].channels)} channel(s) to {args.out}.")


def _converted(taught: Demonstration, robot: str | None, *, to_lerobot: bool) -> Demonstration:
    """Give a data set LeRobot's names and units, and a CSV file the robot's, if they are mapped."""
    from sctrnn_ros.robot.description import read_robot, shipped_robots

    recorded_on = taught.setup.get("robot", "")
    if not robot and not (to_lerobot and recorded_on in shipped_robots()):
        return taught
    described = read_robot(robot or recorded_on)
    if not to_lerobot:
        conversion = described.from_lerobot(taught.channels, recorded_on)
    elif (robot or described.lerobot) and set(described.driven) <= set(taught.channels):
        conversion = described.to_lerobot()
    else:
        conversion = None
    return conversion.demonstration(taught) if conversion else taught
