"""Predicting one step at a time, in NumPy."""

from collections import deque
from typing import NamedTuple

import numpy as np

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.error_model import autoregression
from sctrnn_ros.network.network import Network
from sctrnn_ros.tapping.stream import Stream
from sctrnn_ros.tapping.tapping import Tap, Tapping


class Prediction(NamedTuple):
    """A Gaussian over the channels, in the data's own units. The last axis is the channel."""

    mean: np.ndarray
    variance: np.ndarray


class Stepper:
    """Takes each row as it happens and predicts the next.

    Rows may have leading axes, which run as independent copies of the network. A sensed channel
    that the tapping does not predict is predicted to stay as it is, with variance 0.

    Attributes:
        context: The context units' activations, shape (..., M).
        trend: What the autoregression added to the last mean, in the data's own units.
        spread: The standard deviation about the mean without the trend, in the same units.
    """

    trend: np.ndarray
    spread: np.ndarray
    _mean: np.ndarray
    _deviation: np.ndarray

    def __init__(self, network: Network, *, sequence: int | np.ndarray | None = None) -> None:
        """Start from the initial state learned for `sequence`, or from the mean of all."""
        self._network = network
        self._stream = Stream(network.tapping, network.channels)
        self._state = network.initial_state(sequence)
        self.context = np.tanh(self._state)
        self._channels, self._targets = next_row(network.tapping, network.channels, network.sensed)
        correlations = network.readout.errors.correlations[:, self._targets]
        self._coefficients, self._factors = autoregression(correlations)
        self._begun = False
        self._scores: deque[np.ndarray] = deque(maxlen=len(correlations))  # The newest first.

    def step(self, row: np.ndarray, *, drawn: np.ndarray | None = None) -> Prediction:
        """Take the newest row, shape (..., C), and predict the one after it.

        Args:
            row: What happened.
            drawn: What a closed loop drew for this row, before a range or a guard changed it. Its
                noise is carried on, so that a correction is not mistaken for a trend.
        """
        network = self._network
        mean = network.scaling.scale(row)
        if self._begun:
            outcome = mean if drawn is None else network.scaling.scale(drawn)
            score = (outcome[..., self._channels] - self._mean) / self._deviation
            self._scores.appendleft(score)
        inputs = self._stream.push(mean)
        self._state = network.weights.advance(self._state, inputs)
        self.context = np.tanh(self._state)
        means, variances = network.read_out(self._state, inputs)
        self._mean, self._deviation = (
            means[..., self._targets],
            variances[..., self._targets] ** 0.5,
        )

        self._begun, known = True, len(self._scores)
        expected = sum(map(np.multiply, self._coefficients[known], self._scores))
        trend, marginal, variance = np.zeros((3, *mean.shape))
        trend[..., self._channels] = self._deviation * expected
        mean[..., self._channels] = self._mean
        self.trend = network.scaling.unscale(trend) - network.scaling.centre
        marginal[..., self._channels] = self._factors[0] * self._deviation**2
        self.spread = np.sqrt(network.scaling.unscale_variance(marginal))
        variance[..., self._channels] = self._factors[known] * self._deviation**2
        scaling = network.scaling
        return Prediction(scaling.unscale(mean + trend), scaling.unscale_variance(variance))


def why_open(tapping: Tapping, channels: tuple[str, ...], sensed: tuple[str, ...]) -> str | None:
    """Return the reason that a tapping cannot run in closed loop, if there is one."""
    try:
        tapping.check_causal()
        next_row(tapping, channels, sensed)
    except SctrnnError as error:
        return str(error)
    return None


def next_row(
    tapping: Tapping, channels: tuple[str, ...], sensed: tuple[str, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the channels that are predicted for the next row, and the target that does each."""
    targets = tapping.targets
    wanted = [Tap(name, targets[0].offset) for name in channels]
    for tap in wanted:
        if tap not in targets and tap.channel not in sensed:
            raise SctrnnError(
                f"the model cannot close the loop: its tapping never predicts {tap}. Make that a "
                f"target, or train with --sensed {tap.channel} so that it is read instead."
            )
    columns = [index for index, tap in enumerate(wanted) if tap in targets]
    return np.array(columns), np.array([targets.index(wanted[index]) for index in columns])
