"""What a candidate tap tells about a target, beyond the taps that are already known.

Conditional mutual information is I(Y; X | Z) = H(Y | Z) - H(Y | X, Z). With Gaussian residuals
that is -log(1 - R^2) / 2, where R^2 is the share of what Z leaves of Y that functions of X explain.
Z is regressed out of X as well as Y, so X earns nothing for resembling Z, as the neighbouring lags
of a smooth signal do. Unlike nearest-neighbour estimates, this keeps its power when Z is many taps.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from sctrnn_ros.tapping.basis import curves, extend, grow, new_directions, remove

RESOLUTIONS = (1, 3, 10)
"""A candidate is tried as a line, a cubic and a spline: the simpler, the more sensitive."""

FAMILIES_AT_ONCE = 64


class Information(NamedTuple):
    """A candidate's conditional mutual information, and how far above chance it is in sigmas."""

    nats: float
    evidence: float


class Candidate:
    """One tap's samples, standardised, and orthonormal functions of them, simplest first."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = standardise(values)
        basis = _constant(len(values))
        for count in RESOLUTIONS:
            if count <= len(values) / 30:
                basis = extend(basis, curves(self.values, count))
        self.functions = basis[:, 1:]


class Conditioned:
    """A target after some taps have explained what they can of its level and of its spread.

    Attributes:
        residuals: Shape (2, N): what is left of the target, and of the rank of that rest's size.
    """

    def __init__(self, target: np.ndarray, given: Sequence[Candidate]) -> None:
        self._given = [candidate.values for candidate in given]
        basis = _constant(len(target))
        for candidate in given:
            basis = extend(basis, candidate.functions)
        if len(given) > 1:  # A curve of a weighted sum, as when a motor's speed saturates.
            lines = np.column_stack(self._given)
            weighted_sum = standardise(lines @ np.linalg.lstsq(lines, target, rcond=None)[0])
            basis = extend(basis, Candidate(weighted_sum).functions)
        basis = grow(basis, self._given, target)
        spread = rankdata(np.abs(remove(basis, target)))
        self._basis = grow(basis, self._given, spread)
        self.residuals = np.array([remove(self._basis, target), remove(self._basis, spread)])
        self._freedom = len(target) - self._basis.shape[1]

    def information(self, candidate: Candidate) -> Information:
        """Return the most that any family of the candidate's functions tells about a residual.

        The evidence comes from the score test u' (F' diag(r^2) F)^-1 u with u = F' r, which stays
        chi-squared when the noise is heavy-tailed or varies in size.
        """
        nats, evidence = 0.0, 0.0
        for features in self._families(candidate):
            count = features.shape[1]
            for residual in self.residuals:
                terms = features * residual[:, np.newaxis]
                score = terms.sum(axis=0)
                chi_squared = score @ np.linalg.solve(terms.T @ terms, score)
                evidence = max(evidence, sigmas(chi_squared * self._freedom / len(terms), count))
                unexplained = max(1 - score @ score / (residual @ residual), 1e-12)
                nats = max(nats, -0.5 * (np.log(unexplained) + count / self._freedom))
        return Information(float(nats), float(evidence))

    def shuffled_evidence(self, candidates: Sequence[Candidate], orders: np.ndarray) -> np.ndarray:
        """Return the best evidence of any candidate under each of B reorderings, shape (B, N).

        Shuffling makes F' diag(r^2) F nearly diagonal, so only its diagonal is computed.
        """
        shuffled = self.residuals.astype(np.float32)[:, orders].reshape(-1, orders.shape[1])
        squared = shuffled**2
        families = [features for each in candidates for features in self._families(each)]
        best = np.zeros(len(shuffled))
        for start in range(0, len(families), FAMILIES_AT_ONCE):
            batch = families[start : start + FAMILIES_AT_ONCE]
            counts = np.array([features.shape[1] for features in batch])
            features = np.hstack(batch, dtype=np.float32)
            ratios = (shuffled @ features) ** 2 / (squared @ features**2)
            chi_squared = np.add.reduceat(ratios, counts.cumsum() - counts, axis=1)
            best = np.maximum(best, sigmas(chi_squared, counts).max(axis=1))
        return best.reshape(len(self.residuals), -1).max(axis=0)

    def pair_scores(self, candidates: Sequence[Candidate]) -> np.ndarray:
        """Return the chi-squared score of the product of each two candidates, shape (K, K)."""
        lines = remove(self._basis, np.column_stack([each.values for each in candidates]))
        weighted = lines * self.residuals[0][:, np.newaxis]
        scores = (weighted.T @ lines) ** 2 / ((weighted**2).T @ lines**2 + 1e-12)
        return np.triu(scores, k=1)

    def _families(self, candidate: Candidate) -> Iterator[np.ndarray]:
        """Yield orthonormal features: the candidate's curves, then its products with each tap."""
        rest = remove(self._basis, candidate.functions)
        independent = np.linalg.norm(rest, axis=0) > 1e-5
        blocks = [rest[:, independent][:, :count] for count in RESOLUTIONS[:-1]]
        blocks.append(rest[:, independent])
        if self._given and independent[:1].any():
            blocks.append(remove(self._basis, rest[:, :1] * np.column_stack(self._given)))
        for block in blocks:
            features = new_directions(self._basis[:, :0], block)
            if features.size:
                yield features


def standardise(values: np.ndarray) -> np.ndarray:
    """Return values of mean 0 and variance 1, with wild outliers pulled in. A constant gives 0."""
    low, high = np.quantile(values, [0.005, 0.995])
    if low < high:
        values = values.clip(2 * low - high, 2 * high - low)
    return (values - values.mean()) / values.std() if np.ptp(values) else np.zeros(len(values))


def sigmas(chi_squared: np.ndarray, count: np.ndarray | int) -> np.ndarray:
    """Put chi-squared values of `count` degrees of freedom on one scale (Wilson and Hilferty)."""
    variance = 2 / (9 * count)
    return (np.cbrt(chi_squared / count) - 1 + variance) / np.sqrt(variance)


def _constant(rows: int) -> np.ndarray:
    return np.full((rows, 1), rows**-0.5)
