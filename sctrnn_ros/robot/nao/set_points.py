"""How NAOqi carries out a command: each joint goes at one fraction of its own top speed."""

from collections.abc import Sequence

import numpy as np

from sctrnn_ros.robot.driver import Command
from sctrnn_ros.robot.nao.joints import HANDS, top_speeds

MIN_SPEED = 0.005
"""The driver takes a fraction of top speed, and 0 is not a valid one."""
FAST = 12.0
"""A wrist's top speed is above this (rad/s), at three times that of any other joint."""
SAG = 0.04
"""A joint may truly be this far (rad) from its set point, so a reading is believed that far."""


def speed_groups(joints: Sequence[str]) -> list[np.ndarray]:
    """Return masks of the joints that can share a message, and so a fraction of top speed."""
    fast = top_speeds(joints) > FAST
    return [group for group in (~fast, fast) if group.any()]


def speeds_for(command: Command, joints: Sequence[str], *, arm: np.ndarray) -> np.ndarray:
    """Return each joint's fraction of top speed that takes it from `arm` to the target in time."""
    top = top_speeds(joints)
    needed, allowed = np.abs(command.target - arm) / command.duration / top, command.max_speed / top
    speeds = np.zeros(len(joints))
    for group in speed_groups(joints):
        speeds[group] = min(max(needed[group].max(), MIN_SPEED), allowed[group].min(), 1.0)
    return speeds


def corners(command: Command, joints: Sequence[str]) -> list[np.ndarray]:
    """Return the arm's path. It bends wherever a joint with a shorter way arrives."""
    speeds = speeds_for(command, joints, arm=command.origin) * top_speeds(joints)
    way = command.target - command.origin
    times = np.unique(np.abs(way) / speeds)
    return [command.origin, *(command.origin + way.clip(-speeds * t, speeds * t) for t in times)]


class SetPoints:
    """Where the motors have been told to be by now, reckoned from the commands alone."""

    def __init__(self, joints: Sequence[str]) -> None:
        self._top_speeds = top_speeds(joints)
        self._sag = np.where(np.isin(joints, HANDS), 0.0, SAG)  # A hand stalls on what it holds.
        self._move: tuple[float, np.ndarray, np.ndarray, np.ndarray] | None = None

    def aim(
        self, now: float, target: np.ndarray, speeds: np.ndarray, *, measured: np.ndarray
    ) -> None:
        """Note a command."""
        self._move = now, self._at(now, measured), target, speeds * self._top_speeds

    def stop(self, now: float, measured: np.ndarray) -> np.ndarray:
        """Return where to hold the joints, and begin anew with the next command."""
        reckoned = self._at(now, measured)
        self.forget()
        return measured.clip(reckoned - self._sag, reckoned + self._sag)

    def forget(self) -> None:
        """Believe the measured pose again, as the joints may have been moved by hand."""
        self._move = None

    def _at(self, now: float, measured: np.ndarray) -> np.ndarray:
        if self._move is None:
            return measured
        began, origin, target, speeds = self._move
        reach = speeds * max(now - began, 0.0)
        return origin + (target - origin).clip(-reach, reach)
