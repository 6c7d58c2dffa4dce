"""Whether commands keep the arm clear of the robot's own body and of the known obstacles."""

from collections.abc import Iterable, Mapping
from itertools import pairwise

import numpy as np

from sctrnn_ros.control.source import Plan
from sctrnn_ros.robot.clearance import Clearance, Collision
from sctrnn_ros.robot.driver import Command, Driver

RESTING = 0.001
"""A link that was taught to rest on something may count as this deep (m) inside it."""
ROUGHNESS = 0.02
"""The robot's shapes may be this much (m) too large. A deeper overlap was never really taught."""


class Obstacles:
    """Checks the way that the driver would really take.

    Attributes:
        others: The measured joints. Those that are not driven may be in the way too.
    """

    def __init__(self, plan: Plan, clearance: Clearance, driver: Driver, *, own: bool) -> None:
        """With `own`, the plan was taught on this very robot, so its poses are possible."""
        self._joints, self._clearance, self._driver = plan.joints, clearance, driver
        self._taught, self._own, self._resting = plan.poses, own, 0.0
        self.others: Mapping[str, float] = {}

    def allow_taught(self) -> None:
        """Let links come as near each other as they were taught. Set `others` first."""
        poses, self._taught = list(map(self._named, self._taught)), self._taught[:0]
        if self._own:
            self._clearance.allow([pose for pose in poses if self._depth(pose) < ROUGHNESS])
        if any(map(self._depth, poses)):
            self._resting = RESTING

    def points(self, pose: np.ndarray) -> np.ndarray:
        """Return points that span the moving links, out to their tips: (points, 3)."""
        return self._clearance.points(self._named(pose))

    def in_the_way(self, commands: Iterable[Command]) -> Collision | None:
        """Return the first thing that the commands would meet, or None."""
        for command in commands:
            for first, second in pairwise(self._driver.path(command)):
                if collision := self.between(first, second):
                    return collision
        return None

    def along(self, path: np.ndarray, *, stride: float = 0.03) -> Collision | None:
        """Return what a path of poses would run into. To graze it only cuts steps short."""
        allowed = max(2 * RESTING, self._depth(self._named(path[0])))
        for first, second in pairwise(path):
            steps = 2 + int(np.abs(second - first).max() / stride)
            for pose in np.linspace(first, second, steps)[1:]:
                collision = self._clearance.collision(self._named(pose))
                if collision and -collision.gap > allowed:
                    return collision
        return None

    def between(self, origin: np.ndarray, goal: np.ndarray) -> Collision | None:
        """Return what is on a straight line. Either end may be near a thing, but nothing nearer."""
        first, second = self._named(origin), self._named(goal)
        collision = self._clearance.obstruction(first, second)
        if collision and self._depth(second) <= self._resting:
            return collision if self._clearance.obstruction(second, first) else None
        return collision

    def _depth(self, pose: Mapping[str, float]) -> float:
        collision = self._clearance.collision(pose)
        return -collision.gap if collision else 0.0

    def _named(self, pose: np.ndarray) -> dict[str, float]:
        return {**self.others, **dict(zip(self._joints, pose.tolist(), strict=True))}
