"""`sctrnn tapping apply`: export the supervised set as CSV."""

from argparse import ArgumentParser, Namespace

from sctrnn_ros.cli.arguments import add_output
from sctrnn_ros.cli.tapping.arguments import add_data, add_tapping, chosen_tapping, read_tapped_data
from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.data.outputs import SUPERVISED_SET
from sctrnn_ros.tapping.supervised import apply_each


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the action's arguments."""
    add_tapping(parser)
    add_data(parser)
    add_output(parser, SUPERVISED_SET, required=True, metavar="OUT.csv")


def run(args: Namespace) -> None:
    """Write a row for each window: its demonstration, the step that is "now", inputs, targets."""
    tapping = chosen_tapping(args)
    pairs = apply_each(tapping, read_tapped_data(args, tapping))
    header = [
        "demonstration",
        "step",
        *(f"input:{tap}" for tap in tapping.inputs),
        *(f"target:{tap}" for tap in tapping.targets),
    ]
    rows = (
        [index, step, *inputs.tolist(), *targets.tolist()]
        for index, pair in enumerate(pairs)
        for step, (inputs, targets) in enumerate(zip(*pair, strict=True), -tapping.window.start)
    )
    write_csv(args.out, header, rows)
    print(
        f"Wrote {sum(len(inputs) for inputs, _ in pairs)} rows of {len(tapping.inputs)} input(s) "
        f"and {len(tapping.targets)} target(s) to {args.out}."
    )
