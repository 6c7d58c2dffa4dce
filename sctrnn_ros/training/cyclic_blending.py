"""Blends of a cyclic motion: short pieces of it, which begin at any phase.

From pieces the network learns to pick the motion up anywhere. Given one long sequence, it may keep
a clock of its own and ignore its inputs.
"""

import numpy as np
from scipy.interpolate import PchipInterpolator

from sctrnn_ros.data.alignment.template import at_phases
from sctrnn_ros.training.blending import Episode, at_new_places
from sctrnn_ros.training.training_set import TrainingSet

GOLDEN = (5**0.5 - 1) / 2
RUN_UP = 3
"""Steps that the network reads before a piece, to find its phase."""

REAL_SHARE = 0.15
"""So many pieces stay as they were taught, with whatever leads in to the cycle."""

FROM_THE_START = 4
"""One in so many of the others begins as a demonstration does, and counts from its first step."""

UNEXPLAINED = 0.25
"""Cycles are mixed only if the template leaves less than this share of their variance."""

WHITE = 0.5
"""Nor are they if their scatter correlates less than this from step to step. Interpolation would
smooth such noise, and a network cannot learn it by heart anyway."""


def blend_cyclic(
    training_set: TrainingSet, count: int, rng: np.random.Generator, *, length: int
) -> list[Episode]:
    """Return pieces of `length` steps, each made for a new place."""
    template, phases, _, _ = training_set.alignment
    sequences = list(training_set.sequences.values())
    own = template.at(template.places(sequences))
    scatter = [
        rows - at_phases(mean, each, cyclic=True)
        for rows, mean, each in zip(sequences, own, phases, strict=True)
    ]
    means = at_new_places(training_set, count, rng)
    stretches = _stretches(scatter, phases, points=own.shape[1])
    mixable = len(stretches) > 1 and _is_mixable(training_set, scatter)
    real = round(REAL_SHARE * count) if mixable else count

    indices, sizes = list(training_set.sequences), np.array([len(rows) for rows in sequences])
    turns = np.searchsorted(sizes.cumsum(), (np.arange(real) * GOLDEN % 1) * sizes.sum())
    least = len(training_set.tapping.window) + RUN_UP + 1
    episodes = []
    for turn, mean in zip(turns, means, strict=False):
        first = rng.integers(-length // 4, max(1, sizes[turn] - 3 * length // 4))
        piece = slice(max(0, min(first, sizes[turn] - least)), max(first + length, least))
        shift = at_phases(mean - own[turn], phases[turn][piece], cyclic=True)
        rows = sequences[turn][piece] + shift * ~training_set.is_switch
        episodes.append(Episode(rows, indices[turn], run_up=RUN_UP if piece.start else 0))
    periods = np.log((sizes - 1) / [np.ptp(each) for each in phases])
    stretches = stretches * np.append(~training_set.is_switch, 1) if mixable else stretches
    for number, mean in enumerate(means[real:]):
        # The next demonstration will have a pace of its own, and not one of the taught few.
        # It changes with each cycle, or the closed loop would keep any pace that it drifts to.
        cycles = int(2 * length / np.exp(np.median(periods) - 2 * periods.std())) + 3
        paces = np.median(periods) + 2 * periods.std() * rng.uniform(-1, 1, cycles)
        anywhere = number % FROM_THE_START > 0
        phase = rng.random() if anywhere else phases[rng.integers(len(phases))][0] % 1
        rows = _mixed(mean, stretches, rng, phase=phase, periods=np.exp(paces), length=length)
        episodes.append(Episode(rows, -1, run_up=RUN_UP * anywhere))
    return [episodes[index] for index in rng.permutation(count)]


def _is_mixable(training_set: TrainingSet, scatter: list[np.ndarray]) -> bool:
    moving = training_set.moving & ~training_set.is_switch
    poses = np.vstack([rows - rows.mean(axis=0) for rows in training_set.sequences.values()])
    left = np.vstack(scatter)[:, moving] / poses[:, moving].std(axis=0)
    shares = np.square(left).mean(axis=0)
    smooth = np.sum(left[1:] * left[:-1]) > WHITE * np.square(left).sum()
    return bool(smooth and shares.min() < UNEXPLAINED)


def _stretches(scatter: list[np.ndarray], phases: list[np.ndarray], *, points: int) -> np.ndarray:
    """Return the scatter and the log of the slowness over each two cycles: (S, 2 N, C + 1)."""
    found = []
    for rows, own in zip(scatter, phases, strict=True):
        slowness = -np.log(np.gradient(own) * (len(own) - 1) / np.ptp(own))
        curve = PchipInterpolator(own, np.column_stack([rows, slowness]))
        firsts = np.arange(np.ceil(own[0]), np.floor(own[-1]) - 1)
        found += [curve(first + np.arange(2 * points) / points) for first in firsts]
    return np.array(found)


def _mixed(
    mean: np.ndarray,
    stretches: np.ndarray,
    rng: np.random.Generator,
    *,
    phase: float,
    periods: np.ndarray,
    length: int,
) -> np.ndarray:
    """Overlap random mixtures of stretches under a sine window, which keeps their variance.

    No weight is negative: the mirror image of a teacher's excursion is a pose never taught.
    """
    points, cycles = len(mean), len(periods)
    window = np.sin(np.pi * np.arange(2 * points) / (2 * points))[:, None]
    angles = rng.uniform(0, np.pi / 2, (cycles + 1, 1, 1))
    first, second = stretches[rng.integers(len(stretches), size=(2, cycles + 1))] - stretches.mean(
        0
    )
    windowed = window * (np.cos(angles) * first + np.sin(angles) * second)
    deviations = np.concatenate(windowed[1:, :points] + windowed[:-1, points:])
    durations = np.exp(
        deviations[:, -1] + np.resize(stretches.mean(axis=0)[:, -1], len(deviations))
    )
    lengths = np.interp(
        np.arange(len(durations)) / points, rng.random() + np.arange(cycles), periods
    )
    clock = np.cumsum(durations * lengths) / points / durations.mean()
    path = PchipInterpolator(clock, np.tile(mean, (cycles, 1)) + deviations[:, :-1])
    return path(np.interp(phase * points, range(len(clock)), clock) + np.arange(length))
