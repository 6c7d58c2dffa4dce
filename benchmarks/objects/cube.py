"""A cube that fingers push aside, stop at and carry, without any forces."""

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.objects.world import Thing
from sctrnn_ros.sim.desk_arm import CUBE
from sctrnn_ros.sim.pick_teacher import GRASP

HALF = CUBE / 2


def lying_at(place: np.ndarray, height: float) -> Thing:
    """Return a thing at an x, a y and a yaw."""
    return Thing(np.array([*place[:2], height]), Rotation.from_euler("z", place[2]))


def place_of(thing: Thing) -> np.ndarray:
    """Return a thing's x, y and yaw."""
    assert thing.turn is not None
    forward = thing.turn.apply([1, 0, 0])
    return np.array([*thing.position[:2], np.arctan2(forward[1], forward[0])])


class Cube(Thing):
    """A 3 cm cube on the table. A `heavy` one stops the fingers, but slides out as they rise.

    Attributes:
        lift: How far it has ever risen.
        grasp_miss: How far the hand was from the teacher's aim when the fingers last took it,
            before they pushed it to their middle.
        grasp_angle: The same for the hand's orientation.
    """

    turn: Rotation
    _grip: tuple[np.ndarray, Rotation] | None

    def __init__(self, place: np.ndarray, *, heavy: bool = False) -> None:
        self._heavy = heavy
        self._set_down(place)
        self._slide = np.zeros(3)
        self._sliding = 0.0
        self._nudged = np.zeros(3)
        self.lift, self.grasp_miss, self.grasp_angle = 0.0, np.inf, np.inf

    @property
    def is_held(self) -> bool:
        """Whether it rides in the gripper."""
        return self._grip is not None

    @property
    def place(self) -> np.ndarray:
        """Its x, y and yaw, before any nudge by the fingers."""
        return place_of(self) - self._nudged * (1, 1, 0)

    def push(self, way: np.ndarray, *, seconds: float = 0.3) -> None:
        """Have it drop, and slide by an x, a y and a yaw."""
        self._set_down(place_of(self))
        self._slide, self._sliding, self._nudged = way / seconds, seconds, np.zeros(3)

    def step(self, hand: np.ndarray, turn: Rotation, opening: float, seconds: float) -> float:
        """Answer the hand's new pose, and return the opening that the cube leaves the fingers."""
        if self._sliding > 0:
            self._set_down(place_of(self) + self._slide * min(seconds, self._sliding))
            self._sliding -= seconds
            return opening
        if self._grip is None:
            return self._meet(hand, turn, opening)
        if opening > HALF + 0.001:
            self._set_down(place_of(self))
            return opening
        self.position, self.turn = hand + turn.apply(self._grip[0]), turn * self._grip[1]
        self.position[2] = max(self.position[2], HALF)
        self.lift = max(self.lift, self.position[2] - HALF)
        return HALF

    def _meet(self, hand: np.ndarray, turn: Rotation, opening: float) -> float:
        """The fingers are 22 mm wide and 8 mm thick, and end 9 mm below the hand's point."""
        along, across, up = turn.apply(self.position - hand, inverse=True)
        if abs(along) > HALF + 0.011 or up < -HALF - 0.009 or abs(across) > opening + HALF + 0.008:
            self._nudged = np.zeros(3)
            return opening
        is_between = abs(across) < opening
        room = max(opening - HALF, 0)
        outside = np.copysign(opening + HALF + 0.008, across)
        wanted = np.clip(across, -room, room) if is_between else outside
        nudge = turn.apply([0, wanted - across, 0]) * (1, 1, 0) * (not self._heavy)
        self.position, self._nudged = self.position + nudge, self._nudged + nudge * is_between
        if not is_between or opening > HALF:
            return opening
        aim = np.append(self.place[:2], GRASP)
        askew = turn.inv() * self.turn
        self.grasp_miss, self.grasp_angle = float(np.linalg.norm(hand - aim)), askew.magnitude()
        if not self._heavy and abs(along) < HALF and up > -HALF - 0.005:
            squared = np.pi / 2 * np.round(askew.as_rotvec()[2] / (np.pi / 2))
            self._grip = np.array([along, 0, up]), Rotation.from_euler("z", squared)
        return HALF

    def _set_down(self, place: np.ndarray) -> None:
        self.position = np.array([*place[:2], HALF])
        self.turn = Rotation.from_euler("z", place[2])
        self._grip = None
