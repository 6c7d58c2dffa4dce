"""`sctrnn train`: learn a model from demonstrations."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sctrnn_ros.cli.arguments import add_output, add_topic, at_least, names
from sctrnn_ros.data.outputs import MODEL


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's arguments."""
    add = parser.add_argument
    add("data", type=Path, nargs="+", metavar="DATA", help="bags, CSV files or folders of them")
    add_output(parser, MODEL, required=True, metavar="MODEL")
    add("--config", type=Path, metavar="YAML", help="settings, which the options below override")
    add("--joints", type=names, metavar="A,B", help="the channels to learn")
    add("--sensed", type=names, metavar="A,B", help="those that are read, never driven")
    add("--rate", type=float, metavar="HZ", help="steps a second")
    add("--motion", choices=("once", "cyclic"), help="default: told from the data")
    add("--units", type=int, metavar="M", help="context units")
    add("--tau", type=float, metavar="T", help="their time constant, in steps")
    add("--initial-variance", type=float, metavar="S2", help="of the initial states' prior")
    add("--tapping", type=Path, metavar="YAML", help="what to read and predict")
    add("--epochs", type=int, metavar="N", help="exactly N steps on all data, with no selection")
    add("--threads", type=at_least(1), metavar="N", help="default: all cores")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--resume", action="store_true", help="carry on after Ctrl-C")
    add_topic(parser)


def run(args: Namespace) -> None:
    """Train, write the model, and say what training thinks of it."""
    from sctrnn_ros.cli.task import read_task
    from sctrnn_ros.tapping.tapping import read_tapping

    tapping = read_tapping(args.tapping) if args.tapping else None
    demonstrations, settings = read_task(args, tapping)

    from sctrnn_ros.training.trainer import train  # Numba loads slowly: refuse mistakes first.

    checkpoint = args.out.with_name(f"{args.out.name}.checkpoint")
    try:
        model = train(
            demonstrations,
            settings,
            tapping=tapping,
            threads=args.threads,
            progress=True,
            checkpoint=checkpoint,
            resume=args.resume,
        )
    except KeyboardInterrupt:
        if checkpoint.exists():
            print(f"Kept {checkpoint}. Add --resume to carry on.", file=sys.stderr)
        raise
    model.save(args.out)
    checkpoint.unlink(missing_ok=True)
    kind = "one-shot" if model.motion == "once" else "cyclic"
    print(f"Wrote {args.out}, a {kind} motion. {model.verdict.summary}")
