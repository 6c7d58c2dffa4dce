"""The columns of a table that are no channels: its clocks, its counters and its episodes' labels.

A column is judged by its name and by its values together, so `time_to_contact` stays a channel.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sctrnn_ros.data.formats.table import Table
from sctrnn_ros.errors import SctrnnError

UNITS = {
    1.0: r"s|secs?|seconds",
    1e-3: r"ms|msecs?|milli(?:s|secs?|seconds)",
    1e-6: r"[uµμ]s|usecs?|micro(?:s|secs?|seconds)",
    1e-9: r"ns|nsecs?|nano(?:s|secs?|seconds)",
}
UNIT = "|".join(UNITS.values())
TIME = re.compile(r"time[\s_(\[]*(?:s|secs?|seconds|ms|us|ns)?[\s)\]]*", re.IGNORECASE)
CLOCK = re.compile(
    rf"[^\t]*(?:time|stamp|clock(?!wise)|elapsed)[^\t]*|(?:ts?|zeit)(?:[\s_/(\[]+(?:{UNIT})[)\]]?)?"
    rf"|(?!s\b)(?:{UNIT})",
    re.IGNORECASE,
)
COUNTER = re.compile(
    r"(?:[^\t]*[\W_])?(?:index|idx|id|seq|sequence|frame|(?:time)?step|sample|count|counter|tick"
    r"|row|no|nr|number|iter|iteration|cycle)s?\.?|[ikn#]|unnamed: \d+",
    re.IGNORECASE,
)
EPISODE = re.compile(
    r"(?:episode|ep|demo|demonstration|trial|take|run|traj|trajectory|recording)"
    r"(?:[ _]?(?:index|idx|id|no|nr|num|number|name))?",
    re.IGNORECASE,
)


def bookkeeping(table: Table) -> list[str]:
    """Return the clocks, the counters and the fields of a message's header."""
    wholes = {_whole_seconds(table, name) for name in table.columns}
    return [
        name
        for name, column in table.columns.items()
        if TIME.fullmatch(name)
        or re.fullmatch(r"(.*[./_])?(header[./_].*|stamp([./_]secs?)?)|task_index", name)
        or _whole_seconds(table, name)
        or name in wholes
        or (CLOCK.fullmatch(name) and _rises(column))
        or (COUNTER.fullmatch(name) and _counts(column))
    ]


def name_first_column(table: Table, channels: Sequence[str]) -> None:
    """Say that the columns are numbered, and call the first `time` or `index` if it is one."""
    first, *others = table.columns
    table.notes.append(f"Its columns have no names, so they are numbered, from {first} on.")
    values = table.columns[first][np.isfinite(table.columns[first])]
    if first in channels or not others or not _ticks(values):
        return
    name = "index" if (np.diff(values) == 1).all() else "time"
    entries: list[dict] = [table.columns, table.faults, table.rows]
    for by_name in entries:
        if first in by_name:
            by_name[name] = by_name.pop(first)
    table.notes.append(
        f"Took {first} for the {name}, as it rises steadily. --joints can make it a channel."
    )


def read_clock(path: Path, table: Table, names: list[str]) -> np.ndarray | None:
    """Return each row's time in seconds, or None. A header's stamp is better than the arrival.

    Args:
        path: The file, for messages.
        table: Its rate, if it states one, stands in for a clock.
        names: The table's `bookkeeping` columns.
    """
    clocks = [name for name in names if CLOCK.fullmatch(name) and not COUNTER.fullmatch(name)]
    clocks.sort(
        key=lambda x: (not _whole_seconds(table, x), "header" not in x, not TIME.fullmatch(x))
    )
    for name in clocks:
        values = table.columns[name]
        if len(values) < table.length:
            continue
        if (whole := _whole_seconds(table, name)) and whole not in table.rows:
            values = table.columns[whole] + values * 1e-9
        is_last_resort = name == clocks[-1] and not whole and "header" not in name
        if name.lower() == "t" and _counts(values) and np.median(np.diff(values)) == 1:
            continue
        is_usable = _advances(values) or (is_last_resort and _period(values) > 0)
        if TIME.fullmatch(name) or is_usable:
            _check_readable(path, table, name, values)
            unit = 1.0 if whole else _seconds_in(name, values, table.notes)
            return values if unit == 1 else values * unit
    if table.rate is None:
        return None
    return (np.arange(table.length) if table.frames is None else table.frames) / table.rate


def _whole_seconds(table: Table, name: str) -> str | None:
    """Return the column of seconds to which this one adds nanoseconds, if there is one."""
    if not (fraction := re.fullmatch(r"(.*?)(?:nanosecs?|nsecs?)", name, re.IGNORECASE)):
        return None
    names = (f"{fraction[1]}sec", f"{fraction[1]}secs")
    return next((each for each in table.columns if each.lower() in map(str.lower, names)), None)


def _ticks(values: np.ndarray) -> bool:
    """Tell whether values are dates, or rise by a round step, or by a steady one with jitter."""
    steps = np.diff(values)
    if len(steps) < 4 or not (steps > 0).all() or not 0 <= values[0] < values[-1] < 1e30:
        return False
    if values[0] > 1e9:
        return True
    period = float(np.median(steps))
    errors = np.abs(steps / period - 1)
    if np.mean(errors < 0.02) > 0.9:
        mean = steps[errors < 0.02].mean()
        if any(abs(float(f"{x:.2g}") / x - 1) < 2e-4 for x in (mean, 1 / mean)):
            return True
    has_jitter = np.abs(np.diff(steps / period)).mean() > max(1e-3, errors.mean())
    is_long = values[0] == 0 or len(steps) >= 50
    return bool(np.mean(errors < 0.35) > 0.9 and has_jitter and is_long)


def _rises(values: np.ndarray) -> bool:
    """A clock may fall now and then: an episode starts again, or a message is out of order."""
    steps = np.diff(values[np.isfinite(values)])
    return bool((steps > 0).sum() >= max(1, 3 * (steps < 0).sum()))


def _advances(values: np.ndarray) -> bool:
    return bool(np.isfinite(values).all() and (np.diff(values) > 0).sum() > len(values) / 3)


def _counts(values: np.ndarray) -> bool:
    values = values[np.isfinite(values)]
    steps = np.diff(values)
    is_whole = len(steps) > 0 and bool((values == np.round(values)).all())
    return is_whole and np.median(steps) > 0 and (steps == np.median(steps)).mean() > 0.75


def _check_readable(path: Path, table: Table, name: str, values: np.ndarray) -> None:
    if fault := table.faults.get(name):
        raise SctrnnError(f"{path}, {fault}. Write time as plain seconds.")
    if not np.isfinite(values).all():
        place = table.place(int(np.isfinite(values).argmin()))
        raise SctrnnError(f"{path}, {place} has no time. Fill it in, or delete the row.")


def _seconds_in(name: str, values: np.ndarray, notes: list[str]) -> float:
    """Take the unit from the name, else from the date that the values make, else from the rate."""
    if name == "%time":
        return 1e-9
    for seconds, spelling in UNITS.items():
        if re.search(rf"(^|[\W_]|time|stamp)({spelling})[\s)\]]*$", name, re.IGNORECASE):
            return seconds
    period = _period(values)
    longest_period = 4.0  # No motion is recorded as slowly, so longer steps are in smaller units.
    for seconds in UNITS:
        is_date = 1e9 < values[0] * seconds < 4e9
        if is_date and period * seconds < longest_period:
            return seconds
    if period < longest_period:
        return 1.0
    seconds, unit = (1e-3, "ms") if period < 1e3 else (1e-6, "us") if period < 1e6 else (1e-9, "ns")
    notes.append(
        f"Took {name!r} to count in {unit}, as it rises by {period:g} a row. "
        "If it does not, name its unit, as in 'time_s'."
    )
    return seconds


def _period(values: np.ndarray) -> float:
    steps = np.diff(values[:100_000])
    return float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0
