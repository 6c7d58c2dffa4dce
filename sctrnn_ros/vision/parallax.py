"""Telling the sphere from a larger thing farther off, which one image cannot do.

The camera sits 5 cm in front of the neck, so a turn of the head moves it. The direction of a thing
that is k times the sphere's size, and so k times as far as it seems, then changes 1/k as much.
"""

import math
from collections.abc import Sequence

import numpy as np

from sctrnn_ros.vision.sighting import Sighting

GLANCE = 0.3
"""The turn (rad) between the two views. It shifts a sphere within reach by about 0.08 rad."""
TOO_LARGE = 2.0
"""A thing that is this many times the sphere's size is not the sphere."""
MEMORY = 60.0
"""Seconds for which such a thing is passed over without another look."""


class Parallax:
    """Looks at doubtful sightings from two sides, and remembers those that are too large.

    Attributes:
        target: Where the head is needed, or None between examinations.
    """

    def __init__(self) -> None:
        self.target: np.ndarray | None = None
        self._first: Sequence[Sighting] = ()
        self._rejected: list[tuple[float, Sighting]] = []

    def has_rejected(self, now: float, sighting: Sighting) -> bool:
        """Return whether this was found too large a while ago."""
        self._rejected = [(at, each) for at, each in self._rejected if 0 <= now - at < MEMORY]
        return any(sighting.is_at(each.head, each.distance) for _, each in self._rejected)

    def examine(
        self, now: float, sightings: Sequence[Sighting], *, head: np.ndarray, still: bool
    ) -> list[Sighting]:
        """Take the next image of an examination. At its end, return the sightings that passed."""
        if self.target is None:
            self.target = head if sightings else None
        if self.target is None or not still:
            return []
        if not any(self._first and self._size(each) > 0 for each in sightings):
            self._first = ()  # The things in view have changed.
        if not sightings:
            self.target, self._first = None, ()
        elif not self._first:
            turn = np.mean([each.head[0] for each in sightings]) - head[0]
            self._first, self.target = sightings, np.add(head, (math.copysign(GLANCE, turn), 0))
        elif abs(head[0] - self.target[0]) < GLANCE / 3:
            sizes = [(each, self._size(each)) for each in sightings]
            self._rejected += [(now, each) for each, size in sizes if size >= TOO_LARGE]
            self.target, self._first = None, ()
            return [each for each, size in sizes if size < TOO_LARGE]
        return []

    def _size(self, second: Sighting) -> float:
        """Return its size in sphere diameters, or NaN if the first view did not show it."""
        for first in self._first:
            if second.is_at(first.head, first.distance):
                expected = _direction(first.eye + first.ray - second.eye) - _direction(first.ray)
                observed = _direction(second.ray) - _direction(first.ray)
                return float(expected @ expected / max(observed @ expected, 1e-12))
        return math.nan


def _direction(ray: np.ndarray) -> np.ndarray:
    return ray / np.linalg.norm(ray)
