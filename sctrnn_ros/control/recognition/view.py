"""One skill's coordinates of the readings, and its path in the scene that they show."""

import numpy as np

from sctrnn_ros.control.recognition.path import Tracer
from sctrnn_ros.data.channels import nearest
from sctrnn_ros.network.model import Model


class View:
    """Keeps a skill's path where its frames put it.

    Attributes:
        path: In the scene of the last `anchor` or `follow`, and before that in the taught one.
        has_frames: Whether it depends on the objects or on the start.
    """

    def __init__(self, model: Model, channels: tuple[str, ...]) -> None:
        self._model, self._motion, self._space = model, model.learned, model.space
        self._columns = np.array([channels.index(name) for name in model.channels])
        plain = self._columns[model.space.plain]
        self._is_plain = {*model.kinds.values()} <= {"linear", "switch"} and not model.space.urdf
        self._is_plain &= not model.objects
        is_sensed = model.space.is_sensed[: len(plain)]
        self._driven, self._sensed = plain[~is_sensed], plain[is_sensed]
        self._tracer = Tracer(model)
        self._taught = self._tracer.trace()
        self._starts_anywhere = model.starts_anywhere
        self.has_frames = model.motion == "once" or bool(model.objects)
        self.reset()

    def reset(self) -> None:
        """Forget the readings."""
        self._row, self._values = self._model.start, self._motion.frames.path[0]
        self.path, self._start = self._taught, self._values
        self._scene = None if self._model.objects else self._space.poses(self._row)

    def read(self, readings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the driven coordinates, and the task parameters, which are NaN if not known.

        An object that is not in the readings stays where it was last seen, or else taught.
        """
        if self._is_plain and not self.has_frames:
            return readings[self._driven], readings[self._sensed]
        space, row = self._space, readings[self._columns]
        filled = np.where(np.isnan(row), self._row, row)
        self._row = nearest(filled, self._model.start, space.channels, space.kinds)
        self._values = space.encode(self._row, near=self._values)
        values = self._values.copy()
        values[: len(space.plain)][np.isnan(row[space.plain])] = np.nan
        return values[space.is_controlled], values[space.is_sensed]

    def anchor(self, *, is_resting: bool, within: float = 10.0) -> bool:
        """Begin the path at the arm, if that has rested elsewhere. Tell if it did.

        A skill that may start anywhere also begins anew once the arm has gone far. One with a
        fixed start does so only `within` so many deviations of that, as it cannot fit from farther.
        """
        if not (self._starts_anywhere or self._model.objects):
            miss = self._values[self._space.is_controlled] * self.path.scales - self.path.origin
            if miss**2 @ self.path.origin_precision > within**2:
                return False
        if self._scene is not None:
            way = (self._values - self._start)[self._space.is_controlled] * self.path.scales
            spacings = 1 if is_resting else 12 if self._starts_anywhere else np.inf
            is_far = np.linalg.norm(way) > self.path.spacing * spacings
            if not (is_far or (is_resting and self._has_changed(self._space.poses(self._row)))):
                return False
        self._start = self._values if self._model.motion == "once" else self._start
        self._trace(self._space.poses(self._row))
        return True

    def follow(self, point: int) -> bool:
        """Move the path with the objects that are still free at a point. Tell if it moved."""
        assert self._scene is not None
        onward = self.path.phases[min(point + 2, len(self.path.phases) - 1)]
        is_free = onward <= self._motion.frames.contacts
        if not is_free.any():
            return False
        scene = np.where(is_free[:, None], self._space.poses(self._row), self._scene)
        if has_changed := self._has_changed(scene):
            self._trace(scene)
        return has_changed

    def _has_changed(self, scene: np.ndarray) -> bool:
        """Tell whether an object that matters has moved by more than its readings' noise."""
        frames, least = self._motion.frames, np.repeat([self._motion.size / 50, 0.05], 3)
        has_moved = np.abs(scene - self._scene) > least + 4 * frames.noise
        return bool(has_moved[frames.object_weights.any(axis=0)].any())

    def _trace(self, scene: np.ndarray) -> None:
        self._scene, motion = scene, self._motion
        self.path = self._tracer.trace(motion.shift(motion.template.grid, self._start, scene))
