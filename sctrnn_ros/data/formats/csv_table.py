"""Reading a table of numbers from CSV, as programs and spreadsheets save it."""

import csv
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, takewhile
from pathlib import Path
from statistics import median_low

import numpy as np

from sctrnn_ros.data.formats.csv_file import FORMULA_SIGNS
from sctrnn_ros.data.recording import EmptyRecordingError
from sctrnn_ros.errors import SctrnnError

MAX_BYTES = 200_000_000
DELIMITERS = ";\t,|"
SAMPLE_ROWS = 50
MISSING = {"", "na", "n/a", "#n/a", "null", "none"}
LIKE_A_NUMBER = re.compile(r"\W*\d")
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")

Row = tuple[int, list[str]]
"""A line number and that line's cells."""


@dataclass(kw_only=True)
class Table:
    """The cells below a header.

    Attributes:
        names: The header, with "" for an unnamed column.
        values: Shape (rows, columns). NaN where a cell is empty or not a number.
        lines: Each row's line in the file.
        faults: For each column that cannot be trusted, the line, the cause and the cure.
        numeric: The columns in which some cell is meant as a number, readable or not.
        notes: What was skipped.
    """

    names: list[str]
    values: np.ndarray = field(init=False)
    lines: array = field(default_factory=lambda: array("q"))
    faults: dict[int, str] = field(default_factory=dict)
    numeric: set[int] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def read_table(path: Path) -> Table:
    """Find the delimiter and the header, and read every number below it."""
    if path.stat().st_size > MAX_BYTES:
        raise SctrnnError(
            f"{path} is over {MAX_BYTES // 10**6} MB. Save it at a lower rate or in parts."
        )
    samples = {each: list(islice(_rows(path, each), SAMPLE_ROWS)) for each in DELIMITERS}
    delimiter = max(samples, key=lambda each: _plausibility(samples[each]))
    preamble = _preamble(samples[delimiter])
    if len(preamble) == len(samples[delimiter]):
        raise EmptyRecordingError(
            f"{path} holds no rows of numbers. Give a CSV file with a header of channel names and "
            "a row for each step, separated by commas, semicolons or tabs."
        )
    if not preamble:
        raise SctrnnError(f"{path} has no header. Add a first row that names each column.")
    header_line, names = _header(preamble)
    table = Table(names=[_unguard(name) for name in names])
    if skipped := [str(line) for line, _ in preamble if line != header_line]:
        table.notes.append(f"Skipped line {', '.join(skipped)}: neither the header nor numbers.")
    _fill(table, path, islice(_rows(path, delimiter), len(preamble), None), delimiter)
    return table


def _rows(path: Path, delimiter: str) -> Iterator[Row]:
    """Yield the rows that are not blank."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
            for row in reader:
                cells = [cell.strip() for cell in row]
                if any(cells):
                    yield reader.line_num, cells
    except (UnicodeDecodeError, csv.Error):
        raise SctrnnError(
            f"{path} is neither a bag nor UTF-8 text in rows. Save it as 'CSV UTF-8'."
        ) from None


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None


def _count_numbers(cells: list[str]) -> int:
    """Count the cells that hold a number, or a word for a missing one."""
    return sum(_number(cell) is not None or cell.lower() in MISSING for cell in cells if cell)


def _preamble(rows: list[Row]) -> list[Row]:
    """Return the rows down to the first row of data: titles, the header, a row of units.

    Data begins below the first row that is all text and as wide as a row of numbers.
    """
    counts = [_count_numbers(cells) for _, cells in rows]
    usual = median_low([count for count in counts if count] or [1])
    for index, (_, cells) in enumerate(rows):
        if counts[index] >= usual:
            return rows[:index]
        if not counts[index] and sum(map(bool, cells)) >= usual:
            text = takewhile(lambda row: not _count_numbers(row[1]), rows[index:])
            return [*rows[:index], *text]
    return rows


def _header(preamble: list[Row]) -> Row:
    """Choose the widest row; among equals the one that names time, else the last."""

    def rank(row: Row) -> tuple[int, bool, int]:
        line, cells = row
        names = {cell.lower() for cell in cells if cell and _number(cell) is None}
        return len(names), any(name.startswith("time") for name in names), line

    line, cells = max(preamble, key=rank)
    return line, [cells[0].lstrip("# ") if len(cells[0]) > 1 else cells[0], *cells[1:]]


def _plausibility(rows: list[Row]) -> int:
    """Count the numbers that fall under a name. The wrong delimiter leaves few."""
    preamble = _preamble(rows)
    width = len(_header(preamble)[1]) if preamble else None
    return sum(_count_numbers(cells[:width]) for _, cells in rows[len(preamble) :])


def _unguard(name: str) -> str:
    return name[1:] if name.startswith("'") and name[1:].startswith(FORMULA_SIGNS) else name


def _fill(table: Table, path: Path, rows: Iterator[Row], delimiter: str) -> None:
    width = len(table.names)
    named_width = max(column for column, name in enumerate(table.names, start=1) if name)
    numbers = array("d")
    commas: dict[int, str] = {}
    has_points = has_decimal_commas = False
    short_line = None
    for line, cells in rows:
        if short_line or any(cells[width:]):
            raise SctrnnError(
                f"{path}, line {short_line or line} does not have the header's {named_width} "
                "cells. Mend or delete it; decimal commas need semicolons between the cells."
            )
        if len(cells) < named_width:
            short_line = line
            continue
        table.lines.append(line)
        for column, cell in enumerate((cells + [""] * width)[:width]):
            number = _number(cell)
            numbers.append(np.nan if number is None else number)
            if column not in table.numeric and LIKE_A_NUMBER.match(cell):
                table.numeric.add(column)
            if number is None and cell.lower() not in MISSING:
                table.faults.setdefault(column, f"line {line}: {cell[:40]!r} is not a number")
            elif "," in cell:
                commas.setdefault(column, f"line {line}: the comma in {cell!r} is ambiguous")
                has_decimal_commas |= delimiter == ";" or not THOUSANDS.fullmatch(cell)
            elif "." in cell:
                has_points = True
    if short_line:
        table.notes.append(f"Skipped line {short_line}, the last, which is truncated.")
    if has_points or not has_decimal_commas:
        table.faults = commas | table.faults
    table.values = np.asarray(numbers).reshape(-1, width)
