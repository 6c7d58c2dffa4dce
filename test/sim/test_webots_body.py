"""What is particular to the Webots body. test_body_contract.py has the rest."""

import re
from functools import partial

import numpy as np
import pytest
from launch_behaviour import check_bags
from std_msgs.msg import Bool
from webots_stand_in import WORLD, SteppedBody, Supervisor

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.nodes.recorder import RecorderNode
from sctrnn_ros.nodes.teacher import TeacherNode
from sctrnn_ros.nodes.tracker import TrackerNode
from sctrnn_ros.robot.nao.joints import JOINTS
from sctrnn_ros.sim.scene import Box, read_scene
from sctrnn_ros.sim.webots_body import WebotsBody

SCENE = read_scene()


def hold(body, angles, stiffness):
    for _ in range(50):
        body.drive(np.array(angles), np.full(len(JOINTS), stiffness))
        body.advance(body.step)


@pytest.mark.parametrize(
    "pose", [(0, 0.5, 0, 0, 0, 0.04), (0, -0.67, 1.57, -1.3, 1.57, 0.04), (0, 0, 0, 0, 0, 1.5)]
)
def test_a_limp_body_stays_where_it_is_put_even_where_gravity_is_worst(pose):
    body = SteppedBody(SCENE)
    pose = (*pose, 1, 0.5, *np.multiply(pose[2:], (1, -1, -1, -1)), -1, 0.5)
    hold(body, pose, 1.0)
    hold(body, np.zeros(len(JOINTS)), 0.0)
    assert body.angles() == pytest.approx(pose, abs=1e-3)


def test_a_hand_moves_every_joint_of_its_fingers():
    body = SteppedBody(SCENE)
    hold(body, [*body.angles()[:-1], 0.8], 1.0)
    fingers = {name: motor.angle for name, motor in body.robot.motors.items() if "Phal" in name}
    assert fingers == pytest.approx({name: 0.8 * (name[0] == "L") for name in fingers}, abs=1e-3)


def test_a_stiff_arm_does_not_give_way_to_the_teacher():
    body = SteppedBody(SCENE)
    start = body.angles()
    body.guide(body.hand() + 0.05)
    hold(body, start, 1.0)
    assert body.angles() == pytest.approx(start, abs=1e-3)


def test_bench_and_sphere_come_from_the_scene():
    bench = Box(centre=(0.3, 0.1, 0.0), size=(0.1, 0.2, 0.3))
    robot = SteppedBody(SCENE.model_copy(update={"bench": bench, "sphere_radius": 0.015})).robot
    assert robot.getFromDef("BENCH").getField("translation").value == [0.3, 0.1, 0.0]
    assert robot.getFromDef("BENCH_TOP").getField("size").value == [0.1, 0.2, 0.3]
    assert robot.getFromDef("BALL").getField("radius").value == 0.015


def test_a_camera_renders_only_once_asked_and_is_not_read_before_its_first_frame():
    body = SteppedBody(SCENE)
    assert body.image("bottom") is None
    body.advance(body.step)
    assert body.image("bottom") is None
    assert body.robot.getDevice("CameraTop").period is None


def test_a_missing_device_is_named():
    robot = Supervisor()
    del robot.motors["RElbowYaw"]
    with pytest.raises(SctrnnError, match="no RElbowYaw"):
        WebotsBody(robot, SCENE)


def test_the_world_fetches_a_nao_that_is_not_red_and_defines_what_it_uses():
    assert WORLD.startswith("#VRML_SIM R2025a utf8\n")
    assert re.search(r'EXTERNPROTO "https://.*/R2025a/.*/Nao\.proto"', WORLD)
    assert re.search(r'version "V\d \((blue|grey)\)"', WORLD)
    assert [WORLD.count(mark) for mark in "{["] == [WORLD.count(mark) for mark in "}]"]
    for use in re.finditer(r"USE (\w+)", WORLD):
        assert f"DEF {use[1]} " in WORLD[: use.start()]


def test_tracker_teacher_and_recorder_run_unchanged_on_it(host, listen, tmp_path):
    body = SteppedBody(SCENE)
    touches = listen(host, Bool, "/sim/touch")
    host.add(partial(BridgeNode, body=body, step=body.step), image_rate=5.0)
    host.add(TrackerNode)
    host.add(RecorderNode, out=tmp_path, robot="webots")
    teacher = host.add(TeacherNode, demonstrations=1, reaches=1)
    assert host.run_until(lambda: teacher.finished, timeout=120)
    assert sum(touch.data for touch in touches) >= 3
    check_bags(tmp_path, robot="webots")
