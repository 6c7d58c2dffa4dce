"""How the arm's joints give way when a teacher moves the hand.

In Webots a spring on so light a hand would be unstable at the world's time step. So the teacher's
pull is turned into joint angles, and the motors take the arm there.
"""

import numpy as np
from scipy.optimize import lsq_linear

from sctrnn_ros.robot.nao.joints import limits
from sctrnn_ros.robot.nao.kinematics import hand_position
from sctrnn_ros.sim.body import ARM

LOW, HIGH = limits(ARM)
ELBOW_YAW = np.eye(len(ARM))[ARM.index("RElbowYaw")]
HELD_YAW = 0.9  # The teacher's fingers keep the elbow's yaw near this, in radians.
HOLD, DAMPING = 0.003, 0.01  # Weights, in metres for each radian.
NUDGE = 1e-6  # Radians, for finite differences.


def give_way(arm: np.ndarray, point: np.ndarray) -> np.ndarray:
    """Return the arm's angles, shape (4,), one Gauss-Newton step nearer to `point`, shape (3,).

    With the hand's Jacobian J, the step d minimises, within the joint limits,
    |hand + J d - point|^2 + HOLD^2 (yaw + d_yaw - HELD_YAW)^2 + DAMPING^2 |d|^2.
    """
    identity = np.eye(len(ARM))
    hand, *nudged = hand_position(np.vstack([arm, arm + NUDGE * identity]))
    jacobian = (nudged - hand).T / NUDGE
    matrix = np.vstack([jacobian, HOLD * ELBOW_YAW, DAMPING * identity])
    wanted = np.r_[point - hand, HOLD * (HELD_YAW - arm @ ELBOW_YAW), np.zeros(len(ARM))]
    return arm + lsq_linear(matrix, wanted, bounds=(LOW - arm, HIGH - arm), method="bvls").x
