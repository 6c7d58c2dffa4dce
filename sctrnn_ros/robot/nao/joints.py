"""The NAO's joints: names, limits, top speeds and torques.

The figures are those of the V5 URDF in ros-naoqi/nao_robot, and the head's coupled limits are
Aldebaran's. Angles are radians; a hand runs from 0 (closed) to 1 (open).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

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


class Joint(NamedTuple):
    """What a joint can do: its range (rad), top speed (rad/s) and top torque (N m)."""

    low: float
    high: float
    top_speed: float
    torque: float


JOINTS = {
    "HeadYaw": Joint(-2.08567, 2.08567, 8.26797, 1.547),
    "HeadPitch": Joint(-0.671952, 0.514872, 7.19407, 1.532),
    "RShoulderPitch": Joint(-2.08567, 2.08567, 8.26797, 1.329),
    "RShoulderRoll": Joint(-1.32645, 0.314159, 7.19407, 1.783),
    "RElbowYaw": Joint(-2.08567, 2.08567, 8.26797, 1.547),
    "RElbowRoll": Joint(0.0349066, 1.54462, 7.19407, 1.532),
    "RWristYaw": Joint(-1.82387, 1.82387, 24.6229, 0.4075),
    "RHand": Joint(0.0, 1.0, 8.33, 0.292),
}
"""The joints that this package may command. The legs are left out on purpose."""

_YAW = (0.0, 0.4861, 0.7561, 0.9030, 1.0900, 1.5270, 2.0860)
_PITCH_LOW = (-0.671952, -0.671952, -0.5480, -0.4800, -0.4300, -0.3300, -0.4491)
_PITCH_HIGH = (0.514872, 0.4220, 0.3700, 0.3300, 0.3000, 0.2000, 0.3300)


def limits(names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the lowest and the highest angle of each named joint, both of shape (joints,)."""
    joints = [JOINTS[name] for name in names]
    return np.array([joint.low for joint in joints]), np.array([joint.high for joint in joints])


def top_speeds(names: Sequence[str]) -> np.ndarray:
    """Return the top speed of each named joint in rad/s. A command's speed is a fraction of it."""
    return np.array([JOINTS[name].top_speed for name in names])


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
