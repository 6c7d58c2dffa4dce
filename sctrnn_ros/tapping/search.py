"""A stepwise search for the smallest set of taps that leaves the others nothing to tell."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from scipy.special import chdtri

from sctrnn_ros.tapping.information import Information, Predictor, Residuals
from sctrnn_ros.tapping.tapping import Tap

MAX_TAPS = 16
SHUFFLES = 400
SHUFFLED_BLOCKS = 20
"""Rows are shuffled in this many blocks, so that the baseline is as smooth as the data."""

PAIR_SIGNIFICANCE = 1e-3
"""The chance of admitting a false pair of taps, which tell nothing one by one."""

Taps = frozenset[Tap]


class StepwiseSelection:
    """Candidates and a target, with every estimate remembered."""

    def __init__(self, candidates: Mapping[Tap, Predictor], target: np.ndarray) -> None:
        self._candidates = candidates
        self._target = target
        self._given = lru_cache(maxsize=MAX_TAPS + 2)(self._condition)
        self._known: dict[Taps, dict[Tap, Information]] = {}

    def scan(self, choices: Sequence[Tap], given: Taps) -> dict[Tap, Information]:
        """Return what each of the choices tells about the target, beyond the given taps."""
        known = self._known.setdefault(given, {})
        if new := [tap for tap in choices if tap not in known]:
            estimates = self._given(given).information([self._candidates[tap] for tap in new])
            known.update(zip(new, estimates, strict=True))
        return {tap: known[tap] for tap in choices}

    def information(self, tap: Tap, taps: Taps) -> Information:
        """Return what one tap tells beyond the rest of `taps`."""
        return self.scan([tap], taps - {tap})[tap]

    def select(self, taps: Taps, *, threshold: float, most: int = MAX_TAPS) -> Taps:
        """Add, move and drop taps until they alone have a z-score over `threshold`."""
        seen = set()
        while taps not in seen:
            seen.add(taps)
            while len(taps) < most and (more := self._forward_step(taps, threshold)):
                taps |= more
            taps = self._backward_step(
                self._swap_lags(self._backward_step(taps, threshold), threshold), threshold
            )
        return taps

    def permutation_threshold(self, taps: Taps, rng: np.random.Generator) -> float:
        """Return the highest z-score that any other candidate reaches in any shuffle."""
        rows = np.arange(len(self._target))
        orders = []
        for _ in range(SHUFFLES):
            blocks = np.array_split(np.roll(rows, rng.integers(len(rows))), SHUFFLED_BLOCKS)
            orders.append(np.concatenate([blocks[i] for i in rng.permutation(SHUFFLED_BLOCKS)]))
        others = [self._candidates[tap] for tap in self._others(taps)]
        return self._given(taps).shuffled_z_score(others, np.array(orders))

    def _condition(self, taps: Taps) -> Residuals:
        return Residuals(self._target, [self._candidates[tap] for tap in sorted(taps)])

    def _others(self, taps: Taps) -> list[Tap]:
        return [tap for tap in self._candidates if tap not in taps]

    def _best(self, choices: list[Tap], given: Taps, threshold: float) -> set[Tap]:
        """Return the most informative of the significant choices, if there is one."""
        scan = self.scan(choices, given)
        significant = [tap for tap in choices if scan[tap].z_score > threshold]
        return {max(significant, key=lambda tap: scan[tap].nats)} if significant else set()

    def _forward_step(self, taps: Taps, threshold: float) -> set[Tap]:
        """Return the best tap to add, or else a pair whose product is informative, or nothing."""
        others = self._others(taps)
        best = self._best(others, taps, threshold)
        if best or len(others) < 2:
            return best
        scores = self._given(taps).pair_scores([self._candidates[tap] for tap in others])
        if scores.max() < chdtri(1, PAIR_SIGNIFICANCE / (scores.size / 2)):
            return set()
        return {others[index] for index in np.unravel_index(scores.argmax(), scores.shape)}

    def _backward_step(self, taps: Taps, threshold: float) -> Taps:
        """Drop redundant taps one at a time, weakest first."""
        ranked = sorted((self.information(tap, taps).z_score, tap) for tap in taps)
        for z_score, tap in ranked:
            if z_score <= threshold and self.information(tap, taps).z_score <= threshold:
                taps -= {tap}
        return taps

    def _swap_lags(self, taps: Taps, threshold: float) -> Taps:
        for tap in sorted(taps):
            rest = taps - {tap}
            lags = [other for other in self._others(rest) if other.channel == tap.channel]
            taps = rest | self._best(lags, rest, threshold)
        return taps
