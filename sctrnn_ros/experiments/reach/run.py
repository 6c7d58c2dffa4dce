"""A stretch of the robot's own reaching, and its division into reaches."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.signal import find_peaks

EXCURSION = 0.03  # Metres out and back that make a movement a reach.


class Reach(NamedTuple):
    """One movement from a retreat to the next.

    Attributes:
        ticks: Its rows in the run.
        touched: Whether a contact between hand and sphere began during it.
        miss: The least distance from a commanded hand position to the touch point, in metres.
        spread_at_touch: The predicted standard deviation of that command, as the root mean square
            over the arm's joints, in radians.
        spread_at_retreat: The same for the farthest command after it.
    """

    ticks: range
    touched: bool
    miss: float
    spread_at_touch: float
    spread_at_retreat: float


@dataclass(frozen=True, kw_only=True, eq=False)
class Run:
    """A row for each of T ticks. Points are metres in the torso frame, shape (T, 3).

    Attributes:
        values: The measured head and the commanded arm, shape (T, 6).
        variance: The predicted variance of the same joints, shape (T, 6).
        angles: The measured joints at the end of the tick, shape (T, 6).
        touching: Whether the simulator found hand and sphere in contact, shape (T,).
        sphere: The sphere's centre.
        miss: The distance from the commanded hand to the teacher's touch point, shape (T,).
        extension: How far the real hand is out from where the teacher retreats, shape (T,).
        period: The ticks that one of the teacher's reaches takes.
    """

    values: np.ndarray
    variance: np.ndarray
    angles: np.ndarray
    touching: np.ndarray
    sphere: np.ndarray
    miss: np.ndarray
    extension: np.ndarray
    period: float

    def reaches(self) -> list[Reach]:
        """Return the reaches. They are found from the retreats alone, so a miss counts too."""
        onsets = np.diff(self.touching.astype(int), prepend=1) > 0
        spread = np.sqrt(self.variance[:, 2:].mean(axis=1))
        reaches = []
        for start, stop in self._bounds():
            nearest = start + self.miss[start:stop].argmin()
            farthest = nearest + self.miss[nearest:stop].argmax()
            touched = bool(onsets[start:stop].any())
            figures = map(float, (self.miss[nearest], spread[nearest], spread[farthest]))
            reaches.append(Reach(range(start, stop), touched, *figures))
        return reaches

    def jumps(self) -> np.ndarray:
        """Return the rows at which the sphere is somewhere new."""
        return 1 + np.flatnonzero(np.diff(self.sphere, axis=0).any(axis=1))

    def second_reaches(self) -> list[Reach]:
        """Return, for each jump of the sphere, the second reach to turn back after it."""
        reaches = self.reaches()
        turns = [each.ticks[self.extension[each.ticks].argmax()] for each in reaches]
        return [reaches[first + 1] for first in np.searchsorted(turns, self.jumps())]

    def _bounds(self) -> Iterator[tuple[int, int]]:
        """Yield each reach's rows. An arm that stalls owes a reach for each period that passes."""
        retreats, _ = find_peaks(-self.extension, prominence=EXCURSION)
        ends = [0, *(retreats + 1), len(self.extension)]
        for start, stop in pairwise(ends):
            count = max(round((stop - start) / self.period), 1)
            parts = list(pairwise(np.linspace(start, stop, count + 1, dtype=int).tolist()))
            yield from parts[:-1] if stop == ends[-1] else parts  # The run cut its last one short.
