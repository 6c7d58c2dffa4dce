"""What a robot's description says about the joints that a plan drives."""

import numpy as np

from sctrnn_ros.control.source import Plan
from sctrnn_ros.data.channels import switch_mask
from sctrnn_ros.robot.description import Robot
from sctrnn_ros.robot.urdf import Urdf

LEVER = 0.25
"""Metres that count as one radian, wherever a threshold in radians is applied to a length."""


class Limits:
    """Arrays with an entry for each joint, in its own unit.

    Attributes:
        names: The joints.
        low: The least position; -inf for a continuous joint.
        high: The greatest.
        top_speed: The URDF's limit on speed.
        radian: What counts as one radian.
        acceleration: The limit on acceleration. A gripper has none.
        wraps: Whether the joint is continuous.
        switches: Whether it was only ever taught at two positions.
        grips: Whether the robot file calls it a gripper.
        stalls: Whether it may rightly stop short of its target, as a gripper does.
    """

    def __init__(self, plan: Plan, robot: Robot, urdf: Urdf) -> None:
        self.names = names = plan.joints
        self.low, self.high = urdf.limits(names)
        self.top_speed = urdf.top_speeds(names)
        kinds = np.array([urdf.joints[name].kind for name in names])
        self.radian = np.where(kinds == "prismatic", LEVER, 1.0)
        self.wraps = kinds == "continuous"
        self.switches = switch_mask(names, plan.kinds)
        self.grips = np.isin(names, [each.joint for each in robot.grippers])
        self.stalls = self.switches | self.grips
        self.acceleration = np.where(self.stalls, np.inf, robot.max_acceleration * self.radian)

    def nearest(self, pose: np.ndarray, to: np.ndarray) -> np.ndarray:
        """Return the same pose, with continuous joints within half a turn of another."""
        return pose - self.wraps * 2 * np.pi * np.round((pose - to) / (2 * np.pi))

    def apart(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the largest difference of any joint between poses, in radians."""
        return (np.abs(first - second) / self.radian).max(axis=-1)
