"""The NAO's joints: their names, and their limits as resource/nao.urdf gives them.

The head's coupled limits are Aldebaran's. Angles are radians; a hand runs from 0 (closed) to 1.
"""

import numpy as np

from sctrnn_ros.resources import share_path
from sctrnn_ros.robot.urdf import read_urdf

URDF = read_urdf(share_path("resource", "nao.urdf"))
HEAD = ("HeadYaw", "HeadPitch")
LEFT_ARM = ("LShoulderPitch", "LShoulderRoll", "LElbowYaw", "LElbowRoll", "LWristYaw")
RIGHT_ARM = ("RShoulderPitch", "RShoulderRoll", "RElbowYaw", "RElbowRoll", "RWristYaw")
LEGS = tuple(
    side + joint
    for side in "LR"
    for joint in ("HipYawPitch", "HipRoll", "HipPitch", "KneePitch", "AnklePitch", "AnkleRoll")
)
NAMES = (*HEAD, *LEFT_ARM, "LHand", *LEGS, *RIGHT_ARM, "RHand")
"""All 26 joints, in the order of naoqi_driver2's /joint_states."""

HANDS = ("RHand", "LHand")
PARTS = {"head": HEAD, "arm": (*RIGHT_ARM, "RHand"), "left_arm": (*LEFT_ARM, "LHand")}
"""What is stiffened together, by the name of its service under /stiffness."""
ARMS = PARTS["arm"] + PARTS["left_arm"]
JOINTS = {name: URDF.joints[name] for name in HEAD + ARMS}
"""The joints that this package may command. The legs are left out on purpose."""

limits, top_speeds = URDF.limits, URDF.top_speeds

_YAW = (0.0, 0.4861, 0.7561, 0.9030, 1.0900, 1.5270, 2.0860)
_PITCH_LOW = (-0.671952, -0.671952, -0.5480, -0.4800, -0.4300, -0.3300, -0.4491)
_PITCH_HIGH = (0.514872, 0.4220, 0.3700, 0.3300, 0.3000, 0.2000, 0.3300)


def pitch_limits(yaw: float) -> tuple[float, float]:
    """Return the range of HeadPitch at a yaw. It narrows where the head would meet a shoulder."""
    low = np.interp(abs(yaw), _YAW, _PITCH_LOW)
    high = np.interp(abs(yaw), _YAW, _PITCH_HIGH)
    return float(low), float(high)


def clip_head(yaw: float, pitch: float) -> tuple[float, float]:
    """Return the head pose brought within the coupled limits, the yaw first."""
    yaw = float(np.clip(yaw, JOINTS["HeadYaw"].low, JOINTS["HeadYaw"].high))
    return yaw, float(np.clip(pitch, *pitch_limits(yaw)))


def head_margin(yaw: float, pitch: float) -> float:
    """Return how far the head is from its nearest limit, in radians. Negative is beyond it."""
    low, high = pitch_limits(yaw)
    return min(JOINTS["HeadYaw"].high - abs(yaw), pitch - low, high - pitch)
