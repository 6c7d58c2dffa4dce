"""`sctrnn tapping delay`: set a delay in the embedded simulator, and let discovery measure it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sctrnn_ros.cli.arguments import at_least


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the action's arguments."""
    add = parser.add_argument
    add("--set", type=float, default=0.1, metavar="SECONDS", help="the true delay (default: 0.1)")
    add("--out", type=Path, default=Path("delay"), metavar="DIR", help="the folder for the bag")
    add("--seed", type=at_least(0), default=0, metavar="N")


def run(args: Namespace) -> None:
    """Record a babbling arm, and scan the bag as `tapping discover` would."""
    from sctrnn_ros.experiments.babbling.delay import measure_delay
    from sctrnn_ros.tapping.scan_plot import scan_as_text

    bag, scan, delay = measure_delay(args.out, delay=args.set, seed=args.seed)
    print(f"Recorded {bag} with a delay of {1000 * args.set:.0f} ms.\n\n{scan_as_text(scan)}\n")
    print(delay or f"{scan.target} shows no sign of its commands.")
