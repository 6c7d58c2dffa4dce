"""Teaching on a NAO: its head pads, its voice, and letting its arms go limp."""

import math
from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticArray
from naoqi_bridge_msgs.msg import HeadTouch
from rclpy.client import Client
from std_msgs.msg import String
from std_srvs.srv import SetBool

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.drivers.naoqi.status import joint_values
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.nodes.runtime.calls import ask
from sctrnn_ros.robot.description import Robot
from sctrnn_ros.robot.nao.joints import PARTS
from sctrnn_ros.robot.nao.naoqi_stiffness import LIMP
from sctrnn_ros.robot.teaching.guiding import Check, Guiding

QUIET = 0.7
"""Seconds without a touch before a tap counts. One pat presses several pads, and they bounce."""


class NaoqiGuiding(Guiding):
    """Calls `on_tap` for each tap on the head, and releases the arms that are taught."""

    controls = "Head tap or Space"

    def __init__(self, node: BaseNode, robot: Robot, *, on_tap: Callable[[], None]) -> None:
        self._node, self._taught, self._on_tap = node, robot.taught, on_tap
        touches = node.parameter("head_touch_topic", "/head_touch", "A tap starts and stops.")
        speech = node.parameter("speech_topic", "/speech", "Where the robot takes text to say.")
        node.create_subscription(HeadTouch, touches, self._on_touch, 10)
        node.create_subscription(DiagnosticArray, node.diagnostics_topic, self._on_health, 100)
        self._speech = node.create_publisher(String, speech, 10)
        self._arms: dict[str, Client] = {
            part: node.create_client(SetBool, f"/stiffness/{part}")
            for part, joints in PARTS.items()
            if not set(joints).isdisjoint(robot.taught)
        }
        self._stiffness: dict[str, float] = {}
        self._touched_at = -math.inf
        self._releasing: Client | None = None

    def checks(self) -> list[Check]:
        """See `Guiding`."""
        problem = ""
        if not self._stiffness.keys() >= set(self._taught):
            problem = (
                f"No stiffness is reported on {self._node.diagnostics_topic}. Start the driver."
            )
        elif any(map(self._is_stiff, self._arms)):
            problem = "Hold the arm, then tap the head or press Space to release it."
        return [Check("arm limp", problem)]

    async def release(self) -> bool:
        """Ask even for an arm that reads limp: smart stiffness lets a stiff one at rest read 0."""
        stiff = list(filter(self._is_stiff, self._arms))
        for part, client in self._arms.items():
            if part in stiff or client.service_is_ready():
                self._releasing = client
                try:
                    await ask(self._node, client, data=False)
                finally:
                    cancelled, self._releasing = self._releasing is None, None
                if cancelled:
                    raise SctrnnError("The release was called off, and the arm is stiff.")
            if part in stiff:
                self._stiffness.update(dict.fromkeys(PARTS[part], 0.0))
        return bool(stiff)

    def cancel(self) -> None:
        """See `Guiding`."""
        if self._releasing:
            self._releasing.call_async(SetBool.Request(data=True))
        self._releasing = None

    def say(self, text: str) -> None:
        """See `Guiding`."""
        self._speech.publish(String(data=text))

    def _is_stiff(self, part: str) -> bool:
        return any(self._stiffness.get(name, 0.0) >= LIMP for name in PARTS[part])

    def _on_health(self, array: DiagnosticArray) -> None:
        self._stiffness.update(joint_values(array, "Stiffness"))

    def _on_touch(self, touch: HeadTouch) -> None:
        """Take any pad alike: the driver numbers them 0, 1, 2, against the message's constants."""
        is_new = abs(self._node.now() - self._touched_at) > QUIET
        self._touched_at = self._node.now()
        if is_new and touch.state == HeadTouch.STATE_PRESSED:
            self._on_tap()
