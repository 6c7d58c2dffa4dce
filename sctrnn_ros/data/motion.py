"""How large and how fast a motion is. A sequence has shape (steps, channels)."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import solve_banded
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

MAX_QUERIES = 4000


def step_size(sequences: Sequence[np.ndarray], order: int = 1) -> float:
    """Return the mean length of a step or, with `order` 2, of the change from one to the next."""
    steps = np.concatenate([np.diff(rows, order, axis=0) for rows in sequences])
    return float(np.linalg.norm(steps, axis=1).sum() / max(len(steps), 1))


def extent(sequences: Sequence[np.ndarray]) -> float:
    """Return the root-mean-square distance of a row from its own sequence's centre."""
    return float(np.sqrt(np.mean([rows.var(axis=0).sum() for rows in sequences])))


def distances(rows: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Return how far rows are from the nearest reference row, for MAX_QUERIES of them at most."""
    chosen = np.linspace(0, len(rows) - 1, min(len(rows), MAX_QUERIES)).astype(int)
    return KDTree(reference).query(rows[chosen])[0]


def time_scale(sequences: Sequence[np.ndarray]) -> float:
    """Return the steps in which the motion covers its own extent: period / 2 pi, for a sine.

    It is read off the variogram, where that reaches a quarter of the variance. A single step would
    show the sensors' noise, or a gripper's jump, rather than the motion.
    """
    variance = np.mean([rows.var(axis=0) for rows in sequences], axis=0) + np.finfo(float).tiny
    lag, longest = 1, max(map(len, sequences))
    while (change := np.mean(_variogram(sequences, lag) / variance)) < 0.25 and 3 * lag < longest:
        lag += 1 + lag // 8
    return float(lag / np.sqrt(2 * change)) if change > 0 else float(longest)


def activity(sequences: Sequence[np.ndarray]) -> np.ndarray:
    """Return how busy each channel is beside the busiest, whatever their units.

    A joint that only drifts or flickers gets nearly 0.
    """
    scale = time_scale(sequences)
    smooth = [gaussian_filter1d(rows, scale / 4, axis=0, mode="nearest") for rows in sequences]
    travelled = sum(np.abs(np.diff(rows, axis=0)).sum(axis=0) for rows in smooth)
    speed = travelled / (np.ptp(np.concatenate(sequences), axis=0) + np.finfo(float).tiny)
    return speed / speed.max()


def path_length(rows: np.ndarray) -> np.ndarray:
    """Return the distance travelled up to each row."""
    return np.cumsum(np.linalg.norm(np.diff(rows, axis=0, prepend=rows[:1]), axis=1))


def leaky_sum(rows: np.ndarray, decay: float) -> np.ndarray:
    """Return y[n] = rows[n] + decay y[n - 1]. SciPy's `lfilter` takes 0.4 s to import."""
    bands = np.outer([1, -decay], np.ones(len(rows)))
    return solve_banded((1, 0), bands, rows, check_finite=False) if rows.size else rows


def _variogram(sequences: Sequence[np.ndarray], lag: int) -> np.ndarray:
    changes = np.concatenate([rows[lag:] - rows[:-lag] for rows in sequences])
    return np.square(changes).mean(axis=0) / 2
