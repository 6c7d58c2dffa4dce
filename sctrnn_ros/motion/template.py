"""The teacher's mean motion in the mean scene, and how much they varied about it.

It depends on the place: the task parameters' mean over a demonstration.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sctrnn_ros.motion.phase import Phase


@dataclass(frozen=True, kw_only=True, eq=False)
class Regression:
    """value = offset + sum over i of coefficients[i] exp(-|(place - places[i]) / length|^2 / 2).

    Attributes:
        places: Shape (S, K).
        inverse_lengths: Shape (K,). 0 for a task parameter that is not used.
        coefficients: Shape (S, N, L).
        offset: Shape (N, L).
    """

    places: np.ndarray
    inverse_lengths: np.ndarray
    coefficients: np.ndarray
    offset: np.ndarray

    def __call__(self, places: np.ndarray) -> np.ndarray:
        """Return the values at `places`, (P, K), in the shape (P, N, L)."""
        similarity = kernel(places, self.places, self.inverse_lengths)
        return self.offset + np.tensordot(similarity, self.coefficients, 1)


@dataclass(frozen=True, kw_only=True, eq=False)
class Template:
    """A motion at N even phases, with L coordinates in the data's own units.

    Attributes:
        steps: The usual duration of the motion, or of one cycle, in the network's steps.
        sensed: Shape (L,): which coordinates make the place.
        regression: From a place to the mean motion, less that place on the sensed coordinates.
        spread: Shape (N, L): the standard deviation of one repetition about the mean.
        sizes: Shape (L,): how large the motion is. See `motion_sizes`.
        weights: Shape (2 L,): what a difference in each value and velocity costs in warping.
    """

    phase: Phase
    steps: float
    sensed: np.ndarray
    regression: Regression
    spread: np.ndarray
    sizes: np.ndarray
    weights: np.ndarray

    @property
    def grid(self) -> np.ndarray:
        """The N phases."""
        return self.phase.grid(len(self.spread))

    def places(self, sequences: Sequence[np.ndarray]) -> np.ndarray:
        """Return the place of each (T, L) sequence, shape (S, K)."""
        return np.array([values[:, self.sensed].mean(axis=0) for values in sequences])

    def at(self, places: np.ndarray) -> np.ndarray:
        """Return the mean motion at each place, shape (P, N, L)."""
        motions = self.regression(places)
        motions[..., self.sensed] += places[:, None]
        return motions


def kernel(first: np.ndarray, second: np.ndarray, inverse_lengths: np.ndarray) -> np.ndarray:
    """Return the squared-exponential similarity of each pair of places."""
    return np.exp(-np.square((first[:, None] - second) * inverse_lengths).sum(axis=-1) / 2)


def motion_sizes(motions: np.ndarray, spread: np.ndarray, moving: np.ndarray) -> np.ndarray:
    """Return how large a motion is on each coordinate: the mean range of `motions`, (S, N, L).

    A coordinate takes part if it is `moving`, and ranges over six times its `spread`. One that does
    not gets the median range of those that do, so that its drift does not count as large.
    """
    ranges = np.ptp(motions, axis=1).mean(axis=0)
    takes_part = moving & (ranges > 6 * spread.mean(axis=0))
    usual = np.median(ranges[takes_part]) if takes_part.any() else ranges[moving].max()
    return np.maximum(ranges, usual) + np.finfo(float).tiny


def draw_places(places: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return places in the convex hull of the taught ones. Its edges get their share."""
    corners = places[rng.integers(len(places), size=(count, places.shape[1] + 1))]
    shares = rng.dirichlet(np.full(corners.shape[1], 0.7), size=count)
    return np.einsum("pc,pck->pk", shares, corners)
