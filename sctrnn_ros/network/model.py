"""A trained model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sctrnn_ros.data.alignment.template import Template
from sctrnn_ros.data.channels import Kinds
from sctrnn_ros.data.labels import DEFAULT_SKILL
from sctrnn_ros.data.region import Region
from sctrnn_ros.data.scaling import Scaling
from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.network.readout import Readout
from sctrnn_ros.network.weights import Weights
from sctrnn_ros.tapping.tapping import Tapping

if TYPE_CHECKING:
    from sctrnn_ros.network.policy import Policy

REST = 0.25
"""How long a one-shot motion is continued at rest in training, as a share of its duration."""

PROGRESS = Scaling(centre=np.array((1 + REST) / 2), half_range=np.array((1 + REST) / 2))


class Verdict(NamedTuple):
    """Whether rollouts do what the demonstrations show, and why in plain words."""

    passed: bool
    summary: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    """Everything needed to predict, sample and drive a robot. Arrays are in the data's units.

    Attributes:
        skill: The name of the motion, by which it is told from others in the same file.
        channels: The name of each column of a row.
        sensed: The channels that are always read from the robot. The rest are driven.
        rate: Steps a second, or None if the data had no clock.
        progress_unit: For a one-shot motion, the weights and then the bias of one more output unit,
            shape (M + 1,). See `progress`.
        timing_noise: The standard deviation of a step's length, as a share of it. 0 draws each
            channel's noise independently, as the paper does.
        inflates_variance: Whether `predict` widens the variance after large errors (format 1).
        template: The teacher's mean motion and spread, which rollouts are judged by. The network
            does not use it, and a model of format 1 has none.
        region: The sensed values that were taught.
        sources: What each demonstration was read from.
        notes: What training left out of them, and why.
        starts: Each demonstration's first row, shape (S, C).
        start: The first row that runs begin at by default: a taught one, near the mean of all.
        low: The least value taught on each channel.
        high: The greatest.
        setup: What the recorder noted about the demonstrations, such as `robot`.
        settings: The training settings, seed included.
        learning_curve: The training `loss` at each `step`, in nats for each scaled target, and the
            `held_out` score at each `held_out_step`.
    """

    skill: str = DEFAULT_SKILL
    channels: tuple[str, ...]
    sensed: tuple[str, ...] = ()
    kinds: Kinds = field(default_factory=dict)
    rate: float | None = None
    scaling: Scaling
    tapping: Tapping
    weights: Weights
    readout: Readout
    progress_unit: np.ndarray | None = None
    timing_noise: float = 0.0
    inflates_variance: bool = False
    template: Template | None = None
    region: Region
    sources: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    starts: np.ndarray
    start: np.ndarray
    low: np.ndarray
    high: np.ndarray
    setup: Mapping[str, str] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    learning_curve: Mapping[str, list[float]] = field(default_factory=dict)
    verdict: Verdict = field(default=Verdict(passed=False, summary="It has not been judged."))

    @cached_property
    def driven(self) -> tuple[str, ...]:
        """The channels whose noisy prediction is commanded and fed back."""
        return tuple(name for name in self.channels if name not in self.sensed)

    @property
    def motion(self) -> str | None:
        """`once` or `cyclic`, or None for a model of format 1, which does not say."""
        return ("cyclic" if self.template.cyclic else "once") if self.template else None

    def taught_start(self, sequence: int | None) -> np.ndarray:
        """Return the first row of the demonstration `sequence`, or `start` for None."""
        return self.start if sequence is None else self.starts[self._checked(sequence)]

    def initial_state(self, sequence: int | np.ndarray | None) -> np.ndarray:
        """Return the initial state learned for the demonstration `sequence`, or the mean of all."""
        if sequence is None:
            return self.weights.initial_mean
        return self.weights.initial_states[self._checked(sequence)]

    def read_out(self, state: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the targets' scaled mean and variance, from the state that `inputs` led to."""
        return self.readout(inputs, *self.weights.read_out(state))

    def progress(self, context: np.ndarray) -> np.ndarray:
        """Return the network's estimate of how far a one-shot motion has come, and else 0.

        It is 0 at the start and 1 at the end, and counts on to 1 + REST while at rest.
        """
        if self.progress_unit is None:
            return np.zeros(context.shape[:-1])
        output = np.tanh(context @ self.progress_unit[:-1] + self.progress_unit[-1])
        return PROGRESS.unscale(output)

    def policy(
        self, *, skill: str | None = None, noise: float = 1.0, seed: int | None = None
    ) -> "Policy":
        """Return a closed loop that is stepped by channel names. `noise` scales the variation."""
        from sctrnn_ros.network.policy import Policy

        if skill not in (None, self.skill):
            raise UnknownNameError("skill", str(skill), [self.skill])
        return Policy(self, noise=noise, seed=seed)

    def save(self, path: Path | str) -> None:
        """Write the model as one safetensors file, atomically, unless that loses other skills."""
        from sctrnn_ros.network.skills import Skills

        Skills([self]).save(path)

    @staticmethod
    def load(path: Path | str, *, skill: str | None = None) -> "Model":
        """Read one skill from a model file. Its name is needed only if the file holds several."""
        from sctrnn_ros.network.skills import Skills

        return Skills.load(path).choose(skill)

    def _checked(self, sequence: int | np.ndarray) -> int | np.ndarray:
        last = len(self.starts) - 1
        if not np.isin(sequence, range(last + 1)).all():
            raise SctrnnError(f"the model has no sequence {sequence}. Choose from 0 to {last}.")
        return sequence


def central_row(rows: np.ndarray, scaling: Scaling) -> np.ndarray:
    """Return the row that is nearest the mean of all."""
    scaled = scaling.scale(rows)
    return rows[np.linalg.norm(scaled - scaled.mean(axis=0), axis=1).argmin()]
