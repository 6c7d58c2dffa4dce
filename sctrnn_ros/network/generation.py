"""The two ways to run a model: open loop on data (equation 19a) and closed loop (19b and 32)."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sctrnn_ros.data.channels import nearest, project
from sctrnn_ros.network.closed_loop import ClosedLoop
from sctrnn_ros.network.open_loop import forecast
from sctrnn_ros.network.rollout import Rollout, Step, first_values

if TYPE_CHECKING:
    from sctrnn_ros.network.model import Model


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


def predict(model: Model, values: np.ndarray, *, sequence: int | None = None) -> Trace:
    """Predict each row of `values`, shape (T + 1, C), from the model's input taps.

    A channel that is a target at several offsets is given by the earliest. Where the tapping
    makes no prediction, the mean and the variance are NaN.
    """
    rows, mean, variance, context = forecast(model, values, sequence=sequence)
    trend, widened = model.intervals.filter(
        np.nan_to_num(rows - mean), np.nan_to_num(variance, nan=1)
    )
    return Trace(rows, mean + trend, widened + 0 * mean, context, np.zeros(len(rows), bool))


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

    The motion keeps its usual pace. It takes a `Policy` to wait, to slow down and to try again.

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
    loop = ClosedLoop(model.network, rng=rng, noise=noise, sequence=sequence)
    return run(model, loop, model.start if start is None else start, steps=steps, sensed=sensed)[0]


def run(
    model: Model,
    loop: ClosedLoop,
    start: np.ndarray,
    *,
    steps: int,
    sensed: np.ndarray | None = None,
    pace: float = 1.0,
) -> tuple[Trace, Step]:
    """Return a closed loop's run by channel, and by coordinate in its own scene. See `sample`."""
    motion, space = model.learned, model.space
    given = (
        start[..., None, :]
        if sensed is None
        else np.concatenate(
            [
                start[..., None, :],
                np.broadcast_to(sensed, (*start.shape[:-1], steps, start.shape[-1])),
            ],
            -2,
        )
    )
    near = nearest(given, model.start, space.channels, space.kinds)
    read, poses = space.encode(near), space.poses(near)
    first = read[..., 0, :]
    read = np.where(motion.held, first[..., None, :], read)
    rollout = Rollout(
        motion, model.network, loop, first_values(motion, model.network, first, poses[..., 0, :, :])
    )
    taken, contexts = [], []
    for step in range(steps):
        taken.append(rollout.advance(read[..., min(step, read.shape[-2] - 1), :], pace))
        contexts.append(rollout.context.astype(np.float32))
    values, mean, variance, phases, done = (
        np.stack(x, start.ndim - 1) for x in zip(*taken, strict=True)
    )

    scenes = poses if sensed is None else motion.frames.frozen(poses[..., 1:, :, :], phases)
    shift = motion.shift(phases, first[..., None, :], scenes)
    placed = Step(values + shift, mean + shift, variance, phases, done)
    rows = _rows(model, placed, near[..., 0, :])
    mean, variance = space.to_channels(rows, placed.mean - placed.values, variance)
    rows = project(rows, space.channels, space.kinds, levels=(model.low, model.high))
    rows = np.where(np.isin(space.channels, space.sensed), given[..., -steps:, :], rows)
    return Trace(rows, mean, variance, np.stack(contexts, start.ndim - 1), done), placed


def _rows(model: Model, steps: Step, start: np.ndarray) -> np.ndarray:
    """Return the rows of a run. Each rotation and joint angle is sought near the one before."""
    motion, space = model.learned, model.space
    if not any(body.coordinates for body in space.bodies):
        return space.decode(steps.values, like=start[..., None, :], posture=start)
    rows, postures = [start], motion.at(motion.posture, steps.phase)
    for step in range(steps.done.shape[-1]):
        values, posture = steps.values[..., step, :], postures[..., step, :]
        row = rows[-1]
        if not steps.done[..., step].all():
            row = space.decode(values, like=row, posture=posture)
        rows.append(row)
    return np.stack(rows[1:], axis=-2)
