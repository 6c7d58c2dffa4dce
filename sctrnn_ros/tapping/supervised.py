"""Demonstrations as one supervised set, with no window reaching from one into the next."""

from collections.abc import Sequence

import numpy as np

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.tapping.tapping import Tapping

Pair = tuple[np.ndarray, np.ndarray]

MAX_NUMBERS = 250_000_000
"""The most that `stack` copies into memory: 2 GB."""


def apply_each(tapping: Tapping, demonstrations: Sequence[Demonstration]) -> list[Pair]:
    """Return (X, Y) for each demonstration, naming the one that the tapping does not fit."""
    pairs = []
    for demonstration in demonstrations:
        try:
            pairs.append(tapping.apply(demonstration.values, demonstration.channels))
        except SctrnnError as error:
            raise SctrnnError(f"{demonstration.source}: {error}") from error
    return pairs


def stack(pairs: Sequence[Pair]) -> Pair:
    """Return the rows of several (X, Y) as one X and one Y."""
    numbers = sum(inputs.size + targets.size for inputs, targets in pairs)
    if numbers > MAX_NUMBERS:
        raise SctrnnError(
            f"the supervised set would hold {numbers:,} numbers, and the limit is {MAX_NUMBERS:,}. "
            "Use fewer taps, less data or a lower --rate."
        )
    return np.vstack([x for x, _ in pairs]), np.vstack([y for _, y in pairs])
