"""One round of gradient descent."""

import math

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.fused.objective import Objective
from sctrnn_ros.training.momentum import Momentum
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.soap import Soap

WARM_UP_STEPS = 50
COOLING = 0.7
"""The last share of a round, over which the rate falls linearly to zero."""

HOPELESS_LOSS = 20.0
"""A round that ends above this has diverged: an untrained network scores less."""


class Descent:
    """The optimiser's steps through one round.

    Attributes:
        memory: Every array that changes. Restoring them all restores the descent exactly.
    """

    def __init__(self, objective: Objective, settings: Settings, steps: int, decay: float) -> None:
        self.objective, self._settings, self._steps = objective, settings, steps
        arrays = objective.parameters, objective.gradient
        self._optimiser = (
            Soap(*arrays, targets=objective.targets, decay=decay)
            if settings.optimiser == "soap"
            else Momentum(*arrays, steps=objective.steps, decay=decay)
        )
        self.memory = [*objective.parameters, *self._optimiser.memory]

    def step(self, number: int) -> float:
        """Take step `number`, counted from 1, and return the loss before it."""
        loss, rate = self.objective.evaluate(number), self._settings.learning_rate
        steps = self._steps
        if not math.isfinite(loss) or (number == steps and loss > HOPELESS_LOSS):
            raise SctrnnError(
                f"training diverged: the loss is {loss:.3g} at step {number}, so no model was "
                f"written. Set a learning_rate below {rate:g} in the config."
            )
        if self._settings.optimiser == "soap":
            rate *= min(1, number / WARM_UP_STEPS, (steps + 1 - number) / (steps * COOLING))
        self._optimiser.step(number, rate)
        return loss
