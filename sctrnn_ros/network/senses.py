"""What a policy is told at each step, and what it makes of that."""

import math
from collections import deque
from collections.abc import Callable, Mapping
from numbers import Real

import numpy as np

from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.motion.bodies import TURNS
from sctrnn_ros.motion.motion import Motion
from sctrnn_ros.motion.tracking import WINDOW, coast, estimate, is_noisy, window_length


class Senses:
    """Keeps the newest readings, and tracks each of O objects. Times are seconds since the start.

    Attributes:
        row: The newest value of each channel that was given, and else that of the start.
        rows: Those of the last second, the newest last.
        measured: The driven channels that the last readings had.
        poses: Shape (O, 6): each object's last reading.
        is_new: Shape (O,): whether that came with the last readings.
        given_at: Shape (O,): when the readings last had the object. Never is -inf.
        moved_at: Shape (O,): when it was last seen to move.
        jumps: Shape (O,): how far the new reading is from where the object was expected.
    """

    def __init__(self, motion: Motion, start: np.ndarray, rate: float) -> None:
        self._motion, self._space, self._rate = motion, motion.space, rate
        count = len(motion.space.objects)
        self.now, self.row = 0.0, start.copy()
        self.rows: deque[np.ndarray] = deque(maxlen=window_length(rate))
        self.measured: list[str] = []
        self.poses = motion.space.poses(start)
        self.is_new, self.jumps = np.zeros(count, bool), np.zeros(count)
        self.given_at, self.moved_at = np.full((2, count), -math.inf)
        self._estimates = self.poses.copy()
        self._velocities, self._drifts = np.zeros((2, *self.poses.shape))
        self._readings: list[deque] = [deque(maxlen=window_length(rate)) for _ in range(count)]
        self._is_noisy = is_noisy(motion.frames.noise, motion.size)
        in_objects = {name for body in motion.space.objects for name in body.channels}
        self._parameters = [name for name in motion.space.sensed if name not in in_objects]

    def read(self, readings: Mapping[str, float] | None) -> None:
        """Take one step's readings. An object that is not seen is left out of them, or is NaN."""
        space, given = self._space, self._checked({} if readings is None else readings)
        self.now += 1 / self._rate
        self.row = self.row.copy()
        self.row[space.columns(tuple(given))] = list(given.values())
        self.rows.append(self.row)
        self.measured = [name for name in given if name not in space.sensed]
        poses = space.poses(self.row)
        for index, body in enumerate(space.objects):
            self.is_new[index], self.jumps[index] = False, 0
            if given.keys() >= set(body.channels):
                self._see(index, poses[index])

    def scene(self) -> np.ndarray:
        """Return where the teacher would take each object to be, shape (O, 6)."""
        ages = [self.now - each[-1][0] if each else 0 for each in self._readings]
        poses = coast(self._estimates, self._drifts, np.reshape(ages, (-1, 1)))
        return poses + self._motion.frames.leads[:, None] * self._velocities

    def slid(self, index: int, seconds: float) -> float:
        """Return how far an object's new reading is off its course of some seconds before."""
        if not self.is_new[index]:
            return 0.0
        then, pose = next(x for x in self._readings[index] if x[0] >= self.now - seconds - 1e-9)
        way = self.poses[index] - pose - self._drifts[index] * (self.now - then)
        return float(max(np.linalg.norm(way[:3]), self.jumps[index]))

    def course(self, index: int) -> Callable[[float], np.ndarray]:
        """Return an object's position as a function of time, if it goes on as it does now."""
        now, position, drift = self.now, self.scene()[index, :3], self._drifts[index, :3].copy()
        return lambda time: position + drift * (time - now)

    def forget(self, objects: np.ndarray) -> None:
        """Take those of some objects, shape (O,), that are not in view now for never seen."""
        self.given_at[objects & (self.given_at < self.now)] = -math.inf

    def ago(self, seconds: float) -> np.ndarray | None:
        """Return the row of so long ago, or None if there was none yet."""
        back = 1 + max(1, round(seconds * self._rate))
        return self.rows[-back] if len(self.rows) >= back else None

    def _see(self, index: int, pose: np.ndarray) -> None:
        readings, self.given_at[index] = self._readings[index], self.now
        if readings:
            pose[3:] = TURNS.nearest(pose[3:], self.poses[index, 3:])
            if self._is_noisy[index] and (pose == self.poses[index]).all():
                return  # A noisy marker never reads the same twice: this is its last reading again.
            age = self.now - readings[-1][0]
            expected = self._estimates[index] + self._velocities[index] * min(age, WINDOW)
            self.jumps[index] = np.linalg.norm((pose - expected)[:3])
            if age > WINDOW:
                readings.clear()
        readings.append((self.now, pose))
        times, poses = map(np.array, zip(*readings, strict=True))
        noise = self._motion.frames.noise[index]
        found = estimate(times, poses, noise)
        self._estimates[index], self._velocities[index], self._drifts[index] = found
        self.poses[index], self.is_new[index] = pose, True
        if self._velocities[index, :3].any():
            self.moved_at[index] = self.now

    def _checked(self, readings: Mapping[str, float]) -> dict[str, float]:
        space = self._space
        if not isinstance(readings, Mapping):
            raise SctrnnError(
                f"give the sensed values by name: {dict.fromkeys(space.sensed, 0.0)}."
            )
        given: dict[str, float] = {}
        for name, value in readings.items():
            if name not in space.channels:
                raise UnknownNameError("sensed channel", str(name), space.sensed)
            may_be_hidden = name in space.sensed and name not in self._parameters
            if isinstance(value, Real) and math.isfinite(value):
                given[name] = value
            elif not (may_be_hidden and isinstance(value, Real) and math.isnan(value)):
                raise SctrnnError(f"{name} is {value!r}. Give a finite number.")
        if missing := [name for name in self._parameters if name not in given]:
            raise SctrnnError(f"the model senses {', '.join(missing)}. Give a value at each step.")
        return given
