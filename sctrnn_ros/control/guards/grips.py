"""Keeping what a gripper holds. Only the taught motion may open one that is not empty."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sctrnn_ros.control.guards.limiter import Limiter
from sctrnn_ros.robot.clearance import Clearance
from sctrnn_ros.robot.description import Gripper, Robot
from sctrnn_ros.robot.driver import Command
from sctrnn_ros.robot.faults import Cause, Fault
from sctrnn_ros.robot.urdf import Urdf


class Probe(NamedTuple):
    """Closing grippers a little, which drops nothing, to see whether their fingers are free.

    Attributes:
        joints: The names of the arrays' entries.
        commands: Those that close them.
        pose: Where the commands end.
        closing: The sign of closing for each gripper that is probed, and 0 for other joints.
        free_at: A gripper that gets to here, three quarters of its way, is empty.
        patience: Seconds that the fingers get after the last command.
    """

    joints: Sequence[str]
    commands: deque[Command]
    pose: np.ndarray
    closing: np.ndarray
    free_at: np.ndarray
    patience: float = 1.5

    def is_empty(self, measured: np.ndarray) -> bool:
        """Return whether all the fingers have followed."""
        return bool((self.closing * (measured - self.free_at) >= 0).all())

    def fault(self, measured: np.ndarray) -> Fault:
        """Return the reason not to go on, for fingers that have not followed."""
        name = self.joints[int(np.argmin(self.closing * (measured - self.free_at)))]
        return Fault(
            Cause.GRIPPING,
            f"the gripper {name} holds something, which the way to the motion would drop. "
            "Take it out, and start again.",
            "I am holding something. Please take it, and start me again.",
        )


class Grips:
    """Remembers each gripper's last command, from one start and one skill to the next.

    Args:
        robot: Names the grippers.
        urdf: Gives their ranges.
        play: The share of its range by which a gripper's reading may be off.
        depth: The share of its range by which it is closed in a probe.
    """

    def __init__(
        self, robot: Robot, urdf: Urdf, *, play: float = 0.02, depth: float = 0.08
    ) -> None:
        self._grippers = {each.joint: each for each in robot.grippers}
        self._closing = {each.joint: closing_sign(each, urdf) for each in robot.grippers}
        self._urdf, self._play, self._depth = urdf, play, depth
        self._sent: dict[str, float] = {}
        self._tightest: dict[str, float] = {}  # The most closed reading since, times `_closing`.

    def note(self, joints: Sequence[str], target: np.ndarray) -> None:
        """Take a command, or the pose in which the driver has stopped."""
        for name, position in zip(joints, target.tolist(), strict=True):
            if name in self._grippers:
                self._sent[name], self._tightest[name] = position, -np.inf

    def read(self, positions: Mapping[str, float]) -> None:
        """Take a joint state."""
        for name in self._tightest.keys() & positions.keys():
            self._tightest[name] = max(self._tightest[name], self._closing[name] * positions[name])

    def at_rest(self, joints: Sequence[str], measured: np.ndarray) -> np.ndarray:
        """Return the pose that the next command begins at, in which a gripper keeps its squeeze.

        A gripper that has been opened since, or never got as far open, begins where it is.
        """
        pose = measured.copy()
        for index, name in enumerate(joints):
            if name in self._sent:
                closing, play = self._closing[name], self._play * self._span(name)
                set_point = self._sent[name] + self._grippers[name].squeeze
                was_opened = closing * measured[index] < self._tightest[name] - 2 * play
                if closing * (measured[index] - set_point) <= play and not was_opened:
                    pose[index] = self._sent[name]
        return pose

    def probe(
        self, joints: Sequence[str], measured: np.ndarray, goal: np.ndarray, limiter: Limiter
    ) -> Probe | None:
        """Return what has to come before the way to a goal, or None if that opens no gripper.

        Fingers that are all but shut can close no further, and count as empty.
        """
        origin = self.at_rest(joints, measured)
        pose, signs, free_at = origin.copy(), np.zeros(len(joints)), measured.copy()
        for index, name in enumerate(joints):
            if name not in self._grippers:
                continue
            joint, span, width = self._urdf.joints[name], self._span(name), measured[index]
            closing, squeeze = self._closing[name], self._grippers[name].squeeze
            room = joint.high - width if closing > 0 else width - joint.low
            opening = closing * (width - goal[index] - squeeze)
            if min(opening, room / 2) > self._play * span:
                tighter = max(closing * origin[index], closing * width + self._depth * span)
                pose[index], signs[index] = closing * tighter, closing
                free_at[index] += 0.75 * closing * min(self._depth * span + abs(squeeze), room)
        if not signs.any():
            return None
        pose = limiter.within_limits(pose)
        return Probe(joints, deque(limiter.approach(origin, pose)), pose, signs, free_at)

    def _span(self, name: str) -> float:
        joint = self._urdf.joints[name]
        return min(joint.high - joint.low, 2 * np.pi)


def closing_sign(gripper: Gripper, urdf: Urdf) -> float:
    """Return 1 if a gripper closes toward its upper limit, and -1 if toward its lower one.

    The squeeze tells. Without one, fingers that mimic each other do, and else it is the lower.
    """
    if gripper.squeeze:
        return float(np.sign(gripper.squeeze))
    name = gripper.joint
    if not any(joint.mimic and joint.mimic.joint == name for joint in urdf.joints.values()):
        return -1.0
    fingers, joint = Clearance(urdf, [name]), urdf.joints[name]
    at_low, at_high = (fingers.points({name: x}).var(axis=0).sum() for x in (joint.low, joint.high))
    return 1.0 if at_high < at_low else -1.0
