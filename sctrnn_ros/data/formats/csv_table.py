"""Turning the cells of a table into columns of numbers."""

import math
import re
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field

from sctrnn_ros.data.formats.csv_rows import MISSING, number

LIKE_A_NUMBER = re.compile(r"\W*\d")
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[,.]\d{3}")

Record = tuple[int, dict[str, str]]
"""A line number and the cells of one moment, by column. A column that is absent was not read."""


@dataclass
class CsvColumn:
    """The cells under one name.

    Attributes:
        rows: The rows in which it has a cell, rising.
        values: The number in each. NaN where a cell is empty or not a number.
        fault: The line and the cause, if the column cannot be trusted.
        is_numeric: Whether some cell is meant as a number, readable or not.
    """

    rows: array = field(default_factory=lambda: array("i"))
    values: array = field(default_factory=lambda: array("d"))
    fault: str = ""
    is_numeric: bool = False


@dataclass
class CsvTable:
    """The columns of a file.

    Attributes:
        columns: By name, in the file's order.
        lines: Each row's line in the file.
        episodes: The rows that carry each label of the episode column, if there is one.
    """

    columns: dict[str, CsvColumn] = field(default_factory=dict)
    lines: array = field(default_factory=lambda: array("i"))
    episodes: dict[str, array] = field(default_factory=dict)


def fill_table(records: Iterable[Record], *, delimiter: str, episode: str | None) -> CsvTable:
    """Read every number. The column named `episode` holds labels, each good until the next."""
    table = CsvTable()
    marked: dict[str, dict[str, str]] = {",": {}, ".": {}}
    decimal: set[str] = set()
    label = ""
    for row, (line, cells) in enumerate(records):
        table.lines.append(line)
        if episode:
            label = cells.pop(episode, "") or label
            table.episodes.setdefault(label, array("i")).append(row)
        for name, cell in cells.items():
            column = table.columns.get(name) or table.columns.setdefault(name, CsvColumn())
            value = number(cell)
            column.rows.append(row)
            column.values.append(math.nan if value is None else value)
            column.is_numeric = column.is_numeric or bool(LIKE_A_NUMBER.match(cell))
            if value is None:
                if not column.fault and cell.lower() not in MISSING:
                    column.fault = f"line {line}: {cell[:40]!r} is not a number"
            elif (mark := "," if "," in cell else ".") not in decimal and mark in cell:
                word = "comma" if mark == "," else "point"
                marked[mark].setdefault(name, f"line {line}: the {word} in {cell!r} is ambiguous")
                if not THOUSANDS.fullmatch(cell):
                    decimal.add(mark)
    # A mark that always has three digits after it may part thousands. Alone, a point does not.
    if not marked[","] or (delimiter == ";" and not marked["."]):
        return table
    for mark in marked.keys() - decimal:
        for name, fault in marked[mark].items():
            table.columns[name].fault = table.columns[name].fault or fault
    return table
