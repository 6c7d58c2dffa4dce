"""The controller node: a model, or another source of targets, moves the arm through the guards."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64, Header, String
from std_srvs.srv import Trigger

from sctrnn_ros.control.guards.sensed import Sensed
from sctrnn_ros.control.loop import Loop
from sctrnn_ros.control.repertoire import Repertoire
from sctrnn_ros.control.source import Proposal, Source
from sctrnn_ros.nodes.controlling.parameters import configure
from sctrnn_ros.nodes.controlling.status import StatusReporter
from sctrnn_ros.nodes.host import run_node
from sctrnn_ros.nodes.runtime.base import BaseNode, to_seconds, to_stamp
from sctrnn_ros.nodes.runtime.sensing import STEER, subscribe
from sctrnn_ros.robot.faults import Cause, Fault


class ControllerNode(BaseNode):
    """Runs the guarded loop. Give `source` to send targets other than a model's.

    Attributes:
        repertoire: The loop of each skill, and which of them is in charge.
        needs_tracker: Whether the head has to be kept on the sphere.
    """

    def __init__(self, *, source: Source | None = None, **options: Any) -> None:
        super().__init__("controller", **options)
        self.repertoire: Repertoire
        self.robot, self.repertoire = configure(self, source, on_stop=self.stop)
        self._status = StatusReporter(self, self.repertoire)
        self._published: np.ndarray | None = None
        self.needs_tracker = _gazes(self.repertoire.loops.values())
        self._steering = False
        self._connect()
        self._timer = self.every(self.loop.schedule.check_period, self._update)

    @property
    def loop(self) -> Loop:
        """The loop of the skill that is in charge."""
        return self.repertoire.loop

    def start(self) -> None:
        """Have the head look for the sphere, and begin as soon as nothing is wrong."""
        self._count_publishers()
        self.repertoire.start(self.now())
        self._tell()

    def stop(self, reason: str) -> None:
        """Hold the arm and the head until the next start."""
        self.loop.hold(Fault(Cause.STOPPED, reason))
        self._tell()

    def close(self) -> None:
        """Leave the arm at rest, because the driver would finish the last command."""
        self.stop("the controller was told to end. The arm stays stiff.")

    def _connect(self) -> None:
        topic = self.robot.joint_states_topic
        self._states = self.create_subscription(
            JointState, topic, self._on_joints, qos_profile_sensor_data
        )
        sensed = [each for loop in self.repertoire.loops.values() for each in loop.watchdog.sensed]
        for name in {each.name for each in sensed}:
            self._sense([each for each in sensed if each.name == name])
        self._steer = self.create_publisher(Bool, STEER, 10)
        self._target = self.create_publisher(JointState, "~/target", 10)
        self._mean = self.create_publisher(JointState, "~/mean", 10)
        self._variance = self.create_publisher(JointState, "~/variance", 10)
        self._score = self.create_publisher(Float64, "~/surprise", 10)
        self._probabilities = self.create_publisher(JointState, "~/probabilities", 10)
        self._recognised = self.create_publisher(String, "~/recognised", 10)
        self.create_service(Trigger, "~/start", self._on_start)
        self.create_service(Trigger, "~/stop", self._on_stop)

    def _sense(self, alike: Sequence[Sensed]) -> None:
        """Subscribe once for all the loops that sense one thing."""

        def read(values: Mapping[str, float], stamp: float) -> None:
            for each in alike:
                each.read(self.now(), values, stamp=stamp)

        def miss(covered: bool) -> None:
            for each in alike if covered else ():
                each.hear_covered(self.now())

        subscribe(self, alike[0].name, alike[0].sensor, on_values=read, on_missing=miss)

    def _update(self) -> None:
        self._count_publishers()
        watched = (self._probabilities, self._recognised)
        self.repertoire.is_watched = any(each.get_subscription_count() for each in watched)
        if proposal := self.repertoire.update(self.now()):
            self._publish(proposal)
        if recognition := self.repertoire.recognition:
            self._probabilities.publish(self._joint_state(recognition.probabilities))
            self._recognised.publish(String(data=recognition.skill or ""))
        self._tell()
        period = round(1e9 * self.loop.schedule.check_period)
        if abs(period - self._timer.timer_period_ns) > 1e-3 * period:
            self._timer.timer_period_ns = period
            self._timer.reset()

    def _count_publishers(self) -> None:
        count = self.count_publishers(self._states.topic_name)
        for loop in self.repertoire.loops.values():
            loop.watchdog.joints.publishers = count

    def _tell(self) -> None:
        """Tell the tracker whether the head may move, and everyone else what was commanded."""
        loop, was_steering = self.loop, self._steering
        self._steering = loop.may_look and _gazes(self.repertoire.wanted)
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
        if proposal.surprise is not None:
            self._status.surprise = proposal.surprise
            self._score.publish(Float64(data=proposal.surprise))

    def _joint_state(self, values: Mapping[str, float]) -> JointState:
        header = Header(stamp=to_stamp(self.now()))
        return JointState(header=header, name=list(values), position=list(values.values()))

    def _on_joints(self, message: JointState) -> None:
        before = self.loop.state
        positions = dict(zip(message.name, message.position, strict=False))
        self.repertoire.read_joints(self.now(), positions, stamp=to_seconds(message.header.stamp))
        if self.loop.state is not before:
            self._tell()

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


def _gazes(loops: Iterable[Loop]) -> bool:
    return any(each.sensor.gaze for loop in loops for each in loop.watchdog.sensed)


def main() -> None:
    """Run the controller."""
    run_node(ControllerNode)


if __name__ == "__main__":
    main()
