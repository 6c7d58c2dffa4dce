"""An S-CTRNN's parameters, and its forward dynamics in NumPy."""

from dataclasses import dataclass

import numpy as np

LOG_VARIANCE_LIMIT = 40.0
"""A variance unit's internal state is clamped to plus or minus this, so that exp stays finite."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Weights:
    """The parameters for M context units, I inputs, D targets and S training sequences.

    A matrix has a row for each source and a column for each destination.
    Equation numbers are those of Murata et al. (2013).
    """

    input: np.ndarray  # (I, M)
    recurrent: np.ndarray  # (M, M)
    bias: np.ndarray  # (M,)
    output: np.ndarray  # (M, 2 D): the D output units, then the D variance units
    output_bias: np.ndarray  # (2 D,)
    tau: np.ndarray  # (M,), in steps
    initial_states: np.ndarray  # (S, M)
    initial_mean: np.ndarray  # (M,)

    def __post_init__(self) -> None:
        inputs, units = self.input.shape
        targets = len(self.output_bias) // 2
        shapes = self.shapes(inputs, units, targets, len(self.initial_states))
        for name, array in vars(self).items():
            if array.shape != shapes[name]:
                raise ValueError(f"{name} has shape {array.shape}, not {shapes[name]}")

    @staticmethod
    def shapes(inputs: int, units: int, targets: int, sequences: int) -> dict[str, tuple[int, ...]]:
        """Return the shape of each field."""
        return {
            "input": (inputs, units),
            "recurrent": (units, units),
            "bias": (units,),
            "output": (units, 2 * targets),
            "output_bias": (2 * targets,),
            "tau": (units,),
            "initial_states": (sequences, units),
            "initial_mean": (units,),
        }

    def advance(self, state: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        """Return the next internal state (equations 1 and 2), over any leading axes.

        u' = (1 - 1/tau) u + (x W_input + tanh(u) W_recurrent + b) / tau
        """
        drive = inputs @ self.input + np.tanh(state) @ self.recurrent + self.bias
        return state + (drive - state) / self.tau

    def read_out(self, state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the output units, tanh(u), and the variance units, exp(u) (equations 3 and 4)."""
        drive = np.tanh(state) @ self.output + self.output_bias
        targets = drive.shape[-1] // 2
        log_variance = drive[..., targets:].clip(-LOG_VARIANCE_LIMIT, LOG_VARIANCE_LIMIT)
        return np.tanh(drive[..., :targets]), np.exp(log_variance)

    def unroll(self, state: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        """Return the internal state after each of `inputs`, whose first axis is time."""
        states = []
        for row in inputs:
            state = self.advance(state, row)
            states.append(state)
        return np.array(states)
