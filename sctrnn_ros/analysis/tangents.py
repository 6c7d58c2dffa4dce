"""The compiled loop that carries a state, and small offsets from it, through a closed loop.

The state and its tangent vectors are rows of one array, so the kernel's product moves them all
at once. An orbit, a Jacobian and a Lyapunov spectrum differ only in the tangents that they ask for.
"""

import math
from typing import NamedTuple

import numpy as np

from sctrnn_ros.network.fused.activations import tanh
from sctrnn_ros.network.fused.compiler import inlined, kernel
from sctrnn_ros.network.fused.product import multiply
from sctrnn_ros.network.fused.simd import LANES, load, store, total


class Map(NamedTuple):
    """One step of a state z of N numbers, with D output units.

        a = tanh(z) for the context units, and z itself for the rest
        [drive, u_output] = a matrix + bias
        z' = leak z + drive + tanh(u_output) feedback

    Every array is W wide: N + D, padded to whole vectors.
    """

    matrix: np.ndarray  # (N, W)
    feedback: np.ndarray  # (D, W)
    bias: np.ndarray
    leak: np.ndarray
    is_context: np.ndarray  # 1 or 0, as is the next
    is_state: np.ndarray


@kernel
def iterate(
    step: Map, rows: np.ndarray, scratch: np.ndarray, orbit: np.ndarray, growth: np.ndarray
) -> None:
    """Take a step for each row of `orbit`, and store there the state before it.

    Args:
        step: The map.
        rows: Shape (1 + K, W): the state, then K tangent vectors. Changed in place.
        scratch: Shape (2, 1 + K, W).
        orbit: Shape (T, W), or (T, 0) to store nothing.
        growth: Shape (K,). The tangents are kept orthonormal, and the logarithm of each one's
            growth is added here. If it is empty, they grow freely.
    """
    for t in range(len(orbit)):
        for j in range(0, orbit.shape[1], LANES):
            store(orbit, (t, j), load(rows, (0, j)))
        _advance(step, rows, scratch[0], scratch[1])
        _orthonormalise(rows, growth)


@inlined
def _advance(step: Map, rows: np.ndarray, active: np.ndarray, drive: np.ndarray) -> None:
    size, width = step.matrix.shape
    for j in range(0, width, LANES):
        state, is_context = load(rows, (0, j)), load(step.is_context, j)
        context = is_context * tanh(state)
        store(active, (0, j), context + (1 - is_context) * state)
        for r in range(1, len(rows)):
            store(active, (r, j), (1 - context * context) * load(rows, (r, j)))
    multiply(drive, active, step.matrix, False)
    for j in range(size - size % LANES, width, LANES):
        output = tanh(load(drive, (0, j)) + load(step.bias, j))
        store(active, (0, j), output)
        for r in range(1, len(rows)):
            store(active, (r, j), (1 - output * output) * load(drive, (r, j)))
    multiply(drive, active[:, size:], step.feedback, True)
    for j in range(0, width, LANES):
        leak, is_state = load(step.leak, j), load(step.is_state, j)
        biased = load(drive, (0, j)) + load(step.bias, j)
        store(rows, (0, j), leak * load(rows, (0, j)) + is_state * biased)
        for r in range(1, len(rows)):
            store(rows, (r, j), leak * load(rows, (r, j)) + is_state * load(drive, (r, j)))


@inlined
def _orthonormalise(rows: np.ndarray, growth: np.ndarray) -> None:
    """Modified Gram-Schmidt on the tangents."""
    for r in range(1, len(growth) + 1):
        square = max(_dot(rows, r, r), np.float32(1e-30))  # A direction may vanish altogether.
        growth[r - 1] += math.log(square) / 2
        inverse = np.float32(1) / square
        for later in range(r + 1, len(rows)):
            share = _dot(rows, r, later) * inverse
            for j in range(0, rows.shape[1], LANES):
                store(rows, (later, j), load(rows, (later, j)) - share * load(rows, (r, j)))
        scale = math.sqrt(inverse)
        for j in range(0, rows.shape[1], LANES):
            store(rows, (r, j), scale * load(rows, (r, j)))


@inlined
def _dot(rows: np.ndarray, first: int, second: int) -> float:
    sums = load(rows, (first, 0)) * load(rows, (second, 0))
    for j in range(LANES, rows.shape[1], LANES):
        sums = sums + load(rows, (first, j)) * load(rows, (second, j))
    return total(sums)
