"""A stepwise search for the smallest set of taps that leaves the others nothing to tell."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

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
        self._known: dict[Taps, dict[Tap, Information]] = {}

    def scan(self, choices: Sequence[Tap], given: Taps) -> dict[Tap, Information]:
        """Return what each of the choices tells about the target, beyond the given taps."""
        known = self._known.setdefault(given, {})
        if new := [tap for tap in choices if tap not in known]:
            estimates = self._given(given).information([self._candidates[tap] for tap in new])
            known.update(zip(new, estimates, strict=True))
        return {tap: known[tap] for tap in choices}

    def share(self, tap: Tap, taps: Taps) -> Information:
        """Return what one tap tells beyond the rest of `taps`."""
        return self.scan([tap], taps - {tap})[tap]

    def settle(self, taps: Taps, *, threshold: float, most: int = MAX_TAPS) -> Taps:
        """Add, move and drop taps until they alone have `threshold` sigmas of evidence."""
        seen = set()
        while taps not in seen:
            seen.add(taps)
            while len(taps) < most and (more := self._more(taps, threshold)):
                taps |= more
            taps = self._prune(self._move(self._prune(taps, threshold), threshold), threshold)
        return taps

    def baseline(self, taps: Taps, rng: np.random.Generator) -> float:
        """Return the best evidence that any other candidate reaches in any shuffle."""
        rows = np.arange(len(self._target))
        orders = []
        for _ in range(SHUFFLES):
            blocks = np.array_split(np.roll(rows, rng.integers(len(rows))), SHUFFLED_BLOCKS)
            orders.append(np.concatenate([blocks[i] for i in rng.permutation(SHUFFLED_BLOCKS)]))
        others = [self._candidates[tap] for tap in self._others(taps)]
        return self._given(taps).shuffled_evidence(others, np.array(orders))

    def _condition(self, taps: Taps) -> Conditioned:
        return Conditioned(self._target, [self._candidates[tap] for tap in sorted(taps)])

    def _others(self, taps: Taps) -> list[Tap]:
        return [tap for tap in self._candidates if tap not in taps]

    def _best(self, choices: list[Tap], given: Taps, threshold: float) -> set[Tap]:
        """Return the most informative of the significant choices, if there is one."""
        scan = self.scan(choices, given)
        significant = [tap for tap in choices if scan[tap].evidence > threshold]
        return {max(significant, key=lambda tap: scan[tap].nats)} if significant else set()

    def _more(self, taps: Taps, threshold: float) -> set[Tap]:
        """Return the best tap to add, or else a pair whose product is informative, or nothing."""
        others = self._others(taps)
        best = self._best(others, taps, threshold)
        if best or len(others) < 2:
            return best
        scores = self._given(taps).pair_scores([self._candidates[tap] for tap in others])
        if scores.max() < chdtri(1, PAIR_CHANCE / (scores.size / 2)):
            return set()
        return {others[index] for index in np.unravel_index(scores.argmax(), scores.shape)}

    def _prune(self, taps: Taps, threshold: float) -> Taps:
        """Drop redundant taps one at a time, weakest first."""
        ranked = sorted((self.share(tap, taps).evidence, tap) for tap in taps)
        for evidence, tap in ranked:
            if evidence <= threshold and self.share(tap, taps).evidence <= threshold:
                taps -= {tap}
        return taps

    def _move(self, taps: Taps, threshold: float) -> Taps:
        for tap in sorted(taps):
            rest = taps - {tap}
            lags = [other for other in self._others(rest) if other.channel == tap.channel]
            taps = rest | self._best(lags, rest, threshold)
        return taps
