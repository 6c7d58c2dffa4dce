import pytest

from sctrnn_ros.robot.nao.joints import JOINTS, LEGS, NAMES, clip_head, head_margin, pitch_limits


def test_names_are_in_the_drivers_order():
    assert len(set(NAMES)) == 26
    assert [NAMES.index(name) for name in ("LHand", "RHipYawPitch", "RShoulderPitch")] == [
        7,
        14,
        20,
    ]


def test_no_leg_joint_can_be_commanded():
    assert len(LEGS) == 12
    assert not set(LEGS) & set(JOINTS)


@pytest.mark.parametrize("yaw", [1.09, -1.09])
def test_pitch_range_narrows_over_either_shoulder(yaw):
    assert pitch_limits(yaw) == pytest.approx((-0.43, 0.30))
    assert clip_head(yaw, 0.5) == pytest.approx((yaw, 0.30))


def test_margin_is_the_distance_to_the_nearest_limit():
    assert head_margin(1.09, 0.25) == pytest.approx(0.05)
    assert head_margin(*clip_head(3.0, 0.0)) == 0
