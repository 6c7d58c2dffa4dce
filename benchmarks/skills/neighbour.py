"""The rival: the nearest taught demonstration under dynamic time warping."""

from collections.abc import Mapping

import numpy as np
from numba import njit
from scipy.spatial.distance import cdist

from sctrnn_ros.data.motion import path_length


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


def is_within_scatter(begun: np.ndarray, taught: Mapping[str, np.ndarray]) -> bool:
    """Tell whether a beginning is as near to a skill's demonstrations as they are to each other.

    It is if the nearest is no farther than one of them, cut to the same length of path, is from
    its own nearest. A test of shape that accepts all of those cannot refuse this one.
    """
    length = path_length(begun)[-1]
    for demonstrations in taught.values():
        scatter = 0.0
        for index, rows in enumerate(demonstrations):
            own = rows[: 1 + path_length(rows).searchsorted(length)]
            scatter = max(scatter, _nearest(own, np.delete(demonstrations, index, axis=0)))
        if _nearest(begun, demonstrations) <= scatter:
            return True
    return False


def _nearest(begun: np.ndarray, demonstrations: np.ndarray) -> float:
    steps = len(begun) + 1 + np.arange(demonstrations.shape[1])
    return min((_last_row(cdist(begun, rows)) / steps).min() for rows in demonstrations)


@njit
def _last_row(distances: np.ndarray) -> np.ndarray:
    costs = np.full((distances.shape[0] + 1, distances.shape[1] + 1), np.inf)
    costs[0, 0] = 0
    for i, j in np.ndindex(distances.shape):
        costs[i + 1, j + 1] = distances[i, j] + min(costs[i, j], costs[i, j + 1], costs[i + 1, j])
    return costs[-1, 1:]
