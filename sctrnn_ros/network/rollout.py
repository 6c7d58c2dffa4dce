"""The closed loop at the robot's rate, and at any pace: a spline through the network's steps."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from sctrnn_ros.motion.motion import Motion
from sctrnn_ros.motion.phase import Circle
from sctrnn_ros.network.closed_loop import ClosedLoop, allowed_range
from sctrnn_ros.network.network import Network


class Step(NamedTuple):
    """One step in the mean scene. The first three have the shape (..., L). See `ClosedLoop`."""

    values: np.ndarray
    mean: np.ndarray
    variance: np.ndarray
    phase: np.ndarray
    done: np.ndarray


class Rollout:
    """Steps a closed loop whenever the spline needs another point. Values may have leading axes.

    Attributes:
        now: The newest step.
        history: The network's own last values, the newest last.
    """

    def __init__(
        self, motion: Motion, network: Network, loop: ClosedLoop, start: np.ndarray
    ) -> None:
        """`start` has the first values in the mean scene. See `first_values`."""
        self._motion, self._loop, self._coordinates = motion, loop, slice(network.coordinates)
        self._range = [bound[self._coordinates] for bound in allowed_range(network)]
        self._is_kept = network.is_sensed[self._coordinates]
        runs = start.shape[:-1]
        self.now = Step(start, start, 0 * start, np.zeros(runs) + loop.phase, np.zeros(runs, bool))
        self._knots, self._newest, self._time = deque([self.now], maxlen=4), 0, 0.0
        self.history: deque[np.ndarray] = deque([start], maxlen=round(2 * network.steps) + 2)
        self._is_guided = True

    @property
    def context(self) -> np.ndarray:
        """The context units' activations."""
        return self._loop.stepper.context

    def advance(self, parameters: np.ndarray, pace: float = 1.0) -> Step:
        """Go on by `pace` of the robot's steps. The task parameters are read from `parameters`."""
        self._time += pace
        position = self._time / self._motion.stride
        below = math.floor(position + 1e-9)
        share = position - below
        while self._newest < below + 2 * (share > 1e-9):
            fed = np.where(self._motion.space.is_sensed, parameters, self._knots[-1].values)
            loop, values = self._loop, self._loop.step(fed, guided=self._is_guided)
            self._knots.append(Step(values, loop.mean, loop.variance, loop.phase, loop.done))
            self.history.append(values)
            self._newest, self._is_guided = self._newest + 1, False
        self.now = self._knot(below)
        if share > 1e-9 and not self.now.done.all():
            self.now = self._between([self._knot(below + offset) for offset in range(-1, 3)], share)
        return self.now

    def feed_back(self, change: np.ndarray) -> None:
        """Have the network read its newest step as so much changed, as a guard changed it."""
        self._knots[-1] = self._knots[-1]._replace(values=self._knots[-1].values + change)

    def _knot(self, number: int) -> Step:
        return self._knots[max(number - self._newest - 1, -len(self._knots))]

    def _between(self, knots: list[Step], share: float) -> Step:
        """Return a point between the middle two of four steps, on a Catmull-Rom spline."""
        weights = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]).T
        weights = weights @ share ** np.arange(4) / 2
        _, before, after, _ = knots
        values = np.tensordot(weights, [each.values for each in knots], 1).clip(*self._range)
        mean = np.tensordot(weights, [each.mean for each in knots], 1)
        is_kept = self._is_kept | before.done[..., None]
        return Step(
            values=np.where(is_kept, before.values, values),
            mean=np.where(is_kept, before.mean, mean),
            variance=after.variance,
            phase=before.phase + share * (after.phase - before.phase),
            done=before.done,
        )


def first_values(
    motion: Motion, network: Network, start: np.ndarray, scene: np.ndarray
) -> np.ndarray:
    """Return where in the mean scene a run begins whose first values are `start`.

    A cycle among objects begins as it was taught to, as the phase of another pose is not known.
    """
    if motion.space.objects and isinstance(network.phase, Circle):
        return np.where(motion.space.is_sensed, start, network.start[: network.coordinates])
    return start - motion.shift(0.0, start, scene)
