"""The kinds of channel, and arithmetic that respects them.

An angle and that angle plus a turn are the same, and so are the quaternions q and -q. Interpolating
and learning need the one representation in which a smooth motion has no jumps.

`kinds` maps a channel's name to its kind, and a channel that it leaves out is linear. A kind is
`linear`, `switch`, `radians`, `degrees`, `period_N` for anything else that wraps after N, or one of
the forms in `rotations`. `rows` has the shape (..., channels).
"""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from sctrnn_ros.data.rotations import find_rotations, form_of
from sctrnn_ros.errors import SctrnnError, UnknownNameError

Kind = str
Kinds = Mapping[str, Kind]


@cache
def period_of(kind: Kind) -> float | None:
    """Return after how much a channel of this kind wraps, or None if it does not."""
    if match := re.fullmatch(r"period_(\d{1,20}(\.\d+)?)", kind):
        return float(match[1]) or None
    return {"degrees": 360.0, "radians": math.tau}.get(kind)


def check_kinds(stated: Kinds, channels: Sequence[str]) -> None:
    """Refuse a statement of kinds that does not fit the channels."""
    examples = ["linear", "switch", "radians", "degrees", "period_4096", "quaternion", "matrix"]
    examples += ["quaternion_wxyz", "rotation_vector", "euler_xyz", "euler_ZYZ_degrees"]
    for name, kind in stated.items():
        if name not in channels:
            raise UnknownNameError("channel", name, channels, where="kinds")
        if not (kind in examples or period_of(str(kind)) or form_of(str(kind))):
            raise UnknownNameError("kind", str(kind), examples, where=name)
    for kind, count in Counter(stated.values()).items():
        if (form := form_of(kind)) and count % form.size:
            names = ", ".join(name for name in stated if stated[name] == kind)
            size = {3: "three", 4: "four", 9: "nine"}[form.size]
            raise SctrnnError(f"kinds: {names} are no whole {kind}. List {size} channels for each.")


def kinds_of(channels: Sequence[str], kinds: Kinds) -> dict[str, Kind]:
    """Return the kinds of some channels. A part of a rotation, without the rest, has none."""
    whole = {channels[x] for each in find_rotations(channels, kinds) for x in each.columns}
    return {
        name: kind
        for name, kind in kinds.items()
        if name in whole or (name in channels and not form_of(kind))
    }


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
    for rotation in find_rotations(channels, kinds):
        columns = rotation.columns
        rows[..., columns] = rotation.nearest(rows[..., columns], reference[..., columns])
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
    for rotation in find_rotations(channels, kinds):
        rows[:, rotation.columns] = rotation.unwrap(rows[:, rotation.columns])
    return rows


def project(
    rows: np.ndarray,
    channels: Sequence[str],
    kinds: Kinds,
    *,
    levels: tuple[np.ndarray, np.ndarray] | None = None,
) -> np.ndarray:
    """Return the nearest valid rows: rotations are proper ones, and switches are off or on.

    Args:
        rows: Predicted or interpolated values.
        channels: The name of each column.
        kinds: The kind of each channel.
        levels: Each channel's lowest and highest taught value. Without them, switches are left.
    """
    rows = np.array(rows, float)
    for rotation in find_rotations(channels, kinds):
        rows[..., rotation.columns] = rotation.project(rows[..., rotation.columns])
    if levels is not None:
        low, high = levels
        snapped = np.where(rows > (low + high) / 2, high, low)
        is_switch = switch_mask(channels, kinds)
        rows = np.where(is_switch & np.isfinite(rows), snapped, rows)
    return rows


def quaternions(channels: Sequence[str], kinds: Kinds) -> list[list[int]]:
    """Return the columns of each quaternion whose four channels are all among `channels`."""
    return [each.columns for each in find_rotations(channels, kinds) if each.size == 4]


def _angles(channels: Sequence[str], kinds: Kinds) -> list[tuple[int, float]]:
    found = (period_of(kinds.get(name, "linear")) for name in channels)
    return [(column, turn) for column, turn in enumerate(found) if turn]
