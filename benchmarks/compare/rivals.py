"""ProMP and GMM/GMR, each with the settings that tuning chooses among.

Both learn from strokes: one-shot motions of shape (steps, C), whose first `sensed` columns are
given and not generated. They run on a clock of `period` steps a stroke, start again when it runs
out, and output their mean, which is their most accurate use.
"""

from dataclasses import dataclass
from itertools import count, product
from typing import Literal, get_args

import numpy as np
from gmr import GMM
from movement_primitives.promp import ProMP
from sklearn.mixture import GaussianMixture

from benchmarks.compare.player import Player, Policy

UNOBSERVED = 1e6
"""The variance that keeps a channel out of a ProMP's conditioning."""

Inputs = Literal["clock", "clock and pose", "pose"]


@dataclass(frozen=True)
class Primitive:
    """A ProMP, conditioned on each stroke's start and, at every step, on the sensed channels.

    Attributes:
        weights: Basis functions for each channel.
        slack: The variance allowed to an observation, as a share of its channel's variance.
    """

    weights: int
    slack: float

    def fit(self, strokes: list[np.ndarray], *, period: int, sensed: int = 0) -> Policy:
        """Fit a Gaussian to the strokes' weights."""
        centre = np.concatenate(strokes).mean(axis=0)
        slack = self.slack * np.concatenate(strokes).var(axis=0)
        only_sensed = np.where(np.arange(len(slack)) < sensed, slack, UNOBSERVED)
        prior = ProMP(len(centre), self.weights)
        weights = np.array([prior.weights(_phases(len(each)), each - centre) for each in strokes])
        prior.from_weight_distribution(weights.mean(axis=0), np.cov(weights.T))

        def begin() -> Player:
            clock, starts = count(), np.empty((0, len(centre)))

            def step(rows: np.ndarray) -> np.ndarray:
                nonlocal starts
                tick = next(clock) % period
                starts = starts if tick else rows - centre
                ahead = []
                for start, row in zip(starts, rows - centre, strict=True):
                    first = np.concatenate([row[:sensed], start[sensed:]])
                    primitive = prior.condition_position(first, np.diag(slack), t=0)
                    if sensed:
                        now = tick / period
                        primitive = primitive.condition_position(row, np.diag(only_sensed), t=now)
                    ahead.append(primitive.mean_trajectory(np.array([(tick + 1) / period, 1]))[0])
                return np.array(ahead) + centre

            return step

        return begin


@dataclass(frozen=True)
class Mixture:
    """GMR from the sensed channels and `inputs` to the next pose.

    Attributes:
        inputs: What else the regression is given.
        components: Gaussians in the mixture.
        ridge: Added to their variances, in standardised units.
    """

    inputs: Inputs
    components: int
    ridge: float

    def fit(self, strokes: list[np.ndarray], *, period: int, sensed: int = 0) -> Policy:
        """Fit the mixture by scikit-learn's EM, as gmr's manual suggests, and regress with gmr.

        EM starts from equal slices of the stroke, so each Gaussian spans all demonstrations.
        """
        samples = []
        for stroke in strokes:
            stride = max(round((len(stroke) - 1) / period), 1)
            phases, rows = _phases(len(stroke))[:-stride], stroke[:-stride]
            ahead = (stroke[stride:] - self._origin(rows))[:, sensed:]
            samples.append(np.column_stack([phases, self._given(phases, rows, sensed), ahead]))
        table = np.concatenate(samples)
        data = table[table[:, 0].argsort(), 1:]
        centre, spread = data.mean(axis=0), data.std(axis=0)
        mixture = self._mixture((data - centre) / spread)
        known, wanted = np.split(np.arange(data.shape[1]), [-ahead.shape[1]])

        def begin() -> Player:
            clock = count()

            def step(rows: np.ndarray) -> np.ndarray:
                phases = np.full(len(rows), next(clock) % period / period)
                given = (self._given(phases, rows, sensed) - centre[known]) / spread[known]
                answer = mixture.predict(known, given) * spread[wanted] + centre[wanted]
                return np.hstack([rows[:, :sensed], answer + self._origin(rows)[:, sensed:]])

            return step

        return begin

    def _mixture(self, data: np.ndarray) -> GMM:
        slices, ridge = np.array_split(data, self.components), self.ridge * np.eye(data.shape[1])
        em = GaussianMixture(
            self.components,
            reg_covar=self.ridge,
            max_iter=500,
            weights_init=np.full(self.components, 1 / self.components),
            means_init=[each.mean(axis=0) for each in slices],
            precisions_init=[np.linalg.inv(np.cov(each.T) + ridge) for each in slices],
        ).fit(data)
        return GMM(self.components, em.weights_, em.means_, em.covariances_)

    def _given(self, phases: np.ndarray, rows: np.ndarray, sensed: int) -> np.ndarray:
        parts = {"clock": phases[:, None], "pose": rows[:, sensed:]}
        return np.hstack([rows[:, :sensed], *(parts[name] for name in self.inputs.split(" and "))])

    def _origin(self, rows: np.ndarray) -> np.ndarray:
        """A mixture that is given the pose learns the step from it."""
        return rows if "pose" in self.inputs else np.zeros_like(rows)


def _phases(steps: int) -> np.ndarray:
    return np.linspace(0, 1, steps)


Rival = Primitive | Mixture

RIVALS: dict[str, list[Rival]] = {
    "ProMP": [Primitive(*each) for each in product((8, 15, 30), (1e-3, 1e-2, 1e-1, 1.0))],
    "GMM/GMR": [Mixture(*each) for each in product(get_args(Inputs), (4, 8, 16), (1e-3, 1e-2))],
}
