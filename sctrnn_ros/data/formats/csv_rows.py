"""Finding the delimiter, the header and the rows of a table, as programs and people save it."""

import csv
import re
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from sctrnn_ros.data.formats.csv_file import FORMULA_SIGNS
from sctrnn_ros.data.recording import EmptyRecordingError
from sctrnn_ros.errors import SctrnnError

MISSING = {"", "na", "n/a", "#n/a", "null", "none"}

Row = tuple[int, list[str]]
"""A line number and that line's cells."""


class Sheet(NamedTuple):
    """A file split into cells.

    Attributes:
        path: The file, for messages.
        delimiter: What parts its cells.
        header: The name of each column, "" for an unnamed one. Empty if there is no header.
        first: The cells of the first row of data.
        rows: All the rows of data, to be gone through once.
        notes: What was skipped. Whoever goes through the rows adds to it.
    """

    path: Path
    delimiter: str
    header: list[str]
    first: list[str]
    rows: Iterator[Row]
    notes: list[str]


def read_sheet(path: Path, content: bytes) -> Sheet:
    """Find the delimiter and the header of a file with this content."""
    from bs4 import UnicodeDammit  # It loads slowly, and a clean file does without.

    encodings = ["utf-8", "windows-1252", "latin-1"]
    text = UnicodeDammit(content or b" ", user_encodings=encodings).unicode_markup or ""
    lines = text.splitlines(keepends=True)
    samples = {each: list(islice(_rows(path, lines, each), 50)) for each in ";\t,| "}
    delimiter = max(samples, key=lambda each: _plausibility(samples[each]))
    preamble = _preamble(samples[delimiter])
    if len(preamble) == len(samples[delimiter]):
        raise EmptyRecordingError(
            f"{path} holds no rows of numbers. Give a CSV file with a header of channel names and "
            "a row for each step, separated by commas, semicolons or tabs."
        )
    header_line, names = _header(preamble) if preamble else (0, [])
    first = samples[delimiter][len(preamble)][1]
    if _is_damaged_row(names, first):
        preamble, header_line, names = [row for row in preamble if row[0] < header_line], 0, []
    elif _is_title(names, first):
        header_line, names = 0, []
    elif not names and is_numbering(first, samples[delimiter][-1][1]):
        preamble = samples[delimiter][:1]
    skipped = ", ".join(str(line) for line, _ in preamble if line != header_line)
    first = samples[delimiter][len(preamble)][1]
    rows: Iterator[Row] = islice(_rows(path, lines, delimiter), len(preamble), None)
    notes = [f"Skipped line {skipped}: neither the header nor numbers."] if skipped else []
    if names[:1] == [""] and first[0] == "0":
        notes.append("Left out column 1, which has no name, as the index of a pandas frame.")
        names, first, rows = names[1:], first[1:], ((line, cells[1:]) for line, cells in rows)
    return Sheet(path, delimiter, [_unguard(name) for name in names], first, rows, notes)


def number(cell: str) -> float | None:
    """Return the number in a cell, with either decimal mark, or None."""
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None


def is_numbering(cells: list[str], below: list[str]) -> bool:
    """Tell the header 0, 1, 2, which pandas gives to a bare array, from a row of readings."""
    is_count = len(cells) > 1 and cells == [str(column) for column in range(len(cells))]
    return is_count and not below[0].lstrip("-").isdigit()


def _rows(path: Path, lines: list[str], delimiter: str) -> Iterator[Row]:
    """Yield the rows that are not blank."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield reader.line_num, cells
    except csv.Error:
        raise SctrnnError(f"{path} is neither a bag nor text in rows. Save it as CSV.") from None


def _count_numbers(cells: list[str]) -> int:
    """Count the cells that hold a number, or a word for a missing one."""
    return sum(number(cell) is not None or cell.lower() in MISSING for cell in cells if cell)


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
        names = {cell.lower() for cell in cells if cell and number(cell) is None}
        return len(names), any(name.startswith("time") for name in names), line

    line, cells = max(preamble, key=rank)
    return line, [cells[0].lstrip("# ") if len(cells[0]) > 1 else cells[0], *cells[1:]]


def _is_damaged_row(names: list[str], first: list[str]) -> bool:
    """Tell whether a seeming header is a row of readings. Numbers that are names count up."""
    figures = [name for name in names if re.fullmatch(r"[-+.,\s]*\d[-+.,\de\s]*", name)]
    counts_up = any(figures == [str(x + n) for n in range(len(figures))] for x in (0, 1))
    return len(names) == len(first) and 2 * len(figures) >= len(names) > 0 and not counts_up


def _is_title(names: list[str], first: list[str]) -> bool:
    """Tell whether a seeming header is one word above several columns."""
    return bool(names and names[0]) and not any(names[1:]) and _count_numbers(first) > 1


def _plausibility(rows: list[Row]) -> int:
    """Count the numbers that fall under a name. The wrong delimiter leaves few."""
    preamble = _preamble(rows)
    if not preamble:  # With no names to go by, a cell that is no number tells against it.
        return sum(2 * _count_numbers(cells) - sum(map(bool, cells)) for _, cells in rows)
    width = len(_header(preamble)[1])
    return sum(_count_numbers(cells[:width]) for _, cells in rows[len(preamble) :])


def _unguard(name: str) -> str:
    return name[1:] if name.startswith("'") and name[1:].startswith(FORMULA_SIGNS) else name
