"""The figures of the reaching experiment, pooled over any number of trials."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sctrnn_ros.experiments.reach.run import Reach, Run

HEADER = ("Sphere", "Taught", "Touches", "Median miss", "95th percentile")


class Trial(NamedTuple):
    """One model's test: a run at each position, whether it was taught, and a run with jumps."""

    runs: Sequence[Run]
    taught: Sequence[bool]
    jumping: Run


@dataclass(frozen=True, kw_only=True)
class PositionScore:
    """How the robot did at one position. A miss is that of `Reach`."""

    sphere: tuple[float, ...]
    taught: bool
    reaches: int
    touches: int
    median_miss_mm: float
    p95_miss_mm: float

    def cells(self, *, on_a_line: bool) -> tuple[str, ...]:
        """Return the row under HEADER."""
        return (
            describe(self.sphere)
            if on_a_line
            else ", ".join(f"{100 * x:.1f}" for x in self.sphere),
            "yes" if self.taught else "no",
            f"{self.touches} of {self.reaches} ({100 * self.touches / self.reaches:.0f} %)",
            f"{self.median_miss_mm:.1f} mm",
            f"{self.p95_miss_mm:.1f} mm",
        )


@dataclass(frozen=True, kw_only=True)
class Score:
    """The content of result.json. The spreads are medians over all reaches, in radians."""

    positions: list[PositionScore]
    jumps: int
    second_reach_touches: int
    spread_at_touch: float
    spread_at_retreat: float

    def sentences(self) -> tuple[str, str]:
        """Return the jumps' and the spreads' figures in words."""
        ratio = self.spread_at_touch / self.spread_at_retreat
        return (
            f"The second reach after a jump of the sphere touched it {self.second_reach_touches} "
            f"times of {self.jumps}.",
            f"The predicted spread is {self.spread_at_touch:.3f} rad at the touch and "
            f"{self.spread_at_retreat:.3f} rad at the retreat, a ratio of {ratio:.2f}.",
        )

    def rows(self) -> list[tuple[str, ...]]:
        """Return the table's rows. Positions that differ only sideways are named by that."""
        on_a_line = len({each.sphere[::2] for each in self.positions}) == 1
        return [each.cells(on_a_line=on_a_line) for each in self.positions]

    def markdown(self) -> str:
        """Return the table and the sentences, lined up so that they also read in a terminal."""
        rows = [HEADER, *self.rows()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, tuple("-" * width for width in widths))
        table = [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows]
        return "\n".join([*table, "", *self.sentences()])


def describe(sphere: Sequence[float]) -> str:
    """Name a position by its distance from the robot's midline."""
    return f"{-100 * sphere[1]:.1f} cm right" if sphere[1] else "midline"


def score(trials: Sequence[Trial]) -> Score:
    """Pool the reaches of trials that have the same positions."""
    positions, everywhere = [], []
    for place, taught in enumerate(trials[0].taught):
        reaches = [reach for trial in trials for reach in trial.runs[place].reaches()]
        positions.append(_score_position(trials[0].runs[place].sphere[0], taught, reaches))
        everywhere += reaches
    seconds = [reach for trial in trials for reach in trial.jumping.second_reaches()]
    return Score(
        positions=positions,
        jumps=len(seconds),
        second_reach_touches=sum(reach.touched for reach in seconds),
        spread_at_touch=float(np.median([reach.spread_at_touch for reach in everywhere])),
        spread_at_retreat=float(np.median([reach.spread_at_retreat for reach in everywhere])),
    )


def _score_position(sphere: np.ndarray, taught: bool, reaches: list[Reach]) -> PositionScore:
    median, p95 = np.percentile([1000 * reach.miss for reach in reaches], (50, 95)).tolist()
    return PositionScore(
        sphere=tuple(sphere.round(4).tolist()),
        taught=taught,
        reaches=len(reaches),
        touches=sum(reach.touched for reach in reaches),
        median_miss_mm=median,
        p95_miss_mm=p95,
    )
