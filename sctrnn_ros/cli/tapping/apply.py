"""`sctrnn tapping apply`: export the supervised set as CSV."""

from argparse import ArgumentParser, Namespace

from sctrnn_ros.cli.arguments import add_output
from sctrnn_ros.cli.tapping.arguments import add_data, add_tapping, chosen_tapping, read_tapped_data
from sctrnn_ros.outputs import SUPERVISED_SET
from sctrnn_ros.tapping.supervised import apply_each, write_supervised


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the action's arguments."""
    add_tapping(parser)
    add_data(parser)
    add_output(parser, SUPERVISED_SET, required=True, metavar="OUT.csv")


def run(args: Namespace) -> None:
    """Write a row for each window."""
    tapping = chosen_tapping(args)
    pairs = apply_each(tapping, read_tapped_data(args, tapping))
    write_supervised(args.out, tapping, pairs)
    print(
        f"Wrote {sum(len(inputs) for inputs, _ in pairs)} rows of {len(tapping.inputs)} input(s) "
        f"and {len(tapping.targets)} target(s) to {args.out}."
    )
