"""What NAOqi's ALMotion does between a command and the motors, for any body."""

from collections.abc import Mapping, Sequence

import numpy as np

from sctrnn_ros.robot.nao.joints import (
    HANDS,
    HEAD,
    JOINTS,
    NAMES,
    PARTS,
    clip_head,
    limits,
    top_speeds,
)
from sctrnn_ros.sim.body import Body

RAMP = 1.0  # Seconds that stiffness takes from 0 to 1.
ORDER = tuple(JOINTS)
LOW, HIGH = limits(ORDER)
TOP_SPEEDS = top_speeds(ORDER)
IN_AN_ARM = ~np.isin(ORDER, HEAD)
GEARED = np.isin(ORDER, ("RWristYaw", "LWristYaw", *HANDS))
"""The joints whose gears hold them when limp, until they are pushed further than SLIP (rad)."""
SLIP = 0.02
ENCODER_STEP = 2 * np.pi / 4096


class Motion:
    """Targets, speeds and stiffness of the moving joints. They start limp, as a robot's do.

    Attributes:
        stiffness: Each joint's fraction of its top torque, in the order of `JOINTS`.
        blocked_arm: While true, the arms stay where they are whatever is commanded.
    """

    def __init__(self, body: Body) -> None:
        self._body = body
        self.stiffness = np.zeros(len(ORDER))
        self.blocked_arm = False
        self._wanted_stiffness = self.stiffness.copy()
        self._targets, self._set_points = body.angles(), body.angles()
        self._speeds = np.zeros(len(ORDER))
        self._guided = np.zeros(len(ORDER), dtype=bool)
        self._propped = np.isin(ORDER, PARTS["left_arm"])  # It keeps its posture until it is used.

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
            if name in ORDER and self.stiffness[joint := ORDER.index(name)]:
                self._targets[joint] = angle + (self._set_points[joint] if relative else 0.0)
                self._speeds[joint] = speed * TOP_SPEEDS[joint]
        self._targets = np.clip(self._targets, LOW, HIGH)
        self._targets[: len(HEAD)] = clip_head(*self._targets[: len(HEAD)])

    def guide(self, pose: Mapping[str, float], *, seconds: float) -> None:
        """Have a teacher bring limp joints to a pose in some seconds, and let go of all others."""
        goals = np.array([pose.get(name, np.nan) for name in ORDER]).clip(LOW, HIGH)
        self._guided = guided = np.isfinite(goals) & (self.stiffness == 0)
        self._targets[guided] = goals[guided]
        self._speeds[guided] = np.abs(goals - self._set_points)[guided] / seconds

    def stiffen(self, levels: Mapping[str, float], *, ramp: bool = True) -> None:
        """Set joints' stiffness, from 0 to 1. A limp joint stiffens where it is."""
        self._follow_limp_joints()
        for name, level in levels.items():
            if name in ORDER and 0 <= level <= 1:
                self._wanted_stiffness[ORDER.index(name)] = level
                if not ramp:
                    self.stiffness[ORDER.index(name)] = level

    def ramping(self, names: Sequence[str]) -> bool:
        """Return whether any of these joints has yet to reach the stiffness asked of it."""
        return bool((self.stiffness != self._wanted_stiffness)[np.isin(ORDER, names)].any())

    def step(self, seconds: float) -> None:
        """Move the set points and the stiffness on, and advance the body."""
        self._follow_limp_joints()
        self.stiffness = approach(self.stiffness, self._wanted_stiffness, seconds / RAMP)
        speeds = np.where(IN_AN_ARM & self.blocked_arm, 0.0, self._speeds)
        self._set_points = approach(self._set_points, self._targets, speeds * seconds)
        self._propped &= (self.stiffness == 0) & ~self._guided
        held = self._guided | self._propped | GEARED
        self._body.drive(self._set_points, np.maximum(self.stiffness, held))
        self._body.advance(seconds)

    def _follow_limp_joints(self) -> None:
        loose = (self.stiffness == 0) & ~self._guided
        followed = approach(self._body.angles(), self._set_points, SLIP * (GEARED | self._propped))
        self._targets[loose] = self._set_points[loose] = followed[loose]


def approach(values: np.ndarray, goals: np.ndarray, most: np.ndarray | float) -> np.ndarray:
    """Return `values` moved towards `goals` by no more than `most`."""
    return np.minimum(np.maximum(goals, values - most), values + most)
