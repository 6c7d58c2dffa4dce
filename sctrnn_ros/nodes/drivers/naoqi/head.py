"""A NAO's head, which moves only while someone wants it to."""

import math
from collections.abc import Sequence

import numpy as np
from naoqi_bridge_msgs.msg import HeadTouch, JointAnglesWithSpeed
from rclpy.client import Client
from rclpy.task import Future
from std_msgs.msg import Bool
from std_srvs.srv import SetBool, Trigger

from sctrnn_ros.nodes.drivers.naoqi.motors import Motors
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.nodes.runtime.sensing import STEER
from sctrnn_ros.robot.nao.joints import HEAD, clip_head

LEASE = 0.35
"""Seconds for which one True on STEER lets the head move, and for which a tap stills it even so."""
ASK_AGAIN = 4.0
"""Seconds between requests for a stiff head, while they are refused or unanswered."""
ARRIVED = 0.005  # rad


class Head:
    """Obeys `~/start`, `~/stop`, the topic STEER and the head's pads.

    Attributes:
        steering: Whether it may move.
        refusal: Why it could not be stiffened, or nothing.
        angles: The last reading, which the caller keeps up to date.
    """

    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self._speed = node.parameter(
            "speed", 0.2, "The head's speed, as a fraction of top speed.", bounds=(0.01, 0.5)
        )
        self.steering = node.parameter(
            "autostart", False, "Move the head at once, without waiting to be started."
        )
        commands = node.parameter("command_topic", "/joint_angles", "Where commands go.")
        touches = node.parameter("head_touch_topic", "/head_touch", "A tap here stops the head.")
        stiffness = node.parameter(
            "stiffness_service", "/stiffness/head", "The SetBool service that stiffens the head."
        )
        publisher = node.create_publisher(JointAnglesWithSpeed, commands, 10)
        self._motors = Motors(
            node, publisher, HEAD, within_limits=lambda x: np.array(clip_head(*x))
        )
        self._stiffness: Client = node.create_client(SetBool, stiffness)
        self._lease = node.every(LEASE, self.halt)
        self._lease.cancel()
        self._reply: Future | None = None
        self._stiff, self.refusal = False, ""
        self.angles = np.zeros(2)
        self._commanded: list[float] = []
        self._pressed: set[int] = set()
        self._asked_at = self._halted_at = self._tapped_at = -math.inf
        node.create_subscription(Bool, STEER, self._on_steer, 10)
        node.create_subscription(HeadTouch, touches, self._on_touch, 10)
        node.create_service(Trigger, "~/start", self._on_start)
        node.create_service(Trigger, "~/stop", self._on_stop)

    def turn_to(self, target: Sequence[float]) -> None:
        """Command the head if it may move and is not there: the arm shares the driver's queue."""
        touched = self._pressed or abs(self._node.now() - self._tapped_at) <= LEASE
        if self.steering and not touched and self._is_stiff():
            if target != self._commanded or math.dist(target, self.angles) >= ARRIVED:
                self._motors.move(np.array(target), np.full(2, self._speed), measured=self.angles)
            self._commanded = list(target)

    def halt(self) -> None:
        """Stop, and stay still until the next start."""
        self._lease.cancel()
        self._still()
        if self.steering:
            self.steering, self._halted_at = False, self._node.now()

    def _still(self) -> None:
        if self._commanded:
            self._motors.stop(self.angles)
        self._commanded = []

    def _begin(self) -> None:
        self.steering, self._stiff, self._asked_at = True, False, -math.inf

    def _is_stiff(self) -> bool:
        """Ask for stiffness until granted. With nobody to ask, commands can do no harm."""
        if self._reply and (answer := self._reply.result()):
            self._stiff, self._reply = answer.success, None
            self.refusal = "" if answer.success else answer.message
        if self._stiff or not self._stiffness.service_is_ready():
            return not self.refusal
        if abs(self._node.now() - self._asked_at) > ASK_AGAIN:
            self._reply = self._stiffness.call_async(SetBool.Request(data=True))
            self._asked_at = self._node.now()
        return False

    def _on_steer(self, steer: Bool) -> None:
        if not steer.data:
            return self.halt()
        if not self.steering and abs(self._node.now() - self._halted_at) > 1.0:
            self._begin()  # It may have been made limp meanwhile.
        self.steering = True
        return self._lease.reset()

    def _on_touch(self, touch: HeadTouch) -> None:
        """Leave it to the node that steers, if there is one, whether the head goes on."""
        if touch.state == HeadTouch.STATE_PRESSED:
            self._pressed.add(touch.button)
            self._tapped_at = self._node.now()
            (self.halt if self._lease.is_canceled() else self._still)()
        else:
            self._pressed.discard(touch.button)

    def _on_start(self, _: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
        reply.success = not self._pressed
        if reply.success:
            self._begin()
        else:
            reply.message = "a head pad is pressed. Let go of it, and start again."
        return reply

    def _on_stop(self, _: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
        self.halt()
        reply.success = True
        return reply
