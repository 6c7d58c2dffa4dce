"""The messages for a joint_trajectory_controller.

They hold positions alone, as velocities make it stutter on hardware that measures none. The
controller goes from its own state on receipt to the first point. With no stamp, the points' times
count from then too, whatever either clock says.
"""

from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Duration
from numpy.typing import ArrayLike
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from sctrnn_ros.nodes.runtime.base import to_stamp

NEVER = 1e7
"""Seconds, four months. A point due then stops the arm where the controller knows it to be, even
if the point comes from a false reading. An empty trajectory would be rejected, and stop nothing."""


def trajectory(
    joints: Sequence[str],
    seconds: ArrayLike,
    poses: ArrayLike,
    *,
    sender: str = "",
    stamp: float = 0.0,
) -> JointTrajectory:
    """Return poses, shape (points, joints), that are due some seconds after the stamp."""
    header = Header(stamp=to_stamp(stamp), frame_id=sender)
    message = JointTrajectory(header=header, joint_names=list(joints))
    for due, pose in zip(np.asarray(seconds).tolist(), np.asarray(poses).tolist(), strict=True):
        sec, nanosec = divmod(round(due * 1e9), 10**9)
        after = Duration(sec=sec, nanosec=nanosec)
        message.points.append(JointTrajectoryPoint(positions=pose, time_from_start=after))
    return message


def within_speed(
    begins: np.ndarray, seconds: np.ndarray, poses: np.ndarray, max_speed: np.ndarray
) -> np.ndarray:
    """Return the points' times, delayed where a joint would be too fast. The way stays the same.

    With steps dq and dt from each point to the next, dt becomes max(dt, max |dq| / max_speed).

    Args:
        begins: The pose from which the controller goes to the first point, shape (joints,).
        seconds: When each point is due, shape (points,).
        poses: The points, shape (points, joints).
        max_speed: Each joint's limit on the way to each point, in units a second.
    """
    steps = np.abs(np.diff(poses, axis=0, prepend=begins[None]))
    needed = np.nan_to_num(steps / max_speed).max(axis=1)
    return np.cumsum(np.maximum(np.diff(seconds, prepend=0.0), needed))
