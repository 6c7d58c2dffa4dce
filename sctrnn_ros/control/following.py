"""Whether the arm does what it is told. The driver never says, so the joint angles must."""

from collections import deque

import numpy as np

from sctrnn_ros.control.faults import Cause, Fault
from sctrnn_ros.control.source import Plan

ALLOWED_LAG = 0.5
"""Seconds that the arm may run behind its commands, and at least one tick."""
UNDER_WAY = 0.15
"""The share of a step that shows its command arrived."""
SMALL_STEP = 0.05
"""A shorter step (rad) is lost in a joint's play."""


class Following:
    """Compares the measured arm with the last few commands."""

    def __init__(self, plan: Plan, *, tolerance: float) -> None:
        self._joints, self._tolerance = plan.joints, tolerance
        self._recent: deque[np.ndarray] = deque(maxlen=1 + max(1, round(ALLOWED_LAG * plan.rate)))
        self._origin = plan.start

    def restart(self) -> None:
        """Forget the commands of an earlier run."""
        self._recent.clear()

    def expect(self, angles: np.ndarray, *, measured: np.ndarray) -> None:
        """Note a command, and where the arm was when it went out."""
        self._recent.append(angles)
        self._origin = measured

    def seems_lost(self, measured: np.ndarray) -> bool:
        """Return whether the arm has yet to set off for the last command."""
        way = self._recent[-1] - self._origin
        if np.abs(way).max() < SMALL_STEP:
            return False
        return bool(np.abs(self._recent[-1] - measured).max() > (1 - UNDER_WAY) * np.abs(way).max())

    def fault(self, measured: np.ndarray) -> Fault | None:
        """Return a fault if a joint is farther than the tolerance from its recent commands."""
        errors = np.abs(
            measured - measured.clip(np.min(self._recent, axis=0), np.max(self._recent, axis=0))
        )
        if errors.max() <= self._tolerance:
            return None
        return Fault(
            Cause.NOT_FOLLOWING,
            f"{self._joints[errors.argmax()]} is {errors.max():.2f} rad from its command. "
            "Free the arm if it is blocked; otherwise it is probably limp.",
        )
