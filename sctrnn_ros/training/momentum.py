"""The paper's optimiser (equations 8 and 9), as its authors' program has it."""

import numpy as np

from sctrnn_ros.network.fused.packed import Packed

MOMENTUM = 0.9


class Momentum:
    """Heavy-ball descent: v = g + 0.9 v, then a step of rate * v.

    The paper divides its rate by the number of targets, which a mean loss has done already.
    Equation 9 as printed multiplies the momentum by the rate, leaving almost none.

    Attributes:
        memory: Every array that carries over from one step to the next.
    """

    def __init__(self, parameters: Packed, gradient: Packed, *, steps: float, decay: float) -> None:
        """The initial states move faster than the weights by `steps`, the data's total length."""
        self._parameters, self._gradient = parameters, gradient
        self._decay = decay
        self.memory = [np.zeros_like(array) for array in parameters]
        self._parts = list(zip(parameters, gradient, self.memory, (1, steps, 1), strict=True))

    def step(self, number: int, rate: float) -> None:
        """Take a step down the current gradient."""
        self._gradient.matrix[:] += self._decay * self._parameters.matrix
        for values, gradient, velocity, boost in self._parts:
            velocity *= MOMENTUM
            velocity += gradient
            values -= rate * boost * velocity
        self._parameters.bound_tau()
