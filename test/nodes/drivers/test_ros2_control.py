"""The driver alone, over DDS, against the simulated arm. test_contract.py has the guarded loop."""

import numpy as np
import pytest
from rclpy.parameter import Parameter
from trajectory_msgs.msg import JointTrajectory

from sctrnn_ros.nodes.arm_bridge import ArmBridgeNode
from sctrnn_ros.nodes.drivers.ros2_control import open_driver
from sctrnn_ros.nodes.drivers.ros2_control.trajectories import trajectory
from sctrnn_ros.robot.description import Gripper
from sctrnn_ros.robot.driver import Command
from sctrnn_ros.robot.faults import Cause
from sctrnn_ros.sim.desk_arm import ROBOT

PAIR = ("shoulder_pan", "wrist_roll")


class Lab:
    def __init__(self, host, driven=PAIR, **changes):
        self.host, self.arm = host, host.add(ArmBridgeNode, joint_rate=20.0)
        robot = ROBOT.model_copy(update={"urdf": None} | changes)
        self.driver = open_driver(host.node, robot, driven, on_stop=print, dry_run=False)
        self.columns = [ROBOT.driven.index(name) for name in driven]
        self.trace = []
        host.node.every(0.05, self.read)
        self.driver.engage()
        host.run_until(self.driver.engaged, timeout=3)
        self.sent = self.start = self.pose()

    def pose(self):
        return self.arm.body.positions()[self.columns]

    def read(self):
        self.trace.append(self.arm.body.positions())
        positions = dict(zip(ROBOT.driven, self.trace[-1], strict=True))
        self.driver.read(positions, stamp=self.host.node.now())

    def stream(self, offsets, period):
        for offset in offsets:
            self.driver.send(Command(self.sent, self.start + offset, period))
            self.sent = self.start + offset
            self.host.run_for(period / self.driver.pace)

    def set(self, **values):
        self.arm.set_parameters([Parameter(name, value=value) for name, value in values.items()])
        self.host.run_for(0.2)

    def problem(self):
        return " ".join(f.message for f in self.driver.faults() if f.cause is Cause.NOT_READY)


def circle(rate):
    angles = 2 * np.pi * np.arange(1, 6 * rate + 1) / (6 * rate)
    return 0.3 * np.c_[np.sin(angles), 1 - np.cos(angles)]


@pytest.mark.parametrize(("rate", "scaling"), [(2, 100.0), (20, 100.0), (5, 50.0)])
def test_a_circle_is_followed_smoothly_and_the_other_joints_stay(host, rate, scaling):
    lab = Lab(host)
    lab.set(speed_scaling=scaling)
    lab.stream(circle(rate), 1 / rate)
    host.run_for(2)
    trace = np.array(lab.trace)
    radii = np.linalg.norm(trace[:, lab.columns] - lab.start - (0, 0.3), axis=1)
    assert np.abs(radii - 0.3).max() < 0.02
    assert np.ptp(trace[:, lab.columns], axis=0) == pytest.approx(0.6, abs=0.04)
    assert np.abs(np.diff(trace, 2, axis=0)).max() / 0.05 < 0.15
    assert np.ptp(np.delete(trace, lab.columns, axis=1), axis=0).max() < 0.002
    assert lab.pose() == pytest.approx(lab.start, abs=0.002)


def test_a_continuous_joint_goes_the_long_way_round(host):
    lab = Lab(host, ("wrist_roll",))
    lab.stream(np.linspace(0, 8, 41)[:, None], 0.2)
    host.run_for(1)
    assert lab.pose() == pytest.approx(lab.start + 8, abs=0.01)


@pytest.mark.parametrize("error", [0.0, 1.5, np.nan])
def test_a_hold_stops_the_arm_whatever_the_reading_says(host, error):
    lab = Lab(host)
    lab.stream(np.outer(np.arange(1, 5), (0.3, -0.3)), 0.5)
    stopped_at = lab.pose()
    lab.driver.hold(stopped_at + error)
    host.run_for(5)
    assert lab.pose() == pytest.approx(stopped_at, abs=0.05)


def test_a_gripper_moves_with_the_path_and_squeezes(host):
    lab = Lab(host, ("finger",))
    lab.stream(np.linspace(0, -0.02, 6)[:, None], 0.2)
    host.run_for(1)
    assert lab.pose() == pytest.approx(lab.start - 0.025, abs=0.001)


def test_a_gripper_with_a_trajectory_controller_is_sent_nothing_while_it_holds(host, listen):
    heard = listen(host, JointTrajectory, "/hand/joint_trajectory")
    gripper = Gripper(joint="finger", trajectory_topic="/hand/joint_trajectory")
    lab = Lab(host, ("finger",), grippers=(gripper,))
    lab.stream([[-0.02]] * 4, 0.5)
    count = len(heard)
    lab.stream([[-0.02]] * 4, 0.5)
    assert len(heard) == count
    assert heard[-1].joint_names == ["finger"]
    assert heard[-1].points[-1].positions[0] == pytest.approx(lab.sent[0], abs=1e-4)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"trajectory_topics": ["/arm/joint_trajectory"]}, "is /arm_controller/joint_trajectory"),
        ({"joints": PAIR}, "its joints are [shoulder_pan, shoulder_lift, elbow,"),
        ({"grippers": (), "joints": ROBOT.driven}, "would reject every command"),
    ],
)
def test_a_wrong_robot_file_is_named_before_the_start(host, changes, said):
    lab = Lab(host, **changes)
    assert not lab.driver.engaged()
    assert said in lab.problem()


def test_a_wrong_gripper_topic_is_named_before_the_start(host):
    lab = Lab(host, ("finger",), grippers=(Gripper(joint="finger", command_topic="/hand"),))
    assert "there is /gripper_controller/commands" in lab.problem()


def test_an_inactive_controller_is_named_at_the_start(host):
    lab = Lab(host)
    assert lab.driver.engaged()
    lab.set(active=False)
    lab.stream(circle(2)[:3], 0.5)
    assert "is inactive" in lab.problem()
    lab.driver.hold(lab.pose())
    assert not lab.problem()


def test_another_commander_is_noticed_and_its_own_commands_are_not(host):
    lab = Lab(host)
    lab.stream(circle(2)[:3], 0.5)
    assert not list(lab.driver.faults())
    rival = lab.arm.create_publisher(JointTrajectory, ROBOT.trajectory_topic, 1)
    rival.publish(trajectory(ROBOT.joints, [1.0], [lab.trace[-1][:-1]]))
    host.run_for(0.2)
    assert [fault.cause for fault in lab.driver.faults()] == [Cause.RIVAL]
