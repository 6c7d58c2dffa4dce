"""A hand or an object: channels that together are a position, an orientation, or both."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from sctrnn_ros.data.channels import Kinds
from sctrnn_ros.data.rotations import RotationChannels, RotationVector, find_rotations

if TYPE_CHECKING:
    from scipy.spatial.transform import Rotation

TURNS = RotationVector([0, 1, 2], "rotation_vector")
"""The form of a turn: the rotation vector, in radians, from a body's mean orientation."""

_CROSS = np.cross(np.eye(3)[:, None], np.eye(3)).swapaxes(1, 2).reshape(3, 9)
"""A vector times this is its cross-product matrix. `np.cross` takes ten times as long."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Body:
    """A rigid body. One with no channels is a link of the URDF.

    Attributes:
        position: The channels of x, y and perhaps z.
        rotation: Those of its orientation: a rotation in any form, or one angle about z.
        reference: Shape (4,): its mean orientation in the demonstrations, as a quaternion.
        upright: Whether it only ever turned about z. It is then not believed to tilt.
    """

    name: str
    position: tuple[str, ...] = ()
    rotation: tuple[str, ...] = ()
    reference: np.ndarray = field(default_factory=lambda: np.array([0.0, 0, 0, 1]))
    upright: bool = False

    @property
    def channels(self) -> tuple[str, ...]:
        """All of its channels."""
        return self.position + self.rotation

    @property
    def is_link(self) -> bool:
        """Whether kinematics give its pose."""
        return not self.channels

    @property
    def coordinates(self) -> tuple[str, ...]:
        """The names of the coordinates that are computed for it. Its turn comes last."""
        parts = ["x", "y", "z"] if self.is_link else []
        parts += [f"turn about {axis}" for axis in "xyz" if self.is_link or self.rotation]
        return tuple(f"{self.name} {part}" for part in parts)

    def form(self, channels: Sequence[str], kinds: Kinds) -> RotationChannels | None:
        """Return how its orientation is stored among some channels, or None if it is not."""
        columns = [channels.index(name) for name in self.rotation]
        if len(columns) == 1:
            return _Heading(columns, kinds.get(self.rotation[0], "radians"))
        forms = find_rotations(channels, kinds) if columns else []
        return next((each for each in forms if set(each.columns) == set(columns)), None)

    def turn(self, rotation: Rotation) -> np.ndarray:
        """Return the rotation vectors r, in the world's axes, with rotation = exp(r) reference."""
        relative = rotation * type(rotation).from_quat(self.reference).inv()
        return _about_z(relative) * [0, 0, 1] if self.upright else relative.as_rotvec()

    def rotation_at(self, turns: np.ndarray) -> Rotation:
        """Return the rotations of turns. Several leading axes are flattened into one."""
        rotation = TURNS.read(turns)
        return rotation * type(rotation).from_quat(self.reference)


def rotate(turns: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Return vectors, (..., 3), turned by rotation vectors, which broadcast (Rodrigues)."""
    angle = np.sqrt(np.square(turns).sum(axis=-1, keepdims=True)) + 1e-12
    crossing = (turns / angle @ _CROSS).reshape(*turns.shape, 3)
    across = crossing @ vectors[..., None]
    return (
        vectors + np.sin(angle) * across[..., 0] + (1 - np.cos(angle)) * (crossing @ across)[..., 0]
    )


def in_space(positions: np.ndarray) -> np.ndarray:
    """Return positions in a plane, or in space, as (..., 3)."""
    padded = np.zeros((*positions.shape[:-1], 3))
    padded[..., : positions.shape[-1]] = positions
    return padded


class _Heading(RotationVector):
    """One angle about z, as things on a table have it."""

    size = 1

    def _decode(self, rotation: type[Rotation], values: np.ndarray) -> Rotation:
        return super()._decode(rotation, values * [0, 0, 1])

    def _encode(self, rotation: Rotation, reference: np.ndarray) -> np.ndarray:
        return _about_z(rotation) * (self.turn / (2 * np.pi))


def _about_z(rotation: Rotation) -> np.ndarray:
    """Return the twist of a swing-twist decomposition, shape (..., 1)."""
    quaternion = rotation.as_quat(canonical=True)
    return 2 * np.arctan2(quaternion[..., 2:3], quaternion[..., 3:])
