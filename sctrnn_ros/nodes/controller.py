"""The controller node: a model, or another source of targets, moves the arm through the guards."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64, Header, String
from std_srvs.srv import Trigger

from sctrnn_ros.control.guards.sensed import Sensed
from sctrnn_ros.control.loop import Loop
from sctrnn_ros.control.source import Proposal, Source
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.controlling.overlay import OverlayPublisher
from sctrnn_ros.nodes.controlling.parameters import configure, corrections_folder
from sctrnn_ros.nodes.controlling.status import StatusReporter
from sctrnn_ros.nodes.host import run_node
from sctrnn_ros.nodes.runtime.base import BaseNode, to_seconds, to_stamp
from sctrnn_ros.nodes.runtime.locator import Locator
from sctrnn_ros.nodes.runtime.sensing import STEER, Sense

if TYPE_CHECKING:
    from sctrnn_ros.nodes.controlling.corrections import Corrections

BOUNCE = 0.7
"""Touches within so many seconds of each other are one tap, as a pat presses several pads."""


class ControllerNode(BaseNode):
    """Runs the guarded loop. Give `source` to send targets other than a model's.

    Attributes:
        loop: The state machine.
        needs_tracker: Whether the head has to be kept on something.
        corrections: What stores and learns them, if any are to be made.
    """

    def __init__(self, *, source: Source | None = None, **options: Any) -> None:
        super().__init__("controller", **options)
        self.loop: Loop
        repertoire, self.loop = configure(self, source, on_stop=self._on_tap)
        self.robot = repertoire.robot
        self._touched_at = -math.inf
        self.corrections: Corrections | None = None
        if folder := corrections_folder(self):
            from sctrnn_ros.nodes.controlling import corrections  # Its libraries load slowly.

            path = Path(folder).expanduser()
            self.corrections = corrections.Corrections(self, path, repertoire, self.loop)
        self._status = StatusReporter(self, self.loop)
        self._overlay = OverlayPublisher(self, self.loop, repertoire.robot, repertoire.urdf)
        self._published: np.ndarray | None = None
        self.needs_tracker = any(each.sensor.gaze for each in self.loop.watchdog.sensed.values())
        self._steering = False
        self._is_compliant = bool(self.get_parameter_or("compliant").value)
        locator = Locator(self, self.robot, urdf=repertoire.urdf)
        self._senses = {
            thing: self._sense(thing, locator, repertoire.setups[name])
            for name, thing in self.loop.watchdog.sensed.items()
        }
        self._connect()
        self._timer = self.every(self.loop.schedule.check_period, self._update)

    def start(self) -> None:
        """Have the head look for what is sensed, and begin as soon as nothing is wrong."""
        self._count_publishers()
        self.loop.start(self.now())
        self._tell()

    def stop(self, reason: str) -> None:
        """Hold the arm and the head until the next start."""
        self.loop.stop(reason)
        self._tell()

    def hand_over(self, reason: str = "it could not be corrected just now.") -> None:
        """Pause the motion for a correction, or end one. At any other time this is a stop."""
        self.loop.hand_over(reason)
        self._tell()

    def undo(self) -> str:
        """Set the last correction aside, and return a sentence on that."""
        if not self.corrections:
            raise SctrnnError("there are no corrections to undo. Give --correct DIR.")
        return self.corrections.undo()

    def close(self) -> None:
        """Leave the arm at rest, because the driver would finish the last command."""
        stays = " The arm stays stiff." if self.loop.is_stiff else ""
        self.stop(f"the controller was told to end.{stays}")
        self._overlay.close()

    def _connect(self) -> None:
        self._states = [
            self.create_subscription(JointState, topic, self._on_joints, qos_profile_sensor_data)
            for topic in self.robot.state_topics
        ]
        self._steer = self.create_publisher(Bool, STEER, 10)
        self._target = self.create_publisher(JointState, "~/target", 10)
        self._mean = self.create_publisher(JointState, "~/mean", 10)
        self._variance = self.create_publisher(JointState, "~/variance", 10)
        self._units = self.create_publisher(JointState, "~/context", 10)
        self._score = self.create_publisher(Float64, "~/surprise", 10)
        self._probabilities = self.create_publisher(JointState, "~/probabilities", 10)
        self._recognised = self.create_publisher(String, "~/recognised", 10)
        self.create_service(Trigger, "~/start", self._on_start)
        self.create_service(Trigger, "~/stop", self._on_stop)
        self.create_service(Trigger, "~/correct", self._on_correct)
        self.create_service(Trigger, "~/undo", self._on_undo)

    def _sense(self, thing: Sensed, locator: Locator, setup: Mapping[str, str]) -> Sense:
        def read(values: Mapping[str, float], stamp: float) -> None:
            self.loop.read_sensed(self.now(), thing.name, values, stamp=stamp)

        def miss(covered: bool) -> None:
            if covered:
                thing.hear_covered(self.now())

        return Sense(
            self, thing.name, thing.sensor, locator, on_values=read, on_missing=miss, setup=setup
        )

    def _update(self) -> None:
        self._count_publishers()
        for thing, sense in self._senses.items():
            thing.frame, thing.problem = sense.frame, sense.problem
        if self.corrections:
            self.corrections.learn()
        watched = (self._probabilities, self._recognised)
        self.loop.is_watched = any(each.get_subscription_count() for each in watched)
        self.loop.skill.source.predicts = self._is_compliant or any(
            each.get_subscription_count() for each in (self._mean, self._variance)
        )
        if proposal := self.loop.update(self.now()):
            self._publish(proposal)
        if recognition := self.loop.recognition:
            self._probabilities.publish(self._joint_state(recognition.probabilities))
            self._recognised.publish(String(data=recognition.skill or ""))
        self._tell()
        period = round(1e9 * self.loop.schedule.check_period)
        if abs(period - self._timer.timer_period_ns) > 1e-3 * period:
            self._timer.timer_period_ns = period
            self._timer.reset()

    def _count_publishers(self) -> None:
        count = sum(self.count_publishers(each.topic_name) for each in self._states)
        self.loop.watchdog.joints.count_publishers(self.now(), count)

    def _tell(self) -> None:
        """Tell the tracker whether the head may move, and everyone else what was commanded."""
        if self.corrections:
            self.corrections.follow()
        loop, was_steering = self.loop, self._steering
        self._steering = loop.may_look
        if self._steering or was_steering:
            self._steer.publish(Bool(data=self._steering))
        if loop.target is not None and loop.target is not self._published:
            self._published = loop.target
            target = zip(loop.plan.joints, loop.target.tolist(), strict=True)
            self._target.publish(self._joint_state(dict(target)))
        self._status.report()

    def _publish(self, proposal: Proposal) -> None:
        if proposal.mean:
            self._mean.publish(self._joint_state(proposal.mean))
            self._variance.publish(self._joint_state(proposal.variance))
        if proposal.context is not None and self._units.get_subscription_count():
            units = {f"context_{n}": x for n, x in enumerate(proposal.context.ravel().tolist())}
            self._units.publish(self._joint_state(units))
        self._status.surprise = proposal.surprise
        if proposal.surprise:
            self._score.publish(Float64(data=proposal.surprise.value))

    def _joint_state(self, values: Mapping[str, float]) -> JointState:
        header = Header(stamp=to_stamp(self.now()))
        return JointState(header=header, name=list(values), position=list(values.values()))

    def _on_joints(self, message: JointState) -> None:
        before = self.loop.state
        positions = dict(zip(message.name, message.position, strict=False))
        self.loop.read_joints(self.now(), positions, stamp=to_seconds(message.header.stamp))
        if self.corrections:
            self.corrections.read_joints(positions)
        if self.loop.state is not before:
            self._tell()

    def _on_tap(self, reason: str) -> None:
        before, self._touched_at = self._touched_at, self.now()
        if not self.loop.corrects or abs(self._touched_at - before) > BOUNCE:
            self.hand_over(reason)

    def _on_correct(self, _: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
        self.hand_over()
        reply.success, reply.message = self.loop.is_engaged, self.loop.state.value
        return reply

    def _on_undo(self, _: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
        try:
            reply.success, reply.message = True, self.undo()
        except (SctrnnError, OSError) as error:
            reply.success, reply.message = False, str(error)
        return reply

    def _on_start(self, _: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
        self.start()
        reply.success, fault = self.loop.is_engaged, self.loop.fault
        verb = "waiting" if reply.success else "refused"
        reply.message = f"{verb}: {fault.message}" if fault else "starting"
        return reply

    def _on_stop(self, _: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
        self.stop("it was asked to stop. Start again to resume.")
        reply.success, reply.message = True, self.loop.state.value
        return reply


def main() -> None:
    """Run the controller."""
    run_node(ControllerNode)


if __name__ == "__main__":
    main()
