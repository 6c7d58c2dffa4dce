"""Reading one demonstration from a CSV file."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sctrnn_ros.data.formats.csv_table import Table, read_table
from sctrnn_ros.data.recording import (
    LARGEST_VALUE,
    EmptyRecordingError,
    Recording,
    Track,
    finite_tracks,
)
from sctrnn_ros.errors import SctrnnError, UnknownNameError

TIME = re.compile(r"time[\s_(\[]*(?P<unit>s|secs?|seconds|ms|us|ns)?[\s)\]]*", re.IGNORECASE)
SECONDS_IN = {"ms": 1e-3, "us": 1e-6, "ns": 1e-9}
LIKE_TIME = re.compile(r"t|.*time.*|.*stamp|sec(ond)?s?|step|index|frame", re.IGNORECASE)


def read_csv(path: Path, *, channels: Sequence[str] | None = None) -> Recording:
    """Read the given channels (default: all). Without a `time` column, a row is a step."""
    table = read_table(path)
    if not len(table.values):
        raise EmptyRecordingError(f"{path} has no whole row of numbers. Record a longer motion.")
    keys = ["time" if TIME.fullmatch(name) else name for name in table.names]
    if repeated := [name for name, count in Counter(keys).items() if name and count > 1]:
        raise SctrnnError(f"{path}: two columns are named {repeated[0]!r}. Rename or delete one.")
    available = [name for name in keys if name not in ("", "time")]
    if not available:
        raise SctrnnError(f"{path} has no column but time. Add one for each channel.")
    if missing := [name for name in channels or () if name not in available]:
        raise UnknownNameError("column", missing[0], available, where=path)

    timed = "time" in keys
    times = _times(path, table, keys.index("time")) if timed else np.arange(len(table.values))
    latest = np.append(np.diff(times) > 0, True)
    if latest.mean() < 0.9:
        raise SctrnnError(
            f"{path}: many rows share a time. Save the time with more digits, or delete its column."
        )
    words = [name for name in available if channels is None and _is_text(table, keys.index(name))]
    tracks = {
        name: Track(times[latest], _column(path, table, keys.index(name))[latest])
        for name in channels or [name for name in available if name not in words] or available
    }
    tracks, nan_notes = finite_tracks(path, tracks, required=channels is not None)
    notes = [*table.notes, *nan_notes]
    if not latest.all():
        notes.append(f"Dropped {np.count_nonzero(~latest)} row(s) with the next row's time.")
    if not timed and (np.diff(table.lines) > 1).any():
        notes.append("Skipped the blank rows between steps.")
    if channels is None:
        notes += [f"Left out column {name!r}, which holds text." for name in words]
        notes += _doubtful_columns(table, tracks)
    return Recording(source=str(path), tracks=tracks, timed=timed, is_bag=False, notes=tuple(notes))


def _is_text(table: Table, column: int) -> bool:
    """Tell a column of remarks from one of numbers in a form that cannot be read."""
    return column in table.faults and column not in table.numeric


def _column(path: Path, table: Table, column: int) -> np.ndarray:
    name, values = table.names[column], table.values[:, column]
    if column in table.faults:
        raise SctrnnError(
            f"{path}, {table.faults[column]} (column {name!r}). Write plain numbers with one kind "
            "of decimal mark, or choose other columns with --joints."
        )
    if (huge := np.isfinite(values) & (np.abs(values) > LARGEST_VALUE)).any():
        raise SctrnnError(
            f"{path}, line {table.lines[huge.argmax()]}: {name!r} is over {LARGEST_VALUE:g}. "
            "If that marks a missing reading, leave the cell empty."
        )
    return values


def _times(path: Path, table: Table, column: int) -> np.ndarray:
    """Return seconds from the first row."""
    if column in table.faults:
        raise SctrnnError(f"{path}, {table.faults[column]}. Write time as plain seconds.")
    times = table.values[:, column]
    if not np.isfinite(times).all():
        line = table.lines[np.isfinite(times).argmin()]
        raise SctrnnError(f"{path}, line {line} has no time. Fill it in, or delete the row.")
    if (back := np.diff(times) < 0).any():
        row = back.argmax()
        raise SctrnnError(
            f"{path}, line {table.lines[row + 1]}: time jumps back from {times[row]:g} to "
            f"{times[row + 1]:g}. Sort the rows, or give each demonstration a file of its own."
        )
    unit = TIME.sub(r"\g<unit>", table.names[column]).lower()
    return (times - times[0]) * SECONDS_IN.get(unit, 1.0)


def _doubtful_columns(table: Table, tracks: dict[str, Track]) -> list[str]:
    notes = [
        f"Left out column {column + 1}, which has no name."
        for column, name in enumerate(table.names)
        if not name and np.isfinite(table.values[:, column]).any()
    ]
    return notes + [
        f"Column {name!r} only counts up, yet is read as a channel. If it is the time in seconds, "
        "name it 'time'."
        for name, track in tracks.items()
        if LIKE_TIME.fullmatch(name) and (np.diff(track.values) > 0).all()
    ]
