"""SOAP (Vyas et al. 2024): Adam in the eigenbasis of Shampoo's factors.

A recurrent network's gradient is strongly correlated along both axes of its weight matrix. Rotating
those correlations away before Adam rescales reaches in thousands of steps what momentum needs
hundreds of thousands for.
"""

from typing import NamedTuple

import numpy as np

from sctrnn_ros.network.fused.compiler import compiled
from sctrnn_ros.network.fused.packed import Packed

MEAN_DECAY, SQUARE_DECAY = 0.95, 0.99
REFRESH_STEPS = 20


class _Block(NamedTuple):
    """What SOAP remembers about an (m, n) block of weights."""

    left: np.ndarray  # (m, m): the running mean of G G^T
    right: np.ndarray  # (n, n): of G^T G
    left_basis: np.ndarray
    right_basis: np.ndarray
    mean: np.ndarray  # (m, n): of G, in those bases
    square: np.ndarray  # (m, n): of its square


class Soap:
    """SOAP on the context weights and on the output weights, and plain Adam on the rest.

    Attributes:
        memory: Every array that carries over from one step to the next.
    """

    def __init__(self, parameters: Packed, gradient: Packed, *, targets: int, decay: float) -> None:
        """`decay` adds decay * w^2 / 2 to the loss for each weight, biases apart."""
        units = parameters.states.shape[1]
        places = np.s_[:, :units], np.s_[: units + 1, units : units + 2 * targets]
        self._blocks = []
        for place in places:
            weights = parameters.matrix[place]
            decays = np.full(len(weights), decay, np.float32)
            decays[units] = 0
            self._blocks.append((_blank(*weights.shape), weights, gradient.matrix[place], decays))
        self._parameters = parameters
        plain = [(parameters.states, gradient.states)]
        if len(parameters.log_tau):
            plain.append((parameters.log_tau[None], gradient.log_tau[None]))
        self._plain = [(x, slope, np.zeros((2, *x.shape), np.float32)) for x, slope in plain]
        self.memory = [moments for *_, moments in self._plain]
        for block, *_ in self._blocks:
            self.memory += block

    def step(self, number: int, rate: float) -> None:
        """Take step `number`, counted from 1, down the current gradient."""
        rate *= (1 - SQUARE_DECAY**number) ** 0.5 / (1 - MEAN_DECAY**number)
        for block, weights, gradient, decays in self._blocks:
            _step_block(block, weights, gradient, decays, rate)
            if number % REFRESH_STEPS == 1:
                _refresh(block)
        for values, gradient, moments in self._plain:
            _step_plain(values, gradient, moments, rate)
        if len(self._parameters.log_tau):
            self._parameters.bound_tau()


def _blank(rows: int, columns: int) -> _Block:
    factors = [np.zeros((n, n)) for n in (rows, columns)]
    arrays = (*factors, np.eye(rows), np.eye(columns), *np.zeros((2, rows, columns)))
    return _Block(*(array.astype(np.float32) for array in arrays))


def _refresh(block: _Block) -> None:
    """Move to the factors' present eigenbases, and carry the mean gradient over."""
    mean = block.left_basis @ block.mean @ block.right_basis.T
    block.left_basis[:] = np.linalg.eigh(block.left)[1]
    block.right_basis[:] = np.linalg.eigh(block.right)[1]
    block.mean[:] = block.left_basis.T @ mean @ block.right_basis


@compiled
def _step_block(
    block: _Block, weights: np.ndarray, gradient: np.ndarray, decays: np.ndarray, rate: float
) -> None:
    rows, columns = weights.shape
    slope = np.empty((rows, columns), np.float32)
    for i in range(rows):
        for j in range(columns):
            slope[i, j] = gradient[i, j] + decays[i] * weights[i, j]
    _blend(block.left, slope @ slope.T)
    _blend(block.right, slope.T @ slope)
    rotated = block.left_basis.T @ slope @ block.right_basis
    _adam(rotated, block.mean, block.square)
    change = block.left_basis @ rotated @ block.right_basis.T
    for i in range(rows):
        for j in range(columns):
            weights[i, j] -= np.float32(rate) * change[i, j]


@compiled
def _step_plain(values: np.ndarray, gradient: np.ndarray, moments: np.ndarray, rate: float) -> None:
    _adam(gradient, moments[0], moments[1])
    for i in range(len(values)):
        for j in range(values.shape[1]):
            values[i, j] -= np.float32(rate) * gradient[i, j]


@compiled
def _blend(average: np.ndarray, newest: np.ndarray) -> None:
    for i in range(len(average)):
        for j in range(average.shape[1]):
            average[i, j] += np.float32(1 - SQUARE_DECAY) * (newest[i, j] - average[i, j])


@compiled
def _adam(slope: np.ndarray, mean: np.ndarray, square: np.ndarray) -> None:
    """Update the running moments, and replace `slope` with Adam's direction."""
    for i in range(len(slope)):
        for j in range(slope.shape[1]):
            mean[i, j] += np.float32(1 - MEAN_DECAY) * (slope[i, j] - mean[i, j])
            square[i, j] += np.float32(1 - SQUARE_DECAY) * (
                slope[i, j] * slope[i, j] - square[i, j]
            )
            slope[i, j] = mean[i, j] / (np.sqrt(square[i, j]) + np.float32(1e-12))
