"""Fitting the predicted variance, and the smoothness of the noise, to the errors on real steps."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sctrnn_ros.data.motion import step_size
from sctrnn_ros.evaluation.fidelity import roll_out
from sctrnn_ros.evaluation.measures import LEAST_VARIANCE, Z95
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.readout import autoregress, shared_deviation
from sctrnn_ros.network.stepper import why_open
from sctrnn_ros.tapping.tapping import Tap
from sctrnn_ros.training.holdout import HeldOut
from sctrnn_ros.training.training_set import TrainingSet

CEILING_QUANTILE = 0.995
"""Off the taught path exp(u) can grow without bound, so it is capped near the most seen on it."""

FLOORS = np.geomspace(1e-2, 1e2, 9)
"""The floors tried, relative to the typical predicted variance."""

FREEDOM = 5
"""The degrees of freedom of Student's t, under which a few jerks do not decide a fit."""

TIMING_NOISES = (0.0, *np.geomspace(1e-4, 2, 25).tolist())

NEARLY_RIGHT = 1.2
"""A variance that is too small by less covers 92 %, and learning the held-out steps mends that."""

ROUGHEST = 1.2
"""The rollouts' acceleration over the teacher's, past which a person sees the arm tremble."""

MOST_VOLATILITY = 0.9
"""With more, nearly all of the variance would come in rare jolts."""


class _Run(NamedTuple):
    """The network's own predictions of one sequence, in scaled units."""

    inputs: np.ndarray
    outputs: np.ndarray
    variance_units: np.ndarray
    targets: np.ndarray


def calibrate(model: Model, training_set: TrainingSet) -> Model:
    """Return the model with the readout and the timing noise that fit the training set.

    Each target gets the floor and the autoregression of greatest likelihood, and the gain at which
    its 95 % intervals cover 95 % of the steps.
    """
    runs = [_run(model, training_set, *each) for each in training_set.sequences.items()]
    units = np.concatenate([run.variance_units for run in runs])
    ones = np.ones(units.shape[1])
    ceiling = np.quantile(units, CEILING_QUANTILE, axis=0)
    bare = replace(model.readout, ceiling=ceiling, gain=ones, floor=LEAST_VARIANCE * ones)
    typical = np.exp(np.log(bare.span**2 * units + LEAST_VARIANCE).mean(axis=0))
    # A target's past errors are known only if the tapping reads that target's past.
    now = model.tapping.targets[0].offset
    reads_own_past = [
        tap.offset == now and Tap(tap.channel, now - 1) in model.tapping.inputs
        for tap in model.tapping.targets
    ]

    fits = []
    for floor in FLOORS[:, None] * typical:
        readout = replace(bare, floor=floor)
        predictions = [(run.targets, *readout(*run[:3])) for run in runs]
        scores = [(targets - mean) / np.sqrt(variance) for targets, mean, variance in predictions]
        readout = replace(
            readout,
            correlations=_burg(scores, [variance for *_, variance in predictions]) * reads_own_past,
        )
        errors, variances = _errors(replace(model, readout=readout), runs)
        squares = (errors**2 + LEAST_VARIANCE) / variances
        cost = _student_cost(squares) + np.log(variances).mean(axis=0)
        fits.append(
            [cost, np.quantile(squares, 0.95, axis=0) / Z95**2, floor, *readout.correlations]
        )
    table = np.array(fits)
    _, gain, floor, *correlations = table[table[:, 0].argmin(axis=0), :, np.arange(len(ones))].T
    readout = replace(bare, gain=gain, floor=gain * floor, correlations=np.array(correlations))
    model = replace(model, readout=readout)
    return replace(model, timing_noise=_timing_noise(model, runs))


def optimism(model: Model, training_set: TrainingSet, held_out: Sequence[HeldOut]) -> float:
    """Return the factor by which a calibrated model's variance is too small for unseen steps."""
    columns = [model.channels.index(tap.channel) for tap in model.tapping.targets]
    scored = training_set.moving[columns] | ~training_set.moving[columns].any()
    squares = []
    for sequence, rows, first in held_out:
        errors, variances = _errors(model, [_run(model, training_set, sequence, rows)])
        squares.append((errors**2 / variances)[min(first, len(errors) - 1) :, scored])
    factor = float(np.quantile(np.concatenate(squares), 0.95)) / Z95**2
    return factor if factor > NEARLY_RIGHT else 1.0


def widen(model: Model, factor: float) -> Model:
    """Return the model with its variance multiplied by `factor`."""
    readout = model.readout
    widened = replace(readout, gain=factor * readout.gain, floor=factor * readout.floor)
    return replace(model, readout=widened, timing_noise=model.timing_noise * factor**0.5)


def temper(model: Model, training_set: TrainingSet, rng: np.random.Generator) -> Model:
    """Give the noise volatility if rollouts are much rougher than the teacher.

    A Gaussian that covers a person's sudden starts shakes the arm between them. Volatility v keeps
    the variance, and lowers the mean size of the noise by the factor exp(-v^2 / 2).
    """
    smooth = training_set.moving & ~training_set.is_switch
    if why_open(model.tapping, model.channels, model.sensed) or not smooth.any():
        return model
    shown = list(training_set.sequences.values())
    groups, _ = roll_out(model, training_set.alignment.template, shown, rng)
    ours, theirs = (
        step_size([model.scaling.scale(rows)[:, smooth] for rows in each], order=2)
        for each in ([run for runs in groups for run in runs], shown)
    )
    excess = max(1.0, ours / (ROUGHEST * theirs or 1))
    return replace(model, volatility=min(MOST_VOLATILITY, float(np.sqrt(2 * np.log(excess)))))


def _run(model: Model, training_set: TrainingSet, sequence: int, rows: np.ndarray) -> _Run:
    inputs, targets = training_set.supervised(rows)
    states = model.weights.unroll(model.initial_state(sequence), inputs)
    return _Run(inputs, *model.weights.read_out(states), targets)


def _errors(model: Model, runs: Sequence[_Run]) -> np.ndarray:
    """Return the errors and the variances of `predict`, with the runs end to end."""
    parts = []
    for run in runs:
        mean, variance = model.readout(*run[:3])
        trend, variance = autoregress(model.readout.correlations, run.targets - mean, variance)
        parts.append([run.targets - mean - trend, variance])
    return np.concatenate(parts, axis=1)


def _burg(sequences: Sequence[np.ndarray], variances: Sequence[np.ndarray]) -> np.ndarray:
    """Return each column's two partial autocorrelations by Burg's method, with Student's weights.

    Steps count by their variance. Where there is next to none, the errors are the network's own
    small bias, which says nothing about the teacher's noise.
    """
    pairs, found, tiny = [(rows, rows) for rows in sequences], [], np.finfo(float).tiny
    for lag in (1, 2):
        pairs = [(forward[1:], backward[:-1]) for forward, backward in pairs]
        forward, backward = map(np.concatenate, zip(*pairs, strict=True))
        energy = forward**2 + backward**2
        weights = np.concatenate([each[lag:] for each in variances])
        weights /= 1 + energy / (FREEDOM * np.median(energy, axis=0) + LEAST_VARIANCE)
        total = (weights * energy).sum(axis=0) * (1 + 1e-9) + tiny
        found.append(share := 2 * (weights * forward * backward).sum(axis=0) / total)
        pairs = [(f - share * b, b - share * f) for f, b in pairs]
    return np.array(found)


def _student_cost(squares: np.ndarray) -> np.ndarray:
    """Return twice the mean negative log-likelihood of each column, at its most likely scale."""
    scale = np.median(squares, axis=0)
    for _ in range(10):
        scale = np.mean(squares * (FREEDOM + 1) / (FREEDOM + squares / scale), axis=0)
    return np.log(scale) + (FREEDOM + 1) * np.log1p(squares / (FREEDOM * scale)).mean(axis=0)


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
