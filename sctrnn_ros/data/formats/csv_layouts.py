"""The ways in which programs lay a recording out as a table. A new one is an entry in LAYOUTS."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import NamedTuple

from sctrnn_ros.data.formats.csv_rows import Sheet, number
from sctrnn_ros.data.formats.table_clock import CLOCK, COUNTER, EPISODE, TIME
from sctrnn_ros.errors import SctrnnError

Record = tuple[int, dict[str, str]]
"""A line number and the cells of one moment, by column. A column that is absent was not read."""

JOINT = r"joint|joint[ _]?(?:name|id)|name|channel|variable|signal"
POSITION = r"(?:joint[ _]?)?(?:position|pos|angle|value|q)(?:[ _(\[]+(?:rad|deg|m|mm)[)\]]?)?"
BESIDE_POSITION = (
    rf"vel\w*|effort|torque|current|{CLOCK.pattern}|{COUNTER.pattern}|{EPISODE.pattern}"
)


class CsvLayout(NamedTuple):
    """One layout.

    Attributes:
        name: What the user is told that the file was taken for.
        signature: Matches the start of the header, or of the first row, with a tab after each cell.
        records: Goes through the rows.
        default: Matches the columns that are read unless others are asked for.
        needs_header: Whether only a header can show this layout.
    """

    name: str
    signature: str
    records: Callable[[Sheet], Iterator[Record]]
    default: str = "(?s).*"
    needs_header: bool = True


def layout_of(header: list[str], first: list[str]) -> CsvLayout:
    """Return the first layout that fits. A title or a damaged row is not taken for a header."""
    has_header = any(header[1:]) and number(header[0]) is None
    cells = "".join(f"{cell}\t" for cell in (header if has_header else first))
    possible = (each for each in LAYOUTS if has_header or not each.needs_header)
    return next(each for each in possible if re.match(each.signature, cells, re.IGNORECASE))


def plain_records(sheet: Sheet) -> Iterator[Record]:
    """A header, and under it a cell for each name. Only the last row may be cut short."""
    path, names = sheet.path, sheet.header
    keys = Counter("time" if TIME.fullmatch(name) else name for name in names if name)
    if repeated := [name for name, count in keys.items() if count > 1]:
        raise SctrnnError(f"{path}: two columns are named {repeated[0]!r}. Rename or delete one.")
    sheet.notes.extend(
        f"Left out column {column}, which has no name."
        for column, (name, cell) in enumerate(zip(names, sheet.first, strict=False), start=1)
        if cell and not name
    )
    width = max(column for column, name in enumerate(names, start=1) if name)
    short_line = None
    for line, cells in sheet.rows:
        if short_line or any(cells[len(names) :]):
            raise SctrnnError(
                f"{path}, line {short_line or line} does not have the header's {width} "
                "cells. Mend or delete it; decimal commas need semicolons between the cells."
            )
        if len(cells) < width:
            short_line = line
        else:
            yield line, {name: cell for name, cell in zip(names, cells, strict=False) if name}
    if short_line:
        sheet.notes.append(f"Skipped line {short_line}, the last, which is truncated.")


def echoed_records(*leading: str) -> Callable[[Sheet], Iterator[Record]]:
    """A JointState on each row: the `leading` cells, the frame, the names, then the positions."""

    def records(sheet: Sheet) -> Iterator[Record]:
        skipped = 0
        for line, cells in sheet.rows:
            arrays = cells[len(leading) + 1 :]
            names = list(takewhile(lambda cell: cell and number(cell) is None, arrays))
            positions = arrays[len(names) : 2 * len(names)]
            if names and len(positions) == len(names) and number(cells[0]) is not None:
                yield (
                    line,
                    dict(zip([*leading, *names], cells[: len(leading)] + positions, strict=True)),
                )
            else:
                skipped += 1
        if skipped:
            sheet.notes.append(f"Skipped {skipped} row(s) that lack one position for each name.")

    return records


def bagpy_records(sheet: Sheet) -> Iterator[Record]:
    """The names are one cell that holds a Python list, and the positions follow it."""
    at = sheet.header.index("name")
    for line, cells in sheet.rows:
        names = re.findall(r"'([^']+)'", "".join(cells[at : at + 1]))
        yield (
            line,
            dict(zip([*sheet.header[:at], *names], cells[:at] + cells[at + 1 :], strict=False)),
        )


def plotjuggler_records(sheet: Sheet) -> Iterator[Record]:
    """A column for each field of each topic, and a cell only where that topic had a message."""
    for line, cells in plain_records(sheet):
        read = {name: cell for name, cell in cells.items() if cell and "/header/" not in name}
        yield line, {"__time": ""} | read


def plotjuggler_joints_records(sheet: Sheet) -> Iterator[Record]:
    """TOPIC/JOINT/position is a joint. One that is on several topics keeps its whole name."""
    found = {name: name.split("/")[-2] for name in sheet.header if name.endswith("/position")}
    counts = Counter(found.values())
    joints = {name: joint for name, joint in found.items() if counts[joint] == 1}
    for line, cells in plotjuggler_records(sheet):
        yield line, {joints.get(name, name): cell for name, cell in cells.items()}


def long_records(sheet: Sheet) -> Iterator[Record]:
    """Gather the rows of each moment: those with the same clock and episode, a joint only once."""

    def named(pattern: str) -> list[str]:
        return [name for name in sheet.header if re.fullmatch(pattern, name, re.IGNORECASE)]

    joint, position = named(JOINT)[0], named(POSITION)[0]
    keys = named(f"{CLOCK.pattern}|{EPISODE.pattern}")
    seen: Counter[tuple[str, ...]] = Counter()
    moments: dict[tuple[object, ...], Record] = {}
    for line, cells in plain_records(sheet):
        when = {key: cells[key] for key in keys}
        seen[reading := (*when.values(), cells[joint])] += 1
        _, moment = moments.setdefault((*when.values(), seen[reading]), (line, when))
        moment[cells[joint]] = cells[position]
    yield from moments.values()


LAYOUTS = [
    CsvLayout(
        "the output of 'rostopic echo -p'",
        r"%time\t.*\tfield\.name0\t.*field\.position0\t",
        echoed_records("%time", "header.seq", "header.stamp_ns"),
    ),
    CsvLayout(
        "the output of 'ros2 topic echo --csv'",
        r"[\d.]+\t[\d.]+\t([^\d\t-][^\t]*)?\t([^\d\t-][^\t]*\t)+(-?\d|nan)",
        echoed_records("header.stamp.sec", "header.stamp.nanosec"),
        needs_header=False,
    ),
    CsvLayout("a file of bagpy", r"Time\t.*\t(?-i:name)\tposition_0\t", bagpy_records),
    CsvLayout(
        "an export of PlotJuggler",
        r"__time\t.*/position\t",
        plotjuggler_joints_records,
        r"[^/]*|.*/position",
    ),
    CsvLayout(
        "an export of PlotJuggler",
        r"__time\t.*/position[.\[/]0",
        plotjuggler_records,
        r".*/position[.\[/]\d+\]?",
    ),
    CsvLayout("an export of PlotJuggler", r"__time\t", plotjuggler_records),
    CsvLayout("a UR robot's RTDE log", r"(.*\t)?actual_q_?0\t", plain_records, r"actual_q_?\d"),
    CsvLayout(
        "a table with a row for each joint",
        rf"(?=(.*\t)?joint[ _]?(name|id)?\t)(.*\t)?({POSITION})\t",
        long_records,
    ),
    CsvLayout(  # A column such as `name` may be a mere remark, unless nothing else is a channel.
        "a table with a row for each channel",
        rf"(?=(.*\t)?({JOINT})\t)(?=(.*\t)?({POSITION})\t)"
        rf"(?!(.*\t)?(?!({JOINT}|{POSITION}|{BESIDE_POSITION})\t)(?<![^\t])[^\t])",
        long_records,
    ),
    CsvLayout("", "", plain_records, needs_header=False),
]
