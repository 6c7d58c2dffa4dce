"""Finding demonstrations that differ from the rest by more than their places explain."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import orth

LEAST_GAP = 0.15
"""As a share of the motion's size. Groups that are closer blend into a motion like either."""

CURVATURE = 1.0
"""The least gap if the groups lie at places of their own, where it may be the arm's kinematics.
It is larger still for a place to which the regression must extrapolate."""

ENOUGH = 3
"""With more demonstrations to spare than this, the regression on the place is quadratic."""

SEPARATION = 5
"""Standard deviations between the groups, which a teacher's ordinary scatter does not produce."""


class Split(NamedTuple):
    """Two groups of demonstrations, and where they differ most.

    Attributes:
        minority: Shape (S,): which belong to the smaller group.
        gap: The difference there, as a share of the motion's size.
    """

    minority: np.ndarray
    channel: int
    gap: float


def find_split(motions: np.ndarray, places: np.ndarray) -> Split | None:
    """Return the clearest division into two groups, if there is a clear one.

    Each division is tested as one more term in a regression on the place. Those tried are
    each demonstration against the rest, and each cut along the residuals' principal component.

    Args:
        motions: Shape (S, N, C): aligned, and in shares of the motion's size.
        places: Shape (S, K), in standard deviations.
    """
    count = len(motions)
    linear = np.column_stack([np.ones(count), places - places.mean(axis=0)])
    curved = orth(np.einsum("si,sj->sij", linear, linear).reshape(count, -1), rcond=1e-2)
    known = curved if count - curved.shape[1] > ENOUGH else orth(linear, rcond=1e-2)
    if (freedom := count - known.shape[1] - 1) < 1:
        return None
    values = motions.reshape(count, -1)
    residuals = values - known @ (known.T @ values)
    order = np.linalg.eigh(residuals @ residuals.T)[1][:, -1].argsort().argsort()
    members = np.vstack([np.eye(count), order < np.arange(2, count - 1)[:, None]])
    terms = members - members @ known @ known.T
    lengths = np.linalg.norm(terms, axis=1).clip(1e-6)
    explained = terms @ residuals / lengths[:, None]
    variances = (np.square(residuals).sum(axis=0) - explained**2).clip(1e-12) / freedom
    gaps = np.abs(explained) / lengths[:, None]
    # The ratio of gap to standard deviation, pooled over the phases at which the gap is wide.
    separations = np.sqrt((gaps**4).sum(axis=1) / (gaps**2 * variances).sum(axis=1).clip(1e-300))
    clear = separations * lengths.clip(max=1) > SEPARATION * (1 + 1 / freedom)
    among_others = np.linalg.norm(members - members @ curved @ curved.T, axis=1) > 0.3
    clear &= gaps.max(axis=1) > np.where(among_others, LEAST_GAP, CURVATURE / lengths.clip(max=1))
    if not clear.any():
        return None
    best = int((separations * lengths * clear).argmax())
    minority = members[best] == (2 * members[best].sum() <= count)
    return Split(minority, int(gaps[best].argmax() % motions.shape[2]), float(gaps[best].max()))
