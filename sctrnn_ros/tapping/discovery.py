"""Finding the taps that carry information about a target.

A stepwise search adds the most informative tap, drops any that the others make redundant, and
moves a tap to a better lag. What it keeps must then beat, given all the other taps, the best of
all candidates on every one of SHUFFLES shuffled copies of the data. So the chance of reporting
any false tap is about 1 / SHUFFLES + PAIR_SIGNIFICANCE, however many channels and lags are scanned.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.tapping.information import Predictor, standardise
from sctrnn_ros.tapping.search import MAX_TAPS, StepwiseSelection
from sctrnn_ros.tapping.supervised import apply_each, stack
from sctrnn_ros.tapping.tapping import Tap, Tapping

RESOLUTION = 1e-3
"""Noise added to the target, as a share of its deviation, lest rounding errors be explained."""

LEAST_Z_SCORE = 3.5
"""The first search is this lenient, so that the shuffles start from a good fit."""

MIN_ROWS, MAX_ROWS = 100, 5000
MAX_CANDIDATES = 1000
MOST_OTHER_TAPS = 10
"""The most taps that are taken from other channels before the target's own past may compete."""


@dataclass(frozen=True, kw_only=True)
class Discovery:
    """The significant taps and the scan behind them. Every value is in nats.

    Attributes:
        taps: What each significant tap tells given the others, best first.
        alone: What each candidate tells by itself.
        beyond: What each candidate tells given the significant taps, itself excepted.
        complete: False if the search stopped at MAX_TAPS.
    """

    target: str
    taps: dict[Tap, float]
    alone: dict[Tap, float]
    beyond: dict[Tap, float]
    complete: bool

    def tapping(self) -> Tapping:
        """Return the tapping that predicts the target now from the significant taps."""
        return Tapping(inputs=tuple(self.taps), targets=(Tap(self.target, 0),))


def discover(
    demonstrations: Sequence[Demonstration],
    *,
    target: str,
    max_lag: int,
    min_lag: int = 1,
    rng: np.random.Generator,
) -> Discovery:
    """Scan every channel, the target's own past too, from `min_lag` to `max_lag` steps back."""
    scanned = _candidates(demonstrations[0].channels, target, range(min_lag, max_lag + 1))
    inputs, values = _rows(scanned, demonstrations)
    candidates = dict(zip(scanned.inputs, map(Predictor, inputs.T), strict=True))
    values = standardise(values) + RESOLUTION * rng.standard_normal(len(values))

    # A smooth target's own past mimics its causes, so the other channels get the first turn.
    others = {tap: candidate for tap, candidate in candidates.items() if tap.channel != target}
    taps = StepwiseSelection(others, values).select(
        frozenset(), threshold=LEAST_Z_SCORE, most=MOST_OTHER_TAPS
    )
    search = StepwiseSelection(candidates, values)
    taps = search.select(taps, threshold=LEAST_Z_SCORE)
    taps = search.select(
        taps, threshold=max(LEAST_Z_SCORE, search.permutation_threshold(taps, rng))
    )
    beyond = {tap: search.information(tap, taps).nats for tap in scanned.inputs}
    return Discovery(
        target=target,
        taps={tap: beyond[tap] for tap in sorted(taps, key=lambda tap: (-beyond[tap], tap))},
        alone={tap: each.nats for tap, each in search.scan(scanned.inputs, frozenset()).items()},
        beyond=beyond,
        complete=len(taps) < MAX_TAPS,
    )


def _candidates(channels: Sequence[str], target: str, lags: range) -> Tapping:
    if target not in channels:
        raise UnknownNameError("channel", target, channels)
    if not lags or lags.start < 0 or lags.stop < 2:
        raise SctrnnError(
            f"there are no lags from {lags.start} to {lags.stop - 1} to scan. "
            "Make --max-lag at least 1, and --min-lag between 0 and that."
        )
    if len(channels) * len(lags) > MAX_CANDIDATES:
        raise SctrnnError(
            f"{len(channels)} channels at {len(lags)} lags are over {MAX_CANDIDATES} candidates. "
            "Choose channels with --joints, or lower --max-lag and --rate."
        )
    now = Tap(target, 0)
    taps = [Tap(channel, -lag) for channel in channels for lag in lags]
    return Tapping(inputs=tuple(tap for tap in taps if tap != now), targets=(now,))


def _rows(
    scanned: Tapping, demonstrations: Sequence[Demonstration]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the candidates (N, K) and the target (N,), thinned evenly to about MAX_ROWS."""
    pairs = apply_each(scanned, demonstrations)
    rows = sum(len(targets) for _, targets in pairs)
    if rows < MIN_ROWS:
        raise SctrnnError(
            f"only {rows} windows fit in the data, and discovery needs {MIN_ROWS}. "
            "Give more data or a lower --max-lag."
        )
    stride = max(1.0, rows / MAX_ROWS)
    kept = [np.arange(0, len(targets) - 0.5, stride).astype(int) for _, targets in pairs]
    inputs, targets = stack([(x[at], y[at]) for (x, y), at in zip(pairs, kept, strict=True)])
    if not np.ptp(targets):
        raise SctrnnError(f"{scanned.targets[0].channel} never changes. Choose another --target.")
    return inputs, targets[:, 0]
