import numpy as np
import pytest

from sctrnn_ros.robot.clearance import Clearance
from sctrnn_ros.robot.description import Box
from sctrnn_ros.robot.nao.joints import ARMS, RIGHT_ARM, URDF, limits
from sctrnn_ros.robot.nao.kinematics import hand_position
from sctrnn_ros.robot.urdf import read_urdf
from sctrnn_ros.sim.scene import read_scene

SCENE = read_scene()
HANGING, RAISED = (1.47, -0.185, 1.19, 0.41), (0.0, -0.6, 1.0, 0.8)
TETRAHEDRON = "v 0 0 0\nv .1 0 0\nv 0 .1 0\nv 0 0 .1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
SLIDER = """<robot name="r"><link name="base"/><link name="slider"><collision><geometry>
<mesh filename="package://lab/meshes/part.obj"/></geometry></collision></link>
<joint name="x" type="prismatic"><parent link="base"/><child link="slider"/>
<limit lower="0" upper="2" velocity="1" effort="1"/></joint></robot>"""


def pose(arm):
    return SCENE.posture | dict(zip(RIGHT_ARM, arm, strict=False))


@pytest.fixture
def nao():
    return Clearance(URDF, ARMS, {"bench": SCENE.bench})


def test_the_hand_is_where_the_kinematics_say(nao):
    for arm in np.random.default_rng(0).uniform(*limits(RIGHT_ARM), (10, 5)):
        hand = nao.positions(pose(arm))[nao.links.index("right_hand")]
        assert hand == pytest.approx(hand_position(arm))


def test_the_way_up_from_a_hanging_arm_is_blocked_by_the_bench_though_both_ends_are_clear(nao):
    assert nao.collision(pose(HANGING)) is nao.collision(pose(RAISED)) is None
    assert nao.obstruction(pose(HANGING), pose(RAISED)).other == "bench"
    assert Clearance(URDF, ARMS).obstruction(pose(HANGING), pose(RAISED)) is None


def test_a_thigh_is_in_the_way_only_of_a_seated_robot():
    clearance, on_the_lap = Clearance(URDF, ARMS), pose((1.3, 0.0, 0.9, 0.9))
    assert clearance.collision(on_the_lap).other == "right_thigh"
    assert clearance.collision(on_the_lap | {"RHipPitch": 0.0}) is None


def test_a_hand_on_the_bench_may_rise_but_not_press(nao):
    lying = pose((0.9, -0.55, 1.3, 0.5))
    assert nao.collision(lying).other == "bench"
    assert nao.obstruction(lying, {"RShoulderPitch": 0.3}) is None
    assert nao.obstruction(lying, {"RShoulderPitch": 0.92}).other == "bench"


def test_the_hands_may_meet_only_if_they_were_taught_to(nao):
    apart = pose((0, 0, 0, 0.04)) | {"LShoulderPitch": 0, "LElbowYaw": 0, "LElbowRoll": -0.04}
    clap = apart | {"RShoulderRoll": 0.2, "LShoulderRoll": -0.2}
    clap |= {"RElbowRoll": 0.48, "LElbowRoll": -0.48}
    assert set(nao.obstruction(apart, clap)[:2]) == {"left_hand", "right_hand"}
    nao.allow([clap, pose((1.0, -0.55, 1.3, 0.5))])
    assert nao.obstruction(apart, clap) is None
    assert nao.obstruction(apart, pose((1.0, -0.55, 1.3, 0.5))).other == "bench"


def test_a_path_that_is_called_clear_is_clear_everywhere(nao):
    arms = np.random.default_rng(1).uniform(*limits(RIGHT_ARM), (60, 2, 5))
    clear = [ends for ends in arms if not nao.collision(pose(ends[0]))]
    passed = [ends for ends in clear if not nao.obstruction(*map(pose, ends))]
    assert 10 < len(passed) < len(clear)
    assert not any(nao.collision(pose(arm)) for ends in passed for arm in np.linspace(*ends, 200))


def test_a_mesh_is_found_in_its_package_and_a_missing_one_is_told(tmp_path):
    (tmp_path / "lab" / "meshes").mkdir(parents=True)
    (tmp_path / "lab" / "arm.urdf").write_text(SLIDER)
    urdf = read_urdf(tmp_path / "lab" / "arm.urdf")
    wall = {"wall": Box(centre=(1, 0, 0), size=(0.001, 1, 1))}
    assert Clearance(urdf, ["x"], wall).shapeless == ["slider"]
    (tmp_path / "lab" / "meshes" / "part.obj").write_text(TETRAHEDRON)
    assert Clearance(urdf, ["x"], wall).obstruction({"x": 0}, {"x": 2})[:2] == ("slider", "wall")
