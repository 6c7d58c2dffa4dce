"""The phase of a motion: on a line if it is done once, and on a circle if it repeats.

On a line it runs from 0 to 1. On a circle it grows by 1 with each cycle. A table over the phase has
a row for each of N even points, shape (N, ...).
"""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np


@dataclass(frozen=True)
class Line:
    """The phase of a one-shot motion.

    Attributes:
        edges: How SciPy's filters are to continue a table past its ends.
    """

    name: Literal["once"] = "once"
    edges: ClassVar[Literal["nearest", "wrap"]] = "nearest"

    def grid(self, points: int) -> np.ndarray:
        """Return the phases of a table's rows."""
        return np.linspace(0, 1, points)

    def lookup(self, table: np.ndarray, phases: np.ndarray | float) -> np.ndarray:
        """Read a table at any phases, linearly. The result has their shape in place of N."""
        return _between(table, np.minimum(np.maximum(phases, 0), 1) * (len(table) - 1))

    def curve(self, table: np.ndarray, phases: np.ndarray) -> np.ndarray:
        """Read a table at any phases, along a smooth curve that overshoots no row."""
        return interpolate(self.grid(len(table)), table, phases.clip(0, 1))

    def repetitions(self, rows: np.ndarray, phases: np.ndarray, points: int) -> np.ndarray:
        """Return a sequence as a table, in the shape (1, N, ...). `phases` are its steps'."""
        return _at_phases(rows, phases, self.grid(points)[None])

    def mean(self, rows: np.ndarray, phases: np.ndarray, points: int) -> np.ndarray:
        """Return a sequence as a table."""
        return self.repetitions(rows, phases, points)[0]

    def encode(self, phases: np.ndarray) -> np.ndarray:
        """Return the phases as a network predicts them, shape (..., 1)."""
        return phases[..., None]

    def decode(self, values: np.ndarray, near: np.ndarray) -> np.ndarray:
        """Return the phases that `encode` gave these values for."""
        return values[..., 0]


@dataclass(frozen=True)
class Circle:
    """The phase of a cyclic motion. Its methods are those of `Line`."""

    name: Literal["cyclic"] = "cyclic"
    edges: ClassVar[Literal["nearest", "wrap"]] = "wrap"

    def grid(self, points: int) -> np.ndarray:
        """Return the phases of a table's rows. The first follows the last."""
        return np.arange(points) / points

    def lookup(self, table: np.ndarray, phases: np.ndarray | float) -> np.ndarray:
        """Read a table at any phases, linearly."""
        return _between(table, np.mod(phases, 1) * len(table))

    def curve(self, table: np.ndarray, phases: np.ndarray) -> np.ndarray:
        """Read a table at any phases, along a smooth curve that overshoots no row."""
        wrapped = np.arange(-1, len(table) + 2)
        return interpolate(wrapped / len(table), table[wrapped % len(table)], phases % 1)

    def repetitions(self, rows: np.ndarray, phases: np.ndarray, points: int) -> np.ndarray:
        """Return a table for each whole cycle. A sequence may begin at any phase."""
        first = phases[0] + (self.grid(points) - phases[0]) % 1
        cycles = max(1, int(phases[-1] - phases[0] + 1 / points))
        return _at_phases(rows, phases, first + np.arange(cycles)[:, None])

    def mean(self, rows: np.ndarray, phases: np.ndarray, points: int) -> np.ndarray:
        """Return the mean cycle. The sequence fades in and out, or the mean would jump there."""
        wanted = np.arange(np.floor(phases[0]), phases[-1])[:, None] + self.grid(points)
        inside = np.minimum(wanted - phases[0], phases[-1] - wanted)
        weights = np.sin(np.pi * inside.clip(0, 0.5)) ** 2 + 1e-9 * np.exp(20 * inside.clip(max=0))
        cycles = _at_phases(rows, phases, wanted)
        return np.einsum("rn,rn...->n...", weights / weights.sum(axis=0), cycles)

    def encode(self, phases: np.ndarray) -> np.ndarray:
        """Return the cosine and the sine, shape (..., 2)."""
        return np.stack([np.cos(2 * np.pi * phases), np.sin(2 * np.pi * phases)], axis=-1)

    def decode(self, values: np.ndarray, near: np.ndarray) -> np.ndarray:
        """Return the phases of a cosine and a sine, in the cycle that is nearest `near`."""
        phases = np.arctan2(values[..., 1], values[..., 0]) / (2 * np.pi)
        return phases - np.round(phases - near)


Phase = Line | Circle
PHASES: dict[str, Phase] = {"once": Line(), "cyclic": Circle()}


def interpolate(known: np.ndarray, rows: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Return the rows between those at `known`, by a cubic that overshoots none (PCHIP)."""
    from scipy.interpolate import PchipInterpolator  # It loads slowly, and a policy needs none.

    with np.errstate(over="ignore"):  # It divides by slopes, and a resting channel has none.
        return PchipInterpolator(known, rows)(wanted)


def resample(rows: np.ndarray, count: int) -> np.ndarray:
    """Return `count` even rows from the first to the last."""
    return interpolate(np.linspace(0, 1, len(rows)), rows, np.linspace(0, 1, count))


def _at_phases(rows: np.ndarray, phases: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    steps = np.arange(len(rows))
    return interpolate(steps, rows, np.interp(wanted, phases, steps))


def _between(table: np.ndarray, positions: np.ndarray) -> np.ndarray:
    below = positions.astype(int)
    share = (positions - below)[(..., *[None] * (table.ndim - 1))]
    low = table[below % len(table)]
    return low + share * (table[(below + 1) % len(table)] - low)
