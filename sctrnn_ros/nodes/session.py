"""The teaching session: head taps, keys and services in; checklist, recorder and speech out."""

import math
from collections.abc import Awaitable, Callable
from itertools import cycle
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from naoqi_bridge_msgs.msg import HeadTouch
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.client import Client
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.drivers.driver_status import joint_values, node_status, values_of
from sctrnn_ros.nodes.host import run_node
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.nodes.runtime.calls import ask
from sctrnn_ros.nodes.runtime.keys import Keys
from sctrnn_ros.robot.nao.joints import RIGHT_ARM
from sctrnn_ros.robot.teaching.checklist import Checklist
from sctrnn_ros.robot.teaching.loss import LOST

Action = Callable[[], Awaitable[str]]

QUIET = 0.7
"""Seconds without a touch before a tap counts. One pat presses several pads, and they bounce."""
GRACE = 4.0
"""Seconds for the other nodes to be heard before the first checklist is shown."""
BEATS = ("touch", "back")
HELP = "Head tap or Space: start and stop. D: discard the last. U: undo a discard. Q: quit."


class SpokenError(SctrnnError):
    """A refusal that the robot has already put into words."""


class SessionNode(BaseNode):
    """Lets a person whose hands are on the robot record one demonstration after another."""

    def __init__(self, **options: Any) -> None:
        super().__init__("session", **options)
        declare = self.parameter
        rate = declare("min_joint_rate", 4.0, "The least rate (Hz) to teach at.", bounds=(0.5, 100))
        beat = declare("metronome", 0.0, "Seconds between spoken beats, or 0.", bounds=(0, 60))
        if 0 < beat < 0.5:
            raise SctrnnError("the robot cannot speak that fast. Give metronome 0.5 s or more.")
        self._checklist = Checklist(min_rate=rate)
        self._recording = self._busy = self._greeted = False
        self._touched_at = -math.inf
        self._began_at = 0.0
        self._shown: list[str] | None = None
        self._beats = cycle(BEATS)
        self._metronome = self.every(beat, self._beat) if beat else None
        self._connect()
        self.every(0.5, self._review)
        self._keys = Keys() if declare("keys", True, "Take keys from the terminal.") else None
        if self._keys:
            self.every(0.05, self._read_keys)
        self.get_logger().info(HELP)

    async def start(self) -> str:
        """Begin a demonstration. If head or arm must first be readied, do only that."""
        if readied := await self._ready_robot():
            self._greeted = False
            self._say("One moment.")
            raise SpokenError(f"{readied} Start again when the checklist is complete.")
        if failed := [check for check in self._checklist.checks(self.now()) if check.problem]:
            self._say(f"Not ready. Check: {failed[0].name}.")
            raise SpokenError(" ".join(f"{check.name}: {check.problem}" for check in failed))
        bag = await ask(self, self._recorder["start"])
        self._recording, self._beats = True, cycle(BEATS)
        if self._metronome:
            self._metronome.reset()
        self._say("Recording.")
        return f"Recording {bag}"

    async def stop(self) -> str:
        """End the demonstration, and say whether it is flagged."""
        self._recording = False
        saved = await ask(self, self._recorder["stop"])
        if f": {LOST}" in saved:
            self._say("Saved, but I lost the sphere. You may want to discard it.")
        else:
            self._say("Saved.")
        return f"Saved {saved}"

    async def discard(self) -> str:
        """Set the present or the last demonstration aside."""
        self._recording = False
        moved = await ask(self, self._recorder["discard"])
        self._say("Discarded.")
        return f"Moved to {moved}"

    async def restore(self) -> str:
        """Undo the last discard."""
        restored = await ask(self, self._recorder["restore"])
        self._say("Restored.")
        return f"Restored {restored}"

    def close(self) -> None:
        """Give the terminal back."""
        if self._keys:
            self._keys.close()

    def _connect(self) -> None:
        states = self.parameter("joint_states_topic", "/joint_states", "The measured angles.")
        touches = self.parameter("head_touch_topic", "/head_touch", "A tap starts and stops.")
        health = self.parameter("diagnostics_topic", "/diagnostics", "Stiffness and nodes' states.")
        speech = self.parameter("speech_topic", "/speech", "Where the robot takes text to say.")
        self.create_subscription(JointState, states, self._on_joints, qos_profile_sensor_data)
        self.create_subscription(HeadTouch, touches, self._on_touch, 10)
        self.create_subscription(DiagnosticArray, health, self._on_diagnostics, 100)
        self._speech = self.create_publisher(String, speech, 10)
        self._arm: Client = self.create_client(SetBool, "/stiffness/arm")
        self._tracker: Client = self.create_client(Trigger, "/tracker/start")
        self._recorder: dict[str, Client] = {}
        for action in (self.start, self.stop, self.discard, self.restore):
            self._offer(action)
            name = action.__name__
            self._recorder[name] = self.create_client(Trigger, f"/recorder/{name}")

    def _offer(self, action: Action) -> None:
        async def serve(_: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
            reply.success, reply.message = await self._perform(action)
            return reply

        name = f"~/{action.__name__}"
        self.create_service(Trigger, name, serve, callback_group=ReentrantCallbackGroup())

    async def _perform(self, action: Action) -> tuple[bool, str]:
        """Run one action at a time, and log and return how it went."""
        if self._busy:
            return False, "The last request is still being carried out. Wait a moment."
        self._busy = True
        try:
            outcome = True, await action()
        except SctrnnError as error:
            outcome = False, str(error)
            if not isinstance(error, SpokenError):
                self._say("That did not work. Look at the screen.")
        self._busy = False
        self.get_logger().info(outcome[1])
        return outcome

    async def _ready_robot(self) -> str:
        """Set the head following and release the arm, where needed. Return what was done."""
        if self._checklist.naoqi_problem:
            raise SctrnnError(self._checklist.naoqi_problem)
        done = []
        if self._checklist.head_is_idle:
            await ask(self, self._tracker)
            done.append("The head was told to follow the sphere.")
        if self._checklist.arm_is_stiff:
            await ask(self, self._arm, data=False)
            self._checklist.stiffness.update(dict.fromkeys(RIGHT_ARM, 0.0))
            done.append("The arm is now limp.")
        elif self._arm.service_is_ready():  # Smart stiffness lets a stiff arm at rest read 0.
            await ask(self, self._arm, data=False)
        return " ".join(done)

    def _begin(self, action: Action) -> None:
        if self.executor:
            self.executor.create_task(self._perform, action)

    def _toggle(self) -> None:
        self._begin(self.stop if self._recording else self.start)

    def _on_touch(self, touch: HeadTouch) -> None:
        """Take any pad alike: the driver numbers them 0, 1, 2, against the message's constants."""
        is_new = abs(self.now() - self._touched_at) > QUIET
        self._touched_at = self.now()
        if is_new and touch.state == HeadTouch.STATE_PRESSED:
            self._toggle()

    def _read_keys(self) -> None:
        key = self._keys.pressed()[:1] if self._keys else ""
        if key in (" ", "\n"):
            self._toggle()
        elif action := {"d": self.discard, "u": self.restore}.get(key):
            self._begin(action)
        elif key == "q":
            self.finished = True

    def _on_joints(self, message: JointState) -> None:
        angles = dict(zip(message.name, message.position, strict=False))
        self._checklist.read_joints(self.now(), angles)

    def _on_diagnostics(self, array: DiagnosticArray) -> None:
        self._checklist.stiffness.update(joint_values(array, "Stiffness"))
        if tracker := node_status(array, "tracker"):
            values = values_of(tracker)
            steering = values["steering"] == "True"
            self._checklist.read_tracker(
                self.now(), state=values["state"], message=tracker.message, steering=steering
            )
        if robot := node_status(array, "stiffness"):
            is_well = robot.level == DiagnosticStatus.OK
            self._checklist.naoqi_problem = "" if is_well else robot.message
        if recorder := node_status(array, "recorder"):
            state = values_of(recorder)["state"]
            if state == "failed" and self._recording:
                self._say("I cannot save, and have stopped recording. Look at the screen.")
            self._recording = state == "recording"

    def _review(self) -> None:
        """Publish the state. Between demonstrations, show the checklist when it changes."""
        self._began_at = self._began_at or self.now()
        if self._recording:
            self.report(DiagnosticStatus.OK, "recording", state="recording")
        elif abs(self.now() - self._began_at) > GRACE:
            checks = self._checklist.checks(self.now())
            failed = [check for check in checks if check.problem]
            if (names := [check.name for check in failed]) != self._shown:
                self._shown = names
                self.get_logger().info("\n  ".join(["Checklist", *map(str, checks)]))
            if failed:
                self.report(DiagnosticStatus.WARN, str(failed[0]), state="not ready")
                return
            self.report(DiagnosticStatus.OK, "ready", state="ready")
            if not self._greeted:
                self._greeted = True
                self.get_logger().info(f"Ready. {HELP}")
                self._say("Ready. Tap my head to start, and again to stop.")

    def _beat(self) -> None:
        if self._recording:
            self._say(next(self._beats))

    def _say(self, text: str) -> None:
        self._speech.publish(String(data=text))


def main() -> None:
    """Run the teaching session."""
    run_node(SessionNode)


if __name__ == "__main__":
    main()
