"""The kinds of channel, and arithmetic that respects them.

An angle and that angle plus a turn are the same, and so are the quaternions q and -q. Interpolating
and learning need the one representation in which a smooth motion has no jumps.

`kinds` maps a channel's name to its kind, and a channel that it leaves out is linear. Quaternions
are taken four channels at a time, in the order of `kinds`. `rows` has the shape (..., channels).
"""

import math
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

Kind = Literal["linear", "radians", "degrees", "switch", "quaternion"]
Kinds = Mapping[str, Kind]

TURNS: dict[Kind, float] = {"degrees": 360.0, "radians": 2 * math.pi}


def switch_mask(channels: Sequence[str], kinds: Kinds) -> np.ndarray:
    """Return which of the channels are either off or on."""
    return np.array([kinds.get(name) == "switch" for name in channels], bool)


def nearest(
    rows: np.ndarray, reference: np.ndarray, channels: Sequence[str], kinds: Kinds
) -> np.ndarray:
    """Return the representation of each row that is nearest the reference, which broadcasts."""
    rows, reference = np.array(rows, float), np.asarray(reference)
    for column, turn in _angles(channels, kinds):
        rows[..., column] -= turn * np.round((rows[..., column] - reference[..., column]) / turn)
    for columns in quaternions(channels, kinds):
        agreement = (rows[..., columns] * reference[..., columns]).sum(axis=-1, keepdims=True)
        rows[..., columns] *= np.where(agreement < 0, -1, 1)
    return rows


def unwrap(
    rows: np.ndarray, channels: Sequence[str], kinds: Kinds, *, start: np.ndarray | None = None
) -> np.ndarray:
    """Return a (steps, channels) sequence with no jumps, which begins as near `start` as it can."""
    rows = np.array(rows, float)
    if start is not None:
        rows[0] = nearest(rows[0], start, channels, kinds)
    for column, turn in _angles(channels, kinds):
        rows[1:, column] -= turn * np.cumsum(np.round(np.diff(rows[:, column]) / turn))
    for columns in quaternions(channels, kinds):
        agreement = (rows[1:, columns] * rows[:-1, columns]).sum(axis=1, keepdims=True)
        rows[1:, columns] *= np.cumprod(np.where(agreement < 0, -1, 1), axis=0)
    return rows


def project(
    rows: np.ndarray,
    channels: Sequence[str],
    kinds: Kinds,
    *,
    levels: tuple[np.ndarray, np.ndarray] | None = None,
) -> np.ndarray:
    """Return the nearest valid rows: quaternions have unit length, and switches are off or on.

    Args:
        rows: Predicted or interpolated values.
        channels: The name of each column.
        kinds: The kind of each channel.
        levels: Each channel's lowest and highest taught value. Without them, switches are left.
    """
    rows = np.array(rows, float)
    for columns in quaternions(channels, kinds):
        length = np.linalg.norm(rows[..., columns], axis=-1, keepdims=True)
        rows[..., columns] /= np.where(length > 0, length, 1)
    if levels is not None:
        low, high = levels
        snapped = np.where(rows > (low + high) / 2, high, low)
        is_switch = switch_mask(channels, kinds)
        rows = np.where(is_switch & np.isfinite(rows), snapped, rows)
    return rows


def quaternions(channels: Sequence[str], kinds: Kinds) -> list[list[int]]:
    """Return the columns of each quaternion whose four channels are all among `channels`."""
    names = [name for name, kind in kinds.items() if kind == "quaternion"]
    groups = (names[first : first + 4] for first in range(0, len(names) - 3, 4))
    return [[channels.index(name) for name in four] for four in groups if {*four} <= {*channels}]


def _angles(channels: Sequence[str], kinds: Kinds) -> list[tuple[int, float]]:
    found = (TURNS.get(kinds.get(name, "linear")) for name in channels)
    return [(column, turn) for column, turn in enumerate(found) if turn]
