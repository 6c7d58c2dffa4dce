"""Telling a rough signal from noise: it repeats itself, or it leads or follows another channel."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

ORDER = 4
LONGEST_LAG = 10
FEWEST_ROWS = 40
MOST_ROWS = 4000

UNEXPLAINED = 0.1
"""The share of a usual step that a periodic channel's own past leaves unexplained."""

LEAST_CORRELATION = 0.4
STANDARD_ERRORS = 6.0


def takes_part_in_dynamics(sequences: Sequence[np.ndarray]) -> np.ndarray:
    """Return which channels of (steps, channels) arrays are periodic, or linked over time.

    Each channel is whitened by an autoregression, and the residuals are cross-correlated. Lag 0 is
    left out, since sensors on one supply share their noise. Only signs are correlated, so that
    one jolt of the whole arm links nothing.
    """
    channels = sequences[0].shape[1]
    windows = [
        sliding_window_view(rows[:MOST_ROWS], ORDER + 1, axis=0)
        for rows in sequences
        if len(rows) > ORDER
    ]
    if sum(map(len, windows)) < FEWEST_ROWS:
        return np.zeros(channels, bool)
    stacked = np.concatenate(windows)[:MOST_ROWS]
    stacked = stacked - stacked.mean(axis=0)
    residuals = np.column_stack([_residual(stacked[:, column]) for column in range(channels)])
    lively = (np.diff(stacked[..., -1], axis=0) != 0).mean(axis=0) > 0.5
    periodic = residuals.std(axis=0) < UNEXPLAINED * np.diff(stacked[..., -1], axis=0).std(axis=0)

    signs = np.sign(residuals - np.median(residuals, axis=0)) * lively
    lagged = [signs[:-lag].T @ signs[lag:] / len(signs) for lag in range(1, LONGEST_LAG + 1)]
    linked = np.abs(lagged).max(axis=0) > max(
        LEAST_CORRELATION, STANDARD_ERRORS / len(signs) ** 0.5
    )
    np.fill_diagonal(linked, False)
    return (periodic & lively) | linked.any(axis=0) | linked.any(axis=1)


def _residual(windows: np.ndarray) -> np.ndarray:
    past, present = windows[:, :-1], windows[:, -1]
    return present - past @ np.linalg.lstsq(past, present, rcond=None)[0]
