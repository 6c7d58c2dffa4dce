"""The only maker of arm commands: whatever is asked for, the result is within bounds."""

import math
from itertools import count, pairwise

import numpy as np

from sctrnn_ros.control.guards.limits import Limits
from sctrnn_ros.control.source import Plan
from sctrnn_ros.robot.driver import Command

GENTLE = 0.3
"""No joint is faster than this (rad/s) on the way to the start."""
HEADROOM = 0.85
"""The share of that speed which is planned, so that a late arm can catch up."""
GENTLE_ACCELERATION = 0.6
"""The same for the acceleration (rad/s^2)."""
_ROUNDING = 1e-6
"""Commands may travel as float32, which must not round a position over its bound."""


class Limiter:
    """Bounds targets by the joint limits, the taught range, a step, a speed and an acceleration.

    Attributes:
        start: The plan's start, within bounds.
        max_speed: The cap on each joint's speed.
        switches: Which joints are switches. Only range and speed bound those.
    """

    def __init__(self, plan: Plan, limits: Limits, *, max_step: float, max_speed: float) -> None:
        """Take the largest step in radians, and the top speed as a fraction of each joint's."""
        self._limits, self._period = limits, 1 / plan.rate
        self._hard = limits.low + _ROUNDING, limits.high - _ROUNDING
        is_free = plan.leaves_range & ~limits.stalls
        self._goes_round = limits.wraps & (is_free | (plan.high - plan.low > 1.5 * np.pi))
        is_free |= self._goes_round
        self._low = np.where(is_free, -np.inf, plan.low + _ROUNDING).clip(*self._hard)
        self._high = np.where(is_free, np.inf, plan.high - _ROUNDING).clip(*self._hard)
        self.switches = limits.switches
        self._max_step = np.where(self.switches, np.inf, max_step * limits.radian)
        self.max_speed = max_speed * limits.top_speed
        self._acceleration = limits.acceleration
        self.start = self.within_range(plan.start, near=plan.start)
        self.rest(self.start)

    def within_range(self, pose: np.ndarray, *, near: np.ndarray) -> np.ndarray:
        """Return the nearest pose in the taught range. One that goes round turns the short way."""
        middle = np.where(self._goes_round, near, self._low)
        middle = (middle + np.where(self._goes_round, near, self._high)) / 2
        return self._limits.nearest(pose.clip(-1e9, 1e9), middle).clip(self._low, self._high)

    def within_limits(self, pose: np.ndarray) -> np.ndarray:
        """Return the nearest pose that may be commanded. Real joints read a little past it."""
        return pose.clip(*self._hard)

    def rest(self, pose: np.ndarray) -> None:
        """Note that the arm has come to rest on a command."""
        self._wanted, self._velocity = pose, np.zeros_like(pose)

    def step(self, wanted: np.ndarray, *, sent: np.ndarray, duration: float) -> Command:
        """Return the step from `sent` toward a pose in the taught range.

        It moves as the wanted pose did, and closes what was left over no faster than it can brake.
        """
        change = self._acceleration * duration**2
        step = wanted - self._wanted
        step += np.copysign(_braking(np.abs(self._wanted - sent), change), self._wanted - sent)
        step = step.clip(self._velocity * duration - change, self._velocity * duration + change)
        longest = np.minimum(self._max_step, self.max_speed * duration) - 2 * _ROUNDING
        step = step.clip(
            -np.minimum(longest, _braking(sent - self._low, change)),
            np.minimum(longest, _braking(self._high - sent, change)),
        )
        self._wanted, self._velocity = wanted, step / duration
        return Command(sent, sent + step, duration, self.max_speed)

    def approach(
        self, origin: np.ndarray, goal: np.ndarray, *, speed_limit: float = GENTLE
    ) -> list[Command]:
        """Return slow steps along a straight line, from rest to rest.

        A gripper may go at full speed, as one that closes slowly would first loosen its grip.
        """
        gentle, period = np.where(self._limits.grips, np.inf, self._limits.radian), self._period
        speed = np.minimum(speed_limit * gentle, self.max_speed)
        longest = HEADROOM * np.minimum(speed * period, self._max_step)
        change = np.minimum(GENTLE_ACCELERATION * gentle, self._acceleration / 2) * period**2
        way = np.abs(goal - origin) + 1e-12
        most, ramp = (longest / way).min(), (change / way).min(initial=1.0)
        for steps in count(max(math.ceil(1 / most), 1)):
            ticks = np.arange(1, steps + 1)
            shares = np.minimum(most, ramp * np.minimum(ticks, ticks[::-1]))
            if shares.sum() >= 1:
                break
        poses = [*(origin + np.outer(shares.cumsum() / shares.sum(), goal - origin))[:-1], goal]
        return [Command(a, b, period, speed, self.max_speed) for a, b in pairwise([origin, *poses])]


def _braking(distance: np.ndarray, change: np.ndarray) -> np.ndarray:
    """Return the longest step after which steps that shrink by `change` end within `distance`."""
    distance, change = distance.clip(0, 1e9), np.minimum(change, 1e9)
    return np.where(
        distance <= change, distance, np.sqrt(change * (change / 4 + 2 * distance)) - change / 2
    )
