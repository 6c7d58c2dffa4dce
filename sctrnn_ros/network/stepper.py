"""Running a model one step at a time, in NumPy."""

from typing import NamedTuple

import numpy as np

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.readout import shared_deviation
from sctrnn_ros.tapping.stream import Stream
from sctrnn_ros.tapping.tapping import Tap

RANGE_MARGIN = 0.03
"""How far past the taught range a drawn value may go, as a share of that range's width."""


class Prediction(NamedTuple):
    """A Gaussian over the channels, in the data's own units. The last axis is the channel.

    Attributes:
        variance: Each channel's whole variance.
        shared: The part of its standard deviation that all channels have in common, with its sign.
    """

    mean: np.ndarray
    variance: np.ndarray
    shared: np.ndarray


class Stepper:
    """Takes each row as it happens and predicts the next.

    Rows may have leading axes, which run as independent copies of the network. A sensed channel
    that the tapping does not predict is foretold to stay as it is, with variance 0.
    """

    def __init__(self, model: Model, *, sequence: int | np.ndarray | None = None) -> None:
        """Start from the initial state learned for `sequence`, or from the mean of all."""
        self._model = model
        self._stream = Stream(model.tapping, model.channels)
        self._state = model.initial_state(sequence)
        self._channels, self._targets = _next_row_targets(model)

    @property
    def context(self) -> np.ndarray:
        """The context units' activations, shape (..., M)."""
        return np.tanh(self._state)

    def step(self, row: np.ndarray) -> Prediction:
        """Take the newest row, shape (..., C), and predict the one after it."""
        model = self._model
        mean = model.scaling.scale(row)
        variance = np.zeros_like(mean)
        inputs = self._stream.push(mean)
        self._state = model.weights.advance(self._state, inputs)
        means, variances = model.foretell(self._state, inputs)
        mean[..., self._channels] = means[..., self._targets]
        variance[..., self._channels] = variances[..., self._targets]
        mean, variance = model.scaling.unscale(mean), model.scaling.unscale_variance(variance)
        return Prediction(mean, variance, shared_deviation(model.tempo, mean - row, variance))


def allowed_range(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """Return the taught range of each channel, widened by RANGE_MARGIN."""
    margin = RANGE_MARGIN * (model.high - model.low)
    return model.low - margin, model.high + margin


def draw(
    model: Model, prediction: Prediction, rng: np.random.Generator, scale: float = 1.0
) -> np.ndarray:
    """Add noise of the predicted variance to the mean (equations 19b and 20), within range."""
    mean, variance, shared = prediction
    noise = np.sqrt(variance - shared**2) * rng.standard_normal(mean.shape)
    noise += shared * rng.standard_normal((*mean.shape[:-1], 1))
    return (mean + scale * noise).clip(*allowed_range(model))


def _next_row_targets(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """Return the channels that are predicted for the next row, and the target that does each."""
    targets = model.tapping.targets
    wanted = [Tap(name, targets[0].offset) for name in model.channels]
    for tap in wanted:
        if tap not in targets and tap.channel not in model.sensed:
            raise SctrnnError(
                f"the model cannot close the loop: its tapping never predicts {tap}. Make that a "
                f"target, or train with --sensed {tap.channel} so that it is read instead."
            )
    channels = [index for index, tap in enumerate(wanted) if tap in targets]
    return np.array(channels), np.array([targets.index(wanted[index]) for index in channels])
