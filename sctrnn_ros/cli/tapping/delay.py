"""`sctrnn tapping delay`: set a delay in the embedded simulator, and let discovery measure it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from sctrnn_ros.cli.arguments import at_least
from sctrnn_ros.errors import SctrnnError

JOINT = "RElbowRoll"
SECONDS = 30.0
LONGEST_DELAY = 0.4
MAX_LAG = 25


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the action's arguments."""
    add = parser.add_argument
    add("--set", type=float, default=0.1, metavar="SECONDS", help="the true delay (default: 0.1)")
    add("--out", type=Path, default=Path("delay"), metavar="DIR", help="the folder for the bag")
    add("--seed", type=at_least(0), default=0, metavar="N")


def run(args: Namespace) -> None:
    """Record a babbling arm, and scan the bag as `tapping discover` would."""
    from sctrnn_ros.data.reader import read_demonstrations
    from sctrnn_ros.data.recording import COMMAND_SUFFIX
    from sctrnn_ros.experiments.babbling.experiment import record_babbling
    from sctrnn_ros.nodes.host import Host
    from sctrnn_ros.tapping.delay import delay_of
    from sctrnn_ros.tapping.discovery import discover
    from sctrnn_ros.tapping.scan_plot import scan_as_text

    if not 0 <= args.set <= LONGEST_DELAY:
        raise SctrnnError(f"--set is {args.set:g}. Give 0 to {LONGEST_DELAY:g} seconds.")
    rng = np.random.default_rng(args.seed)
    with Host(lockstep=True) as host:
        bag = record_babbling(host, args.out, delay=args.set, seconds=SECONDS, rng=rng)
    data = read_demonstrations([bag], channels=[JOINT, JOINT + COMMAND_SUFFIX])
    found = discover(data, target=JOINT, max_lag=MAX_LAG, rng=rng)
    print(f"Recorded {bag} with a delay of {1000 * args.set:.0f} ms.\n\n{scan_as_text(found)}\n")
    print(delay_of(found, rate=data[0].rate) or f"{JOINT} shows no sign of its commands.")
