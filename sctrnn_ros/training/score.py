"""The one score that selection goes by: how well rollouts forecast held-out demonstrations.

The model follows a demonstration up to some step, and then runs on alone, several times, for as
long as the motion lasts. At each step ahead, their mean and variance forecast the demonstration.
The forecast gets the scaled continuous ranked probability score of Bolin and Wallin (2023),

    E|X - y| / E|X - X'| + ln(E|X - X'|) / 2.

It is proper, so neither too much noise nor too little can improve it. And it does not depend on
scale, so a millimetre where the teacher was exact weighs like a centimetre elsewhere.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import erf

from sctrnn_ros.data.motion import activity
from sctrnn_ros.network.generation import predict
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.rollout import Rollout
from sctrnn_ros.network.stepper import why_open
from sctrnn_ros.training.holdout import HeldOut
from sctrnn_ros.training.training_set import TrainingSet

RUNS = 8
FORECAST_STEPS = 4000
"""The steps of all forecasts together, which decides how many there are."""

SEED = 0
"""Every model meets the same noise, so that luck does not decide between them."""


def score(
    model: Model, training_set: TrainingSet, held_out: Sequence[HeldOut], *, whole: bool
) -> float:
    """Return the mean score, with equal weight on each doubling of the time ahead. Lower is better.

    A tapping that cannot close the loop is scored one step ahead. A network that was trained on
    `whole` sequences can set out only from their first rows.
    """
    busy = np.zeros(len(model.channels))
    poses = [rows[:, training_set.moving] for rows in training_set.sequences.values()]
    busy[training_set.moving] = activity(poses)
    busy[training_set.is_switch] = 0
    traces = [(predict(model, x.rows, sequence=x.sequence), x.first) for x in held_out]
    scores = [np.nanmean(np.concatenate([_crps(*trace[:3])[first:] for trace, first in traces]), 0)]
    if not why_open(model.tapping, model.channels, model.sensed):
        scores += list(_forecast(model, training_set, held_out, whole)[1:])
    table = np.nan_to_num(scores)
    return float(np.average(table, weights=np.outer(1 / np.arange(1, len(table) + 1), busy + 1e-6)))


def _forecast(
    model: Model, training_set: TrainingSet, held_out: Sequence[HeldOut], whole: bool
) -> np.ndarray:
    """Return the mean score at each number of steps ahead, shape (steps, C)."""
    ahead, rng = round(training_set.alignment.template.steps), np.random.default_rng(SEED)
    origins = [(each, step) for each in held_out for step in range(each.first, len(each.rows) - 1)]
    in_pieces = training_set.cyclic and not whole
    each_lasts = ahead if in_pieces else max(len(each.rows) for each in held_out)
    count = min(len(origins), max(RUNS, 2 * len(held_out), FORECAST_STEPS // each_lasts))
    chosen = [origins[index * len(origins) // count] for index in range(count)]
    # A piece is picked up one cycle earlier, and a one-shot motion rests after its end.
    begins = np.array([max(0, step - ahead) * in_pieces for _, step in chosen])
    alone = np.array([step for _, step in chosen]) - begins
    length = alone.max() + ahead + 1 if training_set.cyclic else round(1.5 * ahead) + 2
    truth = np.array(
        [
            each.rows[(begin + np.arange(length)).clip(max=len(each.rows) - 1)]
            for (each, _), begin in zip(chosen, begins, strict=True)
        ]
    )
    sequences = np.array([[each.sequence] for each, _ in chosen])
    rollout = Rollout(model, rng=rng, sequence=sequences)
    row = truth[:, :1].repeat(RUNS, axis=1)
    scores = np.empty((len(chosen), length - 1, truth.shape[-1]))
    for step in range(length - 1):
        guided = (step <= alone)[:, None]
        row = np.where(guided[..., None] | training_set.sensed, truth[:, None, step], row)
        row = rollout.step(row, guided=guided)
        mean, variance, _ = rollout.prediction
        spread = mean.var(axis=1, ddof=1) + variance.mean(axis=1)
        scores[:, step] = _crps(truth[:, step + 1], mean.mean(axis=1), spread)

    horizons = np.arange(length - 1) - alone[:, None]
    ends = [len(each.rows) - 1 if training_set.cyclic else np.inf for each, _ in chosen]
    known = (
        (horizons >= 0) & (horizons < ahead) & (np.arange(length - 1) < (ends - begins)[:, None])
    )
    totals = np.zeros((horizons[known].max() + 1, scores.shape[-1]))
    np.add.at(totals, horizons[known], scores[known])
    return totals / np.bincount(horizons[known])[:, None]


def _crps(values: np.ndarray, mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Return the scaled score of a Gaussian forecast, in closed form."""
    with np.errstate(divide="ignore", invalid="ignore"):
        z = (values - mean) / np.sqrt(2 * variance)
        miss = (np.sqrt(np.pi) * z * erf(z) + np.exp(-(z**2))) / np.sqrt(2)
        return miss + np.log(4 * variance / np.pi) / 4
