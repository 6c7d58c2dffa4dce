"""The regularisers that selection chooses among, and what they do to the data.

A network that has only seen the taught path does not know what to do beside it, and in closed loop
it is always beside it. So training adds noise to the driven inputs, and asks for a prediction that
heads back. The noise fades by the factor `carry` at each step. That is also the share of each input
that `Readout` carries over, so the network's own target, `target - carry * input`, is the same with
the noise as without.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

from sctrnn_ros.data.scaling import LIMIT
from sctrnn_ros.training.batches import Batches, is_synthetic
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.training_set import TrainingSet

TRIED = {
    "one-shot blends": ((10.0, 0.05), (16.0, 0.08)),
    "cyclic blends": ((7.0, 0.06), (7.0, 0.18)),
    "own states": ((np.inf, 0.025), (1.0, 0.0)),
    "taught rows": (
        (1.1, 0.05),
        (0.5, 0.15),
        (0.15, 0.2),
        (2.5, 0.06),
        (1.0, 0.0),
        (np.inf, 0.025),
    ),
}
"""The (firmness, input noise) pairs for each kind of training data. At firmness 1 an offset from
the path fades while the motion covers its own extent. Infinite firmness carries nothing over, as in
the paper. Blends show a clean motion that can be held to firmly; rows as taught may be anything.
Where each has a state of its own, more noise would blur which is which."""

WEIGHT_DECAY = 3e-3
BLENDS_DECAY = 3e-4
"""Blends cannot be learned by heart, and more decay would cost them precision."""

DRIFT = 0.5
"""The standard deviation of the log of the input noise's strength."""


class Regularisation(NamedTuple):
    """One choice of regularisers. The input noise is a standard deviation, in scaled units."""

    carry: float
    input_noise: float
    weight_decay: float


def kind_of_data(training_set: TrainingSet, settings: Settings, batches: Batches) -> str:
    """Return the key of TRIED that describes the batches."""
    if is_synthetic(batches):
        return "cyclic blends" if training_set.cyclic else "one-shot blends"
    return "own states" if settings.own_states else "taught rows"


def candidates(
    training_set: TrainingSet, settings: Settings, batches: Batches
) -> list[Regularisation]:
    """Return the regularisations worth trying, the best guess first. What the user set is kept."""
    fixed = settings.model_dump(include=set(Regularisation._fields), exclude_none=True)
    kind = kind_of_data(training_set, settings, batches)
    decay = BLENDS_DECAY if is_synthetic(batches) else WEIGHT_DECAY
    found = [
        Regularisation(max(0.0, 1 - firmness / training_set.time_scale), noise, decay)
        for firmness, noise in TRIED[kind]
    ]
    return list(dict.fromkeys(each._replace(**fixed) for each in found))


def carry_and_span(
    training_set: TrainingSet, batches: Batches, *, driven: float, sensed: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the readout's carry, (I, D), and the span, (D,), that fits the rest into ±0.8.

    A target carries over the newest earlier input of its own channel, if there is one. By default a
    sensed channel is carried whole, so that the network does not spend itself on rebuilding it.
    """
    tapping = training_set.tapping
    columns = [training_set.channels.index(target.channel) for target in tapping.targets]
    is_sensed = training_set.sensed[columns]
    carry = np.zeros((len(tapping.inputs), len(tapping.targets)))
    for column, target in enumerate(tapping.targets):
        share = sensed if is_sensed[column] else driven
        for row, source in enumerate(tapping.inputs):
            if source.channel == target.channel and source.offset < target.offset:
                carry[:, column] = 0
                carry[row, column] = share ** (target.offset - source.offset)
    rests = [x.targets[:, : len(columns)] - x.inputs @ carry for batch in batches for x in batch]
    least = np.where(is_sensed, 1, 1 - carry.sum(axis=0))
    return carry, np.maximum(np.abs(np.concatenate(rests)).max(axis=0) / LIMIT, least)


def input_noise(
    training_set: TrainingSet, regularisation: Regularisation, rng: np.random.Generator, steps: int
) -> np.ndarray:
    """Return noise for the inputs of one sequence, shape (steps, I).

    Its strength drifts, so that the network is precise while it is low and still learns to recover
    from far away. Only channels that will be fed back get any: noise on a sensed one would teach
    the network to ignore it.
    """
    tapping, channels = training_set.tapping, training_set.channels
    length = steps + len(tapping.window) - 1
    drift = gaussian_filter1d(rng.standard_normal((length, 1)), 2 * training_set.time_scale, axis=0)
    kicks = np.exp(DRIFT * drift / drift.std()) * rng.standard_normal((length, len(channels)))
    offsets = lfilter([1], [1, -regularisation.carry], kicks, axis=0)
    fed_back = np.isin(channels, [tap.channel for tap in tapping.targets]) & ~training_set.sensed
    offsets *= fed_back * regularisation.input_noise / offsets.std()
    return tapping.apply(offsets, channels)[0]
