"""Rotations that are stored in several channels, in any of four forms.

Each channel of a rotation has the same kind, and `kinds` lists them together, in this order:

    quaternion                 x, y, z, w; or in any order, if their names differ by those letters
    quaternion_wxyz            w, x, y, z
    rotation_vector            x, y, z of the axis times the angle, in radians
    rotation_vector_degrees    the same, in degrees
    euler_xyz, euler_ZYX, ...  three angles in radians, in the order of the letters. As in SciPy,
                               small letters are fixed axes, and capitals are moving ones.
    euler_xyz_degrees, ...     the same, in degrees
    matrix                     nine entries, row by row
"""

from __future__ import annotations

import math
import re
import warnings
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, ClassVar

import numpy as np

if TYPE_CHECKING:
    from scipy.spatial.transform import Rotation


@dataclass(frozen=True)
class RotationChannels(ABC):
    """The channels of a table that together are one rotation.

    `rows` are whole rows of the table, of shape (..., channels). `values` are the rotation's own
    columns of them, `rows[..., columns]`.

    Attributes:
        columns: Where the channels are, in the order that their form expects.
        kind: The kind that they share.
    """

    columns: list[int]
    kind: str
    size: ClassVar[int]

    def read(self, rows: np.ndarray) -> Rotation:
        """Return the rotation of each row. Several leading axes are flattened into one."""
        from scipy.spatial.transform import Rotation  # It loads slowly, and most data has none.

        values = np.asarray(rows, float)[..., self.columns]
        return self._decode(Rotation, values.reshape(-1, self.size) if values.ndim > 2 else values)

    def write(self, rotation: Rotation, like: np.ndarray) -> np.ndarray:
        """Return the values of rotations in this form, of shape (..., len(columns)).

        Args:
            rotation: One rotation, or one for each row of `like`, or any number for a single row.
            like: Whole rows. Of all the ways to write a rotation, the nearest to these is chosen.
        """
        reference = np.asarray(like, float)[..., self.columns]
        flat = reference.reshape(-1, self.size) if reference.ndim > 2 else reference
        values = self.nearest(self._encode(rotation, flat), flat)
        return values.reshape(reference.shape) if reference.ndim > 2 else values

    @abstractmethod
    def nearest(self, values: np.ndarray, reference: np.ndarray) -> np.ndarray:
        """Return the same rotations, written as near to the reference values as they can be."""

    @abstractmethod
    def unwrap(self, values: np.ndarray) -> np.ndarray:
        """Return the same (steps, size) rotations, each written near the one before it."""

    def project(self, values: np.ndarray) -> np.ndarray:
        """Return the nearest values that are a rotation."""
        return values

    @property
    def turn(self) -> float:
        """A whole turn, in the unit of the channels."""
        return 360.0 if self.kind.endswith("degrees") else math.tau

    @abstractmethod
    def _decode(self, rotation: type[Rotation], values: np.ndarray) -> Rotation: ...

    @abstractmethod
    def _encode(self, rotation: Rotation, reference: np.ndarray) -> np.ndarray: ...


class Quaternion(RotationChannels):
    """Four channels of unit length. q and -q are the same rotation."""

    size = 4

    def nearest(self, values: np.ndarray, reference: np.ndarray) -> np.ndarray:
        """Take the sign that agrees with the reference."""
        return np.where(_dot(values, reference) < 0, -values, values)

    def unwrap(self, values: np.ndarray) -> np.ndarray:
        """Undo each change of sign."""
        return values * _continuing_signs(values)

    def project(self, values: np.ndarray) -> np.ndarray:
        """Scale to unit length."""
        return _direction(values)

    def _decode(self, rotation: type[Rotation], values: np.ndarray) -> Rotation:
        return rotation.from_quat(values)

    def _encode(self, rotation: Rotation, reference: np.ndarray) -> np.ndarray:
        return rotation.as_quat()


class RotationVector(RotationChannels):
    """An axis times an angle. Whole turns may be added to the angle, which flips it at a half."""

    size = 3

    def nearest(self, values: np.ndarray, reference: np.ndarray) -> np.ndarray:
        """Add the whole turns, along the axis, that lead nearest to the reference."""
        axis = _direction(values)
        return values + axis * self.turn * np.round(_dot(reference - values, axis) / self.turn)

    def unwrap(self, values: np.ndarray) -> np.ndarray:
        """Keep the axis pointing one way, and let the angle grow past half a turn."""
        axis = _direction(values)
        axis *= _continuing_signs(axis)
        angle = _dot(values, axis)
        return values + axis * (np.unwrap(angle, period=self.turn, axis=0) - angle)

    def _decode(self, rotation: type[Rotation], values: np.ndarray) -> Rotation:
        return rotation.from_rotvec(values * (math.tau / self.turn))

    def _encode(self, rotation: Rotation, reference: np.ndarray) -> np.ndarray:
        return rotation.as_rotvec() * (self.turn / math.tau)


class EulerAngles(RotationChannels):
    """Three turns in a row. Each angle wraps, and every rotation has a second set of angles."""

    size = 3

    @property
    def axes(self) -> str:
        """The convention, as SciPy spells it."""
        return self.kind.split("_")[1]

    def nearest(self, values: np.ndarray, reference: np.ndarray) -> np.ndarray:
        """Take the nearer of the two sets of angles, each on its nearest turn."""
        chosen = np.where(self._other_is_nearer(values, reference), self._other(values), values)
        return chosen - self.turn * np.round((chosen - reference) / self.turn)

    def unwrap(self, values: np.ndarray) -> np.ndarray:
        """Change sets wherever the readings did, so that a pitch can pass 90 degrees."""
        changes = self._other_is_nearer(values, np.vstack([values[:1], values[:-1]]))
        chosen = np.where(np.cumsum(changes, axis=0) % 2, self._other(values), values)
        return np.unwrap(chosen, period=self.turn, axis=0)

    def _other(self, values: np.ndarray) -> np.ndarray:
        half = self.turn / 2
        return values * [1, -1, 1] + [half, 0 if self.axes[0] == self.axes[2] else half, half]

    def _other_is_nearer(self, values: np.ndarray, reference: np.ndarray) -> np.ndarray:
        offsets = np.stack([values - reference, self._other(values) - reference])
        offsets -= self.turn * np.round(offsets / self.turn)
        own, other = _dot(offsets, offsets)
        return other < own

    def _decode(self, rotation: type[Rotation], values: np.ndarray) -> Rotation:
        return rotation.from_euler(self.axes, values * (math.tau / self.turn))

    def _encode(self, rotation: Rotation, reference: np.ndarray) -> np.ndarray:
        """In gimbal lock only the sum or the difference of the outer angles counts.

        The third angle then stays the reference's, and the first makes up for it.
        """
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Gimbal lock")
            values = rotation.as_euler(self.axes) * (self.turn / math.tau)
        if (values[..., 2] == 0).any():  # As SciPy leaves it in gimbal lock.
            for direction in ([1, 0, 1], [-1, 0, 1]):
                shifted = values + (reference - values)[..., 2:] * direction
                error = (self._decode(type(rotation), shifted) * rotation.inv()).magnitude()
                values = np.where(np.asarray(error)[..., None] < 1e-6, shifted, values)
        return values


class RotationMatrix(RotationChannels):
    """Nine channels. There is only one way to write each rotation."""

    size = 9

    def nearest(self, values: np.ndarray, reference: np.ndarray) -> np.ndarray:
        """Return the values as they are, one row for each of the reference."""
        return values + np.zeros_like(reference)

    def unwrap(self, values: np.ndarray) -> np.ndarray:
        """Return the values as they are."""
        return values

    def project(self, values: np.ndarray) -> np.ndarray:
        """Take U V' of the singular value decomposition U S V', with no reflection."""
        finite = np.isfinite(values).all(axis=-1, keepdims=True)
        left, _, right = np.linalg.svd(np.where(finite, values, 0).reshape(-1, 3, 3))
        left[:, :, 2] *= np.sign(np.linalg.det(left @ right))[:, None]
        return np.where(finite, (left @ right).reshape(values.shape), values)

    def _decode(self, rotation: type[Rotation], values: np.ndarray) -> Rotation:
        return rotation.from_matrix(self.project(values).reshape(*values.shape[:-1], 3, 3))

    def _encode(self, rotation: Rotation, reference: np.ndarray) -> np.ndarray:
        matrices = rotation.as_matrix()
        return matrices.reshape(*matrices.shape[:-2], 9)


@cache
def form_of(kind: str) -> type[RotationChannels] | None:
    """Return the form of rotation that a kind names, or None if it names none."""
    if kind in ("quaternion", "quaternion_wxyz"):
        return Quaternion
    if kind in ("rotation_vector", "rotation_vector_degrees"):
        return RotationVector
    if re.fullmatch(r"euler_(?!.?(.)\1)([xyz]{3}|[XYZ]{3})(_degrees)?", kind):
        return EulerAngles
    return RotationMatrix if kind == "matrix" else None


def find_rotations(channels: Sequence[str], kinds: Mapping[str, str]) -> list[RotationChannels]:
    """Return each rotation of `kinds` whose channels are all among `channels`."""
    found = []
    pending = defaultdict(list)
    for name, kind in kinds.items():
        if (form := form_of(kind)) is None:
            continue
        pending[kind].append(name)
        if len(pending[kind]) < form.size:
            continue
        names = pending.pop(kind)
        if kind == "quaternion_wxyz":
            names = [*names[1:], names[0]]
        elif kind == "quaternion":
            names = next(named_alike(names, "xyzw"), names)
        if set(names) <= set(channels):
            found.append(form([channels.index(each) for each in names], kind))
    return found


def turn_between(first: Rotation, second: Rotation, share: np.ndarray) -> Rotation:
    """Return each of `first`, turned the shortest way towards `second` by a share, 0 to 1."""
    return first * type(first).from_rotvec(share[:, None] * (first.inv() * second).as_rotvec())


def named_alike(names: Sequence[str], parts: Sequence[str]) -> Iterator[list[str]]:
    """Yield each set of names that differ only by `parts`, as qx and qy do by x and y."""
    spelled = {name.lower(): name for name in names}
    for name in spelled:
        for match in re.finditer(parts[0], name):
            wanted = [name[: match.start()] + part + name[match.end() :] for part in parts]
            if all(each in spelled for each in wanted):
                yield [spelled[each] for each in wanted]


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (first * second).sum(axis=-1, keepdims=True)


def _direction(vectors: np.ndarray) -> np.ndarray:
    length = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(length > 0, length, 1)


def _continuing_signs(vectors: np.ndarray) -> np.ndarray:
    """Return the sign, of shape (steps, 1), that makes each vector agree with the one before."""
    flips = np.where(_dot(vectors[1:], vectors[:-1]) < 0, -1, 1)
    return np.cumprod(np.vstack([[1], flips]), axis=0)
