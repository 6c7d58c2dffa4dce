"""Random arm poses in front of the camera, and sources that take them through the guards."""

from collections.abc import Mapping

import numpy as np
from scipy import ndimage

from sctrnn_ros.control.source import Plan, Proposal
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.robot.nao.joints import RIGHT_ARM

JOINTS = RIGHT_ARM[:4]
LOW = np.array([0.05, -0.42, 0.8, 0.3])
HIGH = np.array([0.5, 0.17, 1.25, 0.7])
"""Radians. Between these the hand stays above the simulated bench and clear of the body."""

MIDDLE = (LOW + HIGH) / 2
ARRIVED = 1e-4


def random_poses(count: int, rng: np.random.Generator) -> np.ndarray:
    """Return poses drawn evenly from the babbling range, shape (count, joints)."""
    return rng.uniform(LOW, HIGH, (count, len(JOINTS)))


def find_hand(rgb: np.ndarray) -> np.ndarray:
    """Return the centre (u, v) of the simulated hand, which is blue, in image widths."""
    red, green, blue = np.moveaxis(rgb.astype(float), -1, 0)
    hand = blue > 2 * np.maximum(red, green)
    if not hand.any():
        raise SctrnnError("the hand is out of view. Keep the head still, and babble within range.")
    row, column = ndimage.center_of_mass(hand)
    return (np.array([column, row]) + 0.5) / rgb.shape[1]


class PoseSource:
    """Proposes one pose until it is given the next.

    Attributes:
        resting_ticks: For how many ticks the guards have been sending that very pose.
    """

    def __init__(self, *, rate: float) -> None:
        self.plan = Plan(
            joints=JOINTS, rate=rate, start=MIDDLE, low=LOW, high=HIGH, poses=MIDDLE[None]
        )
        self.aim(MIDDLE)

    def aim(self, pose: np.ndarray) -> None:
        """Head for a pose, or for the nearest one within the babbling range."""
        self._pose = pose.clip(LOW, HIGH)
        self.resting_ticks = 0

    def restart(self) -> None:
        """Forget any rest."""
        self.resting_ticks = 0

    def propose(self, sent: np.ndarray, measured: Mapping[str, float]) -> Proposal:
        """Return the pose. The guards take as many steps toward it as they need."""
        arrived = np.abs(sent - self._pose).max() < ARRIVED
        self.resting_ticks = self.resting_ticks + 1 if arrived else 0
        return Proposal(angles=self._pose)
