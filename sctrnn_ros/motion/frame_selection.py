"""Which frame the teacher was exact in, and when.

A motion has a few keyframes: the start, each contact and change of a gripper, and the end. Each
takes the frame in which the demonstrations scatter least. With s that scatter, and n its degrees of
freedom, a frame scores

    log prior - n / 2 log(s^2 + floor^2)

The prior favours the object that the hand touches or is near. It decides only where the
demonstrations cannot, as when there is one. More keyframes are added while a frame explains some
phase clearly better than those so far do. Between two keyframes the weight passes from one frame to
the other as the hand travels, so an object with no keyframe has no effect at all.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import isotonic_regression

from sctrnn_ros.motion.frames import OBJECTS, START, WORLD, nearest_whole
from sctrnn_ros.motion.phase import Circle, Phase

DOUBT = 3.0
"""The log of the odds against a frame that nothing suggests."""

NEAR = 0.1
"""Poses within this share of the motion's size are one place, and share a frame."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence:
    """What R independent contrasts between demonstrations show of a block of D coordinates.

    Attributes:
        values: Shape (R, N, D): how the demonstrations differ at each phase.
        displacements: Shape (R, N, F, D): how they would, if they followed each frame.
        is_position: Whether the block is the path's own.
        floor: The least scatter that is believed.
        path: Shape (N, K): the mean path, in shares of the motion's size.
        level: Shape (K,): which of its axes objects are displaced along: all but the vertical.
        priors: Shape (N, F): the log of each frame's odds against the world.
    """

    phase: Phase
    values: np.ndarray
    displacements: np.ndarray
    is_position: bool
    floor: float
    path: np.ndarray
    level: np.ndarray
    priors: np.ndarray

    @property
    def freedom(self) -> int:
        """The degrees of freedom of a scatter. Objects differ on two axes, and turn about one."""
        return len(self.values) * (2 if self.is_position else 1)

    @cached_property
    def costs(self) -> np.ndarray:
        """Shape (N, F): minus the log-likelihood of each frame."""
        return self._cost(self.values[:, :, None] - self.displacements)

    def cost_of(self, weights: np.ndarray) -> np.ndarray:
        """Return minus the log-likelihood, shape (N,), of weights of shape (N, D, F)."""
        return self._cost(self.values - np.einsum("ndf,rnfd->rnd", weights, self.under(weights)))

    def under(self, weights: np.ndarray) -> np.ndarray:
        """Return the displacements as frames with these weights make them. See `nearest_whole`."""
        displacements = self.displacements.copy()
        for frame in range(OBJECTS + 1, weights.shape[-1] * self.is_position, 2):
            if weights[..., frame].any():
                turns = displacements[:, :, frame] - displacements[:, :, frame - 1]
                displacements[:, :, frame] += turns[:, nearest_whole(weights[..., frame])] - turns
        return displacements

    def pooled(self, products: np.ndarray) -> np.ndarray:
        """Sum over the contrasts, and smooth over neighbouring phases."""
        sums = products.sum(axis=0)
        return gaussian_filter1d(sums, 0.01 * len(sums), axis=0, mode=self.phase.edges)

    def _cost(self, errors: np.ndarray) -> np.ndarray:
        variance = self.pooled(errors**2).sum(axis=-1) / max(self.freedom, 1)
        return self.freedom / 2 * np.log(variance + self.floor**2)


def select_weights(evidence: Evidence, moments: Sequence[int], *, most: int = 6) -> np.ndarray:
    """Return the weight of each frame at each phase, shape (N, D, F).

    Args:
        evidence: Of one block.
        moments: The points that are keyframes in any case, in order.
        most: How many more may be added.
    """
    keys = {} if isinstance(evidence.phase, Circle) else {0: START}
    for place in _places(evidence.path, moments):
        scores = evidence.priors[place].max(axis=0) - evidence.costs[place].mean(axis=0)
        keys |= dict.fromkeys(place, int(scores.argmax()))

    travelled = np.append(0, np.linalg.norm(np.diff(evidence.path, axis=0), axis=1).cumsum())
    apart = np.linalg.norm(evidence.path[:, None] - evidence.path, axis=2)
    lingers = (apart < 1.5 * NEAR).mean(axis=1, keepdims=True) > 0.15
    for _ in range(most):
        weights = _weights(evidence, keys)
        owners = np.arange(weights.shape[-1]) // 2
        is_new = ~np.isin(owners, [0, *(frame // 2 for frame in keys.values())])
        priors = np.where(lingers & is_new, evidence.priors, evidence.priors.clip(max=0) - DOUBT)
        scores = priors + evidence.cost_of(weights)[:, None] - evidence.costs
        for point, frame in keys.items():
            crowded = np.abs(travelled - travelled[point]) < NEAR
            scores[np.outer(crowded, np.arange(len(owners)) != frame)] = -np.inf
        point, frame = divmod(int(scores.argmax()), len(owners))
        if scores[point, frame] <= 0:
            break
        keys[point] = frame
    return _weights(evidence, keys)


def plain_priors(points: int, frames: int) -> np.ndarray:
    """Return the priors of a block that only the world or the start can be the frame of."""
    priors = np.full((points, frames), -np.inf)
    priors[:, WORLD], priors[:, START] = 0, -DOUBT
    return priors


def object_priors(nearness: np.ndarray, *, moves: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """Return the priors of a hand's block, shape (N, F).

    Args:
        nearness: Shape (N, O): the log of each object's odds.
        moves: Shape (O,): what is added for its frame that only moves. -inf rules that out.
        turns: The same for its frame that turns too.
    """
    priors = plain_priors(len(nearness), OBJECTS + 2 * nearness.shape[1])
    priors[:, OBJECTS::2], priors[:, OBJECTS + 1 :: 2] = nearness + moves, nearness + turns
    return priors


def _places(path: np.ndarray, moments: Sequence[int]) -> list[list[int]]:
    """Group the moments between which the hand stays at one place."""
    places: list[list[int]] = []
    for moment in moments:
        since = path[places[-1][0] : moment + 1] if places else None
        if since is not None and np.linalg.norm(since - since[0], axis=1).max() < NEAR:
            places[-1].append(moment)
        else:
            places.append([moment])
    return places


def _weights(evidence: Evidence, keys: dict[int, int]) -> np.ndarray:
    count, frames = evidence.priors.shape
    ordered = sorted(keys.items())
    weights = np.zeros((count, evidence.values.shape[-1], frames))
    weights[..., ordered[-1][1]] = 1
    if isinstance(evidence.phase, Circle):
        ordered.append((ordered[0][0] + count, ordered[0][1]))
    for (first, old), (last, new) in pairwise(ordered):
        points = np.arange(first, last + 1) % count
        share = _share(evidence, points, old, new) if old != new else 1
        weights[points] = 0
        weights[points, :, old] = 1 - share
        weights[points, :, new] = share
    return weights


def _share(evidence: Evidence, points: np.ndarray, old: int, new: int) -> np.ndarray:
    """Return the new frame's weight between two keyframes, shape (points, D). It rises from 0 to 1.

    It departs from the hand's travel only as far as the data demands: first on all axes together,
    and then on each. So a hand that went over a wall before it came down does so for any goal.
    """
    expected = _travel(evidence, points)
    weights = np.zeros((*evidence.values.shape[1:], evidence.priors.shape[1]))
    weights[points, :, old], weights[points, :, new] = 1 - expected, expected
    before, after = np.moveaxis(evidence.under(weights)[:, :, [old, new]], 2, 0)
    errors, ways = evidence.values - before, after - before
    sums = np.array([evidence.pooled(x)[points] for x in (ways**2, errors * ways, errors**2)])
    share = _shrunk(expected, sums.sum(axis=-1, keepdims=True), evidence.freedom, evidence.floor)
    share = _shrunk(share, sums, len(evidence.values), evidence.floor)
    share = np.column_stack([isotonic_regression(axis).x for axis in share.T]) + 0.01 * expected
    share = gaussian_filter1d(share, 0.01 * len(evidence.path) + 0.5, axis=0, mode="nearest")
    rise = share[-1] - share[0]
    return np.divide(share - share[0], rise, out=expected, where=rise > 1e-6)


def _travel(evidence: Evidence, points: np.ndarray) -> np.ndarray:
    """Return the share of the way that the hand has come, shape (points, D).

    Only level travel counts, and only outside the two places, so that a hand which came straight
    down on an object does so anywhere. A level axis goes mostly by its own travel.
    """
    path = evidence.path[points]
    level = path * evidence.level
    outside = (
        np.minimum(*(np.linalg.norm(level - level[end], axis=1) for end in (0, -1))) > NEAR / 2
    )
    away = np.minimum(*(np.linalg.norm(path - path[end], axis=1) for end in (0, -1)))
    moves = np.abs(np.diff(level, axis=0)) * (outside[1:] | outside[:-1])[:, None]
    steps = (
        np.linalg.norm(moves, axis=1)
        + 0.1 * np.linalg.norm(np.diff(path, axis=0), axis=1) * away[1:]
    )
    steps = (
        steps[:, None]
        + 1e-9
        + (4 * moves if evidence.is_position else np.zeros(evidence.values.shape[-1]))
    )
    return np.vstack([0 * steps[0], steps.cumsum(axis=0)]) / steps.sum(axis=0)


def _shrunk(expected: np.ndarray, sums: np.ndarray, freedom: int, floor: float) -> np.ndarray:
    """Return the expected shares, unless they lie outside the data's confidence interval.

    They then go towards the data's estimate (Breiman's garrote), or to 0 or 1 if that is inside.

    `sums` are those of b^2, a b and a^2 in the regression a = share b, whose noise has `freedom`.
    """
    length = sums[0] + np.finfo(float).tiny ** 0.5
    shown, freedom = sums[1] / length, freedom - 1
    left = (sums[2] - shown**2 * length).clip(0)
    if freedom < 1:
        return expected
    doubt = (1.5 + 1.5 / freedom) * np.sqrt((left / freedom + floor**2) / length)
    trust = 1 - (doubt / np.maximum(np.abs(shown - expected), doubt)) ** 2
    pure = np.round(shown.clip(0, 1))
    is_pure = (trust > 0) & (np.abs(shown - pure) < doubt)
    return np.where(is_pure, pure, expected + trust * (shown - expected)).clip(0, 1)
