"""What ros2_control's joint_trajectory_controller does with positions, bad habits included."""

from collections.abc import Sequence

import numpy as np


class TrajectoryController:
    """Goes in straight lines from the measured pose through a trajectory's points.

    Like the real one, it checks neither limits nor speeds, and tells nobody of what it rejects.

    Attributes:
        active: While false, it drops every trajectory.
        command: Where it wants the joints now.
    """

    def __init__(self, joints: Sequence[str], pose: np.ndarray, *, wraps: np.ndarray) -> None:
        self._joints, self._wraps = joints, wraps
        self.active = True
        self.rest(pose)

    def rest(self, pose: np.ndarray) -> None:
        """Forget the trajectory, and hold a pose."""
        self.command = pose.copy()
        self._time, self._times, self._poses = 0.0, np.zeros(1), pose[None].copy()

    def accept(
        self,
        names: Sequence[str],
        times: Sequence[float],
        poses: Sequence[Sequence[float]],
        *,
        measured: np.ndarray,
    ) -> None:
        """Replace the trajectory. An empty or otherwise faulty one leaves the old one running."""
        fits = sorted(names) == sorted(self._joints) and all(len(p) == len(names) for p in poses)
        if self.active and fits and times and times[-1] >= 0 and (np.diff(times) > 0).all():
            points = np.array(poses)[:, [list(names).index(name) for name in self._joints]]
            turns = self._wraps * 2 * np.pi * np.round((points[0] - measured) / (2 * np.pi))
            self._time, self._times = 0.0, np.maximum([0.0, *times], 0.0)
            self._poses = np.vstack([measured, points - turns])

    def step(self, seconds: float) -> np.ndarray:
        """Move on in time, and return the command."""
        self._time += seconds * self.active
        self.command = np.array([np.interp(self._time, self._times, p) for p in self._poses.T])
        return self.command
