"""What the motion did to the world in every demonstration, and so has to do again."""

from dataclasses import dataclass

import numpy as np

from sctrnn_ros.motion.bodies import in_space, rotate
from sctrnn_ros.motion.frames import OBJECTS
from sctrnn_ros.motion.task_space import Hand


@dataclass(frozen=True, kw_only=True, eq=False)
class Displacement:
    """An object goes with a hand from one phase to another, and then stays where it was left.

    Attributes:
        object: Its number.
        hand: That of the hand.
        first: The phase of the contact.
        last: The phase at which the hand leaves it.
        retry: The phase to go back to if it fails: a little way before the contact.
        is_grasped: Whether a gripper holds it. Only then is it checked on the way.
        offsets: Shape (N, 3): where it is on the way, in the hand's axes.
        tolerance: Shape (N,): how far from there it may be.
        frame: The one that the hand is in when it leaves it.
        end: Shape (3,): where it ends, in that frame.
        end_scatter: How far from there it ended in the demonstrations, as a root mean square.
        end_tolerance: How far from there it may end.
    """

    object: int
    hand: int
    first: float
    last: float
    retry: float
    is_grasped: bool
    offsets: np.ndarray
    tolerance: np.ndarray
    frame: int
    end: np.ndarray
    end_scatter: float
    end_tolerance: float


@dataclass(frozen=True, kw_only=True, eq=False)
class Change:
    """A task parameter ends at a value, or changes by one, as a drawer's opening does.

    Attributes:
        channel: Its name.
        value: Where it ends, counted from its first value if it `is_relative`.
        tolerance: How far from there it may end.
    """

    channel: str
    is_relative: bool
    value: float
    tolerance: float


def offset_from(hand: Hand, values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return where positions, (..., 3), are in the axes of a hand that has these values."""
    offsets = positions - in_space(values[..., hand.position])
    return rotate(-values[..., hand.turn], offsets) if hand.turn else offsets


def place_in(frame: int, scene: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return where positions, (..., 3), are in one frame of a scene, (..., O, 6)."""
    if frame < OBJECTS:
        return positions
    index, turns = divmod(frame - OBJECTS, 2)
    return rotate(-turns * scene[..., index, 3:], positions - scene[..., index, :3])
