"""The controller's end of the stiffness interface."""

import math
from collections.abc import Iterator, Mapping

from rclpy.client import Client
from rclpy.task import Future
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool

from sctrnn_ros.nodes.runtime.base import BaseNode, to_stamp
from sctrnn_ros.robot.faults import Cause, Fault
from sctrnn_ros.robot.nao.joints import PARTS

DISCOVERY = 3.0
"""Seconds to look for the service before trusting that the user has stiffened the arm."""
REPLY = 15.0
"""Seconds to wait for its reply."""
HOLDS_ARM_UP = (0.5, 1.0)
"""An outstretched arm takes 41 % of the shoulder's torque."""
REPORT_AGE = 1.0
"""The driver's report of a limp arm may be this old (s), so from before the ramp."""


class ArmStiffness:
    """Stiffens or releases one arm, and notices when a stiff one goes limp."""

    def __init__(self, node: BaseNode, service: str, joints: set[str]) -> None:
        self._node, self.joints = node, joints
        self._client: Client = node.create_client(SetBool, service)
        self._limp_at, self._wants_stiff = -math.inf, True
        self._forget()

    def cancel(self) -> None:
        """Call off a release that is under way, and expect nothing until the next `begin`."""
        if self._reply and not self._reply.done() and not self._wants_stiff:
            self._client.call_async(SetBool.Request(data=True))
        self._forget()

    def _forget(self) -> None:
        self._reply: Future | None = None
        self._asked_at = self._done_at = math.inf

    def begin(self, *, stiff: bool) -> None:
        """Start a new attempt to make the arm stiff, or limp."""
        self._forget()
        self._asked_at, self._wants_stiff = self._node.now(), stiff

    def is_done(self) -> bool:
        """Carry the attempt on, and return whether it has succeeded."""
        now = self._node.now()
        if self._reply is None and self._client.service_is_ready():
            self._reply = self._client.call_async(SetBool.Request(data=self._wants_stiff))
        if self._reply is None:
            seems_stiff = self._wants_stiff and self._limp_at == -math.inf
            done = now - self._asked_at > DISCOVERY and seems_stiff
        else:
            done = bool((answer := self._reply.result()) and answer.success)
        if done:
            self._done_at = min(self._done_at, now)
        return done

    def read(self, levels: Mapping[str, float]) -> None:
        """Note the driver's stiffness levels. Smart stiffness may idle a joint, but not all."""
        if known := [levels[name] for name in self.joints if name in levels]:
            self._limp_at = -math.inf if any(known) else self._node.now()

    def faults(self) -> Iterator[Fault]:
        """Yield why the arm could not be made as asked, or that it has gone limp since."""
        if self._reply and (answer := self._reply.result()) and not answer.success:
            yield Fault(Cause.LIMP, answer.message)
        elif self._done_at == math.inf and self._node.now() - self._asked_at > REPLY:
            service = self._client.srv_name
            yield Fault(Cause.LIMP, f"{service} does not answer. Start the stiffness node.")
        elif self._wants_stiff and self._limp_at > self._done_at + REPORT_AGE:
            yield Fault(Cause.LIMP, "the arm's stiffness is 0. Start again to stiffen it.")


def arms_of(node: BaseNode, joints: tuple[str, ...]) -> list[ArmStiffness]:
    """Return each arm that has some of these joints."""
    services = {
        "arm": node.parameter(
            "stiffness_service",
            "/stiffness/arm",
            "The SetBool service that stiffens the right arm.",
        ),
        "left_arm": node.parameter(
            "left_stiffness_service", "/stiffness/left_arm", "The same for the left arm."
        ),
    }
    driven = {service: set(joints) & set(PARTS[part]) for part, service in services.items()}
    return [ArmStiffness(node, service, names) for service, names in driven.items() if names]


class Compliance:
    """If asked to, sets the stiffness to soft + (firm - soft) * precision."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node
        compliant = node.parameter(
            "compliant", False, "Make the arm firm where the network is precise, soft elsewhere."
        )
        self._soft = node.parameter(
            "soft_stiffness", 0.5, "The level where the motion is loose.", bounds=HOLDS_ARM_UP
        )
        self._firm = node.parameter(
            "firm_stiffness", 0.8, "The level where the motion is exact.", bounds=HOLDS_ARM_UP
        )
        topic = node.parameter("stiffness_topic", "/joint_stiffness", "Where stiffness levels go.")
        self._levels = node.create_publisher(JointState, topic, 10) if compliant else None

    def follow(self, joints: tuple[str, ...], precision: float) -> None:
        """Publish the level for a precision between 0 and 1."""
        if self._levels:
            level = self._soft + (self._firm - self._soft) * precision
            message = JointState(name=joints, effort=[level] * len(joints))
            message.header.stamp = to_stamp(self._node.now())
            self._levels.publish(message)
