"""Reading a table that is saved as text.

NumPy reads a clean file at once. Any other is gone through cell by cell.
"""

import io
import math
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from sctrnn_ros.data.formats.csv_layouts import Record, layout_of, plain_records
from sctrnn_ros.data.formats.csv_rows import MISSING, is_numbering, number, read_sheet
from sctrnn_ros.data.formats.table import Table, numbered_names
from sctrnn_ros.data.formats.table_clock import EPISODE, TIME
from sctrnn_ros.errors import SctrnnError

MAX_BYTES = 200_000_000


def read_csv(path: Path, *, channels: Sequence[str] | None = None) -> Table:
    """Read every column. One such as `episode` holds labels, unless it is among `channels`."""
    with path.open("rb") as file:
        too_large = path.stat().st_size > MAX_BYTES
        if too_large or len(content := file.read()) > MAX_BYTES:
            raise SctrnnError(
                f"{path} is over {MAX_BYTES // 10**6} MB. Save it at a lower rate or in parts."
            )
    return _read_clean(content) or _read_cells(path, content, channels or ())


def _read_clean(content: bytes) -> Table | None:
    """Read plain names, or none, over rows that are all plain numbers. Otherwise return None."""
    start = re.match(rb"(?:\xef\xbb\xbf)?(?:# )?([ -~\t]+)\r?\n([-+.,;\w \t]+)\r?\n", content)
    if not start or re.search(rb"[\"'|]", start[1]) or not start[2].strip():
        return None
    first, second = start[1].decode(), start[2].decode()
    delimiter = next((mark for mark in ";\t," if mark in second), None)
    if delimiter == ";" and not re.search(r"(?<!\d)0\.|\.(?!\d{3}\b)", second) and "." in second:
        return None  # Its points may part thousands.
    names = [name.strip() for name in first.split(delimiter)]
    words = [name for name in names if number(name) is None and name.lower() not in MISSING]
    if not words and is_numbering(names, second.split(delimiter)):
        return None
    if not words:
        names = numbered_names(len(names))
    elif (
        len(set(words)) < len(names)
        or not all(map(re.compile(r".*[^\W\d]").match, names))
        or len(list(filter(TIME.fullmatch, names))) > 1
    ):
        return None
    layout = layout_of(names, [])
    labels = [
        cell
        for x, cell in zip(names, second.split(delimiter), strict=False)
        if EPISODE.fullmatch(x)
    ]
    if layout.records is not plain_records or not all(
        re.fullmatch(r"0|[1-9]\d*", x) for x in labels
    ):
        return None
    text = io.BytesIO(content)
    text.seek(start.start(2) if words else start.start(1))
    try:
        rows = np.loadtxt(text, delimiter=delimiter, comments=None, ndmin=2, encoding="ascii")
    except ValueError:
        return None
    lines = range(1 + bool(words), 1 + bool(words) + len(rows))
    end = len(content) - 100 + len(content[-100:].rjust(100).rstrip())
    if rows.shape[1] != len(names) or content.count(b"\n", 0, end) + 1 != lines[-1]:
        return None
    return Table(
        columns=dict(zip(names, rows.T, strict=True)),
        length=len(rows),
        layout=layout.name,
        default=layout.default,
        numbered=not words,
        notes=[f"Read as {layout.name}."] if layout.name else [],
        lines=lines,
    )


def _read_cells(path: Path, content: bytes, channels: Sequence[str]) -> Table:
    sheet = read_sheet(path, content)
    layout = layout_of(sheet.header, sheet.first)
    numbered = layout.records is plain_records and not any(sheet.header)
    if numbered:
        sheet = sheet._replace(header=numbered_names(len(sheet.first)))
    labels = [name for name in sheet.header if EPISODE.fullmatch(name) and name not in channels]
    table = _fill(layout.records(sheet), sheet.delimiter, labels[0] if labels else None)
    table.layout, table.default, table.numbered = layout.name, layout.default, numbered
    table.notes = [f"Read as {layout.name}."] * bool(layout.name) + sheet.notes
    return table


def _fill(records: Iterable[Record], delimiter: str, episode: str | None) -> Table:
    """Read every number. The column named `episode` holds labels, each good until the next."""
    like_a_number, thousands = re.compile(r"\W*\d"), re.compile(r"[+-]?[1-9]\d{0,2}[,.]\d{3}")
    lines = array("i")
    rows: dict[str, array] = defaultdict(lambda: array("i"))
    values: dict[str, array] = defaultdict(lambda: array("d"))
    episodes: dict[str, array] = defaultdict(lambda: array("i"))
    faults: dict[str, str] = {}
    marked: dict[str, dict[str, str]] = {",": {}, ".": {}}
    numeric, decimal, label = set(), set(), ""
    for row, (line, cells) in enumerate(records):
        lines.append(line)
        if episode:
            label = cells.pop(episode, "") or label
            episodes[label].append(row)
        for name, cell in cells.items():
            value = number(cell)
            rows[name].append(row)
            values[name].append(math.nan if value is None else value)
            if name not in numeric and like_a_number.match(cell):
                numeric.add(name)
            if value is None:
                if name not in faults and cell.lower() not in MISSING:
                    faults[name] = f"line {line}: {cell[:40]!r} is not a number"
            elif (mark := "," if "," in cell else ".") not in decimal and mark in cell:
                word = "comma" if mark == "," else "point"
                marked[mark].setdefault(name, f"line {line}: the {word} in {cell!r} is ambiguous")
                if not thousands.fullmatch(cell):
                    decimal.add(mark)
    # A mark that always has three digits after it may part thousands. The usual decimal mark is
    # taken on trust if it is alone: a comma between semicolons, and otherwise a point.
    if marked["." if delimiter == ";" else ","]:
        for mark in sorted(marked.keys() - decimal):
            faults = marked[mark] | faults
    return Table(
        columns={name: np.asarray(each) for name, each in values.items()},
        length=len(lines),
        lines=lines,
        rows={name: np.asarray(each) for name, each in rows.items() if len(each) < len(lines)},
        faults=faults,
        words=[name for name in faults if name not in numeric],
        episodes={label: np.asarray(each) for label, each in episodes.items()},
    )
