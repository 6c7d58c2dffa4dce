"""Where a model's hands are in space, also if it was learned in joint angles."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sctrnn_ros.motion.bodies import in_space
from sctrnn_ros.network.model import Model
from sctrnn_ros.robot.kinematics import Kinematics, find_hands
from sctrnn_ros.robot.urdf import Urdf


class HandPath(NamedTuple):
    """What a model would do with no noise, in T steps.

    Attributes:
        positions: Shape (T, hands, 3).
        spread: The same shape: the teacher's standard deviation about them.
        refusal: Why the model cannot be trusted there, or None.
    """

    positions: np.ndarray
    spread: np.ndarray
    refusal: str | None


class Hands:
    """The model's own hands or, if it has none, those that its joints move in a URDF.

    Args:
        model: The model.
        urdf: The robot, if it is known.
        links: Its hands. Default: the tip of each arm.

    Attributes:
        names: Empty if there is no hand to show.
    """

    def __init__(self, model: Model, urdf: Urdf | None = None, links: Sequence[str] = ()) -> None:
        self._model, self._space = model, model.space
        self.names = [hand.name for hand in model.space.hands]
        self._kinematics: Kinematics | None = None
        if urdf and not self.names:
            joints = [name for name in model.driven if name in urdf.movable]
            tips = find_hands(urdf, joints)
            self.names = list(links if len(links) == len(tips) else tips)
            self._kinematics = Kinematics(urdf, joints, self.names) if self.names else None

    def at(self, values: np.ndarray) -> np.ndarray:
        """Return the positions, (..., hands, 3), at the model's coordinates, (..., L)."""
        if self._kinematics:
            columns = [self._space.names.index(name) for name in self._kinematics.joints]
            return self._kinematics.forward(values[..., columns])[0]
        positions = np.zeros((*values.shape[:-1], len(self.names), 3))
        for index, hand in enumerate(self._space.hands):
            positions[..., index, :] = in_space(values[..., hand.position])
        return positions

    def taught(self, *, most: int = 400) -> np.ndarray:
        """Return points that the teacher's hands passed, shape (points, 3).

        A model of joint angles keeps no demonstrations, so it gives its mean at each taught place.
        """
        if self._space.hands:
            return self._model.taught.hands.reshape(-1, 3)
        template = self._model.learned.template
        values = np.concatenate(template.at(template.regression.places))
        return self.at(values[:: len(values) // most + 1]).reshape(-1, 3)

    def path(
        self, place: Mapping[str, float], start: Mapping[str, float] | None = None
    ) -> HandPath:
        """Return the hands' part of `Model.preview`."""
        preview = self._model.preview(place, start)
        values, motion = self._space.encode(preview.rows), self._model.learned
        template, phases = motion.template, preview.phases
        if not self._model.network.knows_phase:
            mean = template.at(template.places([values]))[0]
            apart = np.linalg.norm((values[:, None] - mean) / template.sizes, axis=-1)
            phases = template.grid[apart.argmin(axis=1)]
        deviations = motion.at(template.spread, phases)[:, None] * np.eye(values.shape[1])
        positions = self.at(values)
        moves = self.at(values[:, None] + deviations) - positions[:, None]
        return HandPath(positions, np.sqrt(np.square(moves).sum(axis=1)), preview.refusal)
