"""One round of gradient descent."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.fused.objective import Objective
from sctrnn_ros.network.weights import Weights
from sctrnn_ros.training.examples import examples
from sctrnn_ros.training.lesson import Lesson
from sctrnn_ros.training.momentum import Momentum
from sctrnn_ros.training.recipe import Recipe, pushes
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.soap import Soap

VARIANCE_FLOOR = {"likelihood": 1e-5, "squared_error": 0.03}
"""Added to the variance units while training. Under squared error it is the whole variance."""

WARM_UP_STEPS = 50
COOLING = 0.7
"""The last share of a round, over which the rate falls linearly to zero."""

HOPELESS_LOSS = 20.0
"""A round that ends above this has diverged: an untrained network scores less."""


class Round(NamedTuple):
    """How long to descend, on which steps, and at what share of the learning rate."""

    steps: int
    hold_out: bool
    rate_share: float = 1.0


class Descent:
    """The optimiser's steps through one round, under one recipe.

    Attributes:
        memory: Every array that changes. Restoring them all restores the descent exactly.
    """

    def __init__(
        self,
        weights: Weights,
        lesson: Lesson,
        recipe: Recipe,
        settings: Settings,
        plan: Round,
        *,
        rng: np.random.Generator,
        threads: int,
    ) -> None:
        self._settings, self._plan = settings, plan
        sequences = examples(lesson, recipe, hold_out=plan.hold_out, whole=bool(settings.epochs))
        self._objective = objective = Objective(
            weights,
            sequences,
            initial_variance=settings.initial_variance,
            variance_floor=VARIANCE_FLOOR[settings.loss],
            noise=partial(pushes, lesson, recipe, rng),
            rng=rng,
            threads=threads,
        )
        arrays, decay = (objective.parameters, objective.gradient), recipe.weight_decay
        self._optimiser = (
            Soap(*arrays, targets=len(lesson.tapping.targets), decay=decay)
            if settings.optimiser == "soap"
            else Momentum(*arrays, steps=sum(map(len, lesson.inputs)), decay=decay)
        )
        self.memory = [*objective.parameters, *self._optimiser.memory]

    def weights(self) -> Weights:
        """Return a copy of the weights reached."""
        return self._objective.weights()

    def step(self, number: int) -> float:
        """Take step `number`, counted from 1, and return the loss before it."""
        loss, rate = self._objective.evaluate(number), self._settings.learning_rate
        steps = self._plan.steps
        if not math.isfinite(loss) or (number == steps and loss > HOPELESS_LOSS):
            raise SctrnnError(
                f"training diverged: the loss is {loss:.3g} at step {number}, so no model was "
                f"written. Set a learning_rate below {rate:g} in the config."
            )
        if self._settings.optimiser == "soap":
            rate *= min(1, number / WARM_UP_STEPS, (steps + 1 - number) / (steps * COOLING))
        self._optimiser.step(number, rate * self._plan.rate_share)
        return loss
