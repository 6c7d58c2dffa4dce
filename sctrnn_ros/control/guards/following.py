"""Whether the arm does what it is told. The driver never says, so the joint angles must."""

from collections import deque

import numpy as np

from sctrnn_ros.control.source import Plan
from sctrnn_ros.robot.faults import Cause, Fault

ALLOWED_LAG = 0.5
"""Seconds that the arm may run behind its commands, and at least one tick."""
CONFIRM_AFTER = 0.39
"""Seconds for which an arm that is off its commands gets the benefit of the doubt."""
UNDER_WAY = 0.15
"""The share of a step that shows its command arrived."""
SMALL_STEP = 0.05
"""A shorter step (rad) is lost in a joint's play."""


class Following:
    """Compares the measured arm with the last few commands.

    A lost command and a stale reading together look like a blocked arm, but not for long. So an arm
    that is off its commands is a fault only if it is still off them after CONFIRM_AFTER, and has
    come no nearer to the newest.
    """

    def __init__(self, plan: Plan, *, tolerance: float) -> None:
        self._joints, self._tolerance = plan.joints, tolerance
        self._recent: deque[np.ndarray] = deque(maxlen=1 + max(1, round(ALLOWED_LAG * plan.rate)))
        self._origin = plan.start
        self._doubt: tuple[float, np.ndarray] | None = None  # Since when, and the arm then.

    def restart(self) -> None:
        """Forget the commands of an earlier run."""
        self._recent.clear()
        self._doubt = None

    def expect(self, angles: np.ndarray, *, measured: np.ndarray) -> None:
        """Note a command, and where the arm was when it went out."""
        self._recent.append(angles)
        self._origin = measured

    def seems_lost(self, measured: np.ndarray) -> bool:
        """Return whether the arm has yet to set off for the last command, or to pass the former."""
        newest, before = self._recent[-1], self._recent[max(-2, -len(self._recent))]
        ways = [way for x in (self._origin, before) if (way := _apart(newest, x)) >= SMALL_STEP]
        return any(_apart(newest, measured) > (1 - UNDER_WAY) * way for way in ways)

    def check(self, now: float, measured: np.ndarray) -> None:
        """Begin to doubt if a joint is farther than the tolerance from its recent commands."""
        if self._doubt is None and self._errors(measured).max() > self._tolerance:
            self._doubt = now, measured

    def fault(self, now: float, measured: np.ndarray) -> Fault | None:
        """Return a fault if a doubt has been confirmed."""
        if self._doubt is None or now - self._doubt[0] < CONFIRM_AFTER:
            return None
        (_, then), self._doubt = self._doubt, None
        errors, newest = self._errors(measured), self._recent[-1]
        nearer = _apart(newest, then) - _apart(newest, measured)
        if errors.max() <= self._tolerance or nearer > SMALL_STEP:
            return None
        return Fault(
            Cause.NOT_FOLLOWING,
            f"{self._joints[errors.argmax()]} is {errors.max():.2f} rad from its command. "
            "Free the arm if it is blocked; otherwise it is probably limp.",
        )

    def _errors(self, measured: np.ndarray) -> np.ndarray:
        low, high = np.min(self._recent, axis=0), np.max(self._recent, axis=0)
        return np.abs(measured - measured.clip(low, high))


def _apart(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.abs(first - second).max())
