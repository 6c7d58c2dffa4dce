"""Each skill's probability, step by step, while a motion is shown."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import NamedTuple

import numpy as np

from sctrnn_ros.control.recognition.filter import Filter, stack
from sctrnn_ros.control.recognition.path import Path, trace_path
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.model import Model

NAMED = 0.7
"""A skill is named once it is this likely that some skill fits. An untaught motion that lies along
part of a taught one often gets even odds."""
SURE, FOLLOWED = 0.98, 0.8
"""A skill is sure at this probability, once so much of its path is `Filter.followed`."""
CLOSE, SOONER = 0.35, 3.0
"""Chance seldom fits with a mean loss under CLOSE. A share counts up to SOONER times from there."""
SHARPNESS = 8.0
"""Skills that fit share the probability by exp(-SHARPNESS x the mean loss of a step)."""


class Recognition(NamedTuple):
    """What the motion so far looks like.

    Attributes:
        skill: The likeliest skill, or None while it may well be that none fits.
        probabilities: By skill. What they leave of 1 is the probability that none fits.
        phase: How far that skill has come: from 0 to 1 over the motion, or over one cycle.
        is_sure: Whether a robot may act on it.
    """

    skill: str | None
    probabilities: dict[str, float]
    phase: float | None = None
    is_sure: bool = False


class Recogniser:
    """Compares a motion with each skill's path. It may be stepped at any rate, and unevenly."""

    def __init__(self, skills: Model | Mapping[str, Model]) -> None:
        self._models = [skills] if isinstance(skills, Model) else list(skills.values())
        self.driven = _union(model.driven for model in self._models)
        self.channels = _union([self.driven, *(model.sensed for model in self._models)])
        self._views = [_View(model, self.channels) for model in self._models]
        self._trace()

    def reset(self) -> None:
        """Forget the motion so far."""
        self._filter.reset()
        for view in self._views:
            view.scene = None

    def step(self, values: Mapping[str, float], *, seconds: float | None = None) -> Recognition:
        """Take the value of each driven channel, and of the sensed ones that are known.

        `seconds` have passed since the last call. The default is one step of the model.
        """
        if not isinstance(values, Mapping):
            raise SctrnnError(f"give the values by name: {dict.fromkeys(self.channels, 0.0)}.")
        for name in self.driven:
            if not (isinstance(values.get(name), Real) and math.isfinite(values[name])):
                raise SctrnnError(f"{name} is {values.get(name)!r}. Give a finite number.")
        row = np.array([values.get(name, math.nan) for name in self.channels], float)
        coordinates = [view.encode(row) for view in self._views]
        fits = self._filter.belief.sum(axis=1) * self._filter.followed
        views = zip(self._views, fits, strict=True)
        are_new = [view.place(row, is_begun=fit > 0.1) for view, fit in views]
        if any(are_new):
            self._trace()
        poses, sensed = map(stack, zip(*coordinates, strict=True))
        elapsed = [seconds * x.rate if x.rate and seconds is not None else 1 for x in self._models]
        strides = [model.learned.stride for model in self._models]
        self._filter.step(poses * self._scales, sensed, np.divide(elapsed, strides).clip(0))
        return self._recognition()

    def follow(self, demonstration: Demonstration) -> list[Recognition]:
        """Begin anew, and return the recognition after each step of a demonstration."""
        if missing := [name for name in self.driven if name not in demonstration.channels]:
            raise SctrnnError(
                f"{demonstration.source} lacks {', '.join(missing)}, which the model drives. "
                "Give a recording of the same robot."
            )
        self.reset()
        seconds = 1 / demonstration.rate if demonstration.rate else None
        return [
            self.step(dict(zip(demonstration.channels, row, strict=True)), seconds=seconds)
            for row in demonstration.values.tolist()
        ]

    def _recognition(self) -> Recognition:
        belief = self._filter.belief
        fits = belief.sum(axis=1).clip(np.finfo(float).tiny, 1)
        scores = np.log(fits) - SHARPNESS * self._filter.errors
        shares = np.exp(scores - scores.max())
        # Skills of other joints, such as the other arm's, are no rivals of the one that leads.
        leader = self._models[(fits * self._filter.followed).argmax()]
        shares *= [not set(leader.driven).isdisjoint(model.driven) for model in self._models]
        shares /= shares.sum() + np.finfo(float).tiny
        probabilities = shares * fits
        names, best = [model.skill for model in self._models], probabilities.argmax()
        named = dict(zip(names, probabilities.tolist(), strict=True))
        if probabilities.sum() < NAMED:
            return Recognition(None, named)
        phase = self._paths[best].phases[belief[best].argmax()]
        weight = np.interp(self._filter.errors[best], (0, CLOSE), (SOONER, 1))
        is_sure = probabilities[best] >= SURE and weight * self._filter.followed[best] >= FOLLOWED
        return Recognition(names[best], named, float(phase), bool(is_sure))

    def _trace(self) -> None:
        self._paths = [view.path for view in self._views]
        self._scales = stack([1 / path.sizes for path in self._paths])
        self._filter = Filter(self._paths, [model.motion == "cyclic" for model in self._models])


class _View:
    """One skill's coordinates of the readings, and its path in the scene that they show."""

    def __init__(self, model: Model, channels: tuple[str, ...]) -> None:
        self._model, self._columns = model, [channels.index(name) for name in model.channels]
        self._is_plain = {*model.kinds.values()} <= {"linear", "switch"} and not model.space.urdf
        self.path: Path = trace_path(model.learned.template)
        self.scene: np.ndarray | None = None
        self._last = model.start

    def encode(self, readings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the driven coordinates and the task parameters, which are NaN if not known."""
        space, row = self._model.space, readings[self._columns]
        values = row[space.plain]
        if not self._is_plain:
            is_unknown = np.isnan(values)
            values = space.encode(self._filled(readings))
            values[: len(is_unknown)][is_unknown] = np.nan
        return values[~space.is_sensed], values[space.is_sensed]

    def place(self, readings: np.ndarray, *, is_begun: bool) -> bool:
        """Trace the path anew at a first reading, or if an object has moved before it was begun."""
        model, motion = self._model, self._model.learned
        if is_begun or not (model.starts_anywhere or model.objects):
            return False
        row = self._filled(readings)
        scene = model.space.poses(row)
        if self.scene is not None and np.all(np.abs(scene - self.scene)[:, :3] < motion.size / 10):
            return False
        self.scene = scene
        shift = motion.shift(motion.template.grid, model.space.encode(row), scene)
        self.path = trace_path(motion.template, shift)
        return True

    def _filled(self, readings: np.ndarray) -> np.ndarray:
        row = readings[self._columns]
        self._last = self._model.row({}, like=np.where(np.isnan(row), self._last, row))
        return self._last


def _union(names: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for each in names for name in each))
