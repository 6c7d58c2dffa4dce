"""The ways in which programs lay a recording out as a table. A new one is an entry in LAYOUTS."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sctrnn_ros.data.formats.csv_clock import CLOCK, COUNTER, EPISODE
from sctrnn_ros.data.formats.csv_records import (
    JOINT,
    POSITION,
    bagpy_records,
    echoed_records,
    long_records,
    plain_records,
    plotjuggler_joints_records,
    plotjuggler_records,
)
from sctrnn_ros.data.formats.csv_rows import Sheet, number
from sctrnn_ros.data.formats.csv_table import Record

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
    """

    name: str
    signature: str
    records: Callable[[Sheet], Iterator[Record]]
    default: str = ".*"


def layout_of(sheet: Sheet) -> CsvLayout:
    """Return the first layout that fits. A title or a damaged row is not taken for a header."""
    has_header = any(sheet.header[1:]) and number(sheet.header[0]) is None
    cells = "".join(f"{cell}\t" for cell in (sheet.header if has_header else sheet.first))
    return next(each for each in LAYOUTS if re.match(each.signature, cells, re.IGNORECASE))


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
    CsvLayout("", "", plain_records),
]
