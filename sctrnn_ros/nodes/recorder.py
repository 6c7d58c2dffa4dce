"""The recorder: one standard rosbag2 for each demonstration, started and stopped by service."""

import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.clock import Clock, ClockType
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger

from sctrnn_ros.data.formats import bag_folder
from sctrnn_ros.data.formats.bag_folder import read_metadata
from sctrnn_ros.data.formats.bag_messages import SENSED_TOPIC
from sctrnn_ros.data.formats.bag_writer import COMMAND_TYPE, BagWriter, serialise_command
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.drivers.choice import driver_module, robot_of
from sctrnn_ros.nodes.host import run_node
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.nodes.runtime.locator import Locator
from sctrnn_ros.nodes.sensed_log import STATE_TYPE, SensedLog
from sctrnn_ros.robot.sensor import CAMERAS, gaze_joints

STATES, COMMANDS = "/joint_states", "/joint_commands"  # The bag's topics, whatever the robot's are.
COMMIT_PERIOD = 0.25  # Wall seconds. It bounds what a crash can lose.
QUEUE = 1000  # Messages. The driver sends bursts after a stall, and none may be dropped.


class RecorderNode(BaseNode):
    """Stores joint states as they came, and commands in a standard type that moves no robot."""

    def __init__(self, **options: Any) -> None:
        super().__init__("recorder", **options)
        declare = self.parameter
        self._out = Path(declare("out", "demonstrations", "The folder to add to.")).expanduser()
        self._robot = robot = robot_of(self)
        self._setup = {"robot": robot.name}
        if gaze_joints(robot.sensed):
            self._setup["camera"] = declare("camera", "bottom", "Noted in bags.", choices=CAMERAS)
        self._skill = declare("skill", "", "The name of the motion, noted in bags.")
        self._topics = {STATES: STATE_TYPE} | ({SENSED_TOPIC: STATE_TYPE} if robot.sensed else {})
        if declare("record_commands", True, f"Also record the commands, as {COMMANDS}."):
            self._topics[COMMANDS] = COMMAND_TYPE
            driver_module(robot).hear_commands(self, robot, self._on_command)
        self._out.mkdir(parents=True, exist_ok=True)
        bag_folder.check_setup(self._out, self._setup)

        self._bag: BagWriter | None = None
        self._failure = ""
        self._locator = Locator(self, robot)
        self._sensed = SensedLog(self, robot.sensed, self._locator, write=self._write_sensed)
        self.kept: list[Path] = []
        self._discarded: list[Path] = []

        for topic in robot.state_topics:
            self.create_subscription(JointState, topic, self._on_state, QUEUE, raw=True)
        self._recording = self.create_publisher(Bool, "~/recording", 10)
        self._failures = self.create_publisher(String, "~/failure", 10)
        for action in (self.start, self.stop, self.discard, self.restore):
            self.create_service(Trigger, f"~/{action.__name__}", partial(self._serve, action))
        self.create_timer(
            COMMIT_PERIOD, self._commit, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )

    def start(self) -> str:
        """Open the next bag, and return its path."""
        if self._bag:
            raise SctrnnError(f"{self._bag.path} is still being recorded. Stop it first.")
        self._check_frames()
        path = bag_folder.claim_next(self._out)
        notes = {
            "joints": ",".join(self._robot.taught),
            "skill": self._skill,
            "hand": ",".join(self._robot.hand),
        }
        notes = self._setup | {key: value for key, value in notes.items() if value}
        try:
            self._bag = BagWriter(path, topics=self._topics, custom_data=notes)
        except OSError:
            shutil.rmtree(path)
            raise
        self._failure = ""
        self._sensed.restart()
        return str(path)

    def stop(self) -> str:
        """Finish the bag, and return its path, followed by its flag if it has one."""
        self._commit()
        if not self._bag:
            raise SctrnnError(self._failure or "Nothing is being recorded. Start first.")
        bag = self._release(self._bag)
        if not bag.counts[STATES]:
            raise SctrnnError(
                f"Nothing came on {self._robot.joint_states_topic}, so nothing was kept. "
                "Start the driver."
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

    def _check_frames(self) -> None:
        """Refuse to add to bags that hold an object in the frame that it came in."""
        for name in self._sensed.transformed():
            for path in self._out.glob("demo_*/metadata.yaml"):
                metadata = read_metadata(path)
                noted = metadata.custom_data if metadata else {}
                if f"{name}X" in noted.get("sensed", "").split(",") and "urdf" not in noted:
                    raise SctrnnError(
                        f"{path.parent} holds {name} in its sensor's frame, and this session has "
                        "it in the robot's. Record into another folder."
                    )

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

    def _on_command(self, names: Sequence[str], positions: Sequence[float], stamp: float) -> None:
        if self._bag:
            now = self.get_clock().now().nanoseconds
            message = serialise_command(names, positions, round(stamp * 1e9) or now)
            self._bag.write(COMMANDS, now, message)

    def _write_sensed(self, nanoseconds: int, message: bytes) -> None:
        if self._bag:
            self._bag.write(SENSED_TOPIC, nanoseconds, message)

    def _commit(self) -> None:
        if self._bag:
            self._bag.custom_data.pop("note", None)
            self._bag.custom_data.update(self._sensed.notes())
            if self._locator.urdf:
                self._bag.custom_data["urdf"] = self._locator.urdf.text
            try:
                self._bag.commit()
            except OSError as error:
                self._failure = self._explain(error)
                self.get_logger().error(self._failure)
                self._failures.publish(String(data=self._failure))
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
        self._recording.publish(Bool(data=bool(self._bag)))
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
