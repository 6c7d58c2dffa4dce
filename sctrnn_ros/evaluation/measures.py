"""How well a model predicts data, and how like the data its rollouts are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sctrnn_ros.data.motion import distances, extent, step_size
from sctrnn_ros.network.network import Network

Z95 = 1.959964
"""A Gaussian lies within this many standard deviations of its mean 95 % of the time."""

LEAST_VARIANCE = 1e-14
"""In scaled units: single precision resolves no less."""


class ClosedLoop(NamedTuple):
    """Rollouts beside demonstrations. Distances are shares of the taught motion's extent.

    Attributes:
        stray: The 95th percentile of the distance from a rollout to the nearest taught pose.
        skip: The mean distance from a taught pose to the nearest pose of its own rollout.
        step: The rollouts' mean step size over the teacher's.
        acceleration: The same for the change from one step to the next.
        extent: The extent of the rollouts over the teacher's.
        end: The mean distance from a rollout's last pose to the nearest taught last pose.
        lag: The mean distance between a rollout and its demonstration at the same step.
    """

    stray: float
    skip: float
    step: float
    acceleration: float
    extent: float
    end: float
    lag: float


def negative_log_likelihood(errors: np.ndarray, variances: np.ndarray) -> float:
    """Return the mean of -ln p (equation 5), in nats."""
    return float(0.5 * np.mean(np.log(2 * np.pi * variances) + np.square(errors) / variances))


def coverage(errors: np.ndarray, variances: np.ndarray) -> float:
    """Return the share of errors inside the predicted 95 % intervals."""
    return float(np.mean(np.abs(errors) <= Z95 * np.sqrt(variances)))


def compare(
    network: Network, rollouts: Sequence[np.ndarray], sources: Sequence[np.ndarray]
) -> ClosedLoop:
    """Measure rollouts against the sequence that each set out from."""
    rollouts, sources = (_driven_poses(network, each) for each in (rollouts, sources))
    pairs = list(zip(rollouts, sources, strict=True))
    size = extent(sources)
    ends = [np.array([rows[-1] for rows in each]) for each in (rollouts, sources)]
    in_step = [a.take(range(len(b)), axis=0, mode="clip") - b for a, b in pairs]
    steps, changes = (step_size(rollouts, n) / (step_size(sources, n) or 1) for n in (1, 2))
    return ClosedLoop(
        stray=np.quantile(distances(np.vstack(rollouts), np.vstack(sources)), 0.95) / size,
        skip=np.mean([distances(b[:: len(b) // 200 + 1], a).mean() for a, b in pairs]) / size,
        step=steps,
        acceleration=changes,
        extent=extent(rollouts) / size,
        end=distances(*ends).mean() / size,
        lag=np.mean([np.linalg.norm(each, axis=1).mean() for each in in_step]) / size,
    )


def _driven_poses(network: Network, sequences: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Return the driven coordinates of each sequence, in scaled units."""
    driven = np.flatnonzero(~network.is_sensed[: network.coordinates])
    return [network.scaling.scale(network.with_phase(x, 0))[:, driven] for x in sequences]
