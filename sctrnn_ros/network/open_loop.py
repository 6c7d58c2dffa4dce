"""A network's predictions of a recording, each from the rows before it (equation 19a).

A network whose step lasts k of the recording's runs k times, on every k-th row from each of the
first k. So every row gets a prediction, which is then averaged with those of its neighbours.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sctrnn_ros.data.channels import unwrap
from sctrnn_ros.motion.motion import Motion
from sctrnn_ros.network.error_model import Array
from sctrnn_ros.network.network import Network, supervised_rows

if TYPE_CHECKING:
    from sctrnn_ros.network.model import Model


class Encoded(NamedTuple):
    """A recording of T + 1 rows as a network reads it.

    Attributes:
        rows: Shape (T + 1, C): its channels, with no jumps.
        values: Shape (T + 1, L): its coordinates.
        shift: Shape (T + 1, L): what its scene adds to the motion.
        read: Its rows for the network: in the mean scene, with the phase channels.
    """

    rows: np.ndarray
    values: np.ndarray
    shift: np.ndarray
    read: np.ndarray


def encode(model: Model, rows: np.ndarray) -> Encoded:
    """Return a recording, shape (T + 1, C), for the network. No row looks ahead."""
    motion, network, space = model.learned, model.network, model.space
    rows = unwrap(rows, space.channels, space.kinds, start=model.start)
    values, poses = space.encode_path(rows), space.poses(rows)
    phases, onward = np.zeros((2, len(rows)))
    if network.reads_phase or space.objects:
        phases, onward = _expected_phases(motion, values, poses[0])
    shift = motion.shift(phases, values[0], motion.frames.frozen(poses, phases))
    own = np.where(motion.held, values[0], values - shift)
    return Encoded(rows, values, shift, network.with_phase(own, onward))


def streams(network: Network, rows: np.ndarray, stride: int) -> np.ndarray:
    """Return the scaled inputs of each run, shape (steps, stride, I).

    Row n of their reshaping to (-1, I) leads to the prediction of row n + 1. They go on for
    stride - 1 rows past the recording's end, since those too follow from its rows.
    """
    tapping = network.tapping
    # Later targets reach past the last row. Unlike inputs, they need not exist.
    overhang = tapping.window[-1] - max(tapping.inputs[-1].offset, tapping.targets[0].offset)
    after = stride - 1 + -(len(rows) - 2) % stride + overhang * stride
    scaled = np.pad(network.scaling.scale(rows), ((stride - 1, after), (0, 0)), mode="edge")
    runs = [supervised_rows(tapping, scaled[n::stride], network.channels)[0] for n in range(stride)]
    return np.stack(runs, axis=1)


def across_streams(outputs: Array, stride: int, steps: int) -> Array:
    """Return the first `steps` rows of the runs' outputs under a triangular window.

    The runs differ a little, so the outputs would jump from the last run to the first. The window
    reaches stride - 1 rows ahead, and those are predicted from rows that have already been read.
    """
    outputs = outputs[np.arange(1 - stride, steps + stride - 1).clip(0)]
    for _ in range(2):
        sums, count = outputs.cumsum(0), len(outputs) - stride + 1
        outputs = (sums[stride - 1 :] - sums[:count] + outputs[:count]) / stride
    return outputs


def forecast(
    model: Model, rows: np.ndarray, *, sequence: int | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return rows 1 to T, the network's mean and own variance of each, and its context.

    A channel that the tapping does not predict gets NaN. An object is predicted to stay.
    """
    network, space, steps = model.network, model.space, len(rows) - 1
    rows, values, shift, read = encode(model, rows)
    inputs = streams(network, read, model.learned.stride)
    states = network.weights.unroll(network.initial_state(sequence), inputs)
    inputs, states = (each.reshape(-1, each.shape[-1]) for each in (inputs, states))
    outputs = network.readout.bare(inputs, *network.weights.read_out(states))
    means, variances = (across_streams(each, model.learned.stride, steps) for each in outputs)

    tapping = network.tapping
    mean, variance = np.full((2, steps, len(network.channels)), np.nan)
    for target, tap in reversed(list(enumerate(tapping.targets))):
        delay = tap.offset - tapping.targets[0].offset
        made = np.arange(steps - delay)
        channel = network.channels.index(tap.channel)
        mean[made + delay, channel] = means[made, target]
        variance[made + delay, channel] = variances[made, target]
    mean = network.scaling.unscale(mean)[:, : network.coordinates] + shift[1:]
    variance = network.scaling.unscale_variance(variance)[:, : network.coordinates]
    change = np.where(model.learned.held, 0, mean - values[:-1])
    return rows[1:], *space.to_channels(rows[:-1], change, variance), np.tanh(states[:steps])


def _expected_phases(
    motion: Motion, values: np.ndarray, scene: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's phase as the rows before it suggest, and that of the network's next step.

    The filter's estimate is smoothed, or its jitter would count as the teacher's.
    """
    from sctrnn_ros.data.motion import leaky_sum
    from sctrnn_ros.motion.warping import follow

    template, stride = motion.template, motion.stride
    mean = template.at(values[:1, template.sensed])[0] + motion.shift(
        template.grid, values[0], scene
    )
    estimates = follow(template, values[::stride], mean)
    usual = np.arange(len(values)) / motion.steps
    lead = (estimates - usual[::stride] - estimates[0]).repeat(stride)[: len(values)]
    decay = np.exp(-1 / (1.5 * stride))
    lead = (1 - decay) ** 2 * leaky_sum(leaky_sum(np.append(0, lead[:-1]), decay), decay)
    phases = estimates[0] + usual + lead
    return phases, phases + 1 / template.steps
