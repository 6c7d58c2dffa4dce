from dataclasses import replace

import numpy as np
import pytest

from sctrnn_ros.control.guards.admission import check_channels, check_setup
from sctrnn_ros.control.source import Plan
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.robot.description import read_robot
from sctrnn_ros.robot.nao.joints import URDF

NAO = read_robot("nao")
ONE = np.ones(1)
PLAN = Plan(
    joints=("RElbowRoll",),
    rate=2.0,
    start=ONE,
    low=ONE / 2,
    high=1.6 * ONE,
    poses=ONE[None],
    sensed=("HeadYaw",),
    setup={"robot": "nao", "camera": "bottom"},
)


def test_a_plan_taught_on_the_same_nao_is_admitted_everywhere():
    check_channels(PLAN, NAO, URDF)
    for robot in ("nao", "sim", "webots"):
        check_setup(PLAN, read_robot(robot), camera="bottom")


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"joints": ("RKneePitch",)}, "would command RKneePitch"),
        ({"joints": ("HeadYaw",)}, "--sensed HeadYaw"),
        ({"joints": ("panda_joint1",)}, "channel panda_joint1"),
        ({"joints": ()}, "drives no joint"),
        ({"high": 80 * ONE}, "radians"),
        ({"sensed": ("CubeX",)}, "no joint or sensed channel CubeX"),
    ],
)
def test_a_plan_that_is_not_for_this_robot_is_refused(change, complaint):
    with pytest.raises(SctrnnError, match=complaint):
        check_channels(replace(PLAN, **change), NAO, URDF)


@pytest.mark.parametrize(
    "setup", [{}, {"robot": "sim"}, {"robot": "webots"}, {"robot": "nao", "camera": "front"}]
)
def test_a_nao_refuses_another_or_an_unknown_setup(setup):
    with pytest.raises(SctrnnError, match="--allow-other-setup"):
        check_setup(replace(PLAN, setup=setup), NAO, camera="bottom")
