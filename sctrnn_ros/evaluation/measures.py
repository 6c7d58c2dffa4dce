"""How well a model foretells data, and how like the data its rollouts are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sctrnn_ros.data.motion import distances, extent, step_size
from sctrnn_ros.network.generation import sample
from sctrnn_ros.network.model import Model

Z95 = 1.959964
"""A Gaussian lies within this many standard deviations of its mean 95 % of the time."""

STRAY_AND_NEAR = (0.95, 0.1)

RUNS = 24
CYCLIC_STEPS = 1000


class ClosedLoop(NamedTuple):
    """Rollouts beside demonstrations. Distances are shares of the taught motion's extent.

    Attributes:
        stray: The 95th percentile of the distance from a rollout to the nearest taught pose.
        near: Its 10th percentile: how close rollouts come where the teacher was most precise.
        skip: The mean distance from a taught pose to the nearest pose of its own rollout.
        step: The rollouts' mean step size over the teacher's.
        extent: The extent of the rollouts over the teacher's.
        end: The mean distance from a rollout's last pose to the nearest taught last pose.
        lag: The mean distance between a rollout and its demonstration at the same step.
    """

    stray: float
    near: float
    skip: float
    step: float
    extent: float
    end: float
    lag: float


def negative_log_likelihood(errors: np.ndarray, variances: np.ndarray) -> float:
    """Return the mean of -ln p (equation 5), in nats."""
    return float(0.5 * np.mean(np.log(2 * np.pi * variances) + np.square(errors) / variances))


def coverage(errors: np.ndarray, variances: np.ndarray) -> float:
    """Return the share of errors inside the predicted 95 % intervals."""
    return float(np.mean(np.abs(errors) <= Z95 * np.sqrt(variances)))


def roll_out(
    model: Model,
    sequences: Sequence[np.ndarray],
    *,
    cyclic: bool,
    rng: np.random.Generator,
    own_states: bool = False,
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Run the closed loop RUNS times, from the first rows of `sequences` in turn.

    Sensed channels replay the sequence's own. A one-shot run is as long as its sequence, and a
    cyclic one CYCLIC_STEPS. With `own_states`, the sequences are those that the model learned from.

    Returns:
        Each rollout, first row included, and the sequence that it set out from.
    """
    chosen = np.arange(RUNS) * len(sequences) // RUNS
    sources = [sequences[index] for index in chosen.tolist()]
    lengths = [CYCLIC_STEPS + 1 if cyclic else len(source) for source in sources]
    replayed = np.array([np.resize(source, (max(lengths), source.shape[1])) for source in sources])
    replayed[:, 1:] = sample(
        model,
        steps=max(lengths) - 1,
        rng=rng,
        start=replayed[:, 0],
        sensed=replayed[:, 1:],
        sequence=chosen if own_states else None,
    ).values
    return [rows[:length] for rows, length in zip(replayed, lengths, strict=True)], sources


def compare(
    model: Model,
    rollouts: Sequence[np.ndarray],
    sources: Sequence[np.ndarray],
    taught: Sequence[np.ndarray],
    *,
    scaled: bool = True,
) -> ClosedLoop:
    """Measure what `roll_out` returned against the `taught` sequences, on the driven channels."""
    rollouts, sources, taught = (
        driven_poses(model, each, scaled=scaled) for each in (rollouts, sources, taught)
    )
    pairs = list(zip(rollouts, sources, strict=True))
    size = extent(sources)
    ends = [np.array([rows[-1] for rows in each]) for each in (rollouts, taught)]
    apart = [np.linalg.norm(a[: len(b)] - b[: len(a)], axis=1).mean() for a, b in pairs]
    stray, near = np.quantile(distances(np.vstack(rollouts), np.vstack(taught)), STRAY_AND_NEAR)
    return ClosedLoop(
        stray=stray / size,
        near=near / size,
        skip=np.mean([distances(b[:: len(b) // 200 + 1], a).mean() for a, b in pairs]) / size,
        step=step_size(rollouts) / step_size(sources),
        extent=extent(rollouts) / size,
        end=distances(*ends).mean() / size,
        lag=np.mean(apart) / size,
    )


def driven_poses(
    model: Model, sequences: Sequence[np.ndarray], *, scaled: bool = True
) -> list[np.ndarray]:
    """Return the driven channels of each sequence, in scaled units or in the data's own."""
    driven = np.isin(model.channels, model.driven)
    return [(model.scaling.scale(rows) if scaled else rows)[:, driven] for rows in sequences]
