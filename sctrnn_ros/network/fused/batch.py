"""Sequences of unequal length, arranged for the kernel."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sctrnn_ros.network.fused.packed import aligned_zeros
from sctrnn_ros.network.fused.product import TILE_ROWS
from sctrnn_ros.network.fused.simd import LANES, padded
from sctrnn_ros.network.fused.workers import Work


class Example(NamedTuple):
    """One training sequence, or a piece of one, in scaled units."""

    inputs: np.ndarray  # (T, I)
    targets: np.ndarray  # (T, D)
    counted: np.ndarray  # (T,): False for a step that is held out of the loss
    sequence: int  # Whose initial state it starts from.


def form_groups(examples: Sequence[Example]) -> list[np.ndarray]:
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
    examples: Sequence[Example],
    groups: Sequence[np.ndarray],
    *,
    matrix: np.ndarray,
    units: int,
    noise: np.ndarray,
) -> Work:
    """Lay out the data, and room for the results, in the matrix's precision.

    Each counted target has the weight that makes the loss a mean.
    """
    dtype = matrix.dtype
    width = examples[0].targets.shape[1]
    weight = 1 / (width * sum(example.counted.sum() for example in examples))
    steps = np.array([len(examples[group[0]].inputs) for group in groups])

    def flatten(arrays: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Interleave each group's (T, width) arrays, and return them with where each starts."""
        shapes = [(n + 1, len(g), arrays[0].shape[1]) for n, g in zip(steps, groups, strict=True)]
        starts = np.cumsum([0] + [padded(int(np.prod(shape))) + LANES for shape in shapes])
        flat = aligned_zeros((starts[-1],), dtype)
        for group, shape, start in zip(groups, shapes, starts, strict=False):
            block = flat[start : start + np.prod(shape)].reshape(shape)
            for column, index in enumerate(group):
                block[: len(arrays[index]), column] = arrays[index]
        return flat, starts

    inputs, first_input = flatten([_after_ones(example.inputs, dtype) for example in examples])
    targets, first_target = flatten([example.targets for example in examples])
    counted, _ = flatten([np.outer(example.counted, [weight] * width) for example in examples])
    return Work(
        counters=np.array([len(groups), len(groups)]),
        steps=steps,
        first_sequence=np.cumsum([0] + [len(group) for group in groups]),
        first_input=first_input,
        first_target=first_target,
        first_noise=np.zeros(len(groups), int),
        initial=aligned_zeros((len(examples), padded(units)), dtype),
        inputs=inputs,
        noise=noise.astype(dtype, copy=False),
        targets=targets,
        counted=counted,
        losses=aligned_zeros((len(groups), LANES), dtype),
        gradients=aligned_zeros((len(groups), *matrix.shape), dtype),
        initial_gradient=aligned_zeros((len(examples), padded(units)), dtype),
    )


def _after_ones(inputs: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """Put the bias's 1 before each row, and add the row from which the last output is read."""
    rows = np.zeros((len(inputs) + 1, 1 + inputs.shape[1]), dtype)
    rows[:, 0] = 1
    rows[:-1, 1:] = inputs
    return rows
