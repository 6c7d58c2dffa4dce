"""Straight commands as one smooth path, for a controller that would follow every corner."""

import numpy as np
from numpy.typing import ArrayLike

WINDOW = 0.4
"""Seconds over which the commands are averaged."""
DELAY = 0.2
"""Seconds by which a command may be late before the path begins to brake."""
LAG = DELAY + WINDOW / 2
STRETCH = 0.1  # The most that is added to a command's duration, as a share of it.


class SmoothPath:
    """The moving average of the line through the commanded targets, which ends at the last one.

    With that line p, the path is q(t) = mean of p over [t - DELAY - WINDOW, t - DELAY]. An average
    never leaves the commands' range or passes their speed, and it spreads a change of speed dv over
    the window, as an acceleration dv / WINDOW. It cuts a bend of acceleration a by a WINDOW^2 / 24.
    """

    def __init__(self, now: float, pose: np.ndarray) -> None:
        self._times, self._poses = [now], [pose]
        self._integrate()

    @property
    def brakes_at(self) -> float:
        """The time until which no further command would alter the path."""
        return self._times[-1] + DELAY

    @property
    def end(self) -> float:
        """The time at which the path comes to rest."""
        return self.brakes_at + WINDOW

    def extend(self, now: float, target: np.ndarray, duration: float) -> None:
        """Add a command. It follows the last without a gap, unless that would alter the past.

        Commands that have used up over half of DELAY are stretched a little, to win it back.
        """
        if self.brakes_at < now:
            self._times.append(now)
            self._poses.append(self._poses[-1])
        stretch = min(max(now - self._times[-1] - DELAY / 2, 0.0), STRETCH * duration)
        self._times.append(self._times[-1] + duration + stretch)
        self._poses.append(target)
        while self._times[1] < now - DELAY - WINDOW:
            del self._times[0], self._poses[0]
        self._integrate()

    def at(self, times: ArrayLike) -> np.ndarray:
        """Return the path's poses, shape (..., joints), from the time of the last command on."""
        ends = np.minimum(times, self.end) - DELAY - self._times[0]
        ends = np.stack([ends, ends - WINDOW])
        pieces = np.maximum(self._knots.searchsorted(ends) - 1, 0)
        into = (ends - self._knots[pieces]).reshape(ends.shape + (1,) * self._poses[0].ndim)
        area, pose, slope = self._pieces[:, pieces]
        later, earlier = area + into * (pose + into * slope / 2)
        return (later - earlier) / WINDOW

    def _integrate(self) -> None:
        """Note, for each straight piece of p, its integral so far, its first pose and its slope."""
        knots = np.subtract(self._times, self._times[0])
        self._knots = np.concatenate([[-1.0], knots, [knots[-1] + 1.0]])
        poses = np.array([self._poses[0], *self._poses, self._poses[-1]])
        lengths = np.diff(self._knots).reshape((-1,) + (1,) * self._poses[0].ndim)
        areas = lengths * (poses[:-1] + poses[1:]) / 2
        slopes = (poses[1:] - poses[:-1]) / lengths
        self._pieces = np.stack([areas.cumsum(axis=0) - areas, poses[:-1], slopes])
