"""Arguments that several verbs share."""

import math
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable


def names(text: str) -> list[str]:
    """Split A,B."""
    return [name.strip() for name in text.split(",")]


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


def add_topic(parser: ArgumentParser) -> None:
    """Declare --topic."""
    parser.add_argument("--topic", type=names, metavar="A,B", help="a bag's JointState topics")


def add_sequence(parser: ArgumentParser) -> None:
    """Declare --sequence."""
    parser.add_argument(
        "--sequence",
        type=int,
        metavar="K",
        help="the K-th demonstration's initial state, from 0 (default: their mean)",
    )
