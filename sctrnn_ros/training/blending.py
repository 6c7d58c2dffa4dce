"""Demonstrations made for the places between the taught ones.

A network has no reason to be right between the few places that it was shown, and it can learn a
few demonstrations by heart. So it trains on hundreds of blends: the template's mean motion at a
place drawn at random, with the teacher's own scatter and timing.
"""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from sctrnn_ros.data.alignment.regression import draw_places
from sctrnn_ros.data.alignment.template import at_phases
from sctrnn_ros.network.model import REST
from sctrnn_ros.training.training_set import TrainingSet

OVERREACH = 1.3
"""Blends reach this far out from the middle of the places, so that the edge is not the last."""

JITTER = 0.1
"""The scatter of a blend's place, in standard deviations of the places. It takes the blends off a
line of places, so that the network learns to ignore a small step aside."""

MOST_SCATTER = 2
"""A one-shot blend strays, in path and in pace, up to so many times as far as the teacher did. A
noisy rollout then meets nothing that the network has not seen."""

MEMORY = 0.25
"""The share of a one-shot motion over which a blend keeps to one mixture of demonstrations. With
one mixture throughout, the start would seem to predict chance errors at the goal."""

RAMPS = (0.5, 4)
"""How slowly a blend's switches change, in points of the template. A taught switch jumps, but in
closed loop the network's own value of it rises slowly, and it must know both."""

MOST_MIXED = 12


class Episode(NamedTuple):
    """One sequence to train on.

    Attributes:
        rows: Shape (T + 1, C), in the data's units.
        sequence: The demonstration whose initial state it starts from, or -1 for their mean.
        progress: For a one-shot motion, how far it has come at each row.
        run_up: How many of the first predictions do not count.
    """

    rows: np.ndarray
    sequence: int
    progress: np.ndarray | None = None
    run_up: int = 0


def as_taught(training_set: TrainingSet) -> list[Episode]:
    """Return the demonstrations themselves."""
    return [
        Episode(rows, index)
        if training_set.cyclic
        else _come_to_rest(rows, np.linspace(0, 1, len(rows)), index, steps=len(rows))
        for index, rows in training_set.sequences.items()
    ]


def blend_one_shot(
    training_set: TrainingSet, count: int, rng: np.random.Generator
) -> list[Episode]:
    """Draw motions whose scatter and pace are random mixtures of the demonstrations'."""
    template, phases, _, fit = training_set.alignment
    even = np.linspace(0, 1, len(template.spread))
    times = np.array([np.interp(even, each, np.arange(len(each))) for each in phases])
    slowness = np.log(np.gradient(times, axis=1))
    is_switch = training_set.is_switch
    deviations = np.dstack([fit.residuals * ~is_switch, slowness - slowness.mean(axis=0)])
    usual = np.gradient(times.mean(axis=0)) / np.exp(deviations[..., -1].var(axis=0) / 2)

    resting = np.flatnonzero(~training_set.moving & ~training_set.sensed)  # They must not wander.
    episodes = []
    for mean in at_new_places(training_set, count, rng):
        ramp = rng.uniform(*RAMPS)
        mean[:, is_switch] = gaussian_filter1d(mean[:, is_switch], ramp, axis=0, mode="nearest")
        chosen = deviations[rng.permutation(len(deviations))[:MOST_MIXED]]
        weights = _slow_weights(len(chosen), even, rng) * rng.uniform(1, MOST_SCATTER)
        mixture = np.einsum("dn,dnc->nc", weights, chosen)
        mixture[:, resting] = np.einsum("d,dnc->nc", weights[:, 0], chosen[..., resting])
        durations = usual * np.exp(mixture[:, -1])
        clock = np.cumsum(durations) - (durations + durations[0]) / 2
        steps = np.arange(max(np.ceil(clock[-1]), len(training_set.tapping.window)) + 1)
        progress = PchipInterpolator(clock, even)(steps.clip(max=clock[-1]))
        rows = at_phases(mean + mixture[:, :-1], progress, cyclic=False)
        episodes.append(_come_to_rest(rows, progress, -1, steps=template.steps))
    return episodes


def at_new_places(training_set: TrainingSet, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return the mean motion at places drawn at random, shape (count, N, C)."""
    template = training_set.alignment.template
    taught = template.regression.places
    outward = draw_places(taught, count, rng) - taught.mean(axis=0)
    outward *= rng.uniform(1, OVERREACH, (count, 1))
    return template.at(rng.normal(taught.mean(axis=0) + outward, JITTER * taught.std(axis=0)))


def _slow_weights(count: int, phases: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return smooth random weights, shape (count, N), whose squares sum to 1 on average."""
    angles = rng.normal(0, 1 / MEMORY, (count, 1)) * phases + rng.uniform(0, 2 * np.pi, (count, 1))
    return np.sqrt(2 / count) * np.cos(angles)


def _come_to_rest(
    rows: np.ndarray, progress: np.ndarray, sequence: int, *, steps: float
) -> Episode:
    """Continue a one-shot motion at rest, so that the network learns to stay there."""
    rest = int(np.ceil(REST * steps))
    onward = np.linspace(1, 1 + REST, rest + 1)[1:]
    return Episode(np.pad(rows, ((0, rest), (0, 0)), "edge"), sequence, np.append(progress, onward))
