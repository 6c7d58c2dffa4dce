"""From a table to recordings: choosing its channels, and parting it into episodes."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sctrnn_ros.data.formats.table import Table
from sctrnn_ros.data.formats.table_clock import (
    EPISODE,
    TIME,
    bookkeeping,
    name_first_column,
    read_clock,
)
from sctrnn_ros.data.recording import (
    COMMAND_SUFFIX,
    LARGEST_VALUE,
    EmptyRecordingError,
    Recording,
    Track,
    finite_tracks,
    hold_gaps,
    listing,
    object_channels,
)
from sctrnn_ros.data.sources import episode_source
from sctrnn_ros.errors import SctrnnError, UnknownNameError


def recordings_of(path: Path, table: Table, channels: Sequence[str] | None) -> list[Recording]:
    """Return a recording of each episode. With no clock, a row is a step.

    Args:
        path: The file, for messages.
        table: What its reader returned. It is used up.
        channels: The columns to take. The default is all but clocks, counters and text.
    """
    if not table.length:
        raise EmptyRecordingError(f"{path} has no whole row of numbers. Record a longer motion.")
    notes = table.notes
    table.columns = {name: np.asarray(x, float) for name, x in table.columns.items()}
    if table.numbered:
        name_first_column(table, channels or ())
    if table.frames is None:
        _take_episode_column(table, channels or ())
    counting = bookkeeping(table) if table.frames is None else []
    names = list(channels or _default_channels(path, table, counting))
    for name in names:
        _check_column(path, table, name)
    clock = read_clock(path, table, counting)
    has_blanks = len(table.lines) and table.lines[-1] - table.lines[0] >= table.length
    if clock is None and has_blanks and not table.layout:
        notes.append("Skipped the blank rows between steps.")

    recordings = []
    episodes = table.episodes or _restarts(table, clock, counting)
    sensed = object_channels(list(table.columns))
    objects = sensed.intersection(names) if set(names) - sensed else set()
    for label, rows in episodes.items():
        label = "_".join(filter(None, [table.label, label if len(episodes) > 1 else ""]))
        source = episode_source(path, label) if label else str(path)
        times = np.arange(len(rows), dtype=float) if clock is None else clock[rows]
        times -= times[0]
        tracks = _tracks(path, table, names, rows, times)
        tracks, dropped = finite_tracks(source, tracks, required=bool(channels), objects=objects)
        for name in objects.intersection(tracks):
            tracks[name] = _hold_empty_cells(tracks[name], times)
        recordings.append(
            Recording(
                source=source,
                tracks=tracks,
                timed=clock is not None,
                raw_rate=table.raw_rate,
                setup=table.setup,
                notes=tuple(dict.fromkeys([*notes, *dropped])),
            )
        )
        notes.clear()
    return recordings


def _default_channels(path: Path, table: Table, counting: list[str]) -> list[str]:
    """Leave out bookkeeping, and remarks. A column of numbers that cannot be read stays in."""
    names = [x for x in table.columns if x not in counting and re.fullmatch(table.default, x, re.I)]
    if not names:
        raise SctrnnError(f"{path} has no column but time. Add one for each channel.")
    table.notes += [f"Left out column {x!r}, which holds text." for x in names if x in table.words]
    if (unusual := [x for x in counting if not TIME.fullmatch(x)]) and not table.layout:
        table.notes.append(
            f"Took {listing(unusual)} for a clock or counter, and not for a channel."
        )
    return [name for name in names if name not in table.words] or names


def _check_column(path: Path, table: Table, name: str) -> None:
    if name not in table.columns or TIME.fullmatch(name):
        available = [each for each in table.columns if not TIME.fullmatch(each)]
        raise UnknownNameError("column", name, available, where=path)
    if name in table.faults:
        raise SctrnnError(
            f"{path}, {table.faults[name]} (column {name!r}). Write plain numbers with one kind "
            "of decimal mark, or choose other columns with --joints."
        )
    values = table.columns[name]
    if (huge := ((values > LARGEST_VALUE) | (values < -LARGEST_VALUE)) & np.isfinite(values)).any():
        row = table.rows[name][huge.argmax()] if name in table.rows else huge.argmax()
        raise SctrnnError(
            f"{path}, {table.place(row)}: {name!r} is over {LARGEST_VALUE:g}. "
            "If that marks a missing reading, leave the cell empty."
        )


def _take_episode_column(table: Table, channels: Sequence[str]) -> None:
    """Turn a column that numbers the episodes into their rows."""
    names = [name for name in table.columns if EPISODE.fullmatch(name) and name not in channels]
    if table.episodes or not names or names[0] in table.rows:
        return
    numbers = table.columns.pop(names[0])
    order = np.argsort(numbers, kind="stable")
    parts = np.split(order, np.flatnonzero(numbers[order[1:]] > numbers[order[:-1]]) + 1)
    table.episodes = {f"{numbers[x[0]]:.17g}": x for x in sorted(parts, key=lambda x: x[0])}


def _restarts(
    table: Table, clock: np.ndarray | None, counting: list[str], shortest: int = 5
) -> dict[str, np.ndarray]:
    """Part the rows where the clock starts again. Within `shortest` rows, it is out of order."""
    rows = np.arange(table.length, dtype=np.int32)
    count = clock if clock is not None else table.columns[counting[0]] if counting else rows
    if not table.rows:
        falls = np.flatnonzero(count[1:] < count[:-1]) + 1
        lengths = np.diff([0, *falls, table.length])
        if lengths.min() >= shortest and (count[falls] < count[1]).all():
            return {str(label): part for label, part in enumerate(np.split(rows, falls))}
    return {"": rows}


def _tracks(
    path: Path, table: Table, names: list[str], rows: np.ndarray, times: np.ndarray
) -> dict[str, Track]:
    """Return the columns' readings in the given rows, which are at the given times."""
    is_run = rows[-1] - rows[0] == len(rows) - 1
    is_rising = (times[1:] > times[:-1]).all()
    tracks = {}
    for name in names:
        values, held = table.columns[name], name.endswith(COMMAND_SUFFIX)
        if name in table.rows:
            present = table.rows[name]
            cells = np.minimum(np.searchsorted(present, rows), len(present) - 1)
            is_read = present[cells] == rows
            track, own = Track(times[is_read], values[cells[is_read]], held), rows[is_read]
        else:
            track = Track(times, values[rows[0] : rows[-1] + 1] if is_run else values[rows], held)
            own = rows
        tracks[name] = track if is_rising else _without_repeats(path, table, track, own)
    return tracks


def _without_repeats(path: Path, table: Table, track: Track, rows: np.ndarray) -> Track:
    times = track.times
    if (back := np.diff(times) < 0).any():
        at = back.argmax()
        raise SctrnnError(
            f"{path}, {table.place(rows[at + 1])}: time jumps back from {times[at]:g} to "
            f"{times[at + 1]:g} s. Sort the rows, or number each take in a column 'episode'."
        )
    latest = np.diff(times, append=np.inf) > 0
    if (shared := np.count_nonzero(~latest)) > 0.1 * len(latest):
        raise SctrnnError(
            f"{path}: many rows share a time. Save the time with more digits, or delete its column."
        )
    if shared:
        table.notes.append(f"Dropped {shared} row(s) with the next row's time.")
    return track.part(latest)


def _hold_empty_cells(track: Track, times: np.ndarray) -> Track:
    """A camera may be slower than the rows, so an object is hidden only if it misses its turn."""
    if len(track.times) == len(times) or times[-1] == times[0]:
        return track
    row_period = (times[-1] - times[0]) / (len(times) - 1)
    period = np.median(np.diff(track.times)) if len(track.times) > 1 else row_period
    return hold_gaps(track, times, 1.5 * min(period, max(row_period, 0.5)))
