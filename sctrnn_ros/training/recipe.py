"""The regularisers that model selection chooses among, and what they do to the data.

A network that has only seen the taught path does not know what to do beside it, and in closed loop
it is always beside it. So training pushes the driven inputs off the path, and asks for a prediction
that heads back. A push fades by the factor `carry` at each step. That is also the share of each
input that `Readout` carries over, so the network's own target, `target - carry * input`, is the
same with the push as without.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

from sctrnn_ros.data.scaling import LIMIT
from sctrnn_ros.network.batch import Example
from sctrnn_ros.network.generation import supervised_rows
from sctrnn_ros.training.lesson import Lesson
from sctrnn_ros.training.motion import comes_to_rest
from sctrnn_ros.training.settings import Settings

CYCLIC = ((0.6, 0.15), (0.3, 0.15), (0.12, 0.2), (1.0, 0.0), (np.inf, 0.02))
ONE_SHOT = ((2.0, 0.15), (3.0, 0.1), (1.0, 0.1), (2.0, 0.05), (1.0, 0.0))
"""The (firmness, noise) pairs that are tried. At firmness 1 a push fades while the motion covers
its own extent. Infinite firmness carries nothing over, as in the paper."""

DECAY_PRIOR = 6.0
DECAY_RANGE = (3e-4, 1e-2)
"""Weight decay is a fixed prior, so it weighs less against the mean loss as the data grows."""

GUSTINESS = 1.0
"""The standard deviation of the log of the pushes' strength, which drifts over GUST_STEPS."""

GUST_STEPS = 5
REST = 0.3
"""How long the rest after a one-shot motion lasts, as a share of the motion."""


class Recipe(NamedTuple):
    """One choice of regularisers. The noise is the pushes' standard deviation, in scaled units."""

    carry: float
    input_noise: float
    weight_decay: float


def candidates(lesson: Lesson, settings: Settings) -> list[Recipe]:
    """Return the recipes worth trying, the best guess first. What the user set is kept."""
    targets = sum(rows.size for rows in lesson.targets)
    decay = float(np.clip(DECAY_PRIOR / targets, *DECAY_RANGE))
    recipes = [
        Recipe(max(0.0, 1 - firmness * lesson.pace), noise, decay)
        for firmness, noise in (CYCLIC if lesson.cyclic else ONE_SHOT)
    ]
    fixed = settings.model_dump(include=set(Recipe._fields), exclude_none=True)
    return list(dict.fromkeys(recipe._replace(**fixed) for recipe in recipes))


def carry_and_span(lesson: Lesson, recipe: Recipe) -> tuple[np.ndarray, np.ndarray]:
    """Return the readout's carry, (I, D), and the span, (D,), that fits the rest into ±0.8.

    A target carries over the newest earlier input of its own channel, if there is one.
    """
    tapping = lesson.tapping
    carry = np.zeros((len(tapping.inputs), len(tapping.targets)))
    for column, target in enumerate(tapping.targets):
        for row, source in enumerate(tapping.inputs):
            if source.channel == target.channel and source.offset < target.offset:
                carry[:, column] = 0
                carry[row, column] = recipe.carry ** (target.offset - source.offset)
    rest = np.concatenate(lesson.targets) - np.concatenate(lesson.inputs) @ carry
    return carry, np.maximum(np.abs(rest).max(axis=0) / LIMIT, 1 - carry.sum(axis=0))


def examples(lesson: Lesson, recipe: Recipe, *, hold_out: bool) -> list[Example]:
    """Return the sequences as the network sees them.

    A one-shot motion that comes to rest is continued at rest, so that the network stays there.
    """
    carry, span = carry_and_span(lesson, recipe)
    sequences = []
    for demonstration, held_out in zip(lesson.demonstrations, lesson.held_out, strict=True):
        values = lesson.scaling.scale(demonstration.values)
        rest = 0 if lesson.cyclic or not comes_to_rest(values) else round(REST * len(values))
        values = np.pad(values, ((0, rest), (0, 0)), mode="edge")
        inputs, targets = supervised_rows(lesson.tapping, values, lesson.channels)
        skipped = np.pad(held_out, (0, rest), constant_values=held_out.all()) & hold_out
        sequences.append(Example(inputs, (targets - inputs @ carry) / span, ~skipped))
    return sequences


def pushes(lesson: Lesson, recipe: Recipe, rng: np.random.Generator, steps: int) -> np.ndarray:
    """Return noise for the inputs of one sequence, shape (steps, I).

    Its strength comes in gusts, so that the network is precise in the calm and still learns to
    recover from far away. Only channels that will be fed back get any: noise on a sensed one
    would teach the network to snap to the positions it was shown.
    """
    tapping = lesson.tapping
    length = steps + len(tapping.window) - 1
    gusts = gaussian_filter1d(rng.standard_normal((length, 1)), GUST_STEPS, axis=0)
    strength = np.exp(GUSTINESS * gusts / gusts.std())
    kicks = strength * rng.standard_normal((length, len(lesson.channels)))
    offsets = lfilter([1], [1, -recipe.carry], kicks, axis=0)
    fed_back = {tap.channel for tap in tapping.targets} - set(lesson.sensed)
    scale = np.isin(lesson.channels, list(fed_back)) * recipe.input_noise / offsets.std()
    return tapping.apply(scale * offsets, lesson.channels)[0]
