from dataclasses import replace

import numpy as np
import pytest

from sctrnn_ros.control.choice import choose_source
from sctrnn_ros.control.guards.admission import check_joints, check_setup
from sctrnn_ros.control.source import Plan
from sctrnn_ros.errors import SctrnnError

ONE = np.ones(1)
PLAN = Plan(
    joints=("RElbowRoll",),
    rate=2.0,
    start=ONE,
    low=ONE / 2,
    high=1.6 * ONE,
    sensed={"HeadYaw": (0, 1)},
    setup={"robot": "nao", "camera": "bottom"},
)


def test_a_plan_taught_on_the_same_nao_is_admitted_everywhere():
    check_joints(PLAN)
    for robot in ("nao", "sim", "webots"):
        check_setup(PLAN, robot=robot, camera="bottom")


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"joints": ("RKneePitch",)}, "would command RKneePitch"),
        ({"joints": ("HeadYaw",)}, "--sensed HeadYaw"),
        ({"joints": ("panda_joint1",)}, "no joint panda_joint1"),
        ({"joints": ()}, "drives no joint"),
        ({"high": 80 * ONE}, "radians"),
        ({"rate": 1000.0}, "lower --rate"),
    ],
)
def test_a_plan_that_is_not_for_the_right_arm_is_refused(change, complaint):
    with pytest.raises(SctrnnError, match=complaint):
        check_joints(replace(PLAN, **change))


@pytest.mark.parametrize(
    "setup", [{}, {"robot": "sim"}, {"robot": "webots"}, {"robot": "nao", "camera": "front"}]
)
def test_a_nao_refuses_another_or_an_unknown_setup(setup):
    with pytest.raises(SctrnnError, match="--allow-other-setup"):
        check_setup(replace(PLAN, setup=setup), robot="nao", camera="bottom")


def test_a_nao_has_no_default_model():
    with pytest.raises(SctrnnError, match="no default model"):
        choose_source(model="", playback="", robot="nao", rng=np.random.default_rng(0))
