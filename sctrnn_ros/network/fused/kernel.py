"""The fused forward pass and back-propagation through time, for up to six sequences abreast.

All the weights form one matrix, and one row holds all that a step multiplies it by:

                          context   mean   variance
    [ c(t)  1  x(t+1) ] @ | recurrent |   output    |  =  [ drive(t+1)  u_mean(t)  u_variance(t) ]
                          |   bias    | output bias |
                          |   input   |      0      |

So a step costs three products: this one, its transpose to carry the error back, and the sum of
outer products that is the gradient. Equation numbers are those of Murata et al. (2013).

The time constants' gradient needs no product. With the step's change u(t+1) - u(t), it is

    dL / d ln tau = - sum over t of (u(t+1) - u(t)) dL / du(t+1)

Rows are copied a whole vector at a time, which spills into whatever follows. Each spill lands on
padding, or on a row that is written next.
"""

import math
from typing import NamedTuple

import numpy as np

from sctrnn_ros.network.fused.activations import exp, log, tanh
from sctrnn_ros.network.fused.compiler import inlined
from sctrnn_ros.network.fused.product import multiply
from sctrnn_ros.network.fused.simd import LANES, load, maximum, minimum, prefetch, store
from sctrnn_ros.network.weights import LOG_VARIANCE_LIMIT

_TWO_PI = 2 * math.pi
AHEAD = 24
"""Rows are fetched this many before their turn, as a long sequence's outgrow the cache."""


class Net(NamedTuple):
    """M units, I inputs and D targets. A prime marks a size padded to whole vectors."""

    units: int
    inputs: int
    targets: int
    variance_floor: float
    matrix: np.ndarray  # (M + 1 + I, (M + 2 D)')
    transposed: np.ndarray  # (M + 2 D, M'): the matrix's first M rows
    rates: np.ndarray  # (M',): 1 / tau, padded with zeros


class Group(NamedTuple):
    """R sequences of T steps, flat in the order (step, sequence, column), and their results."""

    steps: int
    initial: np.ndarray  # (R, M')
    inputs: np.ndarray  # (T + 1) R (1 + I): a one, then the inputs
    noise: np.ndarray  # Added to `inputs`.
    targets: np.ndarray  # T R D
    counted: np.ndarray  # T R D: each target's weight in the loss
    loss: np.ndarray  # (LANES,): their sum is the loss
    gradient: np.ndarray  # Shaped like the matrix.
    initial_gradient: np.ndarray  # (R, M')
    tau_gradient: np.ndarray  # (M',): for ln tau


class Scratch(NamedTuple):
    """One thread's working memory. Sums grow here, where no other core's cache contends."""

    rows: np.ndarray  # ((T + 1) R + 1, (M + 1 + I)'): [c(t), 1, x(t+1)]
    drive: np.ndarray  # (R, (M + 2 D)' + LANES)
    state: np.ndarray  # (R, M')
    means: np.ndarray  # (T + 1) R D: the output units' internal states, then their errors
    variances: np.ndarray  # The same for the variance units.
    errors: np.ndarray  # (a few steps of R, (M + 2 D)' + LANES): small enough to stay in cache
    gradient: np.ndarray
    changes: np.ndarray  # ((T + 1) R, M'): u(t+1) - u(t). Empty if the time constants are fixed.


@inlined
def differentiate(net: Net, group: Group, scratch: Scratch) -> None:
    """Fill in the group's negative log-likelihood (equation 7) and its gradients."""
    _forward(net, group, scratch)
    _score(net, group, scratch)
    _backward(net, group, scratch)


@inlined
def _copy(to: np.ndarray, at: int, source: np.ndarray, start: int, count: int) -> None:
    for lane in range(0, count, LANES):
        store(to, at + lane, load(source, start + lane))


@inlined
def _forward(net: Net, group: Group, scratch: Scratch) -> None:
    """Equations 1 and 2."""
    rows, drive, state = scratch.rows, scratch.drive, scratch.state
    abreast, units, width, targets = len(group.initial), net.units, 1 + net.inputs, net.targets
    for r in range(abreast):
        _copy(state[r], 0, group.initial[r], 0, units)
    for step in range(group.steps + 1):
        first = step * abreast
        for r in range(abreast):
            for j in range(0, units, LANES):
                prefetch(rows, (first + r + AHEAD, j))
                store(rows, (first + r, j), tanh(load(state, (r, j))))
            for j in range(0, width, LANES):
                at = (first + r) * width + j
                store(rows, (first + r, units + j), load(group.inputs, at) + load(group.noise, at))
        multiply(drive, rows[first : first + abreast], net.matrix, False)
        if len(scratch.changes):
            for r in range(abreast):
                for j in range(0, units, LANES):
                    gap = load(drive, (r, j)) - load(state, (r, j))
                    store(scratch.changes, (first + r, j), gap * load(net.rates, j))
        for r in range(abreast):
            for j in range(0, units, LANES):
                u = load(state, (r, j))
                store(state, (r, j), u + (load(drive, (r, j)) - u) * load(net.rates, j))
            _copy(scratch.means, (first + r) * targets, drive[r], units, targets)
            _copy(scratch.variances, (first + r) * targets, drive[r], units + targets, targets)


@inlined
def _score(net: Net, group: Group, scratch: Scratch) -> None:
    """Equations 3, 4 and 7, and the last two cases of 12. Step 0 predicts nothing."""
    means, variances = scratch.means, scratch.variances
    skipped = len(group.initial) * net.targets
    means[:skipped] = 0
    variances[:skipped] = 0
    group.loss[:] = 0
    loss = load(group.loss, 0)
    for i in range(0, group.steps * skipped, LANES):
        weight = load(group.counted, i)
        mean = tanh(load(means, skipped + i))
        drive = load(variances, skipped + i)
        unit = exp(minimum(maximum(drive, -LOG_VARIANCE_LIMIT), LOG_VARIANCE_LIMIT))
        variance = unit + net.variance_floor
        precision = 1 / variance
        error = mean - load(group.targets, i)
        surprise = error * error * precision
        loss = loss + weight * (log(_TWO_PI * variance) + surprise)
        store(means, skipped + i, weight * error * precision * (1 - mean * mean))
        store(variances, skipped + i, 0.5 * weight * (1 - surprise) * unit * precision)
    store(group.loss, 0, 0.5 * loss)


@inlined
def _backward(net: Net, group: Group, scratch: Scratch) -> None:
    """The first case of equation 12, with equations 10 and 11 summed over blocks of steps."""
    rows, errors, carried = scratch.rows, scratch.errors, scratch.drive
    abreast, units, targets = len(group.initial), net.units, net.targets
    later = scratch.state  # The error of u(t+1); when the loop ends, of u(0).
    later[:] = 0
    scratch.gradient[:] = 0
    group.tau_gradient[:] = 0
    block = len(errors) // abreast
    for stop in range(group.steps + 1, 0, -block):
        start = max(0, stop - block)
        for step in range(stop - 1, start - 1, -1):
            first, slot = step * abreast, (step - start) * abreast
            if len(scratch.changes):
                for r in range(abreast):
                    for j in range(0, units, LANES):
                        term = load(later, (r, j)) * load(scratch.changes, (first + r, j))
                        store(group.tau_gradient, j, load(group.tau_gradient, j) - term)
            for r in range(abreast):
                error = errors[slot + r]
                for j in range(0, units, LANES):
                    store(error, j, load(later, (r, j)) * load(net.rates, j))
                _copy(error, units, scratch.means, (first + r) * targets, targets)
                _copy(error, units + targets, scratch.variances, (first + r) * targets, targets)
            multiply(carried, errors[slot : slot + abreast], net.transposed, False)
            for r in range(abreast):
                for j in range(0, units, LANES):
                    prefetch(rows, (first + r - AHEAD, j))
                    c, before = load(rows, (first + r, j)), load(later, (r, j))
                    leaked = before - before * load(net.rates, j)
                    store(later, (r, j), leaked + (1 - c * c) * load(carried, (r, j)))
        read = rows[start * abreast : stop * abreast, : len(net.matrix)]
        written = errors[: len(read), : net.matrix.shape[1]]
        multiply(scratch.gradient, read.T, written, True)
    for r in range(abreast):
        _copy(group.initial_gradient[r], 0, later[r], 0, units)
    for row in range(len(net.matrix)):
        _copy(group.gradient[row], 0, scratch.gradient[row], 0, net.matrix.shape[1])
