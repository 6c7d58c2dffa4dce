import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sctrnn_ros.robot.nao.kinematics import (
    CAMERAS,
    camera_pose,
    focal_length,
    hand_position,
    look_at,
)

ARMS = [(0, 0, 0, 0, 0), (0.5, -0.3, 1.0, 0.8, 0), (1.4, -0.16, 0.79, 1.07, -0.15)]
HANDS = [(0.2187, -0.1130, 0.0879), (0.1944, -0.1149, 0.0645), (0.0896, -0.0614, -0.0562)]


def test_hand_is_where_the_urdf_puts_it():
    assert hand_position(ARMS) == pytest.approx(np.array(HANDS), abs=1e-4)


def test_four_angles_leave_the_wrist_at_zero():
    assert hand_position(ARMS[1][:4]) == pytest.approx(HANDS[1], abs=1e-4)


def test_top_camera_is_where_the_urdf_puts_it():
    position, axes = camera_pose((-0.5, 0.3), "front")
    assert position == pytest.approx((0.0657, -0.0359, 0.1699), abs=1e-4)
    assert axes[:, 2] == pytest.approx((0.8328, -0.4549, -0.3155), abs=1e-4)


def test_image_x_points_right_and_y_down():
    _, axes = camera_pose((0, 0), "front")
    assert axes[:, 0] == pytest.approx((0, -1, 0))
    assert axes[2, 1] < -0.99


def test_focal_length_of_a_v5():
    assert focal_length(320) == pytest.approx(272, abs=0.5)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.floats(0.15, 1), st.floats(-1, 1), st.floats(-0.3, 0.5), st.sampled_from(list(CAMERAS)))
def test_looking_at_a_point_puts_it_on_the_optical_axis(x, y, z, camera):
    position, axes = camera_pose(look_at((x, y, z), camera), camera)
    right, down, ahead = axes.T @ ((x, y, z) - position)
    assert (right, down) == pytest.approx((0, 0), abs=1e-9)
    assert ahead > 0
