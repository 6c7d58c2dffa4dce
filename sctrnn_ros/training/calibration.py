"""Fitting the predicted variance, and the smoothness of the noise, to the errors on real steps."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sctrnn_ros.evaluation.measures import LEAST_VARIANCE, Z95
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.readout import MAX_ORDER, Readout, autoregress, garch, shared_deviation
from sctrnn_ros.tapping.tapping import Tap
from sctrnn_ros.training.cyclic_blending import WHITE
from sctrnn_ros.training.training_set import TrainingSet

CEILING_QUANTILE = 0.995
"""Off the taught path exp(u) can grow without bound, so it is capped near the most seen on it."""

FLOORS = np.geomspace(1e-2, 1e2, 9)
"""The floors tried, relative to the typical predicted variance."""

FREEDOM = 5
"""The degrees of freedom of Student's t, under which a few jerks do not decide a fit."""

TIMING_NOISES = (0.0, *np.geomspace(1e-4, 2, 25).tolist())

VOLATILITIES = (0.0, 0.05, 0.1, 0.2)
"""Those tried. With more, rollouts would come in jolts, and be rougher than the teacher."""

STEPS_PER_LAG = 6
"""The autoregression has a lag for so many steps of the motion's time scale, and two at least.
With more, rollouts would vary more than the teacher."""

LEAST_UNEXPLAINED = 1e-6
"""Lags past the second may not leave less than this share of the variance. Data with no noise at
all would get a filter so sharp that the least disturbance makes it ring."""


class _Run(NamedTuple):
    """The network's own predictions of one sequence, in scaled units."""

    inputs: np.ndarray
    outputs: np.ndarray
    variance_units: np.ndarray
    targets: np.ndarray


def calibrate(model: Model, training_set: TrainingSet, *, blended: bool = False) -> Model:
    """Return the model with the readout and the timing noise that fit the training set.

    Each target gets the floor and the autoregression of greatest likelihood, and the gain at which
    its 95 % intervals cover 95 % of the steps. It may get volatility too. But a network that was
    not trained on `blended` rows, and whose errors are white, has the right variance as it is.
    """
    runs = [_run(model, training_set, *each) for each in training_set.sequences.items()]
    units = np.concatenate([run.variance_units for run in runs])
    ones = np.ones(units.shape[1])
    ceiling = np.quantile(units, CEILING_QUANTILE, axis=0)
    bare = replace(model.readout, ceiling=ceiling, gain=ones, floor=0 * ones, volatility=0 * ones)
    # A target's past errors are known only if the tapping reads that target's past.
    now = model.tapping.targets[0].offset
    reads_own_past = [
        tap.offset == now and Tap(tap.channel, now - 1) in model.tapping.inputs
        for tap in model.tapping.targets
    ]

    readout = replace(bare, floor=_fit_floor(bare, runs))
    predictions = [(run.targets, *readout(*run[:3])) for run in runs]
    scores = [(targets - mean) / np.sqrt(variance) for targets, mean, variance in predictions]
    order = int(
        np.clip(min(training_set.time_scale, max(map(len, scores))) / STEPS_PER_LAG, 2, MAX_ORDER)
    )
    correlations = _burg(scores, [variance for *_, variance in predictions], order)
    readout = replace(readout, correlations=correlations * reads_own_past)
    errors, variances = _errors(replace(model, readout=readout), runs)
    allowed = reads_own_past & (blended | (readout.correlations[0] > WHITE))
    volatility, gain = _fit_garch((errors**2 + LEAST_VARIANCE) / variances, allowed=allowed)
    readout = replace(readout, volatility=volatility, gain=gain, floor=gain * readout.floor)
    model = replace(model, readout=readout)
    return replace(model, timing_noise=_timing_noise(model, runs))


def _run(model: Model, training_set: TrainingSet, sequence: int, rows: np.ndarray) -> _Run:
    inputs, targets = training_set.supervised(rows)
    states = model.weights.unroll(model.initial_state(sequence), inputs)
    return _Run(inputs, *model.weights.read_out(states), targets)


def _errors(model: Model, runs: Sequence[_Run]) -> np.ndarray:
    """Return the errors and the variances of `predict`, with the runs end to end."""
    parts = []
    for run in runs:
        mean, variance = model.readout(*run[:3])
        trend, variance = autoregress(model.readout, run.targets - mean, variance)
        parts.append([run.targets - mean - trend, variance])
    return np.concatenate(parts, axis=1)


def _fit_floor(bare: Readout, runs: Sequence[_Run]) -> np.ndarray:
    """Return each target's floor of greatest likelihood, before the autoregression.

    What that leaves of a fast recording's errors is the encoder's rounding, which is the same
    everywhere. A floor that was fitted to it would keep rollouts loose where the teacher was exact.
    """
    inputs, outputs, units, targets = map(np.concatenate, zip(*runs, strict=True))
    mean, variances = bare(inputs, outputs, units)
    squares = (targets - mean) ** 2 + LEAST_VARIANCE
    floors = FLOORS[:, None] * np.exp(np.log(variances + LEAST_VARIANCE).mean(axis=0))
    costs = [_student_cost(squares, variances + floor) for floor in floors]
    return np.choose(np.argmin(costs, axis=0), floors)


def _burg(
    sequences: Sequence[np.ndarray], variances: Sequence[np.ndarray], order: int
) -> np.ndarray:
    """Return each column's partial autocorrelations by Burg's method, with Student's weights.

    Steps count by their variance. Where there is next to none, the errors are the network's own
    small bias, which says nothing about the teacher's noise.
    """
    pairs, found, tiny = [(rows, rows) for rows in sequences], [], np.finfo(float).tiny
    for lag in range(1, order + 1):
        pairs = [(forward[1:], backward[:-1]) for forward, backward in pairs]
        forward, backward = map(np.concatenate, zip(*pairs, strict=True))
        energy = forward**2 + backward**2
        weights = np.concatenate([each[lag:] for each in variances])
        weights /= 1 + energy / (FREEDOM * np.median(energy, axis=0) + LEAST_VARIANCE)
        total = (weights * energy).sum(axis=0) * (1 + 1e-9) + tiny
        found.append(share := 2 * (weights * forward * backward).sum(axis=0) / total)
        pairs = [(f - share * b, b - share * f) for f, b in pairs]
    kept = np.cumprod(1 - np.square(found), axis=0) > LEAST_UNEXPLAINED
    kept[:2] = True
    return found * kept


def _fit_garch(squares: np.ndarray, *, allowed: np.ndarray) -> np.ndarray:
    """Return each column's volatility by the Bayesian information criterion, and its gain."""
    fits = []
    for volatility in np.outer(VOLATILITIES, allowed):
        factors = np.ones_like(squares)
        for _ in range(7 if volatility.any() else 1):
            gain = np.quantile(squares / factors, 0.95, axis=0) / Z95**2
            factors = garch(volatility, squares / gain)
        cost = _student_cost(squares, factors)
        penalty = (volatility > 0) * np.log(len(squares)) / len(squares)
        fits.append([cost + penalty, volatility, gain])
    table = np.array(fits)
    return table[table[:, 0].argmin(axis=0), 1:, np.arange(len(allowed))].T


def _student_cost(squares: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Return twice the mean negative log-likelihood of each column, at its most likely gain."""
    squares = squares / variances
    scale = np.median(squares, axis=0)
    for _ in range(10):
        scale = np.mean(squares * (FREEDOM + 1) / (FREEDOM + squares / scale), axis=0)
    surprise = (FREEDOM + 1) * np.log1p(squares / (FREEDOM * scale))
    return np.mean(np.log(scale * variances) + surprise, axis=0)


def _timing_noise(model: Model, runs: Sequence[_Run]) -> float:
    """Return the timing noise under which the errors are most likely.

    In standard deviations, they have the covariance diag(1 - s^2) + s s^T, with s the shared part.
    """
    errors, variance = _errors(model, runs)
    steps = np.concatenate([np.diff(run.targets, axis=0, prepend=run.targets[:1]) for run in runs])
    scores = errors / np.sqrt(variance)

    def cost(timing_noise: float) -> float:
        shared = shared_deviation(timing_noise, steps - errors, variance) / np.sqrt(variance)
        own = 1 - shared**2
        along = 1 + np.sum(shared**2 / own, axis=1)
        squares = (
            np.sum(scores**2 / own, axis=1) - np.sum(shared * scores / own, axis=1) ** 2 / along
        )
        surprise = (FREEDOM + scores.shape[1]) * np.log1p(squares / FREEDOM)
        return np.sum(np.log(own).sum(axis=1) + np.log(along) + surprise)

    return min(TIMING_NOISES, key=cost)
