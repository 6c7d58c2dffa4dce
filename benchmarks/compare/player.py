"""The one interface through which every method is run."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

Player = Callable[[np.ndarray], np.ndarray]
"""Takes the newest rows of some runs, shape (runs, C), and returns the next. It keeps its state."""

Policy = Callable[[], Player]
"""A fitted method. Each call gives a player at its start."""

Candidate = TypeVar("Candidate")


def roll_out(policy: Policy, starts: np.ndarray, *, steps: int) -> np.ndarray:
    """Feed a player its own output. Return shape (runs, steps, C), beginning with `starts`."""
    player, rows = policy(), [starts]
    while len(rows) < steps:
        rows.append(player(rows[-1]))
    return np.stack(rows, axis=1)


def best(candidates: Iterable[Candidate], error: Callable[[Candidate], float]) -> Candidate:
    """Return the candidate with the least error. One that runs off to NaN loses."""
    with np.errstate(all="ignore"):
        return min(candidates, key=lambda each: np.nan_to_num(error(each), nan=np.inf))
