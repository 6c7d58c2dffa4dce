"""The two ways to run a model: open loop on data (equation 19a) and closed loop (19b and 32)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sctrnn_ros.data.channels import unwrap
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.readout import autoregress, variance_inflation
from sctrnn_ros.network.rollout import Rollout
from sctrnn_ros.tapping.tapping import Tapping


class Trace(NamedTuple):
    """Steps 1 to T of a run, in the data's own units.

    `values`, `mean` and `variance` have shape (..., T, C), and `context` (..., T, M). `done`,
    shape (..., T), tells whether a closed loop's one-shot motion had ended.
    """

    values: np.ndarray
    mean: np.ndarray
    variance: np.ndarray
    context: np.ndarray
    done: np.ndarray


def supervised_rows(
    tapping: Tapping, values: np.ndarray, channels: Sequence[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Return inputs and targets such that row n has its earliest target at step n + 1.

    Steps before the first count as copies of it, as they do when a `Stepper` starts.
    """
    lead = tapping.targets[0].offset - tapping.window.start
    return tapping.apply(np.concatenate([values[:1].repeat(lead, axis=0), values[1:]]), channels)


def predict(model: Model, values: np.ndarray, *, sequence: int | None = None) -> Trace:
    """Predict each row of `values`, shape (T + 1, C), from the model's input taps.

    A channel that is a target at several offsets is given by the earliest. Where the tapping
    makes no prediction, the mean and the variance are NaN.
    """
    tapping, steps = model.tapping, len(values) - 1
    values = unwrap(values, model.channels, model.kinds, start=model.start)
    # Later targets reach past the last row. Unlike inputs, they need not exist.
    overhang = tapping.window[-1] - max(tapping.inputs[-1].offset, tapping.targets[0].offset)
    scaled = np.pad(model.scaling.scale(values), ((0, overhang), (0, 0)), mode="edge")
    inputs, targets = supervised_rows(tapping, scaled, model.channels)
    states = model.weights.unroll(model.initial_state(sequence), inputs)
    means, variances = model.read_out(states, inputs)
    trends, variances = autoregress(model.readout, targets - means, variances)
    means += trends

    mean, variance = np.full((2, steps, len(model.channels)), np.nan)
    for target, tap in reversed(list(enumerate(tapping.targets))):
        delay = tap.offset - tapping.targets[0].offset
        rows = np.arange(min(len(states), steps - delay))
        channel = model.channels.index(tap.channel)
        mean[rows + delay, channel] = means[rows, target]
        variance[rows + delay, channel] = variances[rows, target]
        if model.inflates_variance:
            errors = (targets - means)[rows, target]
            factors = variance_inflation(errors, variances[rows, target], delay)
            variance[rows + delay, channel] *= factors
    mean, variance = model.scaling.unscale(mean), model.scaling.unscale_variance(variance)
    return Trace(values[1:], mean, variance, np.tanh(states), np.zeros(steps, bool))


def sample(
    model: Model,
    *,
    steps: int,
    rng: np.random.Generator,
    noise: float = 1.0,
    start: np.ndarray | None = None,
    sensed: np.ndarray | None = None,
    sequence: int | np.ndarray | None = None,
) -> Trace:
    """Feed the model its own noisy predictions. After a one-shot motion it is at rest.

    Args:
        model: The model to run.
        steps: How many steps to generate.
        rng: The source of the noise.
        noise: Scales the variation: 1 is as learned, and 0 feeds back the mean.
        start: The first input, shape (C,), or (runs, C) for many runs. Default: the taught start.
        sensed: Rows of shape (..., steps, C), from which the sensed channels are read. By default
            they keep their value in `start`.
        sequence: Whose initial state to use, or one index for each run. Default: their mean.
    """
    rollout = Rollout(model, rng=rng, noise=noise, sequence=sequence)
    row = model.start if start is None else start
    shape = (*row.shape[:-1], steps)
    readings = np.broadcast_to(
        row[..., None, :] if sensed is None else sensed, (*shape, row.shape[-1])
    )
    is_sensed = np.isin(model.channels, model.sensed)
    values, mean, variance = np.empty((3, *readings.shape))
    context, done = np.empty((*shape, len(model.weights.tau)), np.float32), np.empty(shape, bool)
    for step in range(steps):
        row = np.where(is_sensed, readings[..., step, :], rollout.step(row))
        values[..., step, :] = row
        mean[..., step, :], variance[..., step, :], _ = rollout.prediction
        context[..., step, :], done[..., step] = rollout.stepper.context, rollout.done
    return Trace(values, mean, variance, context, done)
