"""The controller's end of the stiffness interface."""

import math
from collections.abc import Mapping

from rclpy.client import Client
from rclpy.task import Future
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool

from sctrnn_ros.nodes.runtime.base import BaseNode, to_stamp
from sctrnn_ros.robot.faults import Cause, Fault

DISCOVERY = 3.0
"""Seconds to look for the service before trusting that the user has stiffened the arm."""
REPLY = 15.0
"""Seconds to wait for its reply."""
HOLDS_ARM_UP = (0.5, 1.0)
"""An outstretched arm takes 41 % of the shoulder's torque."""
REPORT_AGE = 1.0
"""The driver's report of a limp arm may be this old (s), so from before the ramp."""


class ArmStiffness:
    """Stiffens the arm, notices when it goes limp, and optionally softens it where it may."""

    def __init__(self, node: BaseNode, joints: tuple[str, ...]) -> None:
        self._node, self._joints = node, joints
        self._service = node.parameter(
            "stiffness_service", "/stiffness/arm", "The SetBool service that stiffens the arm."
        )
        self._compliant = node.parameter(
            "compliant", False, "Make the arm firm where the network is precise, soft elsewhere."
        )
        self._soft = node.parameter(
            "soft_stiffness", 0.5, "The level where the motion is loose.", bounds=HOLDS_ARM_UP
        )
        self._firm = node.parameter(
            "firm_stiffness", 0.8, "The level where the motion is exact.", bounds=HOLDS_ARM_UP
        )
        topic = node.parameter("stiffness_topic", "/joint_stiffness", "Where stiffness levels go.")
        self._client: Client = node.create_client(SetBool, self._service)
        self._levels = node.create_publisher(JointState, topic, 10) if self._compliant else None
        self._reply: Future | None = None
        self._asked_at = self._stiff_at = self._limp_at = -math.inf

    def begin(self) -> None:
        """Start a new attempt to stiffen."""
        self._reply, self._asked_at = None, self._node.now()

    def stiffen(self) -> bool | Fault:
        """Carry the attempt on. Return whether it is done, or why it failed."""
        now = self._node.now()
        if self._reply is None and self._client.service_is_ready():
            self._reply = self._client.call_async(SetBool.Request(data=True))
        if self._reply is None:
            done = now - self._asked_at > DISCOVERY and self._limp_at == -math.inf
        elif (answer := self._reply.result()) and not answer.success:
            return Fault(Cause.LIMP, answer.message)
        else:
            done = self._reply.done()
        if done:
            self._stiff_at = now
        elif now - self._asked_at > REPLY:
            return Fault(Cause.LIMP, f"{self._service} does not answer. Start the stiffness node.")
        return done

    def read(self, levels: Mapping[str, float]) -> None:
        """Note the driver's stiffness levels. Smart stiffness may idle a joint, but not all."""
        if known := [levels[name] for name in self._joints if name in levels]:
            self._limp_at = -math.inf if any(known) else self._node.now()

    def fault(self) -> Fault | None:
        """Return a fault if the arm was reported limp since it was stiffened."""
        if self._limp_at > self._stiff_at + REPORT_AGE:
            return Fault(Cause.LIMP, "the arm's stiffness is 0. Start again to stiffen it.")
        return None

    def follow(self, precision: float) -> None:
        """If compliant, set the stiffness to soft + (firm - soft) * precision."""
        if self._levels:
            level = self._soft + (self._firm - self._soft) * precision
            message = JointState(name=self._joints, effort=[level] * len(self._joints))
            message.header.stamp = to_stamp(self._node.now())
            self._levels.publish(message)
