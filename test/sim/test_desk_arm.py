import numpy as np
import pytest

from sctrnn_ros.experiments.pick.attempt import Attempt
from sctrnn_ros.sim.desk_arm import OPEN, DeskArm
from sctrnn_ros.sim.pick_teacher import HOME, TAUGHT, pick, pose_for


def attempt(poses, place):
    arm, cube = DeskArm(pose_for(HOME), place), []
    for pose in poses:
        arm.advance(pose, 0.05)
        cube.append(arm.cube())
    return Attempt(cube=np.array(cube), states=np.empty(0), fault="")


def taught(place):
    return np.array(list(pick(place, rng=np.random.default_rng(0), step=0.05)))


@pytest.mark.parametrize("place", TAUGHT[::2])
def test_the_teacher_lifts_the_cube_and_leaves_it_on_the_pad(place):
    result = attempt(taught(place), place)
    assert result.succeeded
    assert result.miss < 0.005


def test_fingers_that_stay_open_lift_nothing():
    poses = taught(TAUGHT[4])
    poses[:, -1] = OPEN
    result = attempt(poses, TAUGHT[4])
    assert result.lift < 0.002
    assert not result.succeeded


def test_a_pick_that_ignores_where_the_cube_is_fails():
    assert not attempt(taught(TAUGHT[4]), TAUGHT[4] + (0.03, 0)).succeeded


def test_a_cube_that_is_still_in_the_air_is_not_placed():
    poses = taught(TAUGHT[4])
    poses[100:, -1] = poses[:, -1].min()
    result = attempt(poses[:-60], TAUGHT[4])
    assert result.miss < 0.015
    assert not result.succeeded


def test_the_teachers_pose_puts_the_gripper_where_it_is_asked_for():
    arm = DeskArm(pose_for([0.3, -0.1, 0.07, OPEN]), TAUGHT[0])
    assert arm.data.body("grip").xpos == pytest.approx([0.3, -0.1, 0.07])
