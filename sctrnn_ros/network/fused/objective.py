"""The training loss and its gradient, from the fused kernel."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from sctrnn_ros.network.fused.batch import (
    Layout,
    TrainingSequence,
    arrange,
    counted_targets,
    form_groups,
)
from sctrnn_ros.network.fused.compiler import kernel
from sctrnn_ros.network.fused.kernel import Net, Scratch
from sctrnn_ros.network.fused.packed import Packed, aligned_zeros, pack, unpack
from sctrnn_ros.network.fused.product import TILE_ROWS
from sctrnn_ros.network.fused.simd import LANES, load, padded, store
from sctrnn_ros.network.fused.workers import Work, take_part
from sctrnn_ros.network.weights import Weights

BLOCK_ROWS = 60
"""How many rows of errors are kept before they are added to the gradient. They fit in L1."""

NOISE_SHIFTS = 4096
"""Noise is drawn once. Each step reads it from one of this many starting steps."""


class Objective:
    """Minus ln L_all (equations 7 and 15) for each counted target, without the prior's constant.

    Attributes:
        parameters: What an optimiser changes, in place.
        gradient: The gradient there, after `evaluate`.
        targets: How many a step has.
        steps: How many count in a batch.
    """

    def __init__(
        self,
        weights: Weights,
        batches: Sequence[Sequence[TrainingSequence]],
        *,
        initial_variance: float,
        variance_floor: float,
        noise: Callable[[int], np.ndarray],
        rng: np.random.Generator,
        learn_tau: bool = False,
        threads: int = 1,
        dtype: type = np.float32,
    ) -> None:
        """Prepare all memory. Training steps take the batches in turn.

        Args:
            weights: Where the parameters start.
            batches: Each holds equally many sequences.
            initial_variance: Of the prior on the initial states.
            variance_floor: Is added to each variance unit's output.
            noise: `noise(T)` draws what is added to one sequence's inputs, shape (T, I).
            rng: Chooses which part of that noise each training step reads.
            learn_tau: Whether the logarithms of the time constants are among the parameters.
            threads: How many share the work, which changes nothing in the result.
            dtype: float32 is fast, and float64 serves to check the kernel.
        """
        inputs, units = weights.input.shape
        targets = len(weights.output_bias) // 2
        self.parameters = pack(weights, dtype, learn_tau=learn_tau)
        self.gradient = Packed(*map(np.zeros_like, self.parameters))
        self._tau = weights.tau
        matrix = self.parameters.matrix
        rates = aligned_zeros((padded(units),), dtype)
        rates[:units] = 1 / weights.tau
        transposed = aligned_zeros((units + 2 * targets, padded(units)), dtype)
        self._net = Net(units, inputs, targets, float(variance_floor), matrix, transposed, rates)

        sizes = np.array([len(group) for group in form_groups(batches[0])])
        longest = max(len(each.inputs) for batch in batches for each in batch)
        pool, self._shifts = _noise_pool(noise, sizes, steps=longest, inputs=inputs, rng=rng)
        self.targets, self._noise, self._initial_variance = targets, pool, initial_variance
        self.use(batches)

        rows = ((self._layout.steps + 1) * sizes).max()
        workers = min(threads, len(sizes))
        self._scratch = [_scratch(self._net, rows, learn_tau) for _ in range(workers)]
        self._pool = ThreadPoolExecutor(threads)
        self._helpers: dict[int, Future] = {}

    def use(self, batches: Sequence[Sequence[TrainingSequence]]) -> None:
        """Go on with other data, of as many sequences as the first had, and none of them longer."""
        net = self._net
        self._work, self._layout = arrange(
            batches, matrix=net.matrix, units=net.units, noise=self._noise
        )
        self.steps = counted_targets(batches) / self.targets
        self._prior_weight = 1 / (self._initial_variance * self.steps * self.targets)

    def weights(self) -> Weights:
        """Return a copy of the current parameters."""
        return unpack(self.parameters, tau=self._tau, targets=self._net.targets)

    def evaluate(self, step: int = 0) -> float:
        """Return the loss on training step `step`'s batch and noise, and fill `gradient`."""
        net, work, states = self._net, self._work, self.parameters.states
        batch = step % len(self._layout.steps)
        shifts = self._shifts[step % NOISE_SHIFTS]
        _scatter(net, work, states, self.parameters.log_tau, self._layout, batch, shifts)
        for index, scratch in enumerate(self._scratch[1:]):
            if index not in self._helpers or self._helpers[index].done():
                self._helpers[index] = self._pool.submit(take_part, net, work, scratch, False)
        take_part(net, work, self._scratch[0], True)
        order = self._layout.sequences[batch]
        return _gather(net, work, states, order, self._prior_weight, self.gradient)


def _noise_pool(
    noise: Callable[[int], np.ndarray],
    sizes: np.ndarray,
    *,
    steps: int,
    inputs: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Return noise laid out like the inputs, and where each group reads it at each step."""
    steps, width = steps + NOISE_SHIFTS + LANES, 1 + inputs
    strands = np.zeros((steps, sizes.max(), width), np.float32)
    for column in range(sizes.max()):
        strands[:, column, 1:] = noise(steps)
    # Groups come in two sizes at most, and each size interleaves the strands in its own way.
    pool = np.concatenate([strands[:, :size].ravel() for size in np.unique(sizes)[::-1]])
    starts = np.where(sizes == sizes.max(), 0, strands.size)
    return pool, starts + sizes * width * rng.integers(
        NOISE_SHIFTS, size=(NOISE_SHIFTS, len(sizes))
    )


def _scratch(net: Net, rows: int, learn_tau: bool) -> Scratch:
    dtype, wide = net.matrix.dtype, net.matrix.shape[1] + LANES
    return Scratch(
        rows=aligned_zeros((rows + 1, padded(len(net.matrix))), dtype),
        drive=aligned_zeros((TILE_ROWS, wide), dtype),
        state=aligned_zeros((TILE_ROWS, padded(net.units)), dtype),
        means=aligned_zeros((rows * net.targets,), dtype),
        variances=aligned_zeros((rows * net.targets,), dtype),
        errors=aligned_zeros((BLOCK_ROWS, wide), dtype),
        gradient=aligned_zeros(net.matrix.shape, dtype),
        changes=aligned_zeros((rows if learn_tau else 0, padded(net.units)), dtype),
    )


@kernel
def _scatter(
    net: Net,
    work: Work,
    states: np.ndarray,
    log_tau: np.ndarray,
    layout: Layout,
    batch: int,
    shifts: np.ndarray,
) -> None:
    """Hand this step's parameters, batch and noise to the groups."""
    order = layout.sequences[batch]
    for unit in range(len(log_tau)):
        net.rates[unit] = math.exp(-log_tau[unit])
    for unit in range(net.units):
        for column in range(len(net.transposed)):
            net.transposed[column, unit] = net.matrix[unit, column]
        for place in range(len(order)):
            work.initial[place, unit] = states[order[place], unit]
    for group in range(len(shifts)):
        work.steps[group] = layout.steps[batch, group]
        work.first_input[group] = layout.first_input[batch, group]
        work.first_target[group] = layout.first_target[batch, group]
        work.first_noise[group] = shifts[group]


@kernel
def _gather(
    net: Net,
    work: Work,
    states: np.ndarray,
    order: np.ndarray,
    prior_weight: float,
    gradient: Packed,
) -> float:
    """Sum the groups' results in a fixed order, and add the prior (equations 15 to 17)."""
    units = net.units
    loss = 0.0
    gradient.matrix[:] = 0
    gradient.log_tau[:] = 0
    for group in range(len(work.steps)):
        for lane in range(LANES):
            loss += work.losses[group, lane]
        for unit in range(len(gradient.log_tau)):
            gradient.log_tau[unit] += work.tau_gradients[group, unit]
        for row in range(len(gradient.matrix)):
            for j in range(0, gradient.matrix.shape[1], LANES):
                total = load(gradient.matrix, (row, j)) + load(work.gradients, (group, row, j))
                store(gradient.matrix, (row, j), total)
    gradient.matrix[units + 1 :, units:] = 0
    gradient.matrix[:, len(net.transposed) :] = 0
    gradient.states[-1] = 0
    for sequence in range(len(states) - 1):
        for unit in range(units):
            offset = states[sequence, unit] - states[-1, unit]
            pull = prior_weight * offset
            loss += 0.5 * pull * offset
            gradient.states[sequence, unit] = pull
            gradient.states[-1, unit] -= pull
    for place in range(len(order)):
        for unit in range(units):
            gradient.states[order[place], unit] += work.initial_gradient[place, unit]
    return loss
