"""What the controller promises on every robot, over DDS and against each simulator."""

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.parameter import Parameter
from reports import reports_of
from sensor_msgs.msg import JointState

from benchmarks.drills.relay import Relay
from sctrnn_ros.control.loop import State
from sctrnn_ros.control.source import Plan, Proposal
from sctrnn_ros.launching.hosting import host_nodes
from sctrnn_ros.launching.plans import Generate
from sctrnn_ros.nodes.controller import ControllerNode
from sctrnn_ros.robot.description import read_robot
from sctrnn_ros.robot.faults import Cause

STARTS = {
    "sim": {"RShoulderPitch": 0.2, "LWristYaw": 0.3},
    "desk_arm": {"shoulder_pan": 0.2, "wrist_roll": 0.3},
}
RATE, STEPS, RADIUS = 5.0, 30, 0.3


class Circle:
    """Once round in six seconds."""

    def __init__(self, start):
        pose = np.array(list(start.values()))
        angles = np.pi * (1 - np.cos(np.linspace(0, np.pi, STEPS + 1)))
        self.centre = pose - (0, RADIUS)
        poses = self.centre + RADIUS * np.c_[-np.sin(angles), np.cos(angles)]
        bounds = {"low": poses.min(axis=0), "high": poses.max(axis=0)}
        self.plan = Plan(joints=tuple(start), rate=RATE, start=pose, poses=poses, **bounds)

    def restart(self):
        self._left = iter(self.plan.poses[1:])

    def propose(self, sent, measured):
        pose = next(self._left, None)
        return None if pose is None else Proposal(angles=pose)


class Lab:
    """The controller hears the joint states through a relay, and `trace` has the true ones."""

    def __init__(self, host, robot):
        self.host, self.robot, self.circle = host, robot, Circle(STARTS[robot])
        name = read_robot(robot).simulator
        others = {name: {"joint_rate": 20.0}, "tracker": None, "controller": None}
        self.simulator = host_nodes(host, Generate(robot=robot, headless=True), **others)[name]
        self.relay = Relay(host.node, JointState, "/joint_states", "/relayed")
        self.trace = []
        host.node.create_subscription(JointState, "/joint_states", self._note, 10)
        self.controller = self.add_controller()
        self.loop = self.controller.loop
        host.run_for(1.5)

    def add_controller(self):
        options = {"robot": self.robot, "autostart": False, "joint_states_topic": "/relayed"}
        return self.host.add(lambda **more: ControllerNode(source=self.circle, **more), **options)

    def _note(self, state):
        self.trace.append([state.position[state.name.index(n)] for n in self.circle.plan.joints])

    def reaches(self, state, timeout=40):
        return self.host.run_until(lambda: self.loop.state is state, timeout=timeout)

    def run(self, seconds):
        assert self.host.call("/controller/start").success
        assert self.reaches(State.RUNNING), self.loop.fault
        self.trace.clear()
        self.host.run_for(seconds)

    def misread(self, reading):
        def distort(state):
            position = reading(np.array(state.position)).tolist()
            return JointState(header=state.header, name=state.name, position=position)

        self.relay.distortions["misread"] = distort

    def motion_in(self, seconds):
        self.trace = self.trace[-1:]
        self.host.run_for(seconds)
        return np.abs(np.subtract(self.trace, self.trace[0])).max()

    def stays_away(self):
        """A limp arm may sink, but nothing takes the wrist to its start."""
        self.host.run_for(4)
        return self.loop.target is None and abs(self.trace[-1][1] - self.circle.plan.start[1]) > 0.2

    def set(self, node, **values):
        node.set_parameters([Parameter(name, value=value) for name, value in values.items()])


@pytest.fixture(params=STARTS)
def lab(request, host):
    return Lab(host, request.param)


def test_it_waits_for_the_start_follows_the_path_at_any_speed_and_finishes(lab):
    assert lab.stays_away()
    lab.run(2)
    lab.set(lab.controller, speed=0.5)
    assert lab.reaches(State.FINISHED)
    assert 0.05 * len(lab.trace) == pytest.approx(10.5, abs=1)
    radii = np.linalg.norm(lab.trace[10:] - lab.circle.centre, axis=1)  # A driver may lag.
    assert np.abs(radii - RADIUS).max() < 0.03
    assert np.ptp(lab.trace, axis=0) == pytest.approx(2 * RADIUS, abs=0.04)
    assert lab.trace[-1] == pytest.approx(lab.circle.plan.start, abs=0.02)
    assert lab.motion_in(1) < 0.005


@pytest.mark.parametrize("error", [0.0, 0.8, np.nan])
def test_a_stop_stops_whatever_the_readings_say_and_a_start_resumes(lab, error):
    lab.run(3)
    lab.misread(lambda pose: pose + error)
    lab.host.run_for(0.1)
    lab.host.call("/controller/stop")
    assert lab.motion_in(2) < 0.05
    lab.relay.distortions.clear()
    lab.host.run_for(0.2)
    lab.run(0)


@pytest.mark.parametrize(
    ("fault", "cause"), [("stale_joints", Cause.STALE), ("blocked_arm", Cause.NOT_FOLLOWING)]
)
def test_a_fault_ends_in_a_hold_that_outlasts_it(lab, fault, cause):
    lab.run(2)
    lab.set(lab.simulator, **{fault: True})
    assert lab.reaches(State.HOLDING, timeout=2)
    assert lab.loop.fault.cause is cause
    lab.set(lab.simulator, **{fault: False})
    lab.host.run_for(0.1)
    assert lab.motion_in(2) < 0.05


def test_frozen_readings_hold_within_two_seconds(lab):
    lab.run(2)
    frozen = np.array(lab.relay.last.position)
    lab.misread(lambda _: frozen)
    assert lab.reaches(State.HOLDING, timeout=2)
    assert lab.motion_in(2) < 0.05


def test_a_second_publisher_of_joint_states_refuses_the_start(lab):
    lab.host.node.create_publisher(JointState, "/relayed", 10)
    assert "2 nodes publish" in lab.host.call("/controller/start").message
    assert lab.stays_away()


def test_a_second_commander_is_named(lab, listen):
    arrays = listen(lab.host, DiagnosticArray, "/diagnostics")
    lab.run(1)
    lab.add_controller().start()
    lab.host.run_for(2)
    assert Cause.RIVAL.value in [report["cause"] for report in reports_of("controller", arrays)]


def test_a_controller_that_ends_leaves_the_arm_at_rest(lab):
    lab.run(3)
    lab.host.remove(lab.controller)
    assert lab.motion_in(2) < 0.05
