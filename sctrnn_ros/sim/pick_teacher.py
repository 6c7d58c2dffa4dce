"""The scripted teacher of arms with a gripper: it picks up the cube and puts it on the pad.

It is precise at the cube and at the pad, and loose in the air. It hesitates, and its pace varies.
A point is the gripper's x, y and z, its yaw, and each finger's distance from its middle.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from sctrnn_ros.sim.desk_arm import CUBE, OPEN, URDF

HOME = np.array([0.2, 0.0, 0.16, 0.0, OPEN])
"""The point at which a pick starts and ends."""
SHUT = CUBE / 2 - 0.005  # The fingers are pressed this far, and stall on the cube.
GRASP, RELEASE, ABOVE = CUBE / 2 + 0.002, CUBE / 2 + 0.004, 0.08  # The gripper's heights.

Points = Iterator[np.ndarray]
Live = Callable[[], np.ndarray]


class Teacher:
    """Guides one demonstration. Its methods yield a point every `step` seconds.

    Args:
        start: The first point, shape (5,), or one for each of several hands.
        rng: Draws its pace, its pauses and its errors.
        step: Seconds between points.
        precise: Its standard deviation on each axis where it takes care, in metres.
        loose: The same in the air. Each millimetre of either goes with half a degree of yaw.
    """

    def __init__(
        self,
        start: np.ndarray,
        *,
        rng: np.random.Generator,
        step: float,
        precise: float = 0.001,
        loose: float = 0.008,
    ) -> None:
        self.point = self.home = start
        self.precise, self.loose = precise, loose
        self.pace = rng.uniform(0.75, 1.25)
        self._rng, self._step = rng, step

    def move(self, goal: np.ndarray | Live, seconds: float, *, hesitate: float = 0.2) -> Points:
        """Go to a point, which may be moving, with the minimum-jerk profile.

        It takes about `seconds` at the usual pace. With the probability `hesitate`, it then stays
        for up to a second.
        """
        locate = goal if callable(goal) else lambda: goal
        offset = self.point - locate()
        steps = max(round(seconds / self.pace * self._rng.normal(1, 0.1) / self._step), 1)
        pause = self._rng.uniform(0.3, 1.0) * (self._rng.random() < hesitate)
        for step in range(1, steps + 1 + round(pause / self._step)):
            s = min(step / steps, 1)
            self.point = locate() + offset * (1 - s**3 * (10 - 15 * s + 6 * s**2))
            yield self.point

    def aim(self, place: np.ndarray | Live, height: float, scatter: float) -> Live:
        """Return where the teacher means to be, with open fingers, at a height over a place."""
        locate = place if callable(place) else lambda: place
        error = self._rng.normal(0, scatter, self.point.shape) * (1, 1, 1, np.radians(500), 0)
        return lambda: np.insert(locate(), [2, 3], [height, OPEN], axis=-1) + error

    def pick(self, cube: np.ndarray | Live) -> Points:
        """Come down over the cube, close the fingers and lift it."""
        grasp = self.aim(cube, GRASP, self.precise)
        yield from self.move(self.aim(cube, ABOVE, self.loose / 2), 1.5)
        yield from self.move(grasp, 1.2)
        yield from self.move(lambda: _shut(grasp()), 0.8)
        yield from self.move(_shut(self.aim(cube, ABOVE, self.loose)()), 1.1)

    def place(self, pad: np.ndarray) -> Points:
        """Set the cube down square on the pad, let go and rise."""
        release = self.aim(pad, RELEASE, self.precise)()
        yield from self.move(_shut(self.aim(pad, ABOVE, self.loose)()), 2.0)
        yield from self.move(_shut(release), 1.1)
        yield from self.move(release, 0.8)
        yield from self.move(self.aim(pad, ABOVE, self.loose / 2), 1.0)

    def rest(self, seconds: float) -> Points:
        """Stay still."""
        return self.move(self.point, seconds)

    def pick_and_place(self, cube: np.ndarray | Live, pad: np.ndarray) -> Points:
        """Do the whole task, and go home."""
        yield from self.rest(0.3)
        yield from self.pick(cube)
        yield from self.place(pad)
        yield from self.move(self.home, 1.8)
        yield from self.rest(0.4)


def pose_for(point: ArrayLike) -> np.ndarray:
    """Return the desk arm's joints for a point, with the fingers down. At yaw 0 they part in y."""
    x, y, z, yaw, opening = np.asarray(point)
    joints = URDF.joints
    shoulder = joints["shoulder_pan"].offset[2] + joints["shoulder_lift"].offset[2]
    limb = joints["elbow"].offset[0]  # The upper arm and the forearm are equally long.
    hand = joints["wrist_roll"].offset[0] + joints["grip"].offset[0]
    pan, out, up = np.arctan2(y, x), np.hypot(x, y), z + hand - shoulder
    elbow = 2 * np.arccos(np.hypot(out, up) / (2 * limb))
    lift = -np.arctan2(up, out) - elbow / 2
    return np.array([pan, lift, elbow, np.pi / 2 - lift - elbow, pan - yaw, opening])


def _shut(point: np.ndarray) -> np.ndarray:
    shut = point.copy()
    shut[..., -1] = SHUT
    return shut
