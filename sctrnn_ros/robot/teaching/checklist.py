"""What must hold before a demonstration is worth recording, and the cure for each failure."""

import math
from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

from sctrnn_ros.robot.nao.joints import HEAD, RIGHT_ARM, head_margin
from sctrnn_ros.robot.nao.naoqi_stiffness import LIMP
from sctrnn_ros.robot.teaching.loss import IN_SIGHT

WINDOW = 2.0
"""Seconds over which the joint rate is measured, and for which the tracker's word holds."""
HEAD_MARGIN = 0.02
"""Nearer to a limit than this (rad), the head's angles no longer tell where the sphere is."""
ARM = RIGHT_ARM[:4]  # The wrist is not taught.


class Check(NamedTuple):
    """One line of the checklist. `problem` gives cause and cure, and is empty if all is well."""

    name: str
    problem: str

    def __str__(self) -> str:
        return f"[ ] {self.name}: {self.problem}" if self.problem else f"[x] {self.name}"


class Checklist:
    """Gathers what the robot and the tracker say. Times are seconds on the caller's clock.

    Attributes:
        stiffness: The last stiffness that the driver reported for each joint.
        naoqi_problem: The stiffness node's complaint, or None while no such node speaks.
    """

    def __init__(self, *, min_rate: float) -> None:
        self.stiffness: dict[str, float] = {}
        self.naoqi_problem: str | None = None
        self._min_rate = min_rate
        self._arrivals: deque[float] = deque(maxlen=1000)
        self._angles: Mapping[str, float] = {}
        self._tracker = (-math.inf, "", "", False)

    def read_joints(self, now: float, angles: Mapping[str, float]) -> None:
        """Note a joint state. Only the taught joints matter: a NAO's hands often read NaN."""
        if all(math.isfinite(angles.get(name, math.nan)) for name in (*HEAD, *ARM)):
            self._arrivals.append(now)
            self._angles = angles

    def read_tracker(self, now: float, *, state: str, message: str, steering: bool) -> None:
        """Note the tracker's report."""
        self._tracker = (now, state, message, steering)

    @property
    def arm_is_stiff(self) -> bool:
        """Whether the driver reports any stiffness in the arm."""
        return any(self.stiffness.get(name, 0.0) >= LIMP for name in RIGHT_ARM)

    @property
    def head_is_idle(self) -> bool:
        """Whether the tracker is there, but has to be told to move the head."""
        _, state, _, steering = self._tracker
        return state == "head not stiff" or (bool(state) and not steering)

    def checks(self, now: float) -> list[Check]:
        """Return every check, causes before their consequences."""
        heard_at, state, message, _ = self._tracker
        if abs(now - heard_at) > WINDOW:
            state, message = "no images", "The tracker is silent. Start it."
        sphere = "Put the red sphere in front of the camera, in good light."
        head = "Tap the head or press Space, and it will follow the sphere."
        if state == "head not stiff":
            head = f"Mend this, then tap the head again: {message}"
        naoqi = self.naoqi_problem
        return [
            Check("joint rate", self._rate_problem(now)),
            *([] if naoqi is None else [Check("NAOqi", naoqi)]),
            Check("images", message if state == "no images" else ""),
            Check("head following", head if self.head_is_idle else ""),
            Check("sphere seen", "" if state in IN_SIGHT else sphere),
            Check("head off its limits", self._head_problem()),
            Check("arm limp", self._arm_problem()),
        ]

    def _rate_problem(self, now: float) -> str:
        rate = sum(0 <= now - arrival < WINDOW for arrival in self._arrivals) / WINDOW
        if not rate:
            return "No joint states of the head and right arm arrive. Start the driver."
        if rate < self._min_rate:
            return (
                f"Joint states come at {rate:.1f} Hz, and {self._min_rate:g} Hz are needed. "
                "Use Ethernet, and turn off unused topics in the driver's boot_config.json."
            )
        return ""

    def _head_problem(self) -> str:
        if not self._angles:
            return "The head's angles are unknown. Start the driver."
        if head_margin(*(self._angles[name] for name in HEAD)) < HEAD_MARGIN:
            return "The head is at a limit. Move the sphere toward the middle, or change camera."
        return ""

    def _arm_problem(self) -> str:
        if not self.stiffness.keys() >= set(ARM):
            return "No stiffness is reported on /diagnostics. Start the driver."
        if self.arm_is_stiff:
            return "Hold the arm, then tap the head or press Space to release it."
        return ""
