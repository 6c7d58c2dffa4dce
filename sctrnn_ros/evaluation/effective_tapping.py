"""The effective tapping of a trained network: how much each past input moves each prediction.

A recurrent network is told only its declared tapping, but its context remembers more.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.open_loop import encode
from sctrnn_ros.tapping.supervised import apply_each
from sctrnn_ros.tapping.tapping import Tap, Tapping

MOMENTS = 100
"""How many predictions are probed, spread evenly over the data."""

NUDGE = 1e-5
MEMORY, MAX_MEMORY = 5, 100


@dataclass(frozen=True, kw_only=True, eq=False)
class EffectiveTapping:
    """The influence of each input on each target.

    Attributes:
        influence: Shape (inputs, targets). The root mean square, over the data, of the derivative
            of the predicted mean by the input, both in the network's scaled units.
    """

    tapping: Tapping
    influence: np.ndarray


def effective_tapping(
    model: Model, demonstrations: Sequence[Demonstration], *, memory: int = MEMORY
) -> EffectiveTapping:
    """Measure the declared inputs and those up to `memory` steps older, along the given data."""
    if not 0 <= memory <= MAX_MEMORY:
        raise SctrnnError(f"a memory of {memory} steps is out of range. Use 0 to {MAX_MEMORY}.")
    declared = model.tapping
    older = [Tap(name, at - age) for name, at in declared.inputs for age in range(memory + 1)]
    tapping = Tapping(inputs=tuple(older), targets=declared.targets)
    sequences = [x for x, _ in apply_each(declared, [_scaled(model, d) for d in demonstrations])]
    stride = math.ceil(sum(map(len, sequences)) / MOMENTS)

    # How many steps before a prediction each declared input reads each tap, negative for never.
    ages = np.array(
        [
            [at - tap.offset if name == tap.channel else -1 for name, at in declared.inputs]
            for tap in tapping.inputs
        ]
    )
    slopes = []
    for inputs in sequences:
        start = model.weights.initial_mean
        states = np.vstack([start, model.weights.unroll(start, inputs)])
        for now in range(len(inputs) - 1, min(memory, len(inputs) - 1) - 1, -stride):
            first = max(0, now - ages.max())
            slopes.append(_slopes(model, states[first], inputs[first : now + 1], ages))
    return EffectiveTapping(tapping=tapping, influence=np.sqrt(np.mean(np.square(slopes), axis=0)))


def _scaled(model: Model, demonstration: Demonstration) -> Demonstration:
    for name in model.channels:
        if name not in demonstration.channels:
            raise UnknownNameError("channel", name, demonstration.channels)
    columns = [demonstration.channels.index(name) for name in model.channels]
    read = encode(model, demonstration.values[:, columns]).read[:: model.learned.stride]
    values = model.network.scaling.scale(read)
    return Demonstration(
        source=demonstration.source, channels=model.network.channels, values=values
    )


def _slopes(model: Model, state: np.ndarray, inputs: np.ndarray, ages: np.ndarray) -> np.ndarray:
    """Return d(last prediction) / d(tap), shape (taps, targets), by central differences."""
    nudges = np.array([NUDGE, -NUDGE]).reshape(2, 1, 1)
    for age, row in zip(reversed(range(len(inputs))), inputs, strict=True):
        nudged = row + nudges * (ages == age)
        state = model.weights.advance(state, nudged)
    (raised, lowered), _ = model.network.read_out(state, nudged)
    return (raised - lowered) / (2 * NUDGE)
