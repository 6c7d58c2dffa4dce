"""Which settings did best, over the seeds."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sctrnn_ros.training.sweep.grid import Grid
from sctrnn_ros.training.sweep.results import Row, as_cell

COMPARED = {
    "negative_log_likelihood": "-ln likelihood, one step ahead",
    "stray": "stray from the path, in closed loop",
}
"""The held-out figures that settings are compared by. Lower is better."""


class Combination(NamedTuple):
    """The runs that differ only in their seed, and the median of each of COMPARED over them."""

    values: tuple[str, ...]
    runs: int
    passed: int
    medians: tuple[float, ...]


def varied(grid: Grid) -> list[str]:
    """Return the keys that list several values. That is `seed` only if no other does."""
    return [key for key in grid if len(grid[key]) > 1 and key != "seed"] or ["seed"]


def rank(grid: Grid, rows: Sequence[Row]) -> list[Combination]:
    """Return the combinations that ran: those that pass most often first, then by likelihood."""
    groups = defaultdict(list)
    for row in rows:
        if "error" not in row:
            groups[tuple(str(as_cell(row[key])) for key in varied(grid))].append(row)
    found = [
        Combination(
            values=values,
            runs=len(group),
            passed=sum(row.get("passed") is True for row in group),
            medians=tuple(
                float(np.median([x.get(key, np.nan) for x in group])) for key in COMPARED
            ),
        )
        for values, group in groups.items()
    ]
    return sorted(found, key=lambda each: (-each.passed / each.runs, each.medians))
