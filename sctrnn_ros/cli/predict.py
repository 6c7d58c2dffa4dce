"""`sctrnn predict`: run a model in open loop over a demonstration."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sctrnn_ros.cli.arguments import add_output, add_sequence, add_skill, add_topic
from sctrnn_ros.outputs import TRACE


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's arguments."""
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("data", type=Path, metavar="DATA", help="one bag or CSV file")
    add_output(parser, TRACE, required=True, metavar="OUT.csv")
    add_sequence(parser)
    add_skill(parser)
    add_topic(parser)


def run(args: Namespace) -> None:
    """Write each row beside what the rows before it predicted."""
    from sctrnn_ros.cli.traces import read_rows, write_trace
    from sctrnn_ros.network.generation import predict
    from sctrnn_ros.network.model import Model

    model = Model.load(args.model, skill=args.skill)
    trace = predict(model, read_rows(args.data, model, args.topic), sequence=args.sequence)
    write_trace(args.out, model.channels, trace)
