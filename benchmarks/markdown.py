"""Tables in the form that the pages under docs/ quote."""

from collections.abc import Iterable, Sequence
from itertools import chain


def print_markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print each row as soon as it is known."""
    for row in chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(row)} |", flush=True)
    print(flush=True)
