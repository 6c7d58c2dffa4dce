"""Where a physical arm may start, and what has to be known of its shapes."""

import numpy as np
import pytest

from sctrnn_ros.control.guards.assembly import Guards, Thresholds
from sctrnn_ros.control.source import Plan
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.robot.description import Robot
from sctrnn_ros.robot.driver import Driver
from sctrnn_ros.robot.faults import Cause
from sctrnn_ros.robot.urdf import Urdf

ROD = '<origin xyz="0.2 0 0"/><geometry><box size="0.4 0.02 0.02"/></geometry>'
SHAPES = {
    "rod": f"<collision>{ROD}</collision>",
    "none": "",
    "unread": '<collision><geometry><mesh filename="package://no/rod.stl"/></geometry></collision>',
}
WALL = {"wall": {"centre": (0.3, 0.3, 0), "size": (0.01, 0.2, 1)}}
TAUGHT = np.linspace([0.0], [0.2])


class Unplugged(Driver):
    pass


def guards(shape, others=(), **keys):
    urdf = f"""<robot name="r"><link name="base"/><link name="rod">{SHAPES[shape]}</link>
    <joint name="j" type="revolute"><parent link="base"/><child link="rod"/><axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" velocity="1" effort="1"/></joint></robot>"""
    robot = Robot(driver="ros2_control", joints=("j",), trajectory_topic="/arm", **keys)
    plan = Plan(
        joints=("j",), rate=10, start=TAUGHT[0], low=TAUGHT[0], high=TAUGHT[-1], poses=TAUGHT
    )
    urdf, thresholds = Urdf(urdf, source="test"), Thresholds(max_speed=1)
    return Guards(plan, robot, urdf, Unplugged(), thresholds, lambda: others)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_last_link_with_no_frame_at_its_tip_sweeps_no_untaught_space(shape):
    approach = guards(shape).approach
    assert approach.plan(np.array([1.5])).cause is Cause.FAR_FROM_TAUGHT
    assert approach.plan(np.array([0.3]))[-1].target == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize(("first", "meets"), [(0.25, True), (0.8, False)])
def test_only_a_skill_that_meets_this_one_shows_a_way_to_it(first, meets):
    route = guards("rod", [np.linspace([first], [1.5])]).approach.plan(np.array([1.5]))
    assert isinstance(route, list) == meets


@pytest.mark.parametrize(("shape", "cure"), [("unread", "meshes of rod"), ("none", "<collision>")])
def test_obstacles_that_could_not_be_heeded_are_refused(shape, cure):
    with pytest.raises(SctrnnError, match=cure):
        guards(shape, obstacles=WALL)
