"""What the bridge may count on, from MuJoCo's body and from Webots' alike."""

import numpy as np
import pytest
from webots_stand_in import SteppedBody

from sctrnn_ros.robot.nao.joints import ARMS, JOINTS, limits, top_speeds
from sctrnn_ros.robot.nao.kinematics import hand_position, look_at
from sctrnn_ros.sim.body import ARM, MOVING
from sctrnn_ros.sim.motion import Motion
from sctrnn_ros.sim.mujoco_body import MujocoBody
from sctrnn_ros.sim.scene import read_scene
from sctrnn_ros.sim.teacher import HOME, Move, path, touch_point

SCENE = read_scene()
STEP = 0.02
RAISED = [0.0, -0.6, 1.0, 0.8]
BOTH_RAISED = [*RAISED, 1.2, 0.7, -0.2, 0.5, -0.9, -0.6, -0.8, 0.4]


@pytest.fixture(params=[MujocoBody, SteppedBody], ids=["mujoco", "webots"])
def body(request):
    return request.param(SCENE)


@pytest.fixture
def motion(body):
    return Motion(body)


def run(motion, seconds):
    for _ in range(round(seconds / STEP)):
        motion.step(STEP)


def move(motion, names, angles):
    motion.stiffen(dict.fromkeys(JOINTS, 1.0), ramp=False)
    motion.command(names, angles, 0.3)
    run(motion, 2.0)


def lead(body, motion, goal):
    for point in path(body.hand(), [Move(goal, 1.5), Move(goal, 0.4)], step=STEP):
        body.guide(point)
        motion.step(STEP)


def test_it_starts_in_the_scenes_posture_with_no_nan(body):
    assert body.angles() == pytest.approx([SCENE.posture.get(name, 0) for name in JOINTS], abs=1e-3)
    assert not body.touching()


def test_stiff_joints_reach_their_targets_and_the_hand_is_where_kinematics_says(body, motion):
    move(motion, MOVING, [0.4, 0.2, *RAISED])
    assert body.angles()[:6] == pytest.approx([0.4, 0.2, *RAISED], abs=0.01)
    assert body.hand() == pytest.approx(hand_position(RAISED), abs=0.003)


def test_both_arms_move_with_wrists_and_hands(body, motion):
    move(motion, ARMS, BOTH_RAISED)
    assert body.angles()[2:] == pytest.approx(BOTH_RAISED, abs=0.01)
    assert body.hand() == pytest.approx(hand_position(BOTH_RAISED[:5]), abs=0.003)


def test_a_teacher_poses_limp_joints_and_a_wrist_stays_as_it_was_left(body, motion):
    motion.guide(dict(zip(ARMS, BOTH_RAISED, strict=True)), seconds=1.5)
    run(motion, 2.0)
    assert body.angles()[2:] == pytest.approx(BOTH_RAISED, abs=0.01)
    assert not motion.stiffness.any()
    motion.guide({}, seconds=STEP)
    motion.command(["LWristYaw"], [1.0], 0.5)
    run(motion, 1.0)
    assert body.angles()[-2:] == pytest.approx(BOTH_RAISED[-2:], abs=0.03)


def test_a_joint_moves_at_the_commanded_speed(body, motion):
    move(motion, ARM, RAISED)
    motion.command(["RShoulderPitch"], [-1.5], 0.1)
    run(motion, 1.0)
    assert body.angles()[2] == pytest.approx(-0.1 * top_speeds(["RShoulderPitch"])[0], abs=0.03)


def test_targets_at_the_very_limits_are_taken(body, motion):
    move(motion, ARM, RAISED)
    move(motion, ["HeadYaw", "RElbowRoll"], [9.0, 9.0])
    assert body.angles()[[0, 5]] == pytest.approx(limits(["HeadYaw", "RElbowRoll"])[1], abs=0.01)


def test_a_limp_joint_ignores_its_target(body):
    start = body.angles()
    for _ in range(25):
        body.drive(start + 0.5, np.zeros(len(JOINTS)))
        body.advance(STEP)
    assert body.angles()[0] == pytest.approx(start[0], abs=0.01)


@pytest.mark.parametrize("sphere", SCENE.positions)
def test_a_teacher_can_touch_the_sphere_with_the_limp_arm_and_leave_it(body, motion, sphere):
    body.move_sphere(np.array(sphere))
    assert body.sphere() == pytest.approx(sphere)
    lead(body, motion, HOME)
    lead(body, motion, touch_point(sphere))
    assert body.touching()
    assert np.linalg.norm(body.hand() - touch_point(sphere)) < 0.005
    lead(body, motion, HOME)
    assert not body.touching()


def test_a_guided_arm_stiffens_where_it_is_and_not_at_its_old_target(body, motion):
    move(motion, ARM, RAISED)
    motion.stiffen(dict.fromkeys(ARM, 0.0), ramp=False)
    lead(body, motion, touch_point(SCENE.taught[2]))
    guided = body.angles()
    motion.stiffen(dict.fromkeys(ARM, 1.0), ramp=False)
    body.guide(None)
    run(motion, 1.0)
    assert body.angles()[:8] == pytest.approx(guided[:8], abs=0.02)


@pytest.mark.parametrize(
    ("camera", "sphere"), [("bottom", (0.2, 0.0, 0.05)), ("front", (0.3, 0.1, 0.2))]
)
def test_the_sphere_is_red_in_the_middle_of_the_camera_that_faces_it(body, motion, camera, sphere):
    body.move_sphere(np.array(sphere))
    move(motion, MOVING[:2], look_at(sphere, camera))
    body.image(camera)
    run(motion, 0.2)
    image = body.image(camera)
    assert (image.shape, image.dtype) == ((240, 320, 3), np.uint8)
    red, green, blue = image[120, 160]
    assert red > 150 > 60 > max(green, blue)
