"""The learnable parameters, laid out as the kernel multiplies them."""

from typing import NamedTuple

import numpy as np

from sctrnn_ros.network.fused.simd import LANES, padded
from sctrnn_ros.network.weights import Weights

CACHE_LINE = 64


class Packed(NamedTuple):
    """Parameters, or their gradient. `kernel.py` draws the matrix."""

    matrix: np.ndarray  # (M + 1 + I, M + 2 D), padded to whole vectors
    states: np.ndarray  # (S + 1, M): each sequence's initial state, then their learned mean
    log_tau: np.ndarray  # (M,), or empty if the time constants are fixed

    def bound_tau(self) -> None:
        """Keep each time constant at one step or more. Below that, a unit overshoots its drive."""
        np.maximum(self.log_tau, 0, out=self.log_tau)


def aligned_zeros(shape: tuple[int, ...], dtype: type | np.dtype) -> np.ndarray:
    """Return zeros that start on a cache line, with a vector to spare after them."""
    size, item = int(np.prod(shape)), np.dtype(dtype).itemsize
    memory = np.zeros(size + LANES + CACHE_LINE // item, dtype)
    skip = -memory.ctypes.data % CACHE_LINE // item
    return memory[skip : skip + size].reshape(shape)


def pack(weights: Weights, dtype: type, *, learn_tau: bool = False) -> Packed:
    """Return a copy of the learnable parameters in the kernel's layout."""
    inputs, units = weights.input.shape
    width = units + len(weights.output_bias)
    matrix = aligned_zeros((units + 1 + inputs, padded(width)), dtype)
    matrix[:, :units] = np.vstack([weights.recurrent, weights.bias, weights.input])
    matrix[: units + 1, units:width] = np.vstack([weights.output, weights.output_bias])
    states = np.vstack([weights.initial_states, weights.initial_mean])
    log_tau = np.log(weights.tau) if learn_tau else np.empty(0)
    return Packed(matrix, states.astype(dtype), log_tau.astype(dtype))


def unpack(packed: Packed, *, tau: np.ndarray, targets: int) -> Weights:
    """Return a float64 copy of packed parameters, by name. `tau` serves if it is not learned."""
    matrix, states, log_tau = (array.astype(float) for array in packed)
    units = len(tau)
    context, outputs = matrix[:, :units], matrix[:, units : units + 2 * targets]
    return Weights(
        input=context[units + 1 :],
        recurrent=context[:units],
        bias=context[units],
        output=outputs[:units],
        output_bias=outputs[units],
        tau=np.exp(log_tau) if len(log_tau) else tau,
        initial_states=states[:-1],
        initial_mean=states[-1],
    )
