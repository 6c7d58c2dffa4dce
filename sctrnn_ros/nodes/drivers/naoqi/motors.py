"""Commanding some of a NAO's joints, and stopping them whatever the joint states say.

The driver has no stop command, and to send the measured pose would drive the joints to it if it is
false. So a stop has two safeguards that need no reading. Its target is near the set points, which
are reckoned from the commands alone. And its speed is next to none, in case those were lost.
"""

from collections.abc import Callable, Sequence

import numpy as np
from naoqi_bridge_msgs.msg import JointAnglesWithSpeed
from rclpy.publisher import Publisher
from std_msgs.msg import Header

from sctrnn_ros.nodes.runtime.base import BaseNode, to_stamp
from sctrnn_ros.robot.nao.set_points import MIN_SPEED, SetPoints, speed_groups

STANDSTILL = 1e-6
"""The speed of a stop, as a fraction of top speed. It follows one at MIN_SPEED, which stands if
NAOqi refuses so small a fraction."""
REPEATS = 5
"""A stop is sent again this many times, 0.1 s apart, as the driver acknowledges nothing."""


class Motors:
    """Publishes absolute commands. Speeds are fractions of each joint's top speed."""

    def __init__(
        self,
        node: BaseNode,
        publisher: Publisher,
        joints: Sequence[str],
        *,
        within_limits: Callable[[np.ndarray], np.ndarray],
        signature: str = "",
    ) -> None:
        self._node, self._joints, self._signature = node, np.array(joints), signature
        self._within_limits = within_limits
        self._groups = speed_groups(joints)
        self._set_points = SetPoints(joints)
        self._publisher = publisher
        self._held, self._repeats = np.zeros(len(joints)), 0
        self._timer = node.every(0.1, self._repeat)
        self._timer.cancel()

    def move(self, target: np.ndarray, speeds: np.ndarray, *, measured: np.ndarray) -> None:
        """Send a target. The measured pose is believed only for the first since a stop."""
        self._timer.cancel()
        self._set_points.aim(self._node.now(), target, speeds, measured=measured)
        for group in self._groups:
            self._publish(group, target, speeds[group].min())

    def stop(self, measured: np.ndarray) -> np.ndarray:
        """Stop the joints where they are, and return the target that was sent."""
        self._held = self._within_limits(self._set_points.stop(self._node.now(), measured))
        for speed in (MIN_SPEED, STANDSTILL):
            self._publish(slice(None), self._held, speed)
        self._repeats = REPEATS
        self._timer.reset()
        return self._held

    def forget(self) -> None:
        """Repeat no stop, and believe the measured pose again: a hand may have moved the joints."""
        self._timer.cancel()
        self._set_points.forget()

    def _repeat(self) -> None:
        self._publish(slice(None), self._held, STANDSTILL)
        self._repeats -= 1
        if not self._repeats:
            self._timer.cancel()

    def _publish(self, group: np.ndarray | slice, target: np.ndarray, speed: float) -> None:
        self._publisher.publish(
            JointAnglesWithSpeed(
                header=Header(stamp=to_stamp(self._node.now()), frame_id=self._signature),
                joint_names=self._joints[group].tolist(),
                joint_angles=target[group].tolist(),
                speed=float(speed),
            )
        )
