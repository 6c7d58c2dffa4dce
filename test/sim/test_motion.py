import math

import numpy as np
import pytest

from sctrnn_ros.robot.nao.joints import HEAD, JOINTS, pitch_limits
from sctrnn_ros.sim.body import MOVING
from sctrnn_ros.sim.motion import Motion
from sctrnn_ros.sim.mujoco_body import MujocoBody
from sctrnn_ros.sim.scene import read_scene


def run(motion, seconds):
    for _ in range(round(seconds / 0.05)):
        motion.step(0.05)
    return motion.readings()


@pytest.fixture
def limp():
    motion = Motion(MujocoBody(read_scene(), image_width=160))
    run(motion, 3)
    return motion


@pytest.fixture
def stiff(limp):
    limp.stiffen(dict.fromkeys(MOVING, 1.0))
    run(limp, 1.5)
    return limp


def test_speed_is_a_fraction_of_top_speed(stiff):
    before = stiff.readings()[0]
    stiff.command(["HeadYaw"], [1.0], 0.1)
    assert run(stiff, 1)[0] - before == pytest.approx(0.1 * JOINTS["HeadYaw"].top_speed, abs=0.02)
    assert run(stiff, 1)[0] == pytest.approx(1.0, abs=0.003)


def test_a_relative_command_adds_to_the_pose(stiff):
    before = stiff.readings()[0]
    stiff.command(["HeadYaw"], [0.2], 0.2, relative=True)
    assert run(stiff, 1)[0] == pytest.approx(before + 0.2, abs=0.004)


def test_the_heads_pitch_limit_narrows_with_yaw(stiff):
    stiff.command(HEAD, [1.5, 0.5], 0.3)
    assert run(stiff, 2)[1] == pytest.approx(pitch_limits(1.5)[1], abs=0.005)


@pytest.mark.parametrize(
    "command",
    [
        (["HeadYaw"], [1.0], 0.0),
        (["HeadYaw"], [1.0], 1.5),
        (["HeadYaw"], [math.nan], 0.5),
        (["HeadYaw", "Tail"], [1.0, 1.0], 0.5),
        (["HeadYaw", "HeadPitch"], [1.0], 0.5),
    ],
)
def test_a_bad_command_moves_nothing(stiff, command):
    before = stiff.readings()
    stiff.command(*command)
    np.testing.assert_allclose(run(stiff, 1), before, atol=0.002)


def test_a_command_to_a_limp_joint_moves_nothing_then_or_later(limp):
    before = limp.readings()
    limp.command(["HeadYaw"], [1.0], 0.5)
    limp.stiffen(dict.fromkeys(MOVING, 1.0))
    np.testing.assert_allclose(run(limp, 2), before, atol=0.01)


def test_a_blocked_arm_stays_while_the_head_turns(stiff):
    before, stiff.blocked_arm = stiff.readings(), True
    stiff.command(["HeadYaw", "RShoulderPitch"], [0.5, 0.0], 0.5)
    np.testing.assert_allclose(run(stiff, 1), [0.5, *before[1:]], atol=0.004)
