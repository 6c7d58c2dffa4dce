"""The forward algorithm over the points of several paths at once.

Each path has a hidden Markov model of its own, with a state for each point and one for being off
the path. It takes a step whenever the arm has moved by the path's spacing, so an arm at rest is no
evidence for or against anything.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from sctrnn_ros.control.recognition.path import CHORD, Path
from sctrnn_ros.control.recognition.settings import Settings


class Chain(NamedTuple):
    """The hidden Markov model.

    Attributes:
        advances: The probabilities of passing 0, 1, 2 and 3 points in a step.
        at_first: That of being on the path at the first pose.
        enter: That of joining it in a later step.
        leave: That of leaving it.
        early: A one-shot motion is joined within about so many points of its start.
        gain: The log of the likelihood ratio, on against off the path, for a step with no loss.
    """

    advances: tuple[float, ...] = (0.25, 0.4, 0.22, 0.13)
    at_first: float = 0.15
    enter: float = 1e-4
    leave: float = 0.005
    early: float = 3.0
    gain: float = 2.0


class Evidence(NamedTuple):
    """What each of K paths makes of the motion since it was joined. Each has the shape (K,).

    Attributes:
        belief: The probability that the arm is on the path. The rest supposes that it is.
        point: The likeliest point.
        start: The loss of where the arm set off from. It is 0 for a cyclic motion.
        shape: The mean loss of a step's pose and direction.
        pace: That of its pace.
        followed: The share of the path that was passed. A straight stroke may well be shared by
            chance, so a radian of turn adds 0.08.
    """

    belief: np.ndarray
    point: np.ndarray
    start: np.ndarray
    shape: np.ndarray
    pace: np.ndarray
    followed: np.ndarray


class Filter:
    """Follows K paths. Their points and coordinates are padded to the most that any has."""

    def __init__(self, paths: Sequence[Path], settings: Settings) -> None:
        self._settings, self._chain = settings, Chain()
        fields = [stack(list(map(np.asarray, each))) for each in zip(*paths, strict=True)]
        self._paths: Any = Path._make(fields)  # Each field has the shape (K, ...).
        count, points, coordinates = self._paths.widening.shape
        self._lengths = np.array([len(path.phases) for path in paths])
        self._usual = np.array([np.median(path.durations) for path in paths])
        advances = np.array(self._chain.advances)
        self._moves = _transitions(paths, advances)
        self._passes = _transitions(paths, advances * np.arange(len(advances)))
        self._entries = stack([_entries(path, self._chain.early) for path in paths])
        self._trail = np.zeros((count, CHORD + 1, coordinates))
        self._origins = np.zeros((count, coordinates))
        self._steps, self._waited = np.full(count, -1), np.zeros(count)
        # The belief in each point, and its products with the steps, the start, shape and so on.
        self._sums = np.zeros((count, points, 6))

    @property
    def evidence(self) -> Evidence:
        """What the readings so far show."""
        sums = np.einsum("kja->ak", self._sums)
        steps, start, shape, pace, followed = sums[1:] / (sums[0] + np.finfo(float).tiny)
        point, steps = self._sums[..., 0].argmax(axis=1), steps.clip(1)
        return Evidence(sums[0].clip(max=1), point, start, shape / steps, pace / steps, followed)

    @property
    def is_resting(self) -> np.ndarray:
        """Shape (K,): whether the arm's step has lasted four times as long as is usual."""
        return self._waited > 4 * self._usual

    def reset(self) -> None:
        """Take the next pose for the first."""
        self._steps[:] = -1

    def replace(self, index: int, path: Path) -> None:
        """Give a skill its path in another scene. The belief in each point stays."""
        for stacked, own in zip(self._paths, path, strict=True):
            stacked[(index, *map(slice, np.asarray(own).shape))] = own

    def step(self, poses: np.ndarray, sensed: np.ndarray, elapsed: np.ndarray) -> None:
        """Take a reading.

        Args:
            poses: Shape (K, D), in the data's own units.
            sensed: Shape (K, S). NaN stands for the mean of what was taught.
            elapsed: Shape (K,): the model's steps since the last reading.
        """
        self._waited += elapsed
        anew = (self._steps < 0) | (self._apart(poses) > self._lengths / 2)
        if len(which := np.flatnonzero(anew)):
            self._begin(which, poses[which], self._expected(which, sensed))
        is_resting = self.is_resting
        self._origins[is_resting] = self._trail[is_resting, 0]
        spans = self._apart(poses)
        while len(which := np.flatnonzero((apart := self._apart(poses)) >= 1)):
            waited = self._waited[which]  # A pause is all in the first step after it.
            took = np.maximum(waited / apart[which], waited - elapsed[which])
            self._waited[which] -= took
            way = (poses[which] - self._trail[which, 0]) / apart[which, None]
            self._advance(which, way, took, spans[which], self._expected(which, sensed))

    def _apart(self, poses: np.ndarray) -> np.ndarray:
        """Return how far poses are from those of the last step, in spacings."""
        ways = (poses - self._trail[:, 0]) * self._paths.scales
        return np.linalg.norm(ways, axis=1) / self._paths.spacing

    def _expected(self, which: np.ndarray, sensed: np.ndarray) -> np.ndarray:
        """Return each point's pose and direction for these task parameters, shape (K, J, 2, D)."""
        low, mean, high = np.moveaxis(self._paths.sensed[which], 2, 0)
        offsets, lines = (
            np.nan_to_num(sensed[which, None].clip(low, high) - mean),
            self._paths.lines[which],
        )
        return lines[:, :, 0] + np.einsum("kjs,kjsod->kjod", offsets, lines[:, :, 1:])

    def _begin(self, which: np.ndarray, poses: np.ndarray, expected: np.ndarray) -> None:
        self._trail[which], self._origins[which] = poses[:, None], poses
        self._steps[which], self._waited[which] = 0, 0
        misses = self._misses(which, expected)
        loss = self._settings.pose(_squares(misses, self._paths.pose_precision[which]))
        sums = self._joining(which) * self._chain.at_first
        self._observe(which, sums, loss, np.zeros_like(loss))

    def _advance(
        self,
        which: np.ndarray,
        way: np.ndarray,
        took: np.ndarray,
        spans: np.ndarray,
        expected: np.ndarray,
    ) -> None:
        """Take a step along `way`. It `took` so long, and `spans` such steps fill a reading."""
        paths, chain, settings = self._paths, self._chain, self._settings
        trail = np.roll(self._trail[which], 1, axis=1)
        trail[:, 0] = trail[:, 1] + way
        self._trail[which] = trail
        self._steps[which] += 1
        trail *= paths.scales[which, None]
        arcs = self._steps[which].clip(max=CHORD) * paths.spacing[which]
        direction = (trail[:, 0] - trail[:, -1]) / arcs[:, None]

        # A repetition that is off the mean closes in on it, or fans out, as the teacher's did.
        misses, usual = self._misses(which, expected), expected[:, :, 1]
        bent = usual + misses * paths.widening[which]
        bent *= np.sqrt(_squares(usual) / (_squares(bent) + 1e-12))[..., None]
        turns = bent - direction[:, None]
        of_pose, of_direction = self._precisions(which, spans)
        shape = settings.pose(_squares(misses, of_pose))
        shape += settings.direction(_squares(turns, of_direction))
        pace = settings.pace(np.log(took[:, None] / paths.durations[which].clip(1e-9) + 1e-3) ** 2)

        off = (1 - self._sums[which, :, 0].sum(axis=1)).clip(0)
        moved = self._moves @ self._sums.reshape(-1, self._sums.shape[2])
        sums = (1 - chain.leave) * moved.reshape(self._sums.shape)[which]
        passed = (self._passes @ self._sums[..., 0].ravel()).reshape(len(self._sums), -1)[which]
        sums[..., 5] += passed / self._lengths[which, None]
        sums[..., 5] += sums[..., 0] * 0.08 * paths.turns[which]
        sums += chain.enter * off[:, None, None] * self._joining(which)
        self._observe(which, sums, shape, pace)

    def _precisions(self, which: np.ndarray, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return those of pose and direction, less where readings are over a chord apart.

        The line between two readings cuts a curve short. If that turns by an angle a over a
        length l, the pose is off by up to a l / 8, and the direction evenly within a / 2.
        """
        paths = self._paths
        pose, direction = paths.pose_precision[which], paths.direction_precision[which]
        if spans.max() <= CHORD:
            return pose, direction
        spans = (spans * (spans > CHORD))[:, None, None]
        angles = (paths.turns[which, :, None] * spans).clip(max=1)
        sags = angles * spans * paths.spacing[which, None, None] / 8
        return pose / (1 + pose * sags**2), direction / (1 + direction * angles**2 / 12)

    def _misses(self, which: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """Return how far the arm is from the piece of path about each point, shape (K, J, D)."""
        misses = (self._trail[which, 0] * self._paths.scales[which])[:, None] - expected[:, :, 0]
        directions, half = expected[:, :, 1], self._paths.spacing[which, None] / 2
        along = np.einsum("kjd,kjd->kj", misses, directions).clip(-half, half)
        return misses - along[..., None] * directions

    def _joining(self, which: np.ndarray) -> np.ndarray:
        """Return the sums of an arm that joins the path now, having set off from its last rest."""
        paths = self._paths
        misses = (self._origins * paths.scales - paths.origin)[which, None]
        start = self._settings.pose(_squares(misses, paths.origin_precision[which, None]))
        sums = np.zeros((len(which), *self._sums.shape[1:]))
        sums[..., 0] = self._entries[which]
        sums[..., 2] = self._entries[which] * start * (1 - paths.is_cyclic[which, None])
        return sums

    def _observe(
        self, which: np.ndarray, sums: np.ndarray, shape: np.ndarray, pace: np.ndarray
    ) -> None:
        belief = sums[..., 0]
        off = (1 - belief.sum(axis=1)).clip(0)
        sums[..., 1] += belief
        sums[..., 3] += belief * shape
        sums[..., 4] += belief * pace
        sums *= np.exp(self._chain.gain - shape - pace)[..., None]
        self._sums[which] = sums / (off + sums[..., 0].sum(axis=1))[:, None, None]


def stack(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """Stack arrays of unlike shapes, with zeros after the end of each."""
    shapes = {each.shape for each in arrays}
    if len(shapes) == 1:
        return np.array(arrays, float)
    stacked = np.zeros((len(arrays), *np.max(list(shapes), axis=0)))
    for index, each in enumerate(arrays):
        stacked[index][tuple(map(slice, each.shape))] = each
    return stacked


def _squares(vectors: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    return np.einsum("kjd,kjd->kj", vectors, vectors if weights is None else vectors * weights)


def _transitions(paths: Sequence[Path], advances: np.ndarray) -> sparse.csr_matrix:
    """Return the probability of going to each point from each other, for all paths in a row."""
    most = max(len(path.phases) for path in paths)
    targets, origins = [], []
    for index, path in enumerate(paths):
        count = len(path.phases)
        reached = np.arange(count)[:, None] + np.arange(len(advances))
        reached = reached % count if path.is_cyclic else reached.clip(max=count - 1)
        targets.append(index * most + reached.ravel())
        origins.append(index * most + np.arange(count).repeat(len(advances)))
    rows, columns = np.concatenate(targets), np.concatenate(origins)
    shape = (len(paths) * most,) * 2
    return sparse.csr_matrix((np.resize(advances, len(rows)), (rows, columns)), shape=shape)


def _entries(path: Path, early: float) -> np.ndarray:
    weights = np.exp(-np.arange(len(path.phases)) / (np.inf if path.is_cyclic else early))
    return weights / weights.sum()
