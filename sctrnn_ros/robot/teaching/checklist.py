"""What must hold before a demonstration is worth recording, and the cure for each failure."""

import math
from collections import deque
from collections.abc import Mapping

from sctrnn_ros.robot.description import Robot
from sctrnn_ros.robot.sensor import gaze_joints
from sctrnn_ros.robot.teaching.guiding import Check

WINDOW = 2.0
"""Seconds over which the joint rate is measured, and for which another node's word holds."""
IMAGES, FOLLOWING, SEEN, OFF_LIMITS = (
    "images",
    "head following",
    "sphere seen",
    "head off its limits",
)
"""The lines that the tracker looks after."""
CAMERA = "camera"
"""The line that the detector looks after."""


class Checklist:
    """Gathers what the robot and other nodes say. Times are seconds on the caller's clock."""

    def __init__(self, robot: Robot, *, min_rate: float) -> None:
        self._robot, self._min_rate = robot, min_rate
        gaze = gaze_joints(robot.sensed)
        tracked = (IMAGES, FOLLOWING, SEEN, OFF_LIMITS) if gaze else ()
        self._watchers = dict.fromkeys(tracked, "tracker")
        if any(sensor.is_detected for sensor in robot.sensed.values()):
            self._watchers[CAMERA] = "detector"
        self._arrivals: dict[str, deque[float]] = {
            name: deque(maxlen=1000) for name in (*gaze, *robot.taught)
        }
        self._seen_at: dict[str, float] = {}
        self._told: dict[str, tuple[float, str]] = {}

    def read_joints(self, now: float, positions: Mapping[str, float]) -> None:
        """Note a joint state. Only the taught joints matter."""
        for name, arrivals in self._arrivals.items():
            if math.isfinite(positions.get(name, math.nan)):
                arrivals.append(now)

    def see(self, now: float, name: str) -> None:
        """Note a message of one of the robot's sensed things."""
        self._seen_at[name] = now

    def tell(self, now: float, check: Check) -> None:
        """Note a line from another node."""
        self._told[check.name] = now, check.problem

    def passes(self, now: float, name: str) -> bool:
        """Return whether another node has lately said that a line passes."""
        return not self._line(now, name).problem

    def checks(self, now: float, problems: Mapping[str, str] | None = None) -> list[Check]:
        """Return every check, causes before their consequences.

        Args:
            now: The time.
            problems: Why the readings of a sensed thing are dropped, by its name.
        """
        checks = [Check("joint rate", self._rate_problem(now))]
        for name, (_, problem) in self._told.items():
            if name not in self._watchers:
                checks.append(Check(name, problem))
        checks += [self._line(now, name) for name in self._watchers]
        for name, sensor in self._robot.sensed.items():
            if not sensor.gaze:
                fresh = abs(now - self._seen_at.get(name, -math.inf)) <= sensor.timeout
                cure = (problems or {}).get(name) or sensor.cure(name)
                checks.append(Check(f"{name} seen", "" if fresh else cure))
        return checks

    def _line(self, now: float, name: str) -> Check:
        told_at, problem = self._told.get(name, (-math.inf, ""))
        if abs(now - told_at) > WINDOW:
            problem = f"The {self._watchers.get(name, 'tracker')} is silent. Start it."
        return Check(name, problem)

    def _rate_problem(self, now: float) -> str:
        rates = {
            name: sum(0 <= now - arrival < WINDOW for arrival in arrivals) / WINDOW
            for name, arrivals in self._arrivals.items()
        }
        if missing := ", ".join(name for name, rate in rates.items() if not rate):
            return f"No joint states of {missing} arrive. Start the driver, or correct the names."
        if (rate := min(rates.values())) < self._min_rate:
            return (
                f"Joint states come at {rate:.1f} Hz, and {self._min_rate:g} Hz are needed. "
                "Use Ethernet, and have the driver publish less that is not used."
            )
        return ""
