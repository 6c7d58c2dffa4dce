"""A trained model: one skill."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field, JsonValue, StrictBool

from sctrnn_ros.data.channels import nearest
from sctrnn_ros.data.region import Region
from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.motion.frames import START
from sctrnn_ros.motion.motion import Motion
from sctrnn_ros.motion.task_space import TaskSpace
from sctrnn_ros.network.error_model import ErrorModel
from sctrnn_ros.network.network import Network
from sctrnn_ros.network.policy import Policy
from sctrnn_ros.network.preview import Preview, preview
from sctrnn_ros.network.weights import Weights
from sctrnn_ros.tapping.tapping import Tapping


class Verdict(NamedTuple):
    """Whether rollouts do what the demonstrations show, and why in plain words."""

    passed: StrictBool
    summary: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Taught:
    """Where the S demonstrations went, by the C channels, in the data's own units.

    Attributes:
        starts: Shape (S, C): each one's first row.
        start: The first row that runs begin at by default: a taught one, near the mean of all.
        low: The least value on each channel.
        high: The greatest.
        hands: Shape (P, hands, 3): some of the positions that the hands passed.
        region: The values of the task parameters.
        sequence: Whose initial state runs begin with by default, if not the mean of all.
    """

    starts: np.ndarray
    start: np.ndarray
    low: np.ndarray
    high: np.ndarray
    hands: np.ndarray
    region: Region
    sequence: int | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class History:
    """How a model was made.

    Attributes:
        sources: What each demonstration was read from.
        notes: What training left out of them, and why.
        settings: The training settings, seed included.
        learning_curve: The training `loss` at each `step`, in nats for each scaled target.
    """

    sources: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    settings: dict[str, JsonValue] = field(default_factory=dict)
    learning_curve: dict[str, list[float]] = field(default_factory=dict)


class _Part:
    """An attribute of a model that one of its parts holds."""

    def __init__(self, part: str, name: str | None = None) -> None:
        self._part, self._name = part, name

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = self._name or name

    def __get__(self, model: "Model | None", owner: type) -> Any:
        return self if model is None else getattr(getattr(model, self._part), str(self._name))


@dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    """Everything needed to predict, sample and drive a robot.

    Attributes:
        skill: The name of the motion, by which it is told from others in the same file.
        rate: Steps a second, or None if the data had no clock.
        learned: The teacher's motion: its frames, mean, spread, waits and outcomes.
        network: The S-CTRNN, which makes that motion in the mean scene.
        intervals: The errors of `predict`, by channel, on demonstrations that it had not seen.
        setup: What the recorder noted about the demonstrations, such as `robot`.
    """

    skill: str = "default"
    rate: Annotated[float, Field(ge=1e-3, le=1e6)] | None = None
    learned: Motion
    network: Network
    intervals: ErrorModel
    taught: Taught
    setup: dict[str, str] = field(default_factory=dict)
    history: History = field(default_factory=History)
    verdict: Verdict = field(default=Verdict(passed=False, summary="It has not been judged."))

    channels, sensed, kinds = _Part("space"), _Part("space"), _Part("space")
    start, starts, region = _Part("taught"), _Part("taught"), _Part("taught")
    low, high, default_sequence = _Part("taught"), _Part("taught"), _Part("taught", "sequence")
    sources, notes, settings = _Part("history"), _Part("history"), _Part("history")

    @property
    def space(self) -> TaskSpace:
        """What each channel stands for."""
        return self.learned.space

    @property
    def weights(self) -> Weights:
        """The network's."""
        return self.network.weights

    @property
    def tapping(self) -> Tapping:
        """What the network reads and predicts."""
        return self.network.tapping

    @cached_property
    def driven(self) -> tuple[str, ...]:
        """The channels whose noisy prediction is commanded and fed back."""
        return tuple(name for name in self.channels if name not in self.sensed)

    @property
    def objects(self) -> dict[str, tuple[str, ...]]:
        """The channels of each object. Any other sensed channel is a task parameter."""
        return {body.name: body.channels for body in self.space.objects}

    @property
    def motion(self) -> str:
        """`once` or `cyclic`."""
        return self.learned.template.phase.name

    @property
    def starts_anywhere(self) -> bool:
        """Whether the motion is meant to begin from any pose, and not from near a taught start."""
        moves = self.learned.template.weights[: len(self.space.names)] > 0
        ends_relative = self.learned.frames.weights[-1, moves, START].any()
        return self.network.reads_phase and bool(self.objects or ends_relative)

    def taught_start(self, sequence: int | None) -> np.ndarray:
        """Return the first row of the demonstration `sequence`, or `start` for None."""
        return self.start if sequence is None else self.starts[self.network.checked(sequence)]

    def row(self, values: Mapping[str, float], *, like: np.ndarray | None = None) -> np.ndarray:
        """Return a row that has some values by name, and is otherwise `like`, or the start."""
        like = self.start if like is None else like
        row = like.copy()
        for name, value in values.items():
            if name not in self.channels:
                raise UnknownNameError("channel", str(name), self.channels)
            if not (isinstance(value, Real) and math.isfinite(value)):
                raise SctrnnError(f"{name} is {value!r}. Give a finite number.")
            row[self.channels.index(name)] = value
        return nearest(row, self.start, self.channels, self.kinds)

    def policy(self, *, skill: str | None = None, **options: Any) -> Policy:
        """Return a closed loop that is stepped by channel names.

        Args:
            skill: This model's name, if it is given.
            **options: `noise` scales the variation: 1 is as learned, and 0 feeds back the mean.
                `seed` draws it. `start` is the arm's pose, by channel. `sequence` is the number of
                the demonstration whose start and initial state to begin with. After so many
                `tries`, 3 by default, a motion has failed.
        """
        if skill not in (None, self.skill):
            raise UnknownNameError("skill", str(skill), [self.skill])
        return Policy(self, **options)

    def preview(
        self,
        place: Mapping[str, float],
        start: Mapping[str, float] | None = None,
        *,
        margins: Mapping[str, float] | None = None,
    ) -> Preview:
        """Return what the model would do, and why it cannot be trusted to, if it cannot.

        Args:
            place: The sensed values. One that is left out is as at the taught start.
            start: The arm's pose. Default: the taught one.
            margins: How far each task parameter may be outside what was taught. Default: a tenth
                of its range.
        """
        return preview(self, place, start, margins)

    def covers(self, place: Mapping[str, float], start: Mapping[str, float] | None = None) -> bool:
        """Tell whether the model can be trusted there: the arm can reach, and it is sure enough."""
        return self.preview(place, start).refusal is None

    def with_precision_offset(self, offset: float) -> "Model":
        """Return the model with `offset` added to the log of every variance that it predicts."""
        readout = self.network.readout
        readout = replace(readout, errors=readout.errors.scaled(math.exp(offset)))
        network = replace(self.network, readout=readout)
        return replace(self, network=network, intervals=self.intervals.scaled(math.exp(offset)))

    def save(self, path: Path | str) -> None:
        """Write the model as one safetensors file, atomically, unless that loses other skills."""
        from sctrnn_ros.network.skills import Skills

        Skills([self]).save(path)

    @staticmethod
    def load(path: Path | str, *, skill: str | None = None) -> "Model":
        """Read one skill from a model file. Its name is needed only if the file holds several."""
        from sctrnn_ros.network.skills import Skills

        return Skills.load(path).choose(skill)
