"""The controller node: a model, or another source of targets, moves the arm through the guards."""

import math
from collections.abc import Mapping
from typing import Any
from uuid import uuid4

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import PointStamped
from naoqi_bridge_msgs.msg import HeadTouch, JointAnglesWithSpeed
from rclpy.client import Client
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Header
from std_srvs.srv import Trigger

from sctrnn_ros.control.guards.limiter import Command
from sctrnn_ros.control.loop import MOVING, Loop, State
from sctrnn_ros.control.source import Proposal, Source
from sctrnn_ros.nodes.controller_parameters import admitted_source, guarded_loop
from sctrnn_ros.nodes.drivers.arm_stiffness import ArmStiffness
from sctrnn_ros.nodes.drivers.driver_status import joint_values, node_status, values_of
from sctrnn_ros.nodes.host import run_node
from sctrnn_ros.nodes.runtime.base import BaseNode, to_seconds, to_stamp
from sctrnn_ros.robot.faults import Cause, Fault

SURPRISING = 4.0
"""A score above this many standard deviations is a surprise, and not ordinary fluctuation."""
ARM_GROUPS = ("Body", "Joints", "JointActuators", "RArm")
"""The words by which NAOqi commands the right arm without naming its joints."""


class ControllerNode(BaseNode):
    """Runs the guarded loop. Give `source` to send targets other than a model's."""

    def __init__(self, *, source: Source | None = None, **options: Any) -> None:
        super().__init__("controller", **options)
        robot = self.parameter(
            "robot", "nao", "What is being moved.", choices=("sim", "webots", "nao")
        )
        self._dry_run = self.parameter(
            "dry_run", False, "Command nothing, and only publish what would be commanded."
        )
        source = admitted_source(self, source, robot=robot, dry_run=self._dry_run)
        self._joints = source.plan.joints
        self.loop: Loop = guarded_loop(
            self, source, send=self._send, robot=robot, dry_run=self._dry_run
        )
        self._stiffness = ArmStiffness(self, self._joints)
        self._signature = f"controller_{uuid4().hex[:8]}"
        self._surprise = 0.0
        self._reported: tuple[State, Cause | None] | None = None
        self._logged: tuple[State, Cause | None] | None = None
        self._reported_at = -math.inf
        self._wants_tracker = False
        self._connect()
        self.every(self.loop.check_period, self._update)

    def start(self) -> None:
        """Have the head look for the sphere, and begin as soon as nothing is wrong."""
        self._wants_tracker = self.loop.watchdog.needs_sphere and not self._dry_run
        self.loop.start(self.now())
        self._report()

    def stop(self, reason: str) -> None:
        """Hold the measured pose until the next start."""
        self._hold(Fault(Cause.STOPPED, reason))

    def close(self) -> None:
        """Leave the arm at rest, because the driver would finish the last command."""
        self.stop("the controller was told to end. The arm stays stiff.")

    def _connect(self) -> None:
        states = self.parameter("joint_states_topic", "/joint_states", "The measured angles.")
        commands = self.parameter("command_topic", "/joint_angles", "Where commands go.")
        touches = self.parameter("head_touch_topic", "/head_touch", "A tap here stops the arm.")
        sphere = self.parameter("sphere_topic", "/tracker/sphere", "The tracker's sightings.")
        health = self.parameter("diagnostics_topic", "/diagnostics", "Joints' heat and stiffness.")
        self.create_subscription(JointState, states, self._on_joints, qos_profile_sensor_data)
        self.create_subscription(HeadTouch, touches, self._on_touch, 10)
        self.create_subscription(PointStamped, sphere, self._on_sphere, 10)
        self.create_subscription(DiagnosticArray, health, self._on_diagnostics, 10)
        if not self._dry_run:
            self._commands = self.create_publisher(JointAnglesWithSpeed, commands, 10)
            self.create_subscription(JointAnglesWithSpeed, commands, self._on_command, 10)
        self._target = self.create_publisher(JointState, "~/target", 10)
        self._mean = self.create_publisher(JointState, "~/mean", 10)
        self._variance = self.create_publisher(JointState, "~/variance", 10)
        self._score = self.create_publisher(Float64, "~/surprise", 10)
        self._tracker: Client = self.create_client(Trigger, "tracker/start")
        self.create_service(Trigger, "~/start", self._on_start)
        self.create_service(Trigger, "~/stop", self._on_stop)

    def _update(self) -> None:
        if self._wants_tracker and self.loop.state is State.WAITING:
            self._wants_tracker = not self._tracker.service_is_ready()
            if not self._wants_tracker:
                self._tracker.call_async(Trigger.Request())
        if self.loop.state in MOVING and not self._dry_run and (limp := self._stiffness.fault()):
            self.loop.hold(limp)
        before = self.loop.state
        if proposal := self.loop.update(self.now()):
            self._publish(proposal)
        if self.loop.state is State.STIFFENING:
            if before is not State.STIFFENING:
                self._stiffness.begin()
            outcome = self._dry_run or self._stiffness.stiffen()
            if isinstance(outcome, Fault):
                self.loop.hold(outcome)
            elif outcome:
                self.loop.stiffened()
        self._report()

    def _send(self, command: Command) -> None:
        angles = command.angles.tolist()
        if not self._dry_run:
            header = Header(stamp=to_stamp(self.now()), frame_id=self._signature)
            self._commands.publish(
                JointAnglesWithSpeed(
                    header=header,
                    joint_names=self._joints,
                    joint_angles=angles,
                    speed=command.speed,
                )
            )
        self._target.publish(self._joint_state(dict(zip(self._joints, angles, strict=True))))

    def _publish(self, proposal: Proposal) -> None:
        if proposal.mean:
            self._mean.publish(self._joint_state(proposal.mean))
            self._variance.publish(self._joint_state(proposal.variance))
        if proposal.surprise is not None:
            self._surprise = proposal.surprise
            self._score.publish(Float64(data=proposal.surprise))
        if not self._dry_run:
            self._stiffness.follow(proposal.precision)

    def _joint_state(self, values: Mapping[str, float]) -> JointState:
        header = Header(stamp=to_stamp(self.now()))
        return JointState(header=header, name=list(values), position=list(values.values()))

    def _hold(self, fault: Fault) -> None:
        self.loop.hold(fault)
        self._report()

    def _report(self) -> None:
        """Publish the state when it changes, and once a second. Log each change."""
        loop, fault = self.loop, self.loop.fault
        situation = (loop.state, fault.cause if fault else None)
        if situation == self._reported and 0 <= self.now() - self._reported_at < 0.99:
            return
        level, message = DiagnosticStatus.OK, loop.state.value
        if fault:
            level = DiagnosticStatus.WARN
            if loop.state is State.HOLDING and fault.cause is not Cause.STOPPED:
                level = DiagnosticStatus.ERROR
            message += f"{', but would hold' if loop.state in MOVING else ''}: {fault.message}"
        elif loop.state is State.RUNNING and self._surprise > SURPRISING:
            level, message = DiagnosticStatus.WARN, "running, and surprised"
        elif loop.state is State.IDLE:
            message += ": nothing moves until /controller/start is called."
        brief_wait = loop.state is State.WAITING and situation != self._reported
        if situation != self._logged and not brief_wait:
            self._logged = situation
            self.get_logger().info(message)
        self._reported, self._reported_at = situation, self.now()
        self.report(
            level,
            message,
            state=loop.state.value,
            cause=fault.cause.value if fault else "",
            surprise=f"{self._surprise:.2f}",
            ticks=loop.ticks,
            missed_ticks=loop.missed_ticks,
            dry_run=self._dry_run,
        )

    def _on_joints(self, message: JointState) -> None:
        now, before = self.now(), self.loop.state
        self.loop.read_clock(now)
        angles = dict(zip(message.name, message.position, strict=False))
        self.loop.watchdog.read_joints(now, angles, stamp=to_seconds(message.header.stamp))
        if self.loop.state is not before:
            self._report()

    def _on_sphere(self, _: PointStamped) -> None:
        self.loop.watchdog.see_sphere(self.now())

    def _on_touch(self, message: HeadTouch) -> None:
        if message.state == HeadTouch.STATE_PRESSED:
            self.stop("the head was tapped. Start again to resume.")

    def _on_command(self, message: JointAnglesWithSpeed) -> None:
        foreign = message.header.frame_id != self._signature
        if foreign and not {*self._joints, *ARM_GROUPS}.isdisjoint(message.joint_names):
            self.loop.watchdog.hear_rival(self.now())

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for joint, celsius in joint_values(message, "Temperature").items():
            self.loop.watchdog.read_temperature(joint, celsius)
        tracker = node_status(message, "tracker")
        if tracker and values_of(tracker).get("state") == "covered":
            self.loop.watchdog.hear_covered(self.now())
        self._stiffness.read(joint_values(message, "Stiffness"))

    def _on_start(self, _: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
        self.start()
        fault = next(self.loop.watchdog.faults(self.now(), starting=True), None)
        reply.success = True
        reply.message = f"waiting: {fault.message}" if fault else "starting"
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
