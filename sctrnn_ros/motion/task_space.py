"""The coordinates in which a motion is learned, and the way from the channels to them and back.

Most channels are coordinates as they are. An arm's joints become the pose of its hand. A rotation,
in whatever form, becomes the rotation vector that leads to it from the taught mean: three numbers
in the manifold's tangent space. Objects are no coordinates, and give frames instead.

`rows` have the shape (..., C) of the channels, and `values` the shape (..., L) of the coordinates.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sctrnn_ros.data.channels import kinds_of, switch_mask
from sctrnn_ros.motion.bodies import TURNS, Body, in_space

if TYPE_CHECKING:
    from scipy.spatial.transform import Rotation

    from sctrnn_ros.robot.kinematics import Kinematics


class Hand(NamedTuple):
    """A hand's name, and the columns of its position and of its orientation among the values."""

    name: str
    position: list[int]
    turn: list[int]


@dataclass(frozen=True, kw_only=True, eq=False)
class TaskSpace:
    """What each channel stands for.

    Attributes:
        channels: The name of each column of a row.
        sensed: The channels that are always read from the world. The rest are driven.
        kinds: The kind of each channel that is not linear.
        grippers: The driven channels, besides switches, that are either open or closed.
        bodies: The hands, and each rotation that belongs to no position.
        objects: The sensed positions that give frames.
        urdf: The robot's links and joints, if the hands are links of it.
        joints: The channels that move those links.
    """

    channels: tuple[str, ...]
    sensed: tuple[str, ...] = ()
    kinds: dict[str, str] = field(default_factory=dict)
    grippers: tuple[str, ...] = ()
    bodies: tuple[Body, ...] = ()
    objects: tuple[Body, ...] = ()
    urdf: str = ""
    joints: tuple[str, ...] = ()

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The name of each coordinate."""
        names = [self.channels[column] for column in self.plain]
        for body in self.bodies:
            names += body.coordinates
        return tuple(names)

    @cached_property
    def plain(self) -> list[int]:
        """The channels that are coordinates as they are. They come first."""
        replaced = {*self.joints}
        replaced.update(*(body.rotation for body in self.bodies))
        replaced.update(*(body.channels for body in self.objects))
        return [column for column, name in enumerate(self.channels) if name not in replaced]

    @cached_property
    def is_sensed(self) -> np.ndarray:
        """Shape (L,): which coordinates are task parameters."""
        turns = [x.coordinates for x in self.bodies if set(x.rotation) & set(self.sensed)]
        return np.isin(self.names, [*self.sensed, *sum(turns, ())])

    @cached_property
    def is_switch(self) -> np.ndarray:
        """Shape (L,): which coordinates are driven, and either off or on, as a gripper is."""
        return switch_mask(self.names, self.coordinate_kinds) & ~self.is_sensed

    @cached_property
    def hands(self) -> list[Hand]:
        """The bodies that have a position."""
        hands = []
        for body in self.bodies:
            position = body.position or body.coordinates[:-3]
            if position:
                hands.append(Hand(body.name, self._among(position), self.turn_of(body)))
        return hands

    @cached_property
    def blocks(self) -> list[list[int]]:
        """The driven coordinates that share a unit: a position, an orientation, or one channel."""
        blocks = [hand.position for hand in self.hands]
        blocks += filter(None, map(self.turn_of, self.bodies))
        taken = set().union(*blocks)
        blocks += [[column] for column in range(len(self.names)) if column not in taken]
        return [each for each in blocks if not (self.is_sensed | self.is_switch)[each[0]]]

    @cached_property
    def kinematics(self) -> Kinematics:
        """The robot, if there is a URDF."""
        from sctrnn_ros.robot.kinematics import Kinematics
        from sctrnn_ros.robot.urdf import Urdf

        links = [body.name for body in self.bodies if body.is_link]
        return Kinematics(Urdf(self.urdf, source="the model's URDF"), self.joints, links)

    @property
    def can_turn(self) -> bool:
        """Whether the hands' orientations can be chosen. It takes five joints for each."""
        return not self.urdf or len(self.joints) >= 5 * len(self.hands)

    @cached_property
    def is_controlled(self) -> np.ndarray:
        """Shape (L,): the driven coordinates, less a turn that only follows from the position."""
        controlled = ~self.is_sensed
        for hand in () if self.can_turn else self.hands:
            controlled[hand.turn] = False
        return controlled

    @cached_property
    def coordinate_kinds(self) -> dict[str, str]:
        """The kind of each coordinate that is not linear."""
        return kinds_of(self.names, self.kinds) | dict.fromkeys(self.grippers, "switch")

    def columns(self, names: tuple[str, ...]) -> list[int]:
        """Return where some channels are in a row."""
        return [self.channels.index(name) for name in names]

    def turn_of(self, body: Body) -> list[int]:
        """Return the columns of a body's orientation among the values, if it has one."""
        return self._among(body.coordinates[-3:])

    def encode(self, rows: np.ndarray, near: np.ndarray | None = None) -> np.ndarray:
        """Return the values of rows. A turn of over half a circle is written `near` others."""
        parts = [rows[..., self.plain]]
        for body, (position, rotation) in zip(self.bodies, self.read(rows), strict=True):
            parts += [position] if body.is_link else []
            if rotation is not None:
                turn = body.turn(rotation).reshape(*rows.shape[:-1], 3)
                parts += [
                    turn if near is None else TURNS.nearest(turn, near[..., self.turn_of(body)])
                ]
        return np.concatenate(parts, axis=-1)

    def encode_path(self, rows: np.ndarray) -> np.ndarray:
        """Return the values of a sequence, shape (T, C), with no jumps."""
        values = self.encode(rows)
        for columns in filter(None, map(self.turn_of, self.bodies)):
            values[:, columns] = TURNS.unwrap(values[:, columns])
        return values

    def decode(self, values: np.ndarray, *, like: np.ndarray, posture: np.ndarray) -> np.ndarray:
        """Return the rows that have these values. The objects' channels are those of `like`.

        Args:
            values: Shape (..., L).
            like: The rows before. Rotations are written, and joint angles sought, near them.
            posture: The joint angles to prefer where the hands leave a choice, as rows.
        """
        rows = np.array(np.broadcast_to(like, (*values.shape[:-1], len(self.channels))))
        rows[..., self.plain] = values[..., : len(self.plain)]
        for body in self.bodies:
            if form := body.form(self.channels, self.kinds):
                rotation = body.rotation_at(values[..., self.turn_of(body)])
                rows[..., form.columns] = form.write(rotation, like=rows)
        joints, links = self.columns(self.joints), [x for x in self.bodies if x.is_link]
        for run in np.ndindex(values.shape[:-1]) if links else ():
            poses = np.array([values[run][self._among(body.coordinates)] for body in links])
            turns = [
                x.rotation_at(pose[3:]).as_quat() for x, pose in zip(links, poses, strict=True)
            ]
            rows[run][joints] = self.kinematics.inverse(
                poses[:, :3], np.array(turns), near=rows[run][joints], posture=posture[run][joints]
            )
        return rows

    def slopes(self, rows: np.ndarray) -> np.ndarray:
        """Return d(row) / d(values), (..., C, L): the pseudo-inverse of `encode`'s Jacobian.

        As in `decode`, a hand's position counts for more than its orientation.
        """
        slopes, plain = np.zeros((*rows.shape, len(self.names))), len(self.plain)
        slopes[..., self.plain, range(plain)] = 1
        if plain < len(self.names):
            columns = self.columns(self.joints + sum((x.rotation for x in self.bodies), ()))
            values, nudge = self.encode(rows)[..., None, :], 1e-6
            nudged = rows[..., None, :] + nudge * np.eye(len(self.channels))[columns]
            jacobian = (self.encode(nudged, near=values) - values)[..., plain:] / nudge
            costs = np.ones(len(self.names))
            for hand in self.hands if self.urdf else ():
                costs[hand.turn] = self.kinematics.turn_cost
            weighted = (jacobian * costs[plain:]).swapaxes(-1, -2)
            slopes[..., columns, plain:] = np.linalg.pinv(weighted, 1e-3) * costs[plain:]
        return slopes

    def to_channels(
        self, rows: np.ndarray, change: np.ndarray, variance: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean and the variance, by channel, of a small `change` of rows' values."""
        mean, spread, plain = rows.copy(), np.zeros_like(rows), len(self.plain)
        mean[..., self.plain] += change[..., :plain]
        spread[..., self.plain] = variance[..., :plain]
        if plain < len(self.names):
            slopes = self.slopes(rows)[..., plain:]
            mean += np.einsum("...cl,...l->...c", slopes, change[..., plain:])
            spread += np.einsum("...cl,...l->...c", slopes**2, variance[..., plain:])
        return mean, spread

    def poses(self, rows: np.ndarray) -> np.ndarray:
        """Return each object's position and then its turn, (..., O, 6). What it lacks is 0."""
        poses = np.zeros((*rows.shape[:-1], len(self.objects), 6))
        for index, body in enumerate(self.objects):
            poses[..., index, : len(body.position)] = rows[..., self.columns(body.position)]
            if form := body.form(self.channels, self.kinds):
                poses[..., index, 3:] = body.turn(form.read(rows)).reshape(*rows.shape[:-1], 3)
        return poses

    def distances(self, positions: np.ndarray, poses: np.ndarray) -> np.ndarray:
        """Return how far positions, (..., 2 or 3), are from poses, (..., O, 6), on shared axes."""
        axes = [min(len(body.position), positions.shape[-1]) for body in self.objects]
        shared = np.arange(3) < np.reshape(axes, (-1, 1))
        return np.linalg.norm(
            (poses[..., :3] - in_space(positions)[..., None, :]) * shared, axis=-1
        )

    def read(self, rows: np.ndarray) -> list[tuple[np.ndarray, Rotation | None]]:
        """Return each body's positions and rotations in these rows."""
        found: dict[str, tuple[np.ndarray, Rotation | None]] = {}
        if self.urdf:
            from scipy.spatial.transform import Rotation

            positions, quaternions = self.kinematics.forward(rows[..., self.columns(self.joints)])
            for index, name in enumerate(self.kinematics.hands):
                rotation = Rotation.from_quat(quaternions[..., index, :].reshape(-1, 4))
                found[name] = positions[..., index, :], rotation
        for body in self.bodies:
            if not body.is_link:
                form = body.form(self.channels, self.kinds)
                found[body.name] = rows[..., self.columns(body.position)], form and form.read(rows)
        return [found[body.name] for body in self.bodies]

    def _among(self, names: tuple[str, ...]) -> list[int]:
        return [self.names.index(name) for name in names]
