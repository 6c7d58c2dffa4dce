import math

import pytest

from sctrnn_ros.robot.description import Robot, read_robot
from sctrnn_ros.robot.nao.joints import NAMES
from sctrnn_ros.robot.teaching.checklist import FOLLOWING, IMAGES, OFF_LIMITS, SEEN, Checklist
from sctrnn_ros.robot.teaching.guiding import Check


def problems(*, rate=10, angles=None, told=None, heard=10.0):
    checklist = Checklist(read_robot("nao"), min_rate=4.0)
    for step in range(1, 10 * rate + 1):
        checklist.read_joints(step / rate, dict.fromkeys(NAMES, 0.1) | (angles or {}))
    for line in (dict.fromkeys((IMAGES, FOLLOWING, SEEN, OFF_LIMITS), "") | (told or {})).items():
        checklist.tell(heard, Check(*line))
    return {check.name: check.problem for check in checklist.checks(10.0) if check.problem}


def test_a_joint_that_is_not_taught_may_read_nan():
    assert not problems(angles={"RHand": math.nan})


@pytest.mark.parametrize(
    ("fault", "name", "cure"),
    [
        ({"rate": 2}, "joint rate", "2.0 Hz, and 4 Hz are needed. Use Ethernet"),
        ({"rate": 0}, "joint rate", "Start the driver"),
        ({"angles": {"RElbowYaw": math.nan}}, "joint rate", "RElbowYaw"),
        ({"told": {IMAGES: "The tracker's cure.", SEEN: "Later."}}, IMAGES, "The tracker's cure."),
        ({"heard": 5.0}, IMAGES, "The tracker is silent"),
        ({"told": {"NAOqi": "Autonomous Life is on."}}, "NAOqi", "Autonomous Life"),
    ],
)
def test_the_first_failure_is_the_cause_and_names_its_cure(fault, name, cure):
    first, problem = next(iter(problems(**fault).items()))
    assert first == name
    assert cure in problem


def test_another_arm_is_asked_only_for_its_joints_and_its_sensed_topics():
    sensed = {"Cube": {"topic": "/cube"}}
    robot = Robot(driver="ros2_control", trajectory_topic="/t", joints=["a"], sensed=sensed)
    checklist = Checklist(robot, min_rate=4.0)
    checklist.see(0.0, "Cube")
    assert [check.name for check in checklist.checks(0.5)] == ["joint rate", "Cube seen"]
    assert not checklist.checks(0.5)[1].problem
    assert "/cube" in checklist.checks(1.5)[1].problem
