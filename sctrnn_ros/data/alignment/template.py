"""The teacher's mean motion at any place, and how much they varied about it.

A phase runs from 0 to 1 over a one-shot motion, and grows by 1 with each cycle of a cyclic one. A
place is what the sensed channels read during a demonstration: see `place_of`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from sctrnn_ros.data.alignment.regression import Regression
from sctrnn_ros.data.alignment.warping import FINENESS, warp
from sctrnn_ros.data.stillness import ROUGH, sensor_noise

TAKES_PART = 6
"""A channel takes part in a motion if its mean ranges over so many times its spread."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Template:
    """A motion at N even phases, with C channels in the data's own units.

    Attributes:
        steps: The mean duration of the motion, or of one cycle.
        sensed: Shape (C,): which channels make the place.
        regression: From a place to the mean motion, less that place on the sensed channels.
        spread: Shape (N, C): the standard deviation of one repetition about the mean.
        weights: Shape (2 C,): what a difference in each of the `features` costs in warping.
    """

    cyclic: bool
    steps: float
    sensed: np.ndarray
    regression: Regression
    spread: np.ndarray
    weights: np.ndarray

    def places(self, sequences: Sequence[np.ndarray]) -> np.ndarray:
        """Return each sequence's place, shape (S, K)."""
        return np.array([place_of(rows[:, self.sensed], cyclic=self.cyclic) for rows in sequences])

    def at(self, places: np.ndarray) -> np.ndarray:
        """Return the mean motion at each place, shape (P, N, C)."""
        motions = self.regression(places)
        motions[..., self.sensed] += places[:, None]
        return motions

    def sizes(self) -> np.ndarray:
        """Return how large the motion is, for each channel.

        That is the range of the channel's mean motion. One that hardly takes part gets the median
        range of those that do, so that its drift does not count as large.
        """
        ranges = np.ptp(self.at(self.regression.places), axis=1).mean(axis=0)
        driven = self.weights[: len(ranges)] > 0
        takes_part = driven & (ranges > TAKES_PART * self.spread.mean(axis=0))
        usual = np.median(ranges[takes_part]) if takes_part.any() else ranges[driven].max()
        return np.maximum(ranges, usual) + np.finfo(float).tiny

    def phases(self, sequences: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Return each step's phase, by warping onto the mean motion at the sequence's place."""
        points, cyclic = len(self.spread), self.cyclic
        counts = [
            round(len(rows) / self.steps * points) if cyclic else points for rows in sequences
        ]
        even = [
            resample(rows, max(count, 2)) for rows, count in zip(sequences, counts, strict=True)
        ]
        fine = np.arange(FINENESS * (points - (not cyclic)) + (not cyclic)) / FINENESS
        per_phase = points - (not cyclic)
        means = features(self.at(self.places(sequences)), cyclic=cyclic) * self.weights
        paths = warp(
            [features(rows, cyclic=False) * self.weights for rows in even],
            np.array([at_phases(mean, fine / per_phase, cyclic=cyclic) for mean in means]),
            cyclic=cyclic,
        )
        return [
            resample(path / (FINENESS * per_phase), len(rows))
            for path, rows in zip(paths, sequences, strict=True)
        ]

    def align(self, sequences: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Return the `repetitions` in each sequence."""
        return [
            repetitions(rows, phases, points=len(self.spread), cyclic=self.cyclic)
            for rows, phases in zip(sequences, self.phases(sequences), strict=True)
        ]


def place_of(readings: np.ndarray, *, cyclic: bool) -> np.ndarray:
    """Return the mean of each sensed channel or, of one that a one-shot motion moves, the first.

    A marker on a cube tells where the cube is only until it is picked up.
    """
    moved = readings.std(axis=0) > ROUGH * sensor_noise([readings])
    return np.where(moved & (not cyclic), readings[0], readings.mean(axis=0))


def features(motions: np.ndarray, *, cyclic: bool) -> np.ndarray:
    """Put the velocities beside the poses, so that a pause or a turn matches its like."""
    mode = "wrap" if cyclic else "nearest"
    velocities = gaussian_filter1d(motions, 1.0, axis=-2, order=1, mode=mode)
    return np.concatenate([motions, velocities], axis=-1)


def resample(rows: np.ndarray, count: int) -> np.ndarray:
    """Return `count` even rows from the first to the last. The curve never overshoots a row."""
    return PchipInterpolator(np.linspace(0, 1, len(rows)), rows)(np.linspace(0, 1, count))


def at_phases(motion: np.ndarray, phases: np.ndarray, *, cyclic: bool) -> np.ndarray:
    """Read a motion of shape (N, C) at any phases."""
    if not cyclic:
        return PchipInterpolator(np.linspace(0, 1, len(motion)), motion)(phases.clip(0, 1))
    wrapped = np.arange(-1, len(motion) + 2)
    return PchipInterpolator(wrapped / len(motion), motion[wrapped % len(motion)])(phases % 1)


def repetitions(rows: np.ndarray, phases: np.ndarray, *, points: int, cyclic: bool) -> np.ndarray:
    """Return a sequence at even phases, shape (R, N, C). R is 1 for a one-shot motion.

    Each phase takes its first R occurrences, so a cyclic sequence may begin at any.
    """
    if cyclic:
        first = phases[0] + (np.arange(points) / points - phases[0]) % 1
        wanted = first + np.arange(max(1, int(phases[-1] - phases[0] + 1 / points)))[:, None]
    else:
        wanted = np.linspace(0, 1, points)[None]
    steps = np.arange(len(rows))
    return PchipInterpolator(steps, rows)(np.interp(wanted, phases, steps))


def mean_cycle(rows: np.ndarray, phases: np.ndarray, *, points: int) -> np.ndarray:
    """Return a cyclic sequence's mean at even phases, shape (N, C).

    Its first and last steps fade in and out, or the mean would jump at the phases where they lie.
    """
    wanted = np.arange(np.floor(phases[0]), phases[-1])[:, None] + np.arange(points) / points
    inside = np.minimum(wanted - phases[0], phases[-1] - wanted)
    weights = np.sin(np.pi * inside.clip(0, 0.5)) ** 2 + 1e-9 * np.exp(20 * inside.clip(max=0))
    steps = np.arange(len(rows))
    values = PchipInterpolator(steps, rows)(np.interp(wanted, phases, steps))
    return np.einsum("rn,rnc->nc", weights / weights.sum(axis=0), values)
