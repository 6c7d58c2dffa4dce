"""The only maker of arm commands: whatever is asked for, the result is within bounds."""

from typing import NamedTuple

import numpy as np

from sctrnn_ros.control.source import Plan
from sctrnn_ros.robot.nao.joints import limits, top_speeds

MIN_SPEED = 0.005
"""The driver takes a fraction of top speed, and 0 is not a valid one."""
GENTLE = 0.3
"""The pace (rad/s) of the way to the start, and of the way back to a held pose."""
_ROUNDING = 1e-6
"""Commands travel as float32, which must not round an angle over its bound."""


class Command(NamedTuple):
    """Target angles (rad), and one fraction of top speed for all of them."""

    angles: np.ndarray
    speed: float


class Limiter:
    """Bounds targets by the joint limits, the taught range, a largest step and a top speed."""

    def __init__(self, plan: Plan, *, max_step: float, max_speed: float) -> None:
        """Take the largest step in radians, and the top speed as a fraction of each joint's."""
        low, high = limits(plan.joints)
        self._limits = low + _ROUNDING, high - _ROUNDING
        self._range = (
            self._within_limits(plan.low + _ROUNDING),
            self._within_limits(plan.high - _ROUNDING),
        )
        self._full_steps = top_speeds(plan.joints) / plan.rate
        self._max_speed = max_speed
        # Twice, as the first step sets out from a pose that has itself been moved inside a limit.
        self._max_steps = np.minimum(max_step, max_speed * self._full_steps) - 2 * _ROUNDING
        self._gentle_step = min(GENTLE / plan.rate, self._max_steps.min())
        self._gentle_speed = min(GENTLE / top_speeds(plan.joints).min(), max_speed)
        self.start = _as_sent(plan.start.clip(*self._range))

    def step(self, target: np.ndarray, *, sent: np.ndarray, measured: np.ndarray) -> Command:
        """Return the step from `sent` toward a finite target, timed to arrive on the next tick."""
        step = (target.clip(*self._range) - sent).clip(-self._max_steps, self._max_steps)
        angles = _as_sent(sent + step)
        speed = np.max(np.abs(angles - measured) / self._full_steps)
        return Command(angles, float(min(max(speed, MIN_SPEED), self._max_speed)))

    def approach(self, sent: np.ndarray) -> Command:
        """Return a slow step along the straight line from `sent` to the start."""
        way = self.start - sent
        distance = np.abs(way).max()
        if distance <= self._gentle_step:
            return Command(self.start, self._gentle_speed)
        return Command(_as_sent(sent + way * self._gentle_step / distance), self._gentle_speed)

    def hold(self, measured: np.ndarray) -> Command:
        """Return the command to stay at the measured pose, even outside the taught range."""
        return Command(_as_sent(self._within_limits(measured)), self._gentle_speed)

    def _within_limits(self, angles: np.ndarray) -> np.ndarray:
        return angles.clip(*self._limits)


def _as_sent(angles: np.ndarray) -> np.ndarray:
    return angles.astype(np.float32).astype(float)
