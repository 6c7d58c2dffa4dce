"""The messages for a joint_trajectory_controller.

They hold positions alone, as velocities make it stutter on hardware that measures none. They bear
no stamp, so it starts each on receipt, from its own state, whatever either clock says.
"""

from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Duration
from numpy.typing import ArrayLike
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

NEVER = 1e7
"""Seconds, four months. A point due then stops the arm where the controller knows it to be, even
if the point comes from a false reading. An empty trajectory would be rejected, and stop nothing."""


def trajectory(
    joints: Sequence[str], seconds: ArrayLike, poses: ArrayLike, *, sender: str = ""
) -> JointTrajectory:
    """Return poses, shape (points, joints), that are due some seconds after receipt."""
    message = JointTrajectory(header=Header(frame_id=sender), joint_names=list(joints))
    for due, pose in zip(np.asarray(seconds).tolist(), np.asarray(poses).tolist(), strict=True):
        sec, nanosec = divmod(round(due * 1e9), 10**9)
        after = Duration(sec=sec, nanosec=nanosec)
        message.points.append(JointTrajectoryPoint(positions=pose, time_from_start=after))
    return message
