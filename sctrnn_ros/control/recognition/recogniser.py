"""Each skill's probability, step by step, while a motion is shown."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import NamedTuple

import numpy as np

from sctrnn_ros.control.recognition.filter import Filter, stack
from sctrnn_ros.control.recognition.path import trace_path
from sctrnn_ros.control.recognition.templates import template_of
from sctrnn_ros.data.channels import nearest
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
        templates = list(map(template_of, self._models))
        self._paths, self._cyclic = list(map(trace_path, templates)), [x.cyclic for x in templates]
        self.driven = _union(model.driven for model in self._models)
        self.channels = _union([self.driven, *(model.sensed for model in self._models)])
        self._driven = self._columns(model.driven for model in self._models)
        self._sensed = self._columns(
            [name for name in model.channels if name in model.sensed] for model in self._models
        )
        self._scales = stack([1 / path.sizes for path in self._paths])
        self._filter = Filter(self._paths, self._cyclic)

    def reset(self) -> None:
        """Forget the motion so far."""
        self._filter.reset()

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
        poses, sensed = row[self._driven], row[self._sensed]
        for model, pose, seen in zip(self._models, poses, sensed, strict=True):
            if {*model.kinds.values()} - {"linear", "switch"}:
                own = np.array([values.get(name, math.nan) for name in model.channels], float)
                own = nearest(own, (model.low + model.high) / 2, model.channels, model.kinds)
                is_sensed = np.isin(model.channels, model.sensed)
                pose[: len(model.driven)], seen[: is_sensed.sum()] = own[~is_sensed], own[is_sensed]
        elapsed = [seconds * x.rate if x.rate and seconds is not None else 1 for x in self._models]
        self._filter.step(poses * self._scales, sensed, np.array(elapsed).clip(0))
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

    def _columns(self, names: Iterable[Iterable[str]]) -> np.ndarray:
        return stack([np.array([*map(self.channels.index, each)]) for each in names]).astype(int)


def _union(names: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for each in names for name in each))
