"""Fitting an `ErrorModel` to a network's errors. Student's t keeps a few jerks from deciding."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from sctrnn_ros.evaluation.measures import Z95
from sctrnn_ros.network.error_model import ErrorModel, autoregression, shared_deviation

FREEDOM = 5
"""The degrees of freedom of Student's t."""

LEAST = 1e-14
"""The least variance, as a share of the squared range: single precision resolves no less."""

Runs = Sequence[tuple[np.ndarray, np.ndarray]]
"""The errors and the network's own variances of each sequence, both (T, D), in scaled units."""


def fit_noise(runs: Runs, *, has_past: np.ndarray, ripple: float = 0.0) -> ErrorModel:
    """Return the closed loop's noise: a Gaussian autoregression of order 2.

    Its mean absolute value is the errors'. Their variance would be that of a few sudden starts, and
    a rollout would shake all through a pause.

    Args:
        runs: The errors.
        has_past: Shape (D,): whose past errors are known when the next is predicted.
        ripple: For a network that reads its phase, the steps over which its own mean ripples. That
            is none of the teacher's roughness, and is smoothed away. Such a mean does not follow
            the errors, so they are sized as they add up, and not by their innovations.
    """
    model = _autoregressive(runs, order=2, has_past=has_past, ripple=ripple)
    if ripple:
        errors, variances = map(np.concatenate, zip(*runs, strict=True))
        variances = (variances + model.floor) * autoregression(model.correlations)[1][0]
    else:
        errors, variances = innovations(model, runs)
    ratio = np.sqrt(errors**2 + LEAST).sum(axis=0) / np.sqrt(variances).sum(axis=0)
    return model.scaled(np.pi / 2 * ratio**2)


def fit_intervals(
    runs: Runs,
    *,
    order: int,
    has_past: np.ndarray,
    is_volatile: bool,
    least_floor: float = 0.0,
    volatilities: Sequence[float] = (0.1, 0.2),
    persistence: float = 0.97,
) -> ErrorModel:
    """Return the likeliest floor, autoregression and volatility, at a gain that covers 95 %.

    Args:
        runs: The errors.
        order: Of the autoregression.
        has_past: Shape (D,): whose past errors are known when the next is predicted.
        is_volatile: Whether errors that are white may have a volatility. The network's own variance
            of white noise, as in the paper, is otherwise right as it is.
        least_floor: As a share of the network's mean variance.
        volatilities: Those to choose from. None is 0, as a new teacher may err more than the last.
        persistence: Of the volatility.
    """
    model = _autoregressive(runs, order=order, has_past=has_past, least_floor=least_floor)
    model = replace(model, persistence=persistence)
    errors, variance = innovations(model, runs)
    squares = (errors**2 + LEAST) / variance

    fits = []
    is_smooth = model.correlations[0] > 0.5
    for volatility in np.outer(volatilities, has_past & (is_volatile | is_smooth)):
        factors = np.ones_like(squares)
        for _ in range(7 if volatility.any() else 1):
            gain = np.quantile(squares / factors, 0.95, axis=0) / Z95**2
            factors = replace(model, volatility=volatility).garch(squares / gain)
        penalty = (volatility > 0) * np.log(len(squares)) / len(squares)  # Schwarz's criterion.
        fits.append([_student_cost(squares, factors) + penalty, volatility, gain])
    table = np.array(fits)
    volatility, gain = table[table[:, 0].argmin(axis=0), 1:, np.arange(len(has_past))].T
    return replace(model, volatility=volatility, gain=gain, floor=gain * model.floor)


def innovations(model: ErrorModel, runs: Runs) -> np.ndarray:
    """Return the errors that the autoregression leaves, and their variances, end to end."""
    parts = []
    for errors, variances in runs:
        trend, variance = model.filter(errors, variances)
        parts.append([errors - trend, variance])
    return np.concatenate(parts, axis=1)


def fit_timing_noise(errors: np.ndarray, variance: np.ndarray, steps: np.ndarray) -> float:
    """Return the timing noise under which errors, (T, D), of these predicted `steps` are likeliest.

    In standard deviations, they have the covariance diag(1 - s^2) + s s^T, with s the shared part.
    """
    scores = errors / np.sqrt(variance)

    def cost(timing_noise: float) -> float:
        shared = shared_deviation(timing_noise, steps, variance) / np.sqrt(variance)
        own = 1 - shared**2
        along = 1 + np.sum(shared**2 / own, axis=1)
        squares = (
            np.sum(scores**2 / own, axis=1) - np.sum(shared * scores / own, axis=1) ** 2 / along
        )
        surprise = (FREEDOM + scores.shape[1]) * np.log1p(squares / FREEDOM)
        return np.sum(np.log(own).sum(axis=1) + np.log(along) + surprise)

    return min((0.0, *np.geomspace(1e-4, 2, 25).tolist()), key=cost)


def _autoregressive(
    runs: Runs, *, order: int, has_past: np.ndarray, least_floor: float = 0.0, ripple: float = 0.0
) -> ErrorModel:
    """Return the likeliest floor and autoregression, with a gain of 1."""
    errors, variance = map(np.concatenate, zip(*runs, strict=True))
    floor = np.maximum(_fit_floor(errors, variance), least_floor * variance.mean(axis=0))
    variances = [variance + floor for _, variance in runs]
    scores = [errors / np.sqrt(own) for (errors, _), own in zip(runs, variances, strict=True)]
    if ripple:
        scores = [gaussian_filter1d(each, ripple, axis=0, mode="nearest") for each in scores]
    correlations = _burg(scores, variances, order) * has_past
    return replace(ErrorModel.white(len(floor)), floor=floor, correlations=correlations)


def _fit_floor(errors: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Return each column's floor of greatest likelihood, before the autoregression.

    What that leaves of a fast recording's errors is the encoder's rounding, which is the same
    everywhere. A floor that was fitted to it would keep rollouts loose where the teacher was exact.
    """
    squares = errors**2 + LEAST
    usual = np.exp(np.log(np.where(variances > 0, variances, squares)).mean(axis=0))
    floors = np.geomspace(1e-2, 1e2, 9)[:, None] * (usual + LEAST)
    costs = [_student_cost(squares, variances + floor) for floor in floors]
    return np.choose(np.argmin(costs, axis=0), floors)


def _burg(
    sequences: Sequence[np.ndarray], variances: Sequence[np.ndarray], order: int
) -> np.ndarray:
    """Return each column's partial autocorrelations by Burg's method, with Student's weights.

    Steps count by their variance. Where there is next to none, the errors are the network's own
    small bias, which says nothing about the teacher's noise. Lags past the second may not leave
    less than a millionth of the variance: data with no noise would get a filter that rings.
    """
    pairs, found, tiny = [(rows, rows) for rows in sequences], [], np.finfo(float).tiny
    for lag in range(1, order + 1):
        pairs = [(forward[1:], backward[:-1]) for forward, backward in pairs]
        forward, backward = map(np.concatenate, zip(*pairs, strict=True))
        energy = forward**2 + backward**2
        weights = np.concatenate([each[lag:] for each in variances])
        weights /= 1 + energy / (FREEDOM * np.median(energy, axis=0) + LEAST)
        total = (weights * energy).sum(axis=0) * (1 + 1e-9) + tiny
        found.append(share := 2 * (weights * forward * backward).sum(axis=0) / total)
        pairs = [(f - share * b, b - share * f) for f, b in pairs]
    kept = np.cumprod(1 - np.square(found), axis=0) > 1e-6
    kept[:2] = True
    return found * kept


def _student_cost(squares: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Return twice the mean negative log-likelihood of each column, at its most likely gain."""
    squares = squares / variances
    scale = np.median(squares, axis=0)
    for _ in range(10):
        scale = np.mean(squares * (FREEDOM + 1) / (FREEDOM + squares / scale), axis=0)
    surprise = (FREEDOM + 1) * np.log1p(squares / (FREEDOM * scale))
    return np.mean(np.log(scale * variances) + surprise, axis=0)
