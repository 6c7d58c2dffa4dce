"""Printing tables, and notes on the data, to the terminal."""

import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.recording import Recording

PIPE_WIDTH = 1000
"""Output that goes to a file or a program is not folded to fit a screen."""


def print_notes(demonstrations: Iterable[Demonstration | Recording]) -> None:
    """Tell the user, on standard error, what the reader repaired or left out."""
    for demonstration in demonstrations:
        for note in demonstration.notes:
            print(f"{demonstration.source}: {note}", file=sys.stderr)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print labels on the left and figures on the right. Users' text is never read as markup."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, title in enumerate(header):
        table.add_column(title, justify="right" if column else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    width = None if sys.stdout.isatty() else PIPE_WIDTH
    Console(markup=False, emoji=False, highlight=False, width=width).print(table, "")
