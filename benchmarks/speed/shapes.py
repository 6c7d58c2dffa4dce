"""The sizes of problem that are timed: those of the paper's experiments 1, 2 and 4."""

from typing import NamedTuple

import numpy as np


class Shape(NamedTuple):
    """A batch and a network."""

    sequences: int
    steps: int
    channels: int
    units: int

    def __str__(self) -> str:
        return f"{self.sequences} x {self.steps}, {self.channels}, {self.units}"

    def values(self) -> np.ndarray:
        """Return noisy sines, shape (sequences, steps + 1, channels)."""
        rng = np.random.default_rng(0)
        phases = rng.uniform(0, 2 * np.pi, (self.sequences, 1, self.channels))
        angles = 2 * np.pi * np.arange(self.steps + 1)[:, None] / 25 + phases
        return rng.normal(0.7 * np.sin(angles), 0.03)

    def operations(self) -> int:
        """Count the floating-point operations of the three products in one gradient."""
        weights = self.units * (self.units + 3 * self.channels)
        return 3 * 2 * weights * self.sequences * self.steps


SHAPES = {"A": Shape(1, 1000, 1, 10), "B": Shape(12, 1000, 2, 60), "C": Shape(30, 180, 6, 30)}
