"""Where the cube and the pad lie. A place is an x and a y in metres, and a yaw in radians."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Layout(NamedTuple):
    """The places of the cube and of the pad, each of shape (3,)."""

    cube: np.ndarray
    pad: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Reach:
    """The part of the table that an arm can pick from: a sector of a ring about its base.

    Attributes:
        nearest: The ring's inner radius, in metres.
        farthest: Its outer radius.
        bearing: How far the sector goes to either side of the x axis, in radians.
        yaw: How far a cube or a pad may be turned either way.
        apart: The least distance between the two, in metres.
    """

    nearest: float = 0.18
    farthest: float = 0.38
    bearing: float = np.radians(70)
    yaw: float = np.radians(90)
    apart: float = 0.1

    def holds(self, place: np.ndarray) -> bool:
        """Return whether a place lies in it."""
        x, y = place[:2]
        in_ring = self.nearest <= np.hypot(x, y) <= self.farthest
        return bool(in_ring and abs(np.arctan2(y, x)) <= self.bearing)

    def place(self, rng: np.random.Generator) -> np.ndarray:
        """Draw a place evenly from all of it."""
        radius = np.sqrt(rng.uniform(self.nearest**2, self.farthest**2))
        bearing, yaw = rng.uniform(-1, 1, 2) * (self.bearing, self.yaw)
        return np.array([radius * np.cos(bearing), radius * np.sin(bearing), yaw])

    def layout(self, rng: np.random.Generator) -> Layout:
        """Draw a cube and a pad from all of it."""
        while True:
            cube, pad = self.place(rng), self.place(rng)
            if np.linalg.norm(cube[:2] - pad[:2]) >= self.apart:
                return Layout(cube, pad)

    def taught(self, rng: np.random.Generator, *, count: int = 4) -> list[Layout]:
        """Return layouts to teach: the cubes in a patch to the right, and the pads to the left."""
        cubes, pads = self.patch(-0.35, count, rng), self.patch(0.6, count, rng)
        return list(map(Layout, cubes, pads))

    def patch(self, bearing: float, count: int, rng: np.random.Generator) -> np.ndarray:
        """Return places within 12 cm of each other, turned by up to 30 degrees, shape (count, 3).

        They are spread round a point halfway out, as a person would spread them.
        """
        middle = (self.nearest + self.farthest) / 2 * np.exp(1j * bearing)
        sides = np.exp(2j * np.pi * (rng.permutation(count) / count + rng.random()))
        widest = min(0.06, (self.farthest - self.nearest) / 2)
        points = middle + widest * rng.uniform(0.5, 1, count) * sides
        yaws = np.radians(60) * ((rng.permutation(count) + rng.random(count)) / count - 0.5)
        return np.column_stack([points.real, points.imag, yaws])

    def shove(
        self, layout: Layout, rng: np.random.Generator, *, along: float | None = None
    ) -> np.ndarray:
        """Return an x and a y of 4 to 7 cm to push the cube by, within reach and off the pad.

        Args:
            layout: Where both are now.
            rng: Draws the length and the direction.
            along: The yaw of the only line that is free, if fingers are round the cube.
        """
        line = np.array([0, np.pi] * 4)
        yaws = rng.uniform(0, 2 * np.pi, len(line)) if along is None else along + line
        ways = rng.uniform(0.04, 0.07) * np.column_stack([np.cos(yaws), np.sin(yaws)])

        def merit(way: np.ndarray) -> tuple[bool, bool]:
            is_off_pad = np.linalg.norm(layout.cube[:2] + way - layout.pad[:2]) > 0.04
            return self.holds(layout.cube[:2] + 1.5 * way), bool(is_off_pad)  # It slides on.

        return max(rng.permutation(ways), key=merit)
