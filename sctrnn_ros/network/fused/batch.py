"""Sequences of unequal length, arranged for the kernel."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sctrnn_ros.network.fused.packed import aligned_zeros
from sctrnn_ros.network.fused.product import TILE_ROWS
from sctrnn_ros.network.fused.simd import LANES, padded
from sctrnn_ros.network.fused.workers import Work


class TrainingSequence(NamedTuple):
    """One training sequence, or a piece of one, in scaled units."""

    inputs: np.ndarray  # (T, I)
    targets: np.ndarray  # (T, D)
    counted: np.ndarray  # (T,): False for a step that is held out of the loss
    sequence: int  # Whose initial state it starts from. -1 is their mean.


class Layout(NamedTuple):
    """Where each of K batches has its G groups in a `Work`, and its S sequences' states."""

    steps: np.ndarray  # (K, G)
    first_input: np.ndarray  # (K, G)
    first_target: np.ndarray  # (K, G)
    sequences: np.ndarray  # (K, S)


def form_groups(examples: Sequence[TrainingSequence]) -> list[np.ndarray]:
    """Return the sequences' indices in groups of like length, the longest first.

    The number of groups is even, so that two threads share them evenly. It never depends on the
    number of threads, and so neither does the order of any sum.
    """
    count = -(-len(examples) // TILE_ROWS)
    if len(examples) >= 4:
        count += count % 2
    order = np.argsort([-len(example.inputs) for example in examples], kind="stable")
    return np.array_split(order, count)


def arrange(
    batches: Sequence[Sequence[TrainingSequence]],
    *,
    matrix: np.ndarray,
    units: int,
    noise: np.ndarray,
) -> tuple[Work, Layout]:
    """Lay out batches of equally many sequences, and room for the results of one.

    Each counted target has the weight that makes a batch's loss a mean.
    """
    dtype = matrix.dtype
    groups = [[batch[i] for i in group] for batch in batches for group in form_groups(batch)]
    width, sizes = groups[0][0].targets.shape[1], [len(group) for group in form_groups(batches[0])]
    weight = 1 / counted_targets(batches)

    def flatten(part: Callable[[TrainingSequence], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Interleave each group's (T, width) arrays, and return them with where each starts."""
        columns = part(groups[0][0]).shape[1]
        shapes = [(len(group[0].inputs) + 1, len(group), columns) for group in groups]
        starts = np.cumsum([0] + [padded(math.prod(shape)) + LANES for shape in shapes])
        flat = aligned_zeros((starts[-1],), dtype)
        for group, shape, start in zip(groups, shapes, starts, strict=False):
            block = flat[start : start + math.prod(shape)].reshape(shape)
            for column, rows in enumerate(map(part, group)):
                block[: len(rows), column] = rows
        return flat, starts[:-1].reshape(len(batches), -1)

    inputs, first_input = flatten(lambda each: _after_ones(each.inputs, dtype))
    targets, first_target = flatten(lambda each: each.targets)
    counted, _ = flatten(lambda each: np.outer(each.counted, [weight] * width))
    layout = Layout(
        steps=np.reshape([len(group[0].inputs) for group in groups], first_input.shape),
        first_input=first_input,
        first_target=first_target,
        sequences=np.reshape([x.sequence for group in groups for x in group], (len(batches), -1)),
    )
    work = Work(
        counters=np.array([len(sizes), len(sizes)]),
        steps=np.zeros(len(sizes), int),
        first_sequence=np.cumsum([0, *sizes]),
        first_input=np.zeros(len(sizes), int),
        first_target=np.zeros(len(sizes), int),
        first_noise=np.zeros(len(sizes), int),
        initial=aligned_zeros((sum(sizes), padded(units)), dtype),
        inputs=inputs,
        noise=noise.astype(dtype, copy=False),
        targets=targets,
        counted=counted,
        losses=aligned_zeros((len(sizes), LANES), dtype),
        gradients=aligned_zeros((len(sizes), *matrix.shape), dtype),
        initial_gradient=aligned_zeros((sum(sizes), padded(units)), dtype),
        tau_gradients=aligned_zeros((len(sizes), padded(units)), dtype),
    )
    return work, layout


def counted_targets(batches: Sequence[Sequence[TrainingSequence]]) -> float:
    """Return how many targets count in a batch, on average."""
    counts = [each.counted.sum() * each.targets.shape[1] for batch in batches for each in batch]
    return sum(counts) / len(batches)


def _after_ones(inputs: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """Put the bias's 1 before each row, and add the row from which the last output is read."""
    rows = np.zeros((len(inputs) + 1, 1 + inputs.shape[1]), dtype)
    rows[:, 0] = 1
    rows[:-1, 1:] = inputs
    return rows
