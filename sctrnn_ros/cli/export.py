"""`sctrnn export`: write one demonstration as CSV."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sctrnn_ros.cli.arguments import add_output, add_topic, names
from sctrnn_ros.data.outputs import DEMONSTRATION
from sctrnn_ros.errors import SctrnnError


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's arguments."""
    parser.add_argument("data", type=Path, metavar="DATA", help="one bag or CSV file")
    add_output(parser, DEMONSTRATION, required=True, metavar="OUT.csv")
    parser.add_argument("--joints", type=names, metavar="A,B", help="default: all")
    parser.add_argument("--rate", type=float, metavar="HZ", help="default: the data's own")
    add_topic(parser)


def run(args: Namespace) -> None:
    """Resample the demonstration and write every step of it."""
    from sctrnn_ros.cli.tables import print_notes
    from sctrnn_ros.data.formats.csv_file import write_csv
    from sctrnn_ros.data.reader import read_demonstrations
    from sctrnn_ros.data.sources import find_sources

    source, *others = find_sources([args.data])
    if others:
        raise SctrnnError(
            f"{args.data} holds {1 + len(others)} demonstrations, and a CSV file holds one. "
            f"Export each in turn, starting with {source}."
        )
    (demonstration,) = read_demonstrations(
        [source], channels=args.joints, rate=args.rate, topics=args.topic
    )
    print_notes([demonstration])
    header, rows, rate = demonstration.channels, demonstration.values, demonstration.rate
    if rate is None:
        write_csv(args.out, header, (row.tolist() for row in rows))
    else:
        timed_rows = ([step / rate, *row.tolist()] for step, row in enumerate(rows))
        write_csv(args.out, ("time", *header), timed_rows)
    print(f"Wrote {len(rows)} steps of {len(header)} channel(s) to {args.out}.")
