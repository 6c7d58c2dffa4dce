"""Choosing the recipe and the stopping time, by held-out likelihood and by rollouts."""

from operator import attrgetter

from sctrnn_ros.network.model import Model
from sctrnn_ros.training.rounds import Rounds
from sctrnn_ros.training.trial import Trial, compete, polish

HEATS = ((None, 500), (3, 1000), (1, 2000))
"""How many of the best recipes so far take part in each heat (None: all), and their steps."""

POLISHES = (300, 300, 300)
"""The steps of the rounds in which the winner also learns what was held out."""


def planned_steps(recipes: int) -> int:
    """Return how many steps `select` takes."""
    return sum(steps * min(kept or recipes, recipes) for kept, steps in HEATS) + sum(POLISHES)


def select(entrants: list[Trial], rounds: Rounds) -> Model:
    """Train on with ever fewer recipes, and polish the best model that any heat ended with."""
    finished: list[Trial] = []
    for kept, steps in HEATS:
        entrants = [compete(trial, rounds, steps) for trial in entrants[:kept]]
        entrants.sort(key=attrgetter("score"))
        finished += entrants
    polished = [min(finished, key=attrgetter("score"))]
    for steps in POLISHES:
        polished.append(polish(polished[-1], rounds, steps))
    return min(reversed(polished), key=attrgetter("penalty")).model  # A tie goes to the longer.
