"""What kind of motion a set of sequences shows. A sequence has shape (steps, channels)."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

TAIL = 0.2
"""The share of a sequence that counts as its end."""

MAX_QUERIES = 4000


def step_size(sequences: Sequence[np.ndarray]) -> float:
    """Return the mean distance from one row to the next."""
    steps = np.concatenate([np.diff(rows, axis=0) for rows in sequences])
    return float(np.linalg.norm(steps, axis=1).mean())


def extent(sequences: Sequence[np.ndarray]) -> float:
    """Return the root-mean-square distance of a row from its own sequence's centre."""
    return float(np.sqrt(np.mean([rows.var(axis=0).sum() for rows in sequences])))


def pace(sequences: Sequence[np.ndarray]) -> float:
    """Return the root-mean-square step over the extent: 2 pi / period, for a sine."""
    steps = np.concatenate([np.diff(rows, axis=0) for rows in sequences])
    return float(np.sqrt(np.square(steps).sum(axis=1).mean()) / extent(sequences))


def distances(rows: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Return how far rows are from the nearest reference row, for MAX_QUERIES of them at most."""
    chosen = np.linspace(0, len(rows) - 1, min(len(rows), MAX_QUERIES)).astype(int)
    return KDTree(reference).query(rows[chosen])[0]


def comes_to_rest(rows: np.ndarray) -> bool:
    """Tell whether a sequence's last steps are much shorter than its average one."""
    return step_size([rows[-3:]]) < step_size([rows]) / 3


def is_cyclic(sequences: Sequence[np.ndarray]) -> bool:
    """Tell whether most of the data is in sequences that end on a way they have gone before.

    A row is paired with a later one, so that a way there does not match the way back.
    """
    lag = max(1, round(0.5 / pace(sequences)))

    def repeats(rows: np.ndarray) -> bool:
        pairs = np.hstack([rows[:-lag], rows[lag:]])
        split = round(len(pairs) * (1 - TAIL))
        if len(pairs) - split <= 2 * lag:
            return False
        before, end = pairs[: split - lag], pairs[split:]
        size = extent([before])
        return extent([end]) > size / 2 and distances(end, before).mean() < 0.8 * size

    return 2 * sum(len(rows) for rows in sequences if repeats(rows)) > sum(map(len, sequences))
