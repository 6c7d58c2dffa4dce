import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sctrnn_ros.robot.nao.joints import JOINTS, limits
from sctrnn_ros.robot.nao.kinematics import hand_position
from sctrnn_ros.sim.body import MOVING
from sctrnn_ros.sim.mujoco_body import MujocoBody
from sctrnn_ros.sim.scene import read_scene

LEVEL = np.array([0, 0, 0, -0.3, 0, 0.04, 0, 0, 0, 0.3, 0, -0.04, 0, 0])


def body_at(angles):
    body = MujocoBody(read_scene(), image_width=160)
    body.place(dict(zip(JOINTS, angles, strict=False)))
    body.advance(0.005)
    return body


def test_the_joint_ranges_are_the_robots():
    model = body_at(LEVEL).model
    assert [model.joint(index).name for index in range(model.njnt)] == list(JOINTS)
    np.testing.assert_allclose(model.jnt_range.T, limits(list(JOINTS)))


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.tuples(*(st.floats(low, high) for low, high in zip(*limits(MOVING), strict=True))))
def test_the_hand_is_where_the_kinematics_say(angles):
    np.testing.assert_allclose(body_at(angles).hand(), hand_position(angles[2:]), atol=1e-6)


def test_a_level_arm_weighs_on_the_shoulder_as_a_naos_does():
    body = body_at([0, 0, 0, 0, 0, 0.035])
    assert abs(body.data.qfrc_bias[2]) == pytest.approx(0.54, abs=0.01)


@pytest.mark.parametrize(("stiffness", "holds"), [(1.0, True), (0.5, True), (0.25, False)])
def test_stiffness_is_a_torque_limit(stiffness, holds):
    body = body_at(LEVEL)
    body.drive(LEVEL, np.full(14, stiffness))
    body.advance(2.0)
    assert (abs(body.angles()[2]) < 0.01) == holds


def test_a_limp_arm_falls_onto_the_bench_and_no_further():
    body, bench = body_at(LEVEL), read_scene().bench
    body.advance(3.0)
    assert body.hand()[2] == pytest.approx(bench.centre[2] + bench.size[2] / 2 + 0.022, abs=0.01)


def test_a_grip_carries_the_limp_hand_until_it_lets_go():
    body, point = body_at(LEVEL), np.array([0.13, -0.16, 0.19])
    body.drive(LEVEL, np.array([name == "RWristYaw" for name in JOINTS]))
    body.guide(point)
    body.advance(1.0)
    body.advance(0.5)
    np.testing.assert_allclose(body.hand(), point, atol=0.003)
    body.guide(None)
    body.advance(2.0)
    assert body.hand()[2] < 0.05


@pytest.mark.parametrize(("gap", "touching"), [(0.002, False), (-0.002, True)])
def test_a_touch_is_contact_and_not_nearness(gap, touching):
    body = body_at(LEVEL)
    body.drive(LEVEL, np.ones(14))
    body.advance(0.5)
    body.move_sphere(body.hand() + np.array([0.042 + gap, 0, 0]))
    body.advance(0.1)
    assert body.touching() == touching


def test_the_forearm_on_the_sphere_is_no_touch():
    body = body_at(LEVEL)
    body.drive(LEVEL, np.ones(14))
    body.move_sphere(body.data.body("right_forearm").xpos + np.array([0.03, 0, -0.035]))
    body.advance(0.1)
    assert body.data.ncon
    assert not body.touching()


@pytest.mark.parametrize(
    ("goal", "hit"),
    [
        ({"RShoulderPitch": -1.4, "RShoulderRoll": 0.3, "RElbowRoll": 1.5}, "head"),
        (
            {"RShoulderRoll": 0.3, "RElbowRoll": 1.0, "LShoulderRoll": -0.3, "LElbowRoll": -1},
            "left_",
        ),
        ({"RShoulderPitch": 1.5}, "bench"),
    ],
)
def test_an_arm_is_stopped_by_what_it_hits_and_the_body_tells_of_it(goal, hit):
    body = body_at(LEVEL)
    body.move_sphere(np.array([0.5, 0, 0]))
    body.drive(LEVEL, np.ones(14))
    body.advance(0.2)
    assert not body.collisions()
    targets = np.array(list(map(goal.get, JOINTS, LEVEL)))
    body.drive(targets, np.ones(14))
    body.advance(2.0)
    assert np.abs(body.angles() - targets).max() > 0.1
    assert any(pair[0].startswith(hit) and force > 1 for pair, force in body.collisions().items())
