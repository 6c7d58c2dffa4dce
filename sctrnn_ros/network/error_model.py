"""How large a network's errors are, how smooth, and whether they come in bursts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any
"""NumPy's or torch's."""

MAX_ORDER = 16
"""Of the autoregression. It takes so many steps of a fast recording to tell the teacher's slow
errors from the encoder's rounding."""


@dataclass(frozen=True, kw_only=True, eq=False)
class ErrorModel:
    """The errors of D predictions. Where the network's own variance is v, theirs is gain v + floor.

    Attributes:
        gain: Shape (D,).
        floor: Shape (D,).
        correlations: Shape (P, D): their partial autocorrelations at lags 1 to P. They are 0 for
            the paper's white noise. See `autoregression`.
        volatility: Shape (D,): how much a large error widens the next steps. See `garch_step`.
        persistence: The share of that widening which is left after a step.
    """

    gain: np.ndarray
    floor: np.ndarray
    correlations: np.ndarray
    volatility: np.ndarray
    persistence: float = 0.9

    @classmethod
    def white(cls, count: int) -> "ErrorModel":
        """Return errors that have just the network's own variance."""
        zeros = np.zeros(count)
        return cls(gain=zeros + 1, floor=zeros, correlations=np.zeros((2, count)), volatility=zeros)

    def scaled(self, factor: float | np.ndarray) -> "ErrorModel":
        """Return errors whose variance is so many times as large."""
        return ErrorModel(**vars(self) | {"gain": factor * self.gain, "floor": factor * self.floor})

    def garch_step(self, volatility: Array, factor: Array, squares: Array) -> Array:
        """Return the next factor h on the variance, by GARCH(1, 1) (Bollerslev 1986).

            h <- 1 + volatility (e^2 - 1) + (persistence - volatility) (h - 1)

        A person holds still and then starts suddenly, so large errors come together. `squares` are
        the last e^2, in units of the variance without h. Ten standard deviations count at most.
        """
        surplus = squares.clip(max=100) - 1
        return 1 + volatility * surplus + (self.persistence - volatility) * (factor - 1)

    def garch(self, squares: np.ndarray, memory: int = 400) -> np.ndarray:
        """Return that factor at each step of a sequence, shape (T, D). Its recursion is linear."""
        factors, ones = np.ones_like(squares), np.ones(1)
        for column in np.flatnonzero(self.volatility):
            alpha = self.volatility[column]
            kicks = self.garch_step(alpha, ones, squares[:, column]) - 1
            decay = (self.persistence - alpha) ** np.arange(min(memory, len(kicks)))
            factors[1:, column] += np.convolve(kicks, decay)[: len(kicks) - 1]
        return factors

    def filter(self, errors: np.ndarray, variances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return what past errors add to each mean of a sequence, and the variance of the rest.

        Args:
            errors: Shape (T, D): of the network's means.
            variances: Shape (T, D): the network's own.
        """
        variances = self.gain * variances + self.floor
        deviations, order = np.sqrt(variances), len(self.correlations)
        coefficients, factors = autoregression(self.correlations)
        known = np.arange(len(errors)).clip(max=order)
        scores = np.pad(errors / deviations, ((order, 0), (0, 0)))
        expected = np.zeros_like(errors)
        for lag in range(order):
            expected += coefficients[known, lag] * scores[order - lag - 1 : -lag - 1]
        trends, variances = deviations * expected, factors[known] * variances
        return trends, variances * self.garch((errors - trends) ** 2 / variances)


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


def shared_deviation(timing_noise: float, step: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Return the part of each standard deviation that comes from being early or late.

    A teacher's timing varies more than their path, and that error moves all channels at once, along
    the predicted `step`. Drawn for each channel apart, it would throw a rollout off the path. It
    accounts for 95 % of a standard deviation at most.
    """
    limit = 0.95 * np.sqrt(variance)
    return np.clip(timing_noise * step, -limit, limit)
