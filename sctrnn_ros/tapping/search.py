"""A stepwise search for the smallest set of taps that leaves the others nothing to tell."""

from collections.abc import Mapping
from functools import cache, lru_cache

import numpy as np
from scipy.special import chdtri

from sctrnn_ros.tapping.information import Candidate, Conditioned, Information
from sctrnn_ros.tapping.tapping import Tap

MAX_TAPS = 16
SHUFFLES = 400
SHUFFLED_BLOCKS = 20
"""Rows are shuffled in this many blocks, so that the baseline is as smooth as the data."""

PAIR_CHANCE = 1e-3
"""The chance of admitting a false pair of taps, which tell nothing one by one."""

Taps = frozenset[Tap]


class Search:
    """Candidates and a target, with every estimate remembered."""

    def __init__(self, candidates: Mapping[Tap, Candidate], target: np.ndarray) -> None:
        self._candidates = candidates
        self._target = target
        self._given = lru_cache(maxsize=MAX_TAPS + 2)(self._condition)
        self.information = cache(self._information)

    def settle(self, taps: Taps, *, threshold: float) -> Taps:
        """Add, move and drop taps until they alone have `threshold` sigmas of evidence."""
        seen = set()
        while taps not in seen:
            seen.add(taps)
            for step in (self._add, self._move, self._add_pair):
                changed = self._prune(step(taps, threshold), threshold)
                if changed != taps:
                    taps = changed
                    break
        return taps

    def baseline(self, taps: Taps, rng: np.random.Generator) -> float:
        """Return the best evidence that any other candidate reaches in any shuffle."""
        rows = np.arange(len(self._target))
        orders = []
        for _ in range(SHUFFLES):
            blocks = np.array_split(np.roll(rows, rng.integers(len(rows))), SHUFFLED_BLOCKS)
            orders.append(np.concatenate([blocks[i] for i in rng.permutation(SHUFFLED_BLOCKS)]))
        others = [self._candidates[tap] for tap in self._others(taps)]
        return float(self._given(taps).shuffled_evidence(others, np.array(orders)).max())

    def _condition(self, taps: Taps) -> Conditioned:
        return Conditioned(self._target, [self._candidates[tap] for tap in sorted(taps)])

    def _information(self, tap: Tap, given: Taps) -> Information:
        return self._given(given).information(self._candidates[tap])

    def _others(self, taps: Taps) -> list[Tap]:
        return [tap for tap in self._candidates if tap not in taps]

    def _best(self, choices: list[Tap], given: Taps, threshold: float) -> set[Tap]:
        """Return the most informative of the significant choices, if there is one."""
        significant = [tap for tap in choices if self.information(tap, given).evidence > threshold]
        return set(sorted(significant, key=lambda tap: self.information(tap, given).nats)[-1:])

    def _prune(self, taps: Taps, threshold: float) -> Taps:
        while taps:
            evidence, weakest = min((self.information(t, taps - {t}).evidence, t) for t in taps)
            if evidence > threshold:
                break
            taps -= {weakest}
        return taps

    def _add(self, taps: Taps, threshold: float) -> Taps:
        if len(taps) >= MAX_TAPS:
            return taps
        return taps | self._best(self._others(taps), taps, threshold)

    def _move(self, taps: Taps, threshold: float) -> Taps:
        for tap in sorted(taps):
            rest = taps - {tap}
            lags = [other for other in self._others(rest) if other.channel == tap.channel]
            taps = rest | self._best(lags, rest, threshold)
        return taps

    def _add_pair(self, taps: Taps, threshold: float) -> Taps:
        others = self._others(taps)
        if len(others) < 2 or len(taps) + 2 > MAX_TAPS:
            return taps
        scores = self._given(taps).pair_scores([self._candidates[tap] for tap in others])
        if scores.max() < chdtri(1, PAIR_CHANCE / (scores.size / 2)):
            return taps
        return taps | {others[index] for index in np.unravel_index(scores.argmax(), scores.shape)}
