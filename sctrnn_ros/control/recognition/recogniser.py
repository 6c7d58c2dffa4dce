"""Each skill's probability, step by step, while a motion is shown."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from sctrnn_ros.control.recognition.filter import Evidence, Filter, stack
from sctrnn_ros.control.recognition.settings import Settings
from sctrnn_ros.control.recognition.view import View
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.model import Model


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

    def __init__(
        self, skills: Model | Mapping[str, Model], settings: Settings | None = None
    ) -> None:
        models = [skills] if isinstance(skills, Model) else list(skills.values())
        self._settings, self._names = settings or Settings(), [model.skill for model in models]
        self.driven = _union(model.driven for model in models)
        self.channels = _union([self.driven, *(model.sensed for model in models)])
        self._rates = np.array([model.rate or math.nan for model in models])
        # Skills of other joints, such as the other arm's, are no rivals.
        drives = np.array([np.isin(self.driven, model.driven) for model in models])
        self._are_rivals = drives @ drives.T
        self._views = [View(model, self.channels) for model in models]
        self._filter = Filter([view.path for view in self._views], self._settings)
        self.reset()

    def reset(self) -> None:
        """Forget the motion so far."""
        self._evidence: Evidence | None = None
        self._filter.reset()
        for index, view in enumerate(self._views):
            view.reset()
            self._filter.replace(index, view.path)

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
        poses, sensed = zip(*(view.read(row) for view in self._views), strict=True)
        self._place_paths()
        elapsed = np.nan_to_num(self._rates * (math.nan if seconds is None else seconds), nan=1)
        self._filter.step(stack(poses), stack(sensed), elapsed.clip(0))
        self._evidence = self._filter.evidence
        return self._recognition(self._evidence)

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

    def _place_paths(self) -> None:
        """A path that the arm is on follows its objects. Any other begins anew at the arm."""
        evidence, is_resting = self._evidence, self._filter.is_resting
        for index, view in enumerate(self._views):
            if not view.has_frames:
                continue
            if evidence and evidence.belief[index] > 0.1:
                has_moved = view.follow(evidence.point[index])
            else:
                has_moved = view.anchor(is_resting=not evidence or is_resting[index])
            if has_moved:
                self._filter.replace(index, view.path)

    def _recognition(self, evidence: Evidence) -> Recognition:
        """Test each skill's fit, and share the probability among those that pass.

        Where the arm set off tells most at first, and less as more of the path is followed:

            misfit = shape + start / (1 + followed)
            fit = belief / (1 + exp(steepness (misfit - limit)))
            share ~ fit^2 exp(-sharpness (misfit / 2 + pace))
        """
        settings, tiny = self._settings, np.finfo(float).tiny
        misfits = evidence.shape + evidence.start / (1 + evidence.followed)
        fits = evidence.belief * expit(settings.steepness * (settings.limit - misfits)) + tiny
        scores = 2 * np.log(fits) - settings.sharpness * (misfits / 2 + evidence.pace)
        leader = (fits * evidence.followed).argmax()
        shares = np.exp(scores - scores.max()) * self._are_rivals[leader]
        probabilities = fits * shares / (shares.sum() + tiny)
        by_name = dict(zip(self._names, probabilities.tolist(), strict=True))
        if probabilities.sum() < settings.named:
            return Recognition(None, by_name)
        best = probabilities.argmax()
        path = self._views[best].path
        # Chance seldom fits a narrow path closely. A slow teacher needs more of it, but not all.
        loss = evidence.shape[best] + min(evidence.pace[best], 0.3)
        needed = settings.followed + path.width + loss
        is_sure = probabilities[best] >= settings.sure and evidence.followed[best] >= needed
        phase = path.phases[evidence.point[best]]
        return Recognition(self._names[best], by_name, float(phase), bool(is_sure))


def _union(names: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for each in names for name in each))
