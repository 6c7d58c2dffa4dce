"""The teaching session: head taps, keys and services in; checklist, recorder and speech out."""

from collections.abc import Awaitable, Callable
from itertools import cycle
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.client import Client
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.drivers.choice import guiding_of, robot_of
from sctrnn_ros.nodes.host import run_node
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.nodes.runtime.calls import ask
from sctrnn_ros.nodes.runtime.keys import Keys
from sctrnn_ros.nodes.runtime.locator import Locator
from sctrnn_ros.nodes.runtime.sensing import CHECKLIST, STEER, Sense
from sctrnn_ros.robot.sensor import gaze_joints
from sctrnn_ros.robot.teaching.checklist import FOLLOWING, Checklist
from sctrnn_ros.robot.teaching.guiding import Check

Action = Callable[[], Awaitable[str]]

GRACE = 4.0
"""Seconds for the other nodes to be heard before the first checklist is shown."""
BEATS = ("touch", "back")
KEYS = "start and stop. D: discard the last. U: undo a discard. Q: quit."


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
        self._robot = robot_of(self)
        self._guiding = guiding_of(self, self._robot, on_tap=self._toggle)
        self._say, self._help = self._guiding.say, f"{self._guiding.controls}: {KEYS}"
        self._checklist = Checklist(self._robot, min_rate=rate)
        self._recording = self._busy = self._greeted = self._steering = False
        self._began_at, self._bag = 0.0, ""
        self._shown: list[str] | None = None
        self._beats = cycle(BEATS)
        self._metronome = self.every(beat, self._beat) if beat else None
        self._connect()
        self.every(0.5, self._review)
        if gaze_joints(self._robot.sensed):
            self.every(0.1, self._keep_steering)
        self._keys = Keys() if declare("keys", True, "Take keys from the terminal.") else None
        if self._keys:
            self.every(0.05, self._read_keys)
        self.get_logger().info(self._help)

    async def start(self) -> str:
        """Begin a demonstration. If head or arm must first be readied, do only that."""
        if readied := await self._ready_robot():
            self._greeted = False
            self._say("One moment.")
            raise SpokenError(f"{readied} Start again when the checklist is complete.")
        if failed := [check for check in self._checks() if check.problem]:
            self._say(f"Not ready. Check: {failed[0].name}.")
            raise SpokenError(" ".join(f"{check.name}: {check.problem}" for check in failed))
        self._bag = bag = await ask(self, self._recorder["start"])
        self._recording, self._beats = True, cycle(BEATS)
        if self._metronome:
            self._metronome.reset()
        self._say("Recording.")
        return f"Recording {bag}"

    async def stop(self) -> str:
        """End the demonstration, and say whether it is flagged."""
        self._recording = False
        saved = await ask(self, self._recorder["stop"])
        flag = saved.removeprefix(self._bag)[2:] if self._bag else ""
        self._bag = ""
        self._say(f"Saved, but I {flag}. You may want to discard it." if flag else "Saved.")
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
        """Stop the head, let no arm yield from now on, and give the terminal back."""
        self._guiding.close()
        if self._steering:
            self._steer.publish(Bool(data=False))
        if self._keys:
            self._keys.close()

    def _connect(self) -> None:
        listen, checklist = self.create_subscription, self._checklist
        for topic in self._robot.state_topics:
            listen(JointState, topic, self._on_joints, qos_profile_sensor_data)
        listen(KeyValue, CHECKLIST, lambda x: checklist.tell(self.now(), Check(x.key, x.value)), 50)
        listen(Bool, "/recorder/recording", lambda x: setattr(self, "_recording", x.data), 10)
        listen(String, "/recorder/failure", self._on_failure, 10)
        self._locator = Locator(self, self._robot)
        self._senses = {name: self._sense(name) for name in self._robot.sensed}
        self._steer = self.create_publisher(Bool, STEER, 10)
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
            if action == self.stop:
                self._guiding.cancel()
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
        done = []
        if gaze_joints(self._robot.sensed) and not self._steering:
            self._steering = True
            done.append("The head was told to follow the sphere.")
        if await self._guiding.release():
            done.append("The arm is now limp.")
        return " ".join(done)

    def _checks(self) -> list[Check]:
        problems = {name: each.problem for name, each in self._senses.items()}
        return self._checklist.checks(self.now(), problems) + self._guiding.checks()

    def _keep_steering(self) -> None:
        """Let the head follow the sphere for as long as this node lives, once it does."""
        self._steering |= self._checklist.passes(self.now(), FOLLOWING)
        if self._steering:
            self._steer.publish(Bool(data=True))

    def _begin(self, action: Action) -> None:
        if self.executor:
            self.executor.create_task(self._perform, action)

    def _toggle(self) -> None:
        self._begin(self.stop if self._recording or self._busy else self.start)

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

    def _sense(self, name: str) -> Sense:
        def see(*_: object) -> None:
            self._checklist.see(self.now(), name)

        return Sense(self, name, self._robot.sensed[name], self._locator, on_values=see)

    def _on_failure(self, _: String) -> None:
        self._say("I cannot save, and have stopped recording. Look at the screen.")

    def _review(self) -> None:
        """Publish the state. Between demonstrations, show the checklist when it changes."""
        self._began_at = self._began_at or self.now()
        if self._recording:
            self.report(DiagnosticStatus.OK, "recording", state="recording")
        elif abs(self.now() - self._began_at) > GRACE:
            checks = self._checks()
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
                self.get_logger().info(f"Ready. {self._help}")
                self._say("Ready. Tap my head to start, and again to stop.")

    def _beat(self) -> None:
        if self._recording:
            self._say(next(self._beats))


def main() -> None:
    """Run the teaching session."""
    run_node(SessionNode)


if __name__ == "__main__":
    main()
