"""Where the NAO's right hand and cameras are, given its joint angles.

Everything is in the torso frame: x forward, y left, z up, in metres. All joint frames are parallel
to it at zero, where the arm points straight ahead. The figures are resource/nao.urdf's.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from sctrnn_ros.robot.nao.joints import HEAD, RIGHT_ARM, URDF
from sctrnn_ros.robot.urdf import Vector

Y = (0.0, 1.0, 0.0)


class Camera(NamedTuple):
    """A camera's position in the head frame, its downward tilt (rad) and its ROS frame."""

    position: Vector
    tilt: float
    frame: str


LINKS = URDF.joints
"""Each joint's `offset` from the one before it, and the `axis` that it turns about."""
GRIP = LINKS["RPalm"].offset
"""The middle of the hand, in the wrist's frame."""

CAMERAS = {
    name: Camera(LINKS[mount].offset, LINKS[mount].rpy[1], f"{mount}_optical_frame")
    for name, mount in {"front": "CameraTop", "bottom": "CameraBottom"}.items()
}
FIELD_OF_VIEW = math.radians(60.9)
"""The width of both cameras' view on a V4 or V5. A V6 has 56.3 degrees."""

_OPTICAL_AXES = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])


def focal_length(width: int, field_of_view: float = FIELD_OF_VIEW) -> float:
    """Return f = width / (2 tan(field_of_view / 2)), in pixels."""
    return width / (2 * math.tan(field_of_view / 2))


def hand_position(arm: ArrayLike) -> np.ndarray:
    """Return the grip point, shape (..., 3).

    Args:
        arm: Angles in the order of `RIGHT_ARM`, shape (..., 5), or (..., 4) with the wrist at 0.
    """
    angles = np.asarray(arm, dtype=float)
    rows = angles.reshape(-1, angles.shape[-1])
    rows = np.pad(rows, ((0, 0), (0, len(RIGHT_ARM) - rows.shape[1])))
    position, rotation = _end_of_chain(RIGHT_ARM, rows)
    return (position + rotation.apply(GRIP)).reshape(*angles.shape[:-1], 3)


def camera_pose(head: ArrayLike, camera: str) -> tuple[np.ndarray, np.ndarray]:
    """Return a camera's position (3,) and orientation (3, 3) for the head's (yaw, pitch).

    The orientation's columns are the optical frame's axes: x right, y down, z ahead.
    """
    mount = CAMERAS[camera]
    position, rotation = _end_of_chain(HEAD, np.array([head], dtype=float))
    tilted = rotation * Rotation.from_rotvec(np.multiply(mount.tilt, Y))
    return (position + rotation.apply(mount.position))[0], tilted.as_matrix()[0] @ _OPTICAL_AXES


def look_at(point: ArrayLike, camera: str) -> tuple[float, float]:
    """Return the (yaw, pitch) that puts a point in the middle of a camera's image, limits aside.

    The optical axis passes the neck at a height h, so for a point at distance r and elevation e
    from the neck, pitch = asin(h / r) - e - tilt.
    """
    mount = CAMERAS[camera]
    x, y, z = np.subtract(point, LINKS["HeadYaw"].offset)
    height = mount.position[0] * math.sin(mount.tilt) + mount.position[2] * math.cos(mount.tilt)
    distance = max(math.hypot(x, y, z), height)
    elevation = math.atan2(z, math.hypot(x, y))
    return math.atan2(y, x), math.asin(height / distance) - elevation - mount.tilt


def _end_of_chain(joints: tuple[str, ...], rows: np.ndarray) -> tuple[np.ndarray, Rotation]:
    position, rotation = np.zeros((len(rows), 3)), Rotation.identity(len(rows))
    for name, angles in zip(joints, rows.T, strict=True):
        position = position + rotation.apply(LINKS[name].offset)
        rotation = rotation * Rotation.from_rotvec(np.outer(angles, LINKS[name].axis))
    return position, rotation
