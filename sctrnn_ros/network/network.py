"""A trained S-CTRNN with what lies between it and its coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sctrnn_ros.data.scaling import Scaling
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.motion.phase import Line, Phase
from sctrnn_ros.network.error_model import ErrorModel
from sctrnn_ros.network.weights import Weights
from sctrnn_ros.tapping.tapping import Tapping


@dataclass(frozen=True, kw_only=True, eq=False)
class Readout:
    """The mean and variance of D targets, in scaled units, from I inputs x and the units y and v.

        mean = x carry + span y
        variance = gain span^2 min(v, ceiling) + floor

    With no carry and a span of 1, the mean is the paper's. The carry is a skip connection: a motion
    of many steps hardly changes in one, and the network need only give the change.

    Attributes:
        carry: Shape (I, D).
        span: Shape (D,).
        ceiling: Shape (D,). Off the taught path, v can grow without bound.
        errors: Its gain, floor and autoregression make the closed loop's noise the teacher's.
    """

    carry: np.ndarray
    span: np.ndarray
    ceiling: np.ndarray
    errors: ErrorModel

    def __call__(
        self, inputs: np.ndarray, outputs: np.ndarray, variance_units: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean and the variance, before the autoregression."""
        mean, variance = self.bare(inputs, outputs, variance_units)
        return mean, self.errors.gain * variance + self.errors.floor

    def bare(
        self, inputs: np.ndarray, outputs: np.ndarray, variance_units: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean, and the variance without gain and floor."""
        variance = self.span**2 * np.minimum(variance_units, self.ceiling)
        return inputs @ self.carry + self.span * outputs, variance


@dataclass(frozen=True, kw_only=True, eq=False)
class Network:
    """The network of one motion. Its rows have L coordinates, and then its phase channels.

    A one-shot network reads its phase, as overlapping Gaussians of it, so that a policy can slow it
    down, hold it and set it back. Any other network keeps its own time, as in the paper. It
    predicts its phase if something needs that: a motion's end, or the weights of frames.

    Attributes:
        channels: The name of each column of a row.
        sensed: Those that it only reads: task parameters, coordinates that never move, and a phase.
        kinds: The kind of each channel that is not linear.
        coordinates: L.
        steps: How many the motion, or one cycle, usually takes.
        variation: A table over the phase: the share of the closed loop's noise that is drawn.
        timing_noise: The standard deviation of a step's length, as a share of it. 0 draws each
            channel's noise independently, as the paper does.
        starts: The first row of each demonstration, in the mean scene.
        start: That of the one which is nearest their mean.
        low: The least value taught on each channel.
        high: The greatest.
    """

    channels: tuple[str, ...]
    sensed: tuple[str, ...]
    kinds: dict[str, str]
    coordinates: int
    phase: Phase
    steps: float
    scaling: Scaling
    tapping: Tapping
    weights: Weights
    readout: Readout
    variation: np.ndarray = field(default_factory=lambda: np.ones(2))
    timing_noise: float = 0.0
    starts: np.ndarray
    start: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @cached_property
    def is_sensed(self) -> np.ndarray:
        """Which of its channels are `sensed`."""
        return np.isin(self.channels, self.sensed)

    @property
    def knows_phase(self) -> bool:
        """Whether it reads or predicts its phase."""
        return len(self.channels) > self.coordinates

    @property
    def reads_phase(self) -> bool:
        """Whether its phase is given to it."""
        return self.knows_phase and bool(self.is_sensed[-1])

    def with_phase(self, values: np.ndarray, phases: np.ndarray | float) -> np.ndarray:
        """Return rows of values, (..., L), with the channels of a phase.

        A row that is read has the phase of the step that is to be predicted from it.
        """
        count, phases = len(self.channels) - self.coordinates, np.asarray(phases, float)
        code = phase_basis(phases, count) if self.reads_phase else self.phase.encode(phases)
        code = np.broadcast_to(code[..., :count], (*values.shape[:-1], count))
        return np.concatenate([values, code], axis=-1)

    def taught_start(self, sequence: int | None) -> np.ndarray:
        """Return the first row of the demonstration `sequence`, or `start` for None."""
        return self.start if sequence is None else self.starts[self.checked(sequence)]

    def initial_state(self, sequence: int | np.ndarray | None) -> np.ndarray:
        """Return the initial state learned for the demonstration `sequence`, or the mean of all."""
        if sequence is None:
            return self.weights.initial_mean
        return self.weights.initial_states[self.checked(sequence)]

    def read_out(self, state: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the targets' scaled mean and variance, from the state that `inputs` led to."""
        return self.readout(inputs, *self.weights.read_out(state))

    def checked(self, sequence: int | np.ndarray) -> int | np.ndarray:
        """Refuse the number of a demonstration that there was not."""
        last = len(self.starts) - 1
        if not np.isin(sequence, range(last + 1)).all():
            raise SctrnnError(f"the model has no sequence {sequence}. Choose from 0 to {last}.")
        return sequence


def phase_basis(phases: np.ndarray, count: int) -> np.ndarray:
    """Return `count` Gaussians of a line's phase, each as wide as they are apart: (..., count)."""
    centres = Line().grid(count)
    return np.exp(-np.square((phases.clip(0, 1)[..., None] - centres) / centres[1]) / 2)


def supervised_rows(
    tapping: Tapping, rows: np.ndarray, channels: Sequence[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Return inputs and targets such that row n has its earliest target at step n + 1.

    Steps before the first count as copies of it, as they do when a `Stepper` starts.
    """
    lead = tapping.targets[0].offset - tapping.window.start
    return tapping.apply(np.concatenate([rows[:1].repeat(lead, axis=0), rows[1:]]), channels)
