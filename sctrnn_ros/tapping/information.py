"""What a candidate tap tells about a target, beyond the taps that are already known.

Conditional mutual information is I(Y; X | Z) = H(Y | Z) - H(Y | X, Z). With Gaussian residuals
that is -log(1 - R^2) / 2, where R^2 is the share of what Z leaves of Y that functions of X explain.
Z is regressed out of X as well as Y, so X earns nothing for resembling Z, as the neighbouring lags
of a smooth signal do. Unlike nearest-neighbour estimates, this keeps its power when Z is many taps.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from sctrnn_ros.tapping.basis import (
    add_significant_terms,
    basis_functions,
    extend,
    orthonormal,
    project_out,
)

RESOLUTIONS = (1, 3, 10)
"""A candidate is tried as a line, a cubic and a spline: the simpler, the more sensitive."""

BATCH = 16


class Information(NamedTuple):
    """A candidate's conditional mutual information, and the z-score of its test."""

    nats: float
    z_score: float


class Predictor:
    """One tap's samples, standardised, and orthonormal functions of them, simplest first."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = standardise(values)
        basis = _constant(len(values))
        for count in RESOLUTIONS:
            if count <= len(values) / 30:
                basis = extend(basis, basis_functions(self.values, count))
        self.functions = basis[:, 1:] if np.ptp(values) else np.zeros((len(values), 1))


class Residuals:
    """A target after some taps have explained what they can of its level and of its spread.

    It keeps two residuals: what is left of the target, and of the rank of that rest's size.
    """

    def __init__(self, target: np.ndarray, given: Sequence[Predictor]) -> None:
        variables = [candidate.values for candidate in given]
        self._lines = np.reshape(variables, (len(given), len(target))).T
        basis = _constant(len(target))
        if given:
            basis = extend(basis, np.hstack([candidate.functions for candidate in given]))
        if len(given) > 1:  # A curve of a weighted sum, as when a motor's speed saturates.
            weighted_sum = self._lines @ np.linalg.lstsq(self._lines, target, rcond=None)[0]
            basis = extend(basis, Predictor(weighted_sum).functions)
        basis = add_significant_terms(basis, variables, target)
        spread = rankdata(np.abs(project_out(basis, target)))
        self._basis = add_significant_terms(basis, variables, spread)
        self._residuals = np.array(
            [project_out(self._basis, target), project_out(self._basis, spread)]
        )
        self._freedom = len(target) - self._basis.shape[1]

    def information(self, candidates: Sequence[Predictor]) -> list[Information]:
        """Return for each candidate the most that any family of its functions tells."""
        return [
            self._best_of(families) for batch in self._families(candidates) for families in batch
        ]

    def shuffled_z_score(self, candidates: Sequence[Predictor], orders: np.ndarray) -> float:
        """Return the highest z-score of any candidate under any of B orders of the rows, (B, N).

        Shuffling makes F' diag(r^2) F nearly diagonal, so only its diagonal is computed.
        """
        shuffled = self._residuals.astype(np.float32)[:, orders].reshape(-1, orders.shape[1])
        squared = shuffled**2
        best = 0.0
        for batch in self._families(candidates):
            if families := list(chain(*batch)):
                counts = np.array([features.shape[1] for features in families])
                features = np.hstack(families, dtype=np.float32)
                ratios = (shuffled @ features) ** 2 / (squared @ features**2)
                chi_squared = np.add.reduceat(ratios, counts.cumsum() - counts, axis=1)
                best = max(best, float(z_scores(chi_squared, counts).max()))
        return best

    def pair_scores(self, candidates: Sequence[Predictor]) -> np.ndarray:
        """Return the chi-squared score of the product of each two candidates, shape (K, K)."""
        lines = project_out(self._basis, np.column_stack([each.values for each in candidates]))
        weighted = lines * self._residuals[0][:, np.newaxis]
        scores = (weighted.T @ lines) ** 2 / ((weighted**2).T @ lines**2 + 1e-12)
        return np.triu(scores, k=1)

    def _families(self, candidates: Sequence[Predictor]) -> Iterator[list[list[np.ndarray]]]:
        """Yield, a batch of candidates at a time, each one's families of orthonormal features.

        They are its basis functions at each resolution, and its products with the given taps.
        """
        for start in range(0, len(candidates), BATCH):
            rests = self._unexplained([each.functions for each in candidates[start:][:BATCH]])
            crossed = self._unexplained([rest[:, :1] * self._lines for rest in rests])
            yield [_orthonormal_families(*each) for each in zip(rests, crossed, strict=True)]

    def _unexplained(self, blocks: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Regress the given taps out of several blocks in one product, which is much faster."""
        ends = np.cumsum([block.shape[1] for block in blocks])
        return np.hsplit(project_out(self._basis, np.hstack(blocks)), ends[:-1])

    def _best_of(self, families: Sequence[np.ndarray]) -> Information:
        """Test each family F on each residual r.

        The score test u' (F' diag(r^2) F)^-1 u with u = F' r stays chi-squared when the noise is
        heavy-tailed or varies in size.
        """
        nats, z_score = 0.0, 0.0
        for features, residual in product(families, self._residuals):
            rows, count = features.shape
            terms, score = features * residual[:, np.newaxis], residual @ features
            chi_squared = score @ np.linalg.solve(terms.T @ terms, score) * self._freedom / rows
            z_score = max(z_score, float(z_scores(chi_squared, count)))
            unexplained = max(1 - score @ score / (residual @ residual), 1e-12)
            nats = max(nats, -0.5 * float(np.log(unexplained) + count / self._freedom))
        return Information(nats, z_score)


def standardise(values: np.ndarray) -> np.ndarray:
    """Return values of mean 0 and variance 1, with wild outliers pulled in. A constant gives 0."""
    low, high = np.quantile(values, [0.005, 0.995])
    if low < high:
        values = values.clip(2 * low - high, 2 * high - low)
    return (values - values.mean()) / values.std() if np.ptp(values) else np.zeros(len(values))


def z_scores(chi_squared: np.ndarray, count: np.ndarray | int) -> np.ndarray:
    """Turn chi-squared values of `count` degrees of freedom into z-scores (Wilson and Hilferty)."""
    variance = 2 / (9 * count)
    return (np.cbrt(chi_squared / count) - 1 + variance) / np.sqrt(variance)


def _orthonormal_families(rest: np.ndarray, crossed: np.ndarray) -> list[np.ndarray]:
    blocks = [*(rest[:, :count] for count in RESOLUTIONS), crossed]
    return [features for block in blocks if (features := orthonormal(block, energy=1.0)).size]


def _constant(rows: int) -> np.ndarray:
    return np.full((rows, 1), rows**-0.5)
