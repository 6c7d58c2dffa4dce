"""Three scripted skills that pick something up, carry it and put it down, on any arm."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from sctrnn_ros.control.source import Plan, Proposal, SkillSource

PLACE = 0.3  # Metres: where the marker truly is.
GAIN = 0.5  # Radians of the first joint for each metre that the marker is elsewhere.
CORNERS = {
    "pick": [(0, 0, 1), (0.4, 0.2, 1), (0.4, 0.2, 0), (0.4, -0.1, 0)],
    "carry": [(0.4, -0.1, 0), (0, -0.2, 0)],
    "place": [(0, -0.2, 0), (-0.3, 0.1, 0), (-0.3, 0.1, 1), (0, 0, 1)],
}
"""A second apart: two joints' angles from the home pose, and whether the gripper is open."""


class Script(SkillSource):
    """One of the skills. It is its own source of targets, and stands in for its model.

    Args:
        skill: Its name. "carry" does not drive the gripper, and only "pick" senses the marker.
        home: The pose of two joints, and then the gripper's when it is open, by name.
        width: The gripper's position on the object.
        rate: Targets a second.

    Attributes:
        misled_by: The farthest (m) from the truth that it was told of the marker.
        lets_go: Whether it has opened the gripper on purpose. The caller sets this back.
    """

    def __init__(self, skill: str, home: Mapping[str, float], *, width: float, rate: int) -> None:
        self.skill, self.setup = skill, dict[str, str]()
        self.driven = tuple(home)[: 2 if skill == "carry" else 3]
        self.sensed = ("CubeX",) if skill == "pick" else ()
        self.channels = (*self.driven, *self.sensed)
        *arm, wide = home.values()
        corners = np.array(CORNERS[skill]) * (1, 1, wide - width) + (*arm, width)
        shares = (1 - np.cos(np.pi * np.arange(1, rate + 1) / rate))[:, None] / 2
        legs = [a + shares * (b - a) for a, b in pairwise(corners)]
        self._rows = rows = np.vstack([corners[0], *legs])[:, : len(self.driven)]
        margin = np.array([0.5, 0, 0])[: len(self.driven)]
        bounds = {"low": rows.min(axis=0) - margin, "high": rows.max(axis=0) + margin}
        self.plan = Plan(
            joints=self.driven, rate=rate, start=rows[0], poses=rows, sensed=self.sensed, **bounds
        )
        self.misled_by, self.lets_go = 0.0, False
        self._step = 0

    @property
    def phase(self) -> float:
        """See `SkillSource`."""
        return self._step / len(self._rows)

    def restart(self) -> None:
        """See `Source`."""
        self._step = 0

    def entry(
        self, arm: np.ndarray, measured: Mapping[str, float], *, near: float
    ) -> tuple[float, np.ndarray] | None:
        """See `SkillSource`."""
        phases = np.arange(len(self._rows)) / len(self._rows)
        apart = np.abs(self._rows[:, :2] - arm[:2]).max(axis=1)
        step = np.argmin(apart + 0.05 * np.abs(phases - near))
        return (phases[step], self._rows[step]) if apart[step] < 0.05 else None

    def join(self, phase: float, pose: np.ndarray, measured: Mapping[str, float]) -> None:
        """See `SkillSource`."""
        self._step = round(phase * len(self._rows))

    def propose(self, sent: np.ndarray, measured: Mapping[str, float]) -> Proposal | None:
        """See `Source`."""
        if self._step + 1 >= len(self._rows):
            return None
        self._step += 1
        row = self._rows[self._step].copy()
        if self.sensed:
            self.misled_by = max(self.misled_by, abs(measured["CubeX"] - PLACE))
            row[0] += GAIN * (measured["CubeX"] - PLACE)
        self.lets_go |= self.skill == "place" and row[2] > self._rows[0, 2] + 1e-9
        return Proposal(angles=row)
