import math

import pytest

from sctrnn_ros.robot.nao.joints import NAMES
from sctrnn_ros.robot.teaching.checklist import Checklist


def problems(*, rate=10, angles=None, state="tracking", steering=True, heard=10.0, stiff=None):
    checklist = Checklist(min_rate=4.0)
    for step in range(1, 10 * rate + 1):
        checklist.read_joints(step / rate, dict.fromkeys(NAMES, 0.1) | (angles or {}))
    checklist.read_tracker(heard, state=state, message="The tracker's cure.", steering=steering)
    checklist.stiffness.update(dict.fromkeys(NAMES, 0.0) | (stiff or {}))
    return {check.name: check.problem for check in checklist.checks(10.0) if check.problem}


def test_nan_hands_a_covered_sphere_and_stiff_legs_are_no_obstacle():
    assert not problems(angles={"RHand": math.nan}, state="covered", stiff={"RKneePitch": 1.0})


@pytest.mark.parametrize(
    ("fault", "name", "cure"),
    [
        ({"rate": 2}, "joint rate", "2.0 Hz, and 4 Hz are needed. Use Ethernet"),
        ({"rate": 0}, "joint rate", "Start the driver"),
        ({"angles": {"RElbowYaw": math.nan}}, "joint rate", "Start the driver"),
        ({"state": "no images"}, "images", "The tracker's cure."),
        ({"heard": 5.0}, "images", "The tracker is silent"),
        ({"steering": False}, "head following", "Tap the head"),
        ({"state": "head not stiff"}, "head following", "The tracker's cure."),
        ({"state": "searching"}, "sphere seen", "Put the red sphere"),
        ({"angles": {"HeadYaw": -0.9, "HeadPitch": 0.33}}, "head off its limits", "Move the"),
        ({"stiff": {"RWristYaw": 0.1}}, "arm limp", "Hold the arm"),
    ],
)
def test_the_first_failure_is_the_cause_and_names_its_cure(fault, name, cure):
    first, problem = next(iter(problems(**fault).items()))
    assert first == name
    assert cure in problem


def test_naoqi_is_listed_only_once_the_stiffness_node_has_spoken():
    checklist = Checklist(min_rate=4.0)
    assert "NAOqi" not in dict(checklist.checks(0.0))
    checklist.naoqi_problem = "Autonomous Life is on."
    assert dict(checklist.checks(0.0))["NAOqi"] == "Autonomous Life is on."


def test_an_arm_of_unknown_stiffness_does_not_pass_as_limp():
    assert "No stiffness is reported" in Checklist(min_rate=4.0).checks(0.0)[-1].problem
