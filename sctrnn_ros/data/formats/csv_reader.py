"""Reading the demonstrations of a CSV file."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sctrnn_ros.data.formats.csv_clock import EPISODE, TIME, bookkeeping, read_clock
from sctrnn_ros.data.formats.csv_layouts import CsvLayout, layout_of
from sctrnn_ros.data.formats.csv_rows import read_sheet
from sctrnn_ros.data.formats.csv_table import CsvTable, fill_table
from sctrnn_ros.data.recording import (
    LARGEST_VALUE,
    EmptyRecordingError,
    Recording,
    Track,
    finite_tracks,
    listing,
)
from sctrnn_ros.data.sources import episode_source
from sctrnn_ros.errors import SctrnnError, UnknownNameError

SHORTEST_EPISODE = 5
"""Rows. A clock that goes back to its start sooner is out of order, and starts no episode."""


def read_csv(path: Path, *, channels: Sequence[str] | None = None) -> list[Recording]:
    """Read the given channels (default: all) of each episode. With no clock, a row is a step."""
    sheet = read_sheet(path)
    layout, notes = layout_of(sheet), sheet.notes
    labels = [x for x in sheet.header if EPISODE.fullmatch(x) and x not in (channels or ())]
    episode = labels[0] if labels else None
    table = fill_table(layout.records(sheet), delimiter=sheet.delimiter, episode=episode)
    if not table.lines:
        raise EmptyRecordingError(f"{path} has no whole row of numbers. Record a longer motion.")
    if layout.name:
        notes.insert(0, f"Read as {layout.name}.")
    names = list(channels or _default_channels(path, table, layout, notes))
    for name in names:
        _check_column(path, table, name)
    clock = read_clock(path, table, notes)
    if clock is None and not layout.name and (np.diff(table.lines) > 1).any():
        notes.append("Skipped the blank rows between steps.")

    recordings = []
    episodes = _episodes(table, clock)
    for label, rows in episodes.items():
        source = episode_source(path, label) if len(episodes) > 1 else str(path)
        times = np.arange(len(rows)) if clock is None else clock[rows] - clock[rows[0]]
        tracks = {name: _track(path, table, name, rows, times, notes) for name in names}
        tracks, nan_notes = finite_tracks(source, tracks, required=channels is not None)
        told, notes = tuple(dict.fromkeys([*notes, *nan_notes])), []
        timed = clock is not None
        recordings.append(
            Recording(source=source, tracks=tracks, timed=timed, raw_rate=False, notes=told)
        )
    return recordings


def _default_channels(
    path: Path, table: CsvTable, layout: CsvLayout, notes: list[str]
) -> list[str]:
    """Leave out bookkeeping, and remarks. A column of numbers that cannot be read stays in."""
    counting = bookkeeping(table)
    names = [
        x for x in table.columns if x not in counting and re.fullmatch(layout.default, x, re.I)
    ]
    if not names:
        raise SctrnnError(f"{path} has no column but time. Add one for each channel.")
    words = [x for x in names if table.columns[x].fault and not table.columns[x].is_numeric]
    notes += [f"Left out column {name!r}, which holds text." for name in words]
    if (unusual := [x for x in counting if not TIME.fullmatch(x)]) and not layout.name:
        notes.append(f"Took {listing(unusual)} for a clock or counter, and not for a channel.")
    return [name for name in names if name not in words] or names


def _check_column(path: Path, table: CsvTable, name: str) -> None:
    available = [each for each in table.columns if not TIME.fullmatch(each)]
    if name not in available:
        raise UnknownNameError("column", name, available, where=path)
    column = table.columns[name]
    if column.fault:
        raise SctrnnError(
            f"{path}, {column.fault} (column {name!r}). Write plain numbers with one kind "
            "of decimal mark, or choose other columns with --joints."
        )
    if (huge := np.isfinite(column.values) & (np.abs(column.values) > LARGEST_VALUE)).any():
        raise SctrnnError(
            f"{path}, line {table.lines[column.rows[huge.argmax()]]}: {name!r} is over "
            f"{LARGEST_VALUE:g}. If that marks a missing reading, leave the cell empty."
        )


def _episodes(table: CsvTable, clock: np.ndarray | None) -> dict[str, np.ndarray]:
    """Return the rows of each episode: by its label, or wherever the clock starts again."""
    if table.episodes:
        return {label: np.asarray(rows) for label, rows in table.episodes.items()}
    rows = np.arange(len(table.lines))
    counters = (np.asarray(table.columns[name].values) for name in bookkeeping(table))
    count = clock if clock is not None else next(counters, rows)
    if all(len(column.rows) == len(rows) for column in table.columns.values()):
        falls = np.flatnonzero(np.diff(count) < 0) + 1
        parts = np.split(rows, falls)
        if (
            min(map(len, parts)) >= SHORTEST_EPISODE
            and (count[falls] < count[min(1, rows[-1])]).all()
        ):
            return {str(label): part for label, part in enumerate(parts)}
    return {"": rows}


def _track(
    path: Path, table: CsvTable, name: str, rows: np.ndarray, times: np.ndarray, notes: list[str]
) -> Track:
    """Return a column's readings in the given rows, which are at the given times."""
    column = table.columns[name]
    present = np.asarray(column.rows)
    cells = np.minimum(np.searchsorted(present, rows), len(present) - 1)
    is_read = present[cells] == rows
    rows, times, values = rows[is_read], times[is_read], np.asarray(column.values)[cells[is_read]]
    if (back := np.diff(times) < 0).any():
        at = back.argmax()
        raise SctrnnError(
            f"{path}, line {table.lines[rows[at + 1]]}: time jumps back from {times[at]:g} to "
            f"{times[at + 1]:g} s. Sort the rows, or number each take in a column 'episode'."
        )
    latest = np.diff(times, append=np.inf) > 0
    if (shared := np.count_nonzero(~latest)) > 0.1 * len(latest):
        raise SctrnnError(
            f"{path}: many rows share a time. Save the time with more digits, or delete its column."
        )
    if shared:
        notes.append(f"Dropped {shared} row(s) with the next row's time.")
    return Track(times[latest], values[latest])
