"""The scripted teacher: where its hand is at each moment while it guides the robot's.

It is precise at the touch and loose on the retreat. Every movement's duration is drawn anew, so
the touches drift against any sampling clock.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sctrnn_ros.robot.nao.kinematics import LINKS

SHOULDER = np.array(LINKS["RShoulderPitch"].offset)
ARM_SPAN = (0.152, 0.21)  # How near to the shoulder, and how far, the hand goes in comfort.
HOME = np.array([0.13, -0.16, 0.19])
"""The middle of the region that the hand retreats to, in metres."""
TOUCH_OFFSET = np.array([-0.013, -0.008, 0.028])
"""From the sphere's centre to the hand's at the touch. It dents the foam by a centimetre."""
TOUCH_SCATTER, RETREAT_SCATTER = 0.001, 0.015  # Standard deviations on each axis, in metres.
REACH, DWELL, RETREAT, PAUSE = 2.4, 0.6, 2.4, 0.5  # Seconds.
TIMING_SCATTER = 0.08  # The standard deviation of each duration, as a fraction of it.
PERIOD = REACH + DWELL + RETREAT + PAUSE


class Move(NamedTuple):
    """Where the hand goes next, and in how many seconds."""

    goal: np.ndarray
    seconds: float


def touch_point(sphere: ArrayLike) -> np.ndarray:
    """Return where the teacher aims the hand, for the sphere's centre."""
    return np.add(sphere, TOUCH_OFFSET)


def lift(rng: np.random.Generator) -> list[Move]:
    """Return the moves that bring the hand to where a demonstration starts."""
    start = _loosely_home(rng)
    return [Move(start, 1.5), Move(start, 1.0)]


def reaching(sphere: ArrayLike, *, reaches: int, rng: np.random.Generator) -> list[Move]:
    """Return the moves of one demonstration."""
    moves: list[Move] = []
    for _ in range(reaches):
        touch, rest = rng.normal(touch_point(sphere), TOUCH_SCATTER), _loosely_home(rng)
        seconds = np.array([REACH, DWELL, RETREAT, PAUSE]) * rng.normal(1, TIMING_SCATTER, 4)
        moves += map(Move, (touch, touch, rest, rest), seconds)
    return moves


def path(start: np.ndarray, moves: list[Move], *, step: float) -> Iterator[np.ndarray]:
    """Yield the hand's position every `step` seconds.

    A move is an arc about the shoulder with the minimum-jerk profile 10 s^3 - 15 s^4 + 6 s^5.
    """
    time = step
    for goal, seconds in moves:
        ends = np.array([start, goal]) - SHOULDER
        radii = np.linalg.norm(ends, axis=1)
        while time <= seconds:
            s = time / seconds
            done = s**3 * (10 - 15 * s + 6 * s**2)
            weights = np.array([1 - done, done])
            yield _at_radius(weights @ ends, weights @ radii)
            time += step
        start, time = goal, time - seconds


def _loosely_home(rng: np.random.Generator) -> np.ndarray:
    arm = rng.normal(HOME, RETREAT_SCATTER) - SHOULDER
    return _at_radius(arm, np.clip(np.linalg.norm(arm), *ARM_SPAN))


def _at_radius(direction: np.ndarray, radius: float) -> np.ndarray:
    return SHOULDER + radius * direction / np.linalg.norm(direction)
