"""Writing a CSV file that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from sctrnn_ros.files import write_atomically

FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")
"""A spreadsheet runs text that starts with one of these, unless an apostrophe comes first."""


def write_csv(path: Path | str, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a header and rows atomically. Numbers keep every digit, and text stays text."""
    content = io.BytesIO()
    text = io.TextIOWrapper(content, encoding="utf-8", newline="", write_through=True)
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(map(_inert, row) for row in chain([header], rows))
    write_atomically(Path(path), content.getvalue())


def _inert(cell: object) -> str:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_SIGNS) else str(cell)
