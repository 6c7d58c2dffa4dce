"""From the output and variance units to a prediction."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

Array = Any
"""NumPy's or torch's."""

MOST_SHARED = 0.95
"""The largest share of a channel's standard deviation that timing may account for."""

MAX_ORDER = 16
"""Of the autoregression. It takes so many steps of a fast recording to tell the teacher's slow
errors from the encoder's rounding."""

PERSISTENCE = 0.9
"""GARCH's alpha + beta. A burst of errors is forgotten in some ten steps."""

MEMORY = 300
"""The steps after which it is below the rounding error."""

LARGEST_SQUARE = 100.0
"""An error counts as ten standard deviations at most, which bounds the variance."""

INFLATION_STEPS = 12
INFLATION_ABOVE = 1.8


@dataclass(frozen=True, kw_only=True, eq=False)
class Readout:
    """The mean and variance of D targets, in scaled units, from I inputs x and the units y and v.

        mean = x carry + span y
        variance = gain span^2 min(v, ceiling) + floor

    With no carry and a span of 1, the mean is the paper's. A motion that takes many steps hardly
    changes in one, and a network that must rebuild the pose through two layers of tanh errs by more
    than the step itself. So most of each input may be carried over, leaving the network the rest.

    Attributes:
        correlations: Shape (P, D): the partial autocorrelations of the errors of that mean, at
            lags 1 to P. They are 0 for the paper's white noise. See `autoregression`.
        volatility: Shape (D,): how much a large error widens the next steps. With 0, the variance
            is the network's alone. See `garch_step`.
    """

    carry: np.ndarray  # (I, D)
    span: np.ndarray  # (D,), as are the next three
    ceiling: np.ndarray
    gain: np.ndarray
    floor: np.ndarray
    correlations: np.ndarray
    volatility: np.ndarray

    def __call__(
        self, inputs: np.ndarray, outputs: np.ndarray, variance_units: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean and the variance, before the autoregression."""
        capped = np.minimum(variance_units, self.ceiling)
        return (
            inputs @ self.carry + self.span * outputs,
            self.gain * self.span**2 * capped + self.floor,
        )


def autoregression(correlations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the coefficients a, (P + 1, P, D), and the factors, (P + 1, D), after 0 to P steps.

    A teacher who is off the mean was off it a step ago. With z the error in standard deviations,
    z(t) is predicted as a1 z(t-1) + ... + aP z(t-P), and its variance is multiplied by the factor.
    Noise that is drawn about this prediction is as smooth as the teacher's (Durbin-Levinson).
    """
    order = len(correlations)
    coefficients = np.zeros((order + 1, *correlations.shape))
    for known, correlation in enumerate(correlations):
        before = coefficients[known, :known]
        coefficients[known + 1, : known + 1] = [*(before - correlation * before[::-1]), correlation]
    unexplained = np.vstack([1 - correlations**2, np.ones(correlations.shape[1])])
    return coefficients, 1 / np.cumprod(unexplained[::-1], axis=0)[::-1]


def garch_step(volatility: Array, factor: Array, squares: Array) -> Array:
    """Return the next factor h on the variance, by GARCH(1, 1) (Bollerslev 1986).

        h <- 1 + alpha (e^2 - 1) + beta (h - 1)

    A person holds still and then starts suddenly, so large errors come together. Noise of one size
    that covered the starts would shake the arm between them. `squares` are the last e^2, in units
    of the variance without h, whose mean is 1. Alpha is the `volatility`.
    """
    surplus = squares.clip(max=LARGEST_SQUARE) - 1
    return 1 + volatility * surplus + (PERSISTENCE - volatility) * (factor - 1)


def garch(volatility: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Return the factor at each step of a sequence, shape (T, D), as a linear filter."""
    factors = np.ones_like(squares)
    for column in np.flatnonzero(volatility):
        alpha, surplus = volatility[column], squares[:-1, column].clip(max=LARGEST_SQUARE) - 1
        memory = alpha * (PERSISTENCE - alpha) ** np.arange(MEMORY)
        factors[1:, column] += np.convolve(np.append(surplus, 0), memory)[: len(surplus)]
    return factors


def autoregress(
    readout: Readout, errors: np.ndarray, variances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return what past errors add to each mean of a sequence, (T, D), and the variances."""
    deviations, order = np.sqrt(variances), len(readout.correlations)
    coefficients, factors = autoregression(readout.correlations)
    known = np.arange(len(errors)).clip(max=order)
    scores = np.pad(errors / deviations, ((order, 0), (0, 0)))
    expected = sum(
        coefficients[known, lag] * scores[order - lag - 1 : -lag - 1] for lag in range(order)
    )
    trends, variances = deviations * expected, factors[known] * variances
    return trends, variances * garch(readout.volatility, (errors - trends) ** 2 / variances)


def shared_deviation(timing_noise: float, step: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Return the part of each standard deviation that comes from being early or late.

    A teacher's timing varies more than their path, and that error moves all channels at once, along
    the predicted `step`. Drawn for each channel apart, it would throw a rollout off the path.
    """
    limit = MOST_SHARED * np.sqrt(variance)
    return np.clip(timing_noise * step, -limit, limit)


def variance_inflation(errors: np.ndarray, variances: np.ndarray, delay: int) -> np.ndarray:
    """Return format 1's factor on each variance, from the errors known `delay` steps before it.

    It is 1 until their running mean square passes INFLATION_ABOVE variances.
    """
    known = np.concatenate([np.ones((1 + delay, *errors.shape[1:])), errors**2 / variances])
    recent = accumulate(known, lambda mean, new: mean + (new - mean) / INFLATION_STEPS)
    return np.maximum(1, np.array(list(recent))[: len(errors)] + 1 - INFLATION_ABOVE)
