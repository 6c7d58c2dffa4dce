"""The rival: the nearest taught demonstration under dynamic time warping."""

from collections.abc import Mapping

import numpy as np
from numba import njit
from scipy.spatial.distance import cdist


def nearest_skills(begun: np.ndarray, taught: Mapping[str, np.ndarray], share: float) -> list[str]:
    """Return two answers: with an open end, and when told what `share` of the motion it sees."""
    names, open_ended, told = [], [], []
    for name, demonstrations in taught.items():
        for rows in demonstrations:
            costs = _last_row(cdist(begun, rows)) / (len(begun) + 1 + np.arange(len(rows)))
            names.append(name)
            open_ended.append(costs.min())
            told.append(costs[round(share * len(rows)) - 1])
    return [names[np.argmin(open_ended)], names[np.argmin(told)]]


@njit
def _last_row(distances: np.ndarray) -> np.ndarray:
    costs = np.full((distances.shape[0] + 1, distances.shape[1] + 1), np.inf)
    costs[0, 0] = 0
    for i, j in np.ndindex(distances.shape):
        costs[i + 1, j + 1] = distances[i, j] + min(costs[i, j], costs[i, j + 1], costs[i + 1, j])
    return costs[-1, 1:]
