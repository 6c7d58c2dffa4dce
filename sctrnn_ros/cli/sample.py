"""`sctrnn sample`: run a model in closed loop, with no robot."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sctrnn_ros.cli.arguments import (
    add_output,
    add_sequence,
    add_skill,
    add_topic,
    assignments,
    at_least,
)
from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.outputs import TRACE

MAX_VALUES = 10_000_000


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's arguments."""
    parser.add_argument("model", type=Path, metavar="MODEL")
    add_output(parser, TRACE, required=True, metavar="OUT.csv")
    parser.add_argument("--steps", type=at_least(1), required=True, metavar="N")
    parser.add_argument("--runs", type=at_least(1), default=1, metavar="R", help="default: 1")
    add_sequence(parser)
    parser.add_argument(
        "--start", type=Path, metavar="DATA", help="begin at its first row (default: as taught)"
    )
    parser.add_argument(
        "--sensed",
        type=assignments,
        default={},
        metavar="A=0.1,B=0.2",
        help="hold sensed channels at these values (default: as at the start)",
    )
    parser.add_argument("--seed", type=at_least(0), default=0, metavar="N", help="default: 0")
    parser.add_argument(
        "--noise", type=float, default=1.0, metavar="X", help="scales the variation (default: 1)"
    )
    parser.add_argument("--context", action="store_true", help="add a column for each context unit")
    add_skill(parser)
    add_topic(parser)


def run(args: Namespace) -> None:
    """Feed the model its own noisy predictions, and write what it was fed."""
    import numpy as np

    from sctrnn_ros.cli.traces import read_first_row, write_trace
    from sctrnn_ros.network.generation import sample
    from sctrnn_ros.network.model import Model

    model = Model.load(args.model, skill=args.skill)
    width = len(model.channels) + args.context * len(model.weights.tau)
    if args.runs * args.steps * width > MAX_VALUES:
        raise SctrnnError(f"that is over {MAX_VALUES:,} values. Ask for fewer --steps or --runs.")
    if args.sensed and not model.sensed:
        raise SctrnnError("the model has no sensed channel. Leave out --sensed, or train with it.")
    if args.start:
        start = read_first_row(args.start, model, args.topic)
    else:
        start = model.taught_start(args.sequence).copy()
    for name, value in args.sensed.items():
        if name not in model.sensed:
            raise UnknownNameError("sensed channel", name, model.sensed)
        start[model.channels.index(name)] = value
    trace = sample(
        model,
        steps=args.steps,
        rng=np.random.default_rng(args.seed),
        start=np.tile(start, (args.runs, 1)),
        sequence=args.sequence,
        noise=args.noise,
    )
    write_trace(args.out, model.channels, trace, context=args.context)
