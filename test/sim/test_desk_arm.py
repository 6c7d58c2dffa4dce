import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from sctrnn_ros.experiments.pick.attempt import Attempt
from sctrnn_ros.sim.desk_arm import OPEN, DeskArm
from sctrnn_ros.sim.layout import Layout, Reach
from sctrnn_ros.sim.markers import Markers
from sctrnn_ros.sim.pick_teacher import HOME, Teacher, pose_for

LAYOUT = Layout(np.array([0.26, -0.1, 0.4]), np.array([0.22, 0.16, -0.3]))


def taught(layout=LAYOUT):
    teacher = Teacher(HOME, rng=np.random.default_rng(0), step=0.05)
    return np.array([pose_for(point) for point in teacher.pick_and_place(*layout)])


def attempt(poses, layout=LAYOUT, meddle=lambda arm: None):
    arm, cube = DeskArm(pose_for(HOME), layout), []
    for pose in poses:
        meddle(arm)
        arm.advance(pose, 0.05)
        cube.append(arm.cube())
    return Attempt(layout=layout, cube=np.array(cube), states=np.empty(0))


@pytest.mark.parametrize("seed", range(4))
def test_the_teacher_lifts_the_cube_and_leaves_it_on_the_pad(seed):
    layout = Reach().taught(np.random.default_rng(seed))[0]
    result = attempt(taught(layout), layout)
    assert result.succeeded
    assert result.miss < 0.005


def test_fingers_that_stay_open_lift_nothing():
    poses = taught()
    poses[:, -1] = OPEN
    result = attempt(poses)
    assert result.lift < 0.002
    assert not result.succeeded


def test_a_pick_that_ignores_where_the_cube_is_fails():
    assert not attempt(
        taught(), LAYOUT._replace(cube=np.add(LAYOUT.cube, (0.03, 0.01, 0)))
    ).succeeded


def test_a_cube_that_is_still_in_the_air_is_not_placed():
    poses = taught()
    poses[poses[:, -1].argmin() :, -1] = poses[:, -1].min()
    over_the_pad = np.flatnonzero(np.abs(poses[:, 0] - np.arctan2(0.16, 0.22)) < 0.03)[-1]
    result = attempt(poses[: over_the_pad - 5])
    assert result.miss < 0.015
    assert not result.succeeded


def test_a_heavy_cube_stays_on_the_table():
    def weigh_down(arm):
        if arm.cube_mass < 3:
            arm.cube_mass = 3

    assert attempt(taught(), meddle=weigh_down).lift < 0.002


def test_a_push_knocks_the_cube_from_the_gripper_onto_the_table():
    pushed = []

    def knock(arm):
        if arm.cube()[2] > 0.05 and not pushed:
            pushed.append(arm.cube())
            now = LAYOUT._replace(cube=arm.cube())
            arm.push_cube(Reach().shove(now, np.random.default_rng(0), along=arm.gripper()[1]))

    result = attempt(taught(), meddle=knock)
    assert not result.succeeded
    assert 0.04 < np.linalg.norm(result.cube[-1, :2] - pushed[0][:2]) < 0.13
    assert result.cube[-1, 2] == pytest.approx(0.015, abs=0.001)


def test_the_teachers_pose_puts_the_gripper_where_it_is_asked_for():
    point, yaw = DeskArm(pose_for([0.3, -0.1, 0.07, 0.5, OPEN]), LAYOUT).gripper()
    assert [*point, yaw] == pytest.approx([0.3, -0.1, 0.07, 0.5])


def test_markers_are_seen_anywhere_in_reach_while_the_arm_is_at_home():
    rng = np.random.default_rng(0)
    arm = DeskArm(pose_for(HOME), LAYOUT)
    markers = Markers(arm.model, rng=rng)
    for _ in range(100):
        layout = Reach().layout(rng)
        arm.move_cube(layout.cube)
        arm.move_pad(layout.pad)
        for name, place in layout._asdict().items():
            reading = markers.read(arm.data, name)
            assert 0 < np.linalg.norm(reading[:2] - place[:2]) < 0.006
            turn = Rotation.from_quat(reading[3:]) * Rotation.from_euler("z", -place[2])
            assert 0 < turn.magnitude() < np.radians(6)


def test_the_hand_hides_the_cube_at_the_grasp_and_the_cube_hides_the_pad():
    arm = DeskArm(pose_for([0.26, -0.1, 0.017, 0.4, 0.015]), LAYOUT)
    markers = Markers(arm.model, rng=np.random.default_rng(0))
    assert markers.read(arm.data, "cube") is None
    arm.move_cube(LAYOUT.pad)
    assert markers.read(arm.data, "cube") is not None
    assert markers.read(arm.data, "pad") is None


def test_taught_places_lie_within_twelve_centimetres():
    for places in np.swapaxes(Reach().taught(np.random.default_rng(0)), 0, 1):
        assert np.linalg.norm(places[:, None, :2] - places[:, :2], axis=-1).max() <= 0.12
