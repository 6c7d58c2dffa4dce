"""`sctrnn tapping babble`: the paper's NAO example, in the embedded simulator."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

import numpy as np

from sctrnn_ros.cli.arguments import at_least, names


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the action's arguments."""
    add = parser.add_argument
    add("--out", type=Path, default=Path("babbling"), metavar="DIR", help="default: %(default)s")
    add("--babbles", type=at_least(5), default=200, metavar="N", help="default: 200")
    add("--goals", type=at_least(1), default=20, metavar="N", help="random points (default: 20)")
    add("--goal", type=_point, action="append", metavar="U,V", help="reach for this point instead")
    add("--seed", type=at_least(0), default=0, metavar="N")


def run(args: Namespace) -> None:
    """Babble, then reach with models learned from more and more of the babbles."""
    from sctrnn_ros.cli.tables import print_table
    from sctrnn_ros.experiments.babbling.curve import METHODS
    from sctrnn_ros.experiments.babbling.reaching import FILES, babble_and_reach

    goals = np.array(args.goal) if args.goal else args.goals
    medians = babble_and_reach(args.out, babbles=args.babbles, goals=goals, seed=args.seed)
    print("Median error, in per cent of the image's width:")
    rows = ([str(count), *(f"{error:.1f}" for error in row)] for count, row in medians.items())
    print_table(["babbles", *METHODS], rows)
    print(f"Wrote {', '.join(FILES)} in {args.out}.")


def _point(text: str) -> tuple[float, float]:
    try:
        u, v = map(float, names(text))
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not of the form 0.4,0.3") from None
    if not (0 <= u <= 1 and 0 <= v <= 0.75):
        raise ArgumentTypeError(f"{text} is outside the image, which runs from 0,0 to 1,0.75")
    return u, v
