"""Telling the kind of each channel from its readings, given as (steps, channels) sequences."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.ndimage import maximum_filter

from sctrnn_ros.data.channels import Kind, Kinds
from sctrnn_ros.data.stillness import is_encoder_step

TURNS = {"degrees": 360.0, "radians": 2 * np.pi}

SEAM = 0.01
"""Two readings within this share of a turn of each other, across the seam, are the same angle."""

SHORTEST_HOLD = 3
"""A switch keeps its level for this many steps on average. An encoder's last bit flickers."""

NAMED_TOLERANCE = 0.05
UNNAMED_TOLERANCE = 0.002
"""How far a quaternion's length may be from 1, with and without x, y, z and w in its names."""


def detect_kinds(
    sequences: Sequence[np.ndarray], channels: Sequence[str], stated: Kinds
) -> dict[str, Kind]:
    """Return the stated kinds of these channels, and that of each other one that is not linear."""
    kinds = {name: kind for name, kind in stated.items() if name in channels}
    rows = np.concatenate(sequences)
    for columns in (*_named_quaternions(rows, channels), *_unnamed_quaternions(rows)):
        if not any(channels[column] in kinds for column in columns):
            kinds |= {channels[column]: "quaternion" for column in sorted(columns)}
    for column, name in enumerate(channels):
        if name not in kinds and (kind := _kind([each[:, column] for each in sequences])):
            kinds[name] = kind
    return kinds


def _kind(signals: list[np.ndarray]) -> Kind | None:
    levels = np.unique(np.concatenate(signals))
    for kind, turn in TURNS.items():
        if _rests_on_seam(levels, turn) or (len(levels) > 2 and _wraps(signals, turn)):
            return kind
    return "switch" if len(levels) == 2 and _is_switch(signals, levels) else None


def _wraps(signals: list[np.ndarray], turn: float) -> bool:
    """Tell whether the jumps of over half a turn are ordinary steps once a turn is taken off."""
    ordinary: list[bool] = []
    for signal in signals:
        steps = np.abs(np.diff(signal))
        steps = steps[steps > 0]
        if np.ptp(signal) > (1 + 2 * SEAM) * turn or not (jumps := steps > turn / 2).any():
            continue
        steps = np.where(jumps, np.abs(turn - steps), steps)
        around = maximum_filter(steps, footprint=[1, 1, 1, 0, 1, 1, 1], mode="constant")
        ordinary += list((steps < np.clip(3 * around, SEAM * turn, turn / 4))[jumps])
    return sum(ordinary) > 0.7 * len(ordinary)


def _rests_on_seam(levels: np.ndarray, turn: float) -> bool:
    """Tell whether the readings touch both ends of a turn, and leave most of it empty."""
    ends = levels[[0, -1]] / turn
    at_ends = any(np.allclose(ends, (low, low + 1), rtol=0, atol=SEAM / 2) for low in (-0.5, 0))
    return at_ends and np.diff(levels).max() > 0.75 * turn


def _is_switch(signals: list[np.ndarray], levels: np.ndarray) -> bool:
    """Two levels as close as an encoder's must be a round number apart, and used every time."""
    changes = [np.count_nonzero(np.diff(signal)) for signal in signals]
    size = levels[1] - levels[0]
    if not any(changes) or SHORTEST_HOLD * (sum(changes) + len(signals)) > sum(map(len, signals)):
        return levels.tolist() == [0, 1]
    if not is_encoder_step(size, np.abs(levels).max()):
        return True
    is_round = 0 in levels and np.isclose(size, float(f"{size:.1g}"), atol=0)
    return bool(is_round and len(signals) > 1 and min(changes) == max(changes) > 0)


def _named_quaternions(rows: np.ndarray, channels: Sequence[str]) -> Iterator[list[int]]:
    """Yield four channels of unit length whose names differ only in x, y, z and w."""
    columns = {name.lower(): column for column, name in enumerate(channels)}
    for name in columns:
        for at in (at for at, letter in enumerate(name) if letter == "w"):
            four = [columns.get(name[:at] + axis + name[at + 1 :], -1) for axis in "xyzw"]
            if min(four) >= 0 and _length_error(rows[:, four]) < NAMED_TOLERANCE:
                yield four


def _unnamed_quaternions(rows: np.ndarray) -> list[list[int]]:
    """Return four neighbours that change, yet keep unit length. Those that change most lead."""
    changes = np.ptp(np.abs(rows), axis=0)
    fours = [list(range(first, first + 4)) for first in range(rows.shape[1] - 3)]
    found = [
        four
        for four in fours
        if _length_error(rows[:, four]) < min(UNNAMED_TOLERANCE, np.sort(changes[four])[-2] / 50)
    ]
    return sorted(found, key=lambda four: (_length_error(rows[:, four]), -changes[four].sum()))


def _length_error(rows: np.ndarray) -> float:
    return float(np.quantile(np.abs(np.linalg.norm(rows, axis=1) - 1), 0.95))
