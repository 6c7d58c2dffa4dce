"""Principal components."""

from typing import NamedTuple

import numpy as np


class Components(NamedTuple):
    """The principal components of points of M numbers, the largest first.

    Attributes:
        mean: Shape (M,).
        axes: One unit vector in each row, shape (K, M). K is 2 or more; an axis that the points
            are too few for is zero.
        explained: The share of the variance along each, shape (K,).
    """

    mean: np.ndarray
    axes: np.ndarray
    explained: np.ndarray

    def project(self, points: np.ndarray, count: int = 2) -> np.ndarray:
        """Return the points' coordinates along the first `count` axes, shape (..., count)."""
        return (points - self.mean) @ self.axes[:count].T


def principal_components(points: np.ndarray) -> Components:
    """Return those of `points`, (T, M). Each axis has its largest element positive."""
    mean = points.mean(axis=0, dtype=float)
    _, sizes, axes = np.linalg.svd(points - mean, full_matrices=False)
    axes *= np.sign(axes[range(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
    missing = (0, max(0, 2 - len(axes)))
    explained = sizes**2 / (np.sum(sizes**2) or 1)
    return Components(mean, np.pad(axes, (missing, (0, 0))), np.pad(explained, missing))
