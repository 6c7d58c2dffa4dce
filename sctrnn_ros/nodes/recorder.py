"""The recorder: one standard rosbag2 for each demonstration, started and stopped by service."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from naoqi_bridge_msgs.msg import JointAnglesWithSpeed
from rclpy.clock import Clock, ClockType
from rclpy.time import Time
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from sctrnn_ros.data.formats import bag_folder
from sctrnn_ros.data.formats.bag_writer import COMMAND_TYPE, BagWriter, serialise_command
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.drivers.driver_status import node_status, values_of
from sctrnn_ros.nodes.host import run_node
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.robot.nao.kinematics import CAMERAS
from sctrnn_ros.robot.teaching.loss import LOST, SphereLoss

STATES, COMMANDS = "/joint_states", "/joint_commands"  # The bag's topics, whatever the robot's are.
COMMIT_PERIOD = 0.25  # Wall seconds. It bounds what a crash can lose.
QUEUE = 1000  # Messages. The driver sends bursts after a stall, and none may be dropped.


class RecorderNode(BaseNode):
    """Stores joint states as they came, and commands in a standard type that moves no robot."""

    def __init__(self, **options: Any) -> None:
        super().__init__("recorder", **options)
        declare = self.parameter
        self._out = Path(declare("out", "demonstrations", "The folder to add to.")).expanduser()
        self._setup = {
            "robot": declare("robot", "nao", "Noted in bags.", choices=("sim", "webots", "nao")),
            "camera": declare("camera", "bottom", "Noted in bags.", choices=CAMERAS),
        }
        self._states_topic = declare("joint_states_topic", STATES, "The joint states to record.")
        commands = declare("command_topic", "/joint_angles", "The commands to record.")
        health = declare("diagnostics_topic", "/diagnostics", "Where the tracker reports.")
        self._topics = {STATES: "sensor_msgs/msg/JointState"}
        if declare("record_commands", True, f"Also record the commands, as {COMMANDS}."):
            self._topics[COMMANDS] = COMMAND_TYPE
            self.create_subscription(JointAnglesWithSpeed, commands, self._on_command, QUEUE)
        self._out.mkdir(parents=True, exist_ok=True)
        bag_folder.check_setup(self._out, self._setup)

        self._bag: BagWriter | None = None
        self._failure = ""
        self._loss = SphereLoss()
        self.kept: list[Path] = []
        self._discarded: list[Path] = []

        self.create_subscription(JointState, self._states_topic, self._on_state, QUEUE, raw=True)
        self.create_subscription(DiagnosticArray, health, self._on_diagnostics, 100)
        for action in (self.start, self.stop, self.discard, self.restore):
            self.create_service(Trigger, f"~/{action.__name__}", partial(self._serve, action))
        self.create_timer(
            COMMIT_PERIOD, self._commit, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )

    def start(self) -> str:
        """Open the next bag, and return its path."""
        if self._bag:
            raise SctrnnError(f"{self._bag.path} is still being recorded. Stop it first.")
        path = bag_folder.claim_next(self._out)
        try:
            self._bag = BagWriter(path, topics=self._topics, custom_data=self._setup)
        except OSError:
            shutil.rmtree(path)
            raise
        self._failure = ""
        self._loss.restart(self.now())
        return str(path)

    def stop(self) -> str:
        """Finish the bag, and return its path, followed by its flag if it has one."""
        self._commit()
        if not self._bag:
            raise SctrnnError(self._failure or "Nothing is being recorded. Start first.")
        bag = self._release(self._bag)
        if not bag.counts[STATES]:
            raise SctrnnError(
                f"Nothing came on {self._states_topic}, so nothing was kept. Start the driver."
            )
        note = bag.custom_data.get("note")
        return f"{bag.path}: {note}" if note else str(bag.path)

    def discard(self) -> str:
        """Hide the present demonstration, or else this session's last, and return its new path."""
        if self._bag:
            self.stop()
        if not self.kept:
            raise SctrnnError("This session has no demonstration to discard.")
        self._discarded.append(bag_folder.discard(self.kept.pop()))
        return str(self._discarded[-1])

    def restore(self) -> str:
        """Bring back the demonstration discarded last, and return its path."""
        if not self._discarded:
            raise SctrnnError("This session has no discarded demonstration to restore.")
        self.kept.append(bag_folder.restore(self._discarded.pop()))
        return str(self.kept[-1])

    def close(self) -> None:
        """Keep the demonstration that is under way."""
        self._commit()
        if self._bag:
            self._release(self._bag)

    def _serve(
        self, action: Callable[[], str], _: Trigger.Request, reply: Trigger.Response
    ) -> Trigger.Response:
        try:
            reply.success, reply.message = True, action()
        except SctrnnError as error:
            reply.success, reply.message = False, str(error)
        except OSError as error:
            reply.success, reply.message = False, self._explain(error)
        self._report()
        return reply

    def _on_state(self, message: bytes) -> None:
        if self._bag:
            self._bag.write(STATES, self.get_clock().now().nanoseconds, message)

    def _on_command(self, command: JointAnglesWithSpeed) -> None:
        if self._bag and not command.relative:
            now = self.get_clock().now().nanoseconds
            stamp = Time.from_msg(command.header.stamp).nanoseconds or now
            message = serialise_command(command.joint_names, command.joint_angles, stamp)
            self._bag.write(COMMANDS, now, message)

    def _on_diagnostics(self, array: DiagnosticArray) -> None:
        if tracker := node_status(array, "tracker"):
            self._loss.read_tracker(self.now(), values_of(tracker)["state"])

    def _commit(self) -> None:
        if self._bag:
            if lost := self._loss.seconds(self.now()):
                self._bag.custom_data["note"] = f"{LOST} for {lost:.1f} s"
            try:
                self._bag.commit()
            except OSError as error:
                self._failure = self._explain(error)
                self.get_logger().error(self._failure)
                self._release(self._bag)
        self._report()

    def _release(self, bag: BagWriter) -> BagWriter:
        """Stop writing to the bag. Keep it, unless it holds no joint state."""
        self._bag = None
        bag.close()
        if bag.counts[STATES]:
            self.kept.append(bag.path)
        else:
            shutil.rmtree(bag.path)
        return bag

    def _explain(self, error: OSError) -> str:
        return (
            f"Cannot write to {self._out}: {error.strerror}. What was saved before is safe. "
            "Free some space, or record into another folder."
        )

    def _report(self) -> None:
        if self._bag:
            self.report(DiagnosticStatus.OK, str(self._bag.path), state="recording")
        elif self._failure:
            self.report(DiagnosticStatus.ERROR, self._failure, state="failed")
        else:
            self.report(DiagnosticStatus.OK, f"{len(self.kept)} kept", state="idle")


def main() -> None:
    """Run the recorder."""
    run_node(RecorderNode)


if __name__ == "__main__":
    main()
