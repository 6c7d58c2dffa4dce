"""A gripper opens only where a motion was taught to open it."""

import numpy as np
import pytest
from ideal_arm import IdealArm

from sctrnn_ros.control.guards.grips import closing_sign
from sctrnn_ros.control.loop import State
from sctrnn_ros.control.source import Plan, Proposal
from sctrnn_ros.robot.description import Gripper, read_robot
from sctrnn_ros.robot.faults import Cause
from sctrnn_ros.robot.urdf import Urdf

SIM = read_robot("sim")
OPEN, WIDTH, SHUT = 0.9, 0.4, 0.1


class Carry:
    """Moves the hand to and fro, with the widths that it is given."""

    def __init__(self, widths):
        poses = np.c_[0.2 * np.sin(np.arange(len(widths)) / 3), widths]
        bounds = {"low": np.array([-0.2, SHUT]), "high": np.array([0.2, OPEN])}
        joints = ("RShoulderPitch", "RHand")
        self.plan = Plan(joints=joints, rate=5.0, start=poses[0], poses=poses, **bounds)

    def restart(self):
        self._left = iter(self.plan.poses[1:])

    def propose(self, sent, measured):
        pose = next(self._left, None)
        return None if pose is None else Proposal(angles=pose)


def hand(widths, *, at, holding):
    arm = IdealArm(Carry(widths), SIM, [0.1, at])
    arm.floor = np.array([-np.inf, WIDTH if holding else -np.inf])
    return arm.run(0.5)


def widest(arm, since=0):
    return max(max(each.origin[1], each.target[1]) for _, each in arm.sent[since:])


def test_a_start_that_would_drop_something_says_so_and_waits_until_it_is_taken():
    arm = hand([OPEN] * 10, at=WIDTH, holding=True)
    for _ in range(2):
        arm.loop.start(arm.now)
        assert arm.run(10).holds_for(Cause.GRIPPING)
    assert widest(arm) <= WIDTH
    assert arm.pose[0] == pytest.approx(0.1)
    assert "holding something" in arm.said[0]
    arm.floor = -np.inf
    assert arm.run(2).started().pose[1] == pytest.approx(OPEN, abs=1e-4)


@pytest.mark.parametrize("width", [0.0, WIDTH])
def test_an_empty_gripper_is_opened(width):
    assert hand([OPEN] * 10, at=width, holding=False).started().pose[1] > OPEN - 1e-4


def test_the_squeeze_outlasts_a_hold_and_a_new_start():
    arm = hand([SHUT] * 30, at=WIDTH, holding=True).started()
    count = len(arm.sent)
    arm.loop.stop("tapped.")
    arm.run(1).started().run(10, until=State.FINISHED)
    assert widest(arm, since=count) < SHUT + 1e-4


def test_a_gripper_that_someone_has_opened_is_not_snapped_shut():
    arm = hand([SHUT] * 30, at=WIDTH, holding=True).started()
    arm.loop.stop("tapped.")
    count = len(arm.sent)
    arm.run(1).put([0.0, OPEN]).run(1).started()
    assert arm.sent[count][1].origin[1] == pytest.approx(OPEN)


def test_fingers_tell_which_way_a_gripper_closes():
    desk = read_robot("desk_arm").stored_urdf()
    assert closing_sign(Gripper(joint="finger"), desk) == -1
    inward = desk.text.replace('lower="0" upper="0.035"', 'lower="-0.035" upper="0"')
    inward = inward.replace('"0 1 0" />\n    <limit lower="-0.035"', '"0 -1 0" /><limit x="')
    inward = inward.replace('"0 -1 0" />\n    <limit lower="-0.035"', '"0 1 0" /><limit x="')
    inward = inward.replace('<limit x="', '<limit lower="-0.035"')
    assert closing_sign(Gripper(joint="finger"), Urdf(inward, source="test")) == 1
    assert closing_sign(Gripper(joint="finger", squeeze=0.1), desk) == 1
