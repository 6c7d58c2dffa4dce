"""What NAOqi's ALMotion does between a command and the motors, for any body."""

from collections.abc import Mapping, Sequence

import numpy as np

from sctrnn_ros.robot.nao.joints import HEAD, NAMES, clip_head, limits, top_speeds
from sctrnn_ros.sim.body import ARM, MOVING, Body

RAMP = 1.0  # Seconds that stiffness takes from 0 to 1.
LOW, HIGH = limits(MOVING)
TOP_SPEEDS = top_speeds(MOVING)
IS_ARM = np.isin(MOVING, ARM)
ENCODER_STEP = 2 * np.pi / 4096


class Motion:
    """Targets, speeds and stiffness of the moving joints. They start limp, as a robot's do.

    Attributes:
        stiffness: Each joint's fraction of its top torque, in the order of `MOVING`.
        blocked_arm: While true, the arm stays where it is whatever is commanded.
    """

    def __init__(self, body: Body) -> None:
        self._body = body
        self.stiffness = np.zeros(len(MOVING))
        self.blocked_arm = False
        self._wanted_stiffness = self.stiffness.copy()
        self._targets = np.zeros(len(MOVING))
        self._set_points = self._targets.copy()
        self._speeds = self._targets.copy()

    def readings(self) -> np.ndarray:
        """Return the measured angles in the encoders' steps of 0.00153 rad."""
        return np.round(self._body.angles() / ENCODER_STEP) * ENCODER_STEP

    def command(
        self, names: Sequence[str], angles: Sequence[float], speed: float, *, relative: bool = False
    ) -> None:
        """Move joints at a fraction of their top speed. A bad command is dropped in silence."""
        valid = len(names) == len(angles) and set(names) <= set(NAMES) and 0 < speed <= 1
        if not (valid and np.isfinite(angles).all()):
            return
        for name, angle in zip(names, angles, strict=True):
            if name in MOVING:
                joint = MOVING.index(name)
                self._targets[joint] = angle + (self._set_points[joint] if relative else 0.0)
                self._speeds[joint] = speed * TOP_SPEEDS[joint]
        self._targets = np.clip(self._targets, LOW, HIGH)
        self._targets[: len(HEAD)] = clip_head(*self._targets[: len(HEAD)])

    def stiffen(self, levels: Mapping[str, float], *, ramp: bool = True) -> None:
        """Set joints' stiffness, from 0 to 1. A limp joint stiffens where it is."""
        self._follow_limp_joints()
        for name, level in levels.items():
            if name in MOVING and 0 <= level <= 1:
                self._wanted_stiffness[MOVING.index(name)] = level
                if not ramp:
                    self.stiffness[MOVING.index(name)] = level

    def ramping(self, names: Sequence[str]) -> bool:
        """Return whether any of these joints has yet to reach the stiffness asked of it."""
        return bool((self.stiffness != self._wanted_stiffness)[np.isin(MOVING, names)].any())

    def step(self, seconds: float) -> None:
        """Move the set points and the stiffness on, and advance the body."""
        self._follow_limp_joints()
        self.stiffness = approach(self.stiffness, self._wanted_stiffness, seconds / RAMP)
        speeds = np.where(IS_ARM & self.blocked_arm, 0.0, self._speeds)
        self._set_points = approach(self._set_points, self._targets, speeds * seconds)
        self._body.drive(self._set_points, self.stiffness)
        self._body.advance(seconds)

    def _follow_limp_joints(self) -> None:
        limp = self.stiffness == 0
        self._targets[limp] = self._set_points[limp] = self._body.angles()[limp]


def approach(values: np.ndarray, goals: np.ndarray, most: np.ndarray | float) -> np.ndarray:
    """Return `values` moved towards `goals` by no more than `most`."""
    return np.minimum(np.maximum(goals, values - most), values + most)
