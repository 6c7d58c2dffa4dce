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
from sctrnn_ros.training.lesson import Lesson
from sctrnn_ros.training.settings import Settings

CYCLIC = ((1.1, 0.05), (0.5, 0.15), (0.15, 0.2), (2.5, 0.06), (1.0, 0.0), (np.inf, 0.01))
ONE_SHOT = ((2.0, 0.15), (3.0, 0.1), (1.0, 0.1), (2.0, 0.05), (0.3, 0.1), (1.0, 0.0))
"""The (firmness, noise) pairs that are tried. At firmness 1 a push fades while the motion covers
its own extent. Infinite firmness carries nothing over, as in the paper."""

WEIGHT_DECAY = 3e-3

GUSTINESS = 0.5
"""The standard deviation of the log of the pushes' strength, which drifts over GUST_STEPS."""

GUST_STEPS = 5


class Recipe(NamedTuple):
    """One choice of regularisers. The noise is the pushes' standard deviation, in scaled units.

    A sensed channel is carried over whole. A network that had to rebuild it would spend itself on
    the few values that it was shown, and fail between them.
    """

    carry: float
    input_noise: float
    weight_decay: float
    sensed_carry: float = 1.0


def candidates(lesson: Lesson, settings: Settings) -> list[Recipe]:
    """Return the recipes worth trying, the best guess first. What the user set is kept."""
    recipes = [
        Recipe(max(0.0, 1 - firmness * lesson.pace), noise, WEIGHT_DECAY)
        for firmness, noise in (CYCLIC if lesson.cyclic else ONE_SHOT)
    ]
    fixed = settings.model_dump(include=set(Recipe._fields), exclude_none=True)
    if settings.carry is not None:
        fixed["sensed_carry"] = settings.carry
    return list(dict.fromkeys(recipe._replace(**fixed) for recipe in recipes))


def carry_and_span(lesson: Lesson, recipe: Recipe) -> tuple[np.ndarray, np.ndarray]:
    """Return the readout's carry, (I, D), and the span, (D,), that fits the rest into ±0.8.

    A target carries over the newest earlier input of its own channel, if there is one.
    """
    tapping = lesson.tapping
    carry = np.zeros((len(tapping.inputs), len(tapping.targets)))
    sensed = np.array([target.channel in lesson.sensed for target in tapping.targets])
    for column, target in enumerate(tapping.targets):
        share = recipe.sensed_carry if sensed[column] else recipe.carry
        for row, source in enumerate(tapping.inputs):
            if source.channel == target.channel and source.offset < target.offset:
                carry[:, column] = 0
                carry[row, column] = share ** (target.offset - source.offset)
    rest = np.concatenate(lesson.targets) - np.concatenate(lesson.inputs) @ carry
    least = np.where(sensed, 1, 1 - carry.sum(axis=0))
    return carry, np.maximum(np.abs(rest).max(axis=0) / LIMIT, least)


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
