"""Arguments that several verbs share."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sctrnn_ros.outputs import FileKind, check_output


def names(text: str) -> list[str]:
    """Split A,B. An empty text names nothing."""
    return [name.strip() for name in text.split(",")] if text else []


def assignments(text: str) -> dict[str, float]:
    """Split A=0.1,B=0.2."""
    try:
        pairs = (item.split("=") for item in names(text))
        values = {name.strip(): float(value) for name, value in pairs}
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not of the form A=0.1,B=0.2") from None
    if not all(map(math.isfinite, values.values())):
        raise ArgumentTypeError(f"{text!r} holds a value that is not finite")
    return values


def at_least(least: int) -> Callable[[str], int]:
    """Return a parser of whole numbers from `least` up."""

    def integer(text: str) -> int:
        if int(text) < least:
            raise ArgumentTypeError(f"{text} is less than {least}")
        return int(text)

    return integer


def add_output(parser: ArgumentParser, kind: FileKind, *flags: str, **options: Any) -> None:
    """Declare a file to be written, by default as -o. It is checked before the verb runs."""
    action = parser.add_argument(*(flags or ("-o", "--out")), type=Path, **options)
    parser.set_defaults(outputs={**(parser.get_default("outputs") or {}), action.dest: kind})


def check_outputs(args: Namespace) -> None:
    """Check each declared output. Every other path on the command line counts as an input."""
    outputs = getattr(args, "outputs", {})
    given = [x if isinstance(x, list) else [x] for k, x in vars(args).items() if k not in outputs]
    inputs = [path for values in given for path in values if isinstance(path, Path)]
    for name, kind in outputs.items():
        if out := getattr(args, name):
            check_output(out, kind, inputs=inputs)


def add_topic(parser: ArgumentParser) -> None:
    """Declare --topic."""
    parser.add_argument("--topic", type=names, metavar="A,B", help="a bag's JointState topics")


def add_reading(parser: ArgumentParser) -> None:
    """Declare how a verb that does not train is told what to read."""
    parser.add_argument("--joints", type=names, metavar="A,B", help="default: all")
    parser.add_argument("--config", type=Path, metavar="YAML", help="read its joints and kinds")
    add_topic(parser)


def reading_options(args: Namespace) -> dict[str, Any]:
    """Return the reader's keywords for what `add_reading` declared."""
    from sctrnn_ros.data.formats.yaml_file import read_yaml
    from sctrnn_ros.training.settings import Settings

    config = read_yaml(args.config, Settings) if args.config else Settings()
    kinds = {name: x for name, x in config.kinds.items() if name in (args.joints or [name])}
    return {"channels": args.joints or config.joints, "kinds": kinds, "topics": args.topic}


def add_skill(parser: ArgumentParser) -> None:
    """Declare --skill, for a verb that runs one."""
    parser.add_argument("--skill", metavar="NAME", help="needed if the model has several")


def add_sequence(parser: ArgumentParser) -> None:
    """Declare --sequence."""
    parser.add_argument(
        "--sequence",
        type=int,
        metavar="K",
        help="the K-th demonstration's initial state, from 0 (default: their mean)",
    )
