"""The forward algorithm over the points of several paths at once.

Each path has a hidden Markov model of its own, with a state for each point and one for being off
the path. It takes a step whenever the arm has moved by the path's spacing, so an arm at rest is no
evidence for or against anything.
"""

from collections.abc import Sequence

import numpy as np

from sctrnn_ros.control.recognition.path import CHORD, POINTS, Path

ADVANCES = (0.25, 0.4, 0.22, 0.13)
"""The probabilities of passing 0, 1, 2 and 3 points in a step."""
AT_FIRST, ENTER, LEAVE = 0.15, 1e-4, 0.005
"""The probabilities of being on the path at the first pose, and of joining and leaving it later."""
EARLY = 3.0
"""A one-shot motion is joined within about so many points of its start."""

GAIN = 1.6
"""The log of the likelihood ratio, on against off the path, for a step that is exactly on it."""
POSE, DIRECTION, PACE = (3.0, 9.0), (1.5, 0.42), (2.0, 1.2)
"""A weight w and a scale s for each error e. As under Student's t, it costs w log(1 + e^2 / s^2).
The errors are in standard deviations, in radians, and in the log of the pace. The pose's scale is
wide, because one offset is charged again at every step."""
LINGERING = 1.3
"""Where the teacher lingers, their direction is loose: s^2 grows with this power of the time."""
TURN = 4.0
"""A radian of turn counts as so many points. A straight stroke may well be shared by chance."""


class Filter:
    """Follows K paths. Channels are padded with zeros to the most that any has.

    Attributes:
        belief: Shape (K, J): the probability of each point. The rest is that of being off the path.
    """

    def __init__(self, paths: Sequence[Path], cyclic: Sequence[bool]) -> None:
        self._spacing = np.array([path.spacing for path in paths])
        self._sensed = stack([path.sensed for path in paths]).swapaxes(0, 1)
        self._lines = stack([x.lines.reshape(*x.lines.shape[:2], 2, -1) for x in paths])
        self._precisions = stack([1 / path.variance for path in paths])
        self._widening = stack([path.widening for path in paths])
        self._durations = np.array([path.durations for path in paths])
        lingering = self._durations / np.median(self._durations, axis=1, keepdims=True)
        self._looseness = lingering.clip(1) ** LINGERING
        self._moves = np.array([_transitions(cyclic=each) for each in cyclic])
        self._passes = self._moves * [_passed(each) for each in paths]
        self._entries = np.array([_entries(cyclic=each) for each in cyclic])
        self._trail = np.zeros((len(paths), CHORD + 1, self._lines.shape[-1]))
        self._steps, self._waited = np.full(len(paths), -1), np.zeros(len(paths))
        # Beside the belief: its products with the steps on the path, their errors and their points.
        self._sums = np.zeros((len(paths), 4, POINTS))
        self.belief = self._sums[:, 0]

    @property
    def errors(self) -> np.ndarray:
        """Shape (K,): the mean loss of a step since the path was joined, if the arm is on it."""
        _, steps, errors, _ = self._sums.sum(axis=2).T
        return errors / (steps + np.finfo(float).tiny)

    @property
    def followed(self) -> np.ndarray:
        """Shape (K,): the share of the path passed since it was joined, with more for its turns."""
        belief, _, _, points = self._sums.sum(axis=2).T
        return points / POINTS / (belief + np.finfo(float).tiny)

    def reset(self) -> None:
        """Take the next pose for the first."""
        self._steps[:] = -1

    def step(self, poses: np.ndarray, sensed: np.ndarray, elapsed: np.ndarray) -> None:
        """Take a reading, in each path's own units.

        Args:
            poses: Shape (K, D).
            sensed: Shape (K, S). NaN stands for the mean of what was taught.
            elapsed: Shape (K,): the steps since the last reading.
        """
        self._waited += elapsed
        low, mean, high = self._sensed
        offsets = np.nan_to_num(sensed[:, None].clip(low, high) - mean)
        expected = self._lines[:, :, 0] + np.einsum(
            "kjs,kjsod->kjod", offsets, self._lines[:, :, 1:]
        )
        apart = np.linalg.norm(poses - self._trail[:, 0], axis=1)
        anew = np.flatnonzero((self._steps < 0) | (apart > POINTS / 2 * self._spacing))
        if len(anew):
            self._begin(anew, poses[anew], expected[anew])
        while True:
            ways = poses - self._trail[:, 0]
            apart = np.linalg.norm(ways, axis=1) / self._spacing
            if not len(moved := np.flatnonzero(apart >= 1)):
                return
            took = self._waited[moved] / apart[moved]
            self._waited[moved] -= took
            self._advance(moved, ways[moved] / apart[moved, None], took, expected[moved])

    def _begin(self, which: np.ndarray, poses: np.ndarray, expected: np.ndarray) -> None:
        self._trail[which], self._steps[which], self._waited[which] = poses[:, None], 0, 0
        sums = np.zeros_like(self._sums[which])
        sums[:, 0] = AT_FIRST * self._entries[which]
        self._observe(which, sums, self._pose_loss(which, expected))

    def _advance(
        self, which: np.ndarray, step: np.ndarray, took: np.ndarray, expected: np.ndarray
    ) -> None:
        trail = np.roll(self._trail[which], 1, axis=1)
        trail[:, 0] = trail[:, 1] + step
        self._trail[which] = trail
        self._steps[which] += 1
        arcs = self._steps[which].clip(max=CHORD) * self._spacing[which]
        # A repetition that is off the mean closes in on it, or fans out, as the teacher's did.
        usual = expected[:, :, 1]
        bent = usual + (trail[:, :1] - expected[:, :, 0]) * self._widening[which]
        bent *= np.sqrt(_squares(usual) / (_squares(bent) + 1e-12))[..., None]
        turns = bent - ((trail[:, 0] - trail[:, -1]) / arcs[:, None])[:, None]
        loss = _loss(_squares(turns) / self._looseness[which], *DIRECTION)
        loss += _loss(np.log(took[:, None] / self._durations[which] + 1e-3) ** 2, *PACE)

        off = 1 - self.belief[which].sum(axis=1, keepdims=True)
        sums = (1 - LEAVE) * self._sums[which] @ self._moves[which]
        sums[:, 3] += (1 - LEAVE) * (self._sums[which, :1] @ self._passes[which])[:, 0]
        sums[:, 0] += ENTER * off.clip(0) * self._entries[which]
        self._observe(which, sums, loss + self._pose_loss(which, expected))

    def _pose_loss(self, which: np.ndarray, expected: np.ndarray) -> np.ndarray:
        misses = expected[:, :, 0] - self._trail[which, :1]
        return _loss(np.einsum("kjd,kjd->kj", misses**2, self._precisions[which]), *POSE)

    def _observe(self, which: np.ndarray, sums: np.ndarray, loss: np.ndarray) -> None:
        off = 1 - sums[:, 0].sum(axis=1)
        sums[:, 1] += sums[:, 0]
        sums[:, 2] += sums[:, 0] * loss
        sums *= np.exp(GAIN - loss)[:, None]
        self._sums[which] = sums / (off + sums[:, 0].sum(axis=1))[:, None, None]


def stack(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """Stack arrays of unlike shapes, with zeros after the end of each."""
    stacked = np.zeros((len(arrays), *np.max([each.shape for each in arrays], axis=0)))
    for index, each in enumerate(arrays):
        stacked[index][tuple(map(slice, each.shape))] = each
    return stacked


def _squares(vectors: np.ndarray) -> np.ndarray:
    return np.einsum("kjd,kjd->kj", vectors, vectors)


def _loss(squares: np.ndarray, weight: float, scale: float) -> np.ndarray:
    return weight * np.log1p(squares / scale**2)


def _transitions(*, cyclic: bool) -> np.ndarray:
    points, onto = np.arange(POINTS), np.eye(POINTS)
    rows = (onto.take(points + n, 0, mode="wrap" if cyclic else "clip") for n in range(4))
    return np.tensordot(ADVANCES, list(rows), 1)


def _passed(path: Path) -> np.ndarray:
    """Return the points that a step from each point to each other one counts as."""
    directions = path.lines[:, 0, len(path.sizes) :]
    lengths = np.linalg.norm(directions, axis=1, keepdims=True) + np.finfo(float).tiny
    turns = np.arccos(((directions / lengths) @ (directions / lengths).T).clip(-1, 1))
    points = (np.arange(POINTS) - np.arange(POINTS)[:, None]) % POINTS
    return points + TURN * turns


def _entries(*, cyclic: bool) -> np.ndarray:
    weights = np.ones(POINTS) if cyclic else np.exp(-np.arange(POINTS) / EARLY)
    return weights / weights.sum()
