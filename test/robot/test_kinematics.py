import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.resources import share_path
from sctrnn_ros.robot.kinematics import Kinematics, find_hands
from sctrnn_ros.robot.urdf import read_urdf

NAO = read_urdf(share_path("resource", "nao.urdf"))
DESK = read_urdf(share_path("resource", "desk_arm.urdf"))
RIGHT = ["RShoulderPitch", "RShoulderRoll", "RElbowYaw", "RElbowRoll", "RWristYaw"]
LEFT = ["L" + name[1:] for name in RIGHT]
ARM = ["wrist_roll", "shoulder_pan", "shoulder_lift", "elbow", "wrist_pitch"]


def test_each_arm_has_one_hand():
    assert len(find_hands(NAO, RIGHT)) == 1
    assert len(find_hands(NAO, RIGHT + LEFT)) == 2


@pytest.mark.parametrize(
    ("urdf", "joints"), [(DESK, ARM), (NAO, RIGHT + LEFT)], ids=["desk", "nao"]
)
def test_the_inverse_finds_the_pose_that_the_forward_gave(urdf, joints):
    kinematics, rng = Kinematics(urdf, joints, find_hands(urdf, joints)), np.random.default_rng(0)
    low, high = np.clip(urdf.limits(kinematics.joints), -3, 3)
    for _ in range(10):
        angles = low + (high - low) * rng.uniform(0.2, 0.8, len(low))
        wanted, near = kinematics.forward(angles), rng.normal(angles, 0.05)
        found = kinematics.forward(kinematics.inverse(*wanted, near=near, posture=near))
        turn = Rotation.from_quat(found[1]) * Rotation.from_quat(wanted[1]).inv()
        assert np.abs(found[0] - wanted[0]).max() < 3e-4
        assert turn.magnitude().max() < 0.01


def test_a_pose_out_of_reach_leaves_the_joints_within_their_limits():
    kinematics = Kinematics(DESK, ARM, find_hands(DESK, ARM))
    low, high = DESK.limits(kinematics.joints)
    angles = np.array([0, 0, -1, 1, 0.0])
    for _ in range(50):
        far = np.array([[-2.0, 0.1, -1.0]]), np.array([[0.0, 0, 0, 1]])
        angles = kinematics.inverse(*far, near=angles, posture=angles)
        assert ((low < angles) & (angles < high)).all()


def test_a_wrong_hand_is_named():
    with pytest.raises(SctrnnError, match="unknown link 'tool9'"):
        Kinematics(DESK, ARM, ["tool9"])
    with pytest.raises(SctrnnError, match="none of"):
        Kinematics(NAO, RIGHT, find_hands(NAO, LEFT))
