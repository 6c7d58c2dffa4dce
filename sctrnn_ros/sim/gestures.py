"""What the scripted teacher shows besides the reach, and motions that it never teaches."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sctrnn_ros.sim.teacher import ARM_SPAN, HOME, SHOULDER, TIMING_SCATTER, TOUCH_SCATTER, Move

SCATTER = 0.005
"""The standard deviation (m) of each goal on each axis. A one-shot end is as exact as a touch."""


def around_shoulder(outward: float, upward: float, radius: float) -> np.ndarray:
    """Return the point at these angles from straight ahead, in degrees."""
    out, up = np.radians([outward, upward])
    way = np.array([np.cos(up) * np.cos(out), -np.cos(up) * np.sin(out), np.sin(up)])
    return SHOULDER + radius * way


class Gesture(NamedTuple):
    """A motion of the hand from `start`. The moves of a cyclic one lead back there."""

    start: np.ndarray
    moves: Sequence[Move]
    cyclic: bool = False

    def perform(self, rng: np.random.Generator, *, cycles: int = 1) -> list[Move]:
        """Return the moves with a teacher's scatter."""
        moves = list(self.moves) * cycles
        scatters = [SCATTER] * (len(moves) - 1) + [SCATTER if self.cyclic else TOUCH_SCATTER]
        return [
            Move(rng.normal(goal, scatter), seconds * rng.normal(1, TIMING_SCATTER))
            for (goal, seconds), scatter in zip(moves, scatters, strict=True)
        ]


_WAVE = around_shoulder(5, 50, 0.18), around_shoulder(60, 42, 0.18)
GESTURES = {
    "wave": Gesture(_WAVE[0], [Move(_WAVE[1], 1.6), Move(_WAVE[0], 1.6)], cyclic=True),
    "raise": Gesture(HOME, [Move(around_shoulder(10, 66, 0.19), 4.0)]),
    "point": Gesture(
        HOME, [Move(around_shoulder(55, 20, 0.17), 2.5), Move(around_shoulder(62, -2, 0.195), 2.0)]
    ),
}


def untaught(kind: int, rng: np.random.Generator) -> Gesture:
    """Return a random circle, zigzag or roam, or a taught gesture backwards, by `kind` in turn."""

    def anywhere() -> np.ndarray:
        return around_shoulder(rng.uniform(0, 60), rng.uniform(10, 70), rng.uniform(*ARM_SPAN))

    def through(points: Iterable[np.ndarray], seconds: float) -> Gesture:
        first, *others = points
        return Gesture(first, [Move(point, seconds) for point in others])

    def about_centre(offset: np.ndarray) -> np.ndarray:
        outward, upward = centre + size * offset
        return around_shoulder(outward, upward, 0.18)

    centre, size = rng.uniform((22, 30), (40, 50)), rng.uniform(10, 20)
    match kind % 4:
        case 0:
            angles = rng.uniform(0, 2 * np.pi) + rng.choice([-1, 1]) * np.linspace(0, 3 * np.pi, 19)
            offsets = np.column_stack([np.cos(angles), np.sin(angles)])
            return through(map(about_centre, offsets), 0.3)
        case 1:
            offsets = np.column_stack([np.linspace(-1, 1, 6), [-0.7, 0.7] * 3]) * rng.choice(
                [-1, 1]
            )
            return through(map(about_centre, offsets), 1.0)
        case 2:
            return through([anywhere() for _ in range(4)], 2.0)
    taught = GESTURES[rng.choice(["raise", "point"])]
    return through([taught.start, *(move.goal for move in taught.moves)][::-1], 2.5)
