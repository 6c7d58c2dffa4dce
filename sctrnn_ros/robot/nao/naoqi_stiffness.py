"""Making the head or an arm stiff or limp, safely, through NAOqi or by typed commands.

naoqi_driver2 has no interface for stiffness. Joints go by name here, never by a group such as
`Body`, and only those of `PARTS`: the legs are out of reach.
"""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from threading import Event

import numpy as np

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.robot.nao import joints
from sctrnn_ros.robot.nao.joints import HANDS, PARTS
from sctrnn_ros.robot.nao.naoqi import Naoqi

LIMP = 0.01
"""A joint whose stiffness reads below this is limp."""

TOLERANCE = 0.05  # Between the stiffness asked for and the one read back.
SOFTEST = 0.1  # The least that `vary` sets. Going limp needs a warning.
SETTLE = 0.6  # Seconds in which a target crosses a joint's whole range at top speed.
FADE_STEP = 0.15  # Seconds.
CALLED_OFF = "The change of stiffness was called off."
DISABLE_LIFE = "qicli call ALAutonomousLife.setState disabled"


class Stiffness:
    """The stiffness of a NAO's head and arms.

    Args:
        naoqi: The robot.
        ramp: Seconds that a change takes.
        notice: Seconds from the warning until a part begins to go limp.
        warn: Tells people that a part is about to drop.
    """

    def __init__(
        self, naoqi: Naoqi, *, ramp: float, notice: float, warn: Callable[[str], None]
    ) -> None:
        self._naoqi, self._ramp, self._notice, self._warn = naoqi, ramp, notice, warn

    def check_life(self) -> None:
        """Refuse while Autonomous Life may move the robot.

        It is not switched off from here, as that makes the whole robot sink to its rest posture.
        """
        if not self._naoqi.has("ALAutonomousLife"):
            return
        state = self._naoqi.call("ALAutonomousLife", "getState")
        if state != "disabled":
            raise SctrnnError(
                f"Autonomous Life is on ({state}) and moves the robot by itself. Steady the robot, "
                f"which may crouch and relax, and type on it: {DISABLE_LIFE}"
            )

    def set(self, part: str, level: float, *, called_off: Event) -> None:
        """Ramp a part to a level, and return once the robot confirms it.

        Args:
            part: A key of `PARTS`.
            level: From 0, which is limp, to 1.
            called_off: Once another thread sets this, the part loses no more stiffness. It gets
                back what it has lost, and SctrnnError is raised.
        """
        names = list(PARTS[part])
        _wait(called_off, 0.0)
        self.check_life()
        firm = [name for name in names if name not in HANDS]  # NAOqi relaxes an idle hand.
        before = self._read(firm)
        if level > 0 and before.min() < LIMP:
            self._aim_here(part, names)
            _wait(called_off, SETTLE)
        if level == 0 and before.max() >= LIMP:
            self._warn(part)
            _wait(called_off, self._notice)
            self._fade(part, float(before.max()), called_off)
        elif not _is_at(level, self._read(names)):
            self._interpolate(names, level, self._ramp)
        after = self._read(firm)
        if not _is_at(level, after):
            worst = np.abs(after - level).argmax()
            raise SctrnnError(
                f"{firm[worst]} has stiffness {after[worst]:.2f}, not {level:.2f}. "
                "Let it cool if it is hot, and close other programs that control the robot."
            )

    def vary(self, levels: Mapping[str, float]) -> None:
        """Set the levels of stiff joints at once. This can neither drop a joint nor wake one."""
        allowed = [name for names in PARTS.values() for name in names]
        if not (levels.keys() <= set(allowed) and np.isfinite(list(levels.values())).all()):
            raise SctrnnError(f"Stiffness refused. Give finite levels for {', '.join(allowed)}.")
        present = self._read(list(levels))
        stiff = [name for name, level in zip(levels, present, strict=True) if level >= LIMP]
        if stiff:
            bounded = np.clip([levels[name] for name in stiff], SOFTEST, 1.0)
            self._naoqi.call("ALMotion", "setStiffnesses", stiff, bounded.tolist())

    def _fade(self, part: str, level: float, called_off: Event) -> None:
        """Ramp from a level to 0 in short steps, as NAOqi cannot be interrupted within one."""
        names, steps = list(PARTS[part]), math.ceil(self._ramp / FADE_STEP)
        for left in reversed(range(steps)):
            self._interpolate(names, level * left / steps, self._ramp / steps)
            if called_off.is_set():
                self._aim_here(part, [name for name in names if name not in HANDS])
                self._interpolate(names, level, FADE_STEP)
                raise SctrnnError(CALLED_OFF)

    def _aim_here(self, part: str, names: list[str]) -> None:
        """Move some joints' targets to where they are, so that stiffness moves none."""
        measured = self._naoqi.call("ALMotion", "getAngles", list(PARTS[part]), True)
        targets = dict(zip(PARTS[part], target_at(part, measured), strict=True))
        self._naoqi.call("ALMotion", "setAngles", names, [targets[name] for name in names], 1.0)

    def _interpolate(self, names: list[str], level: float, seconds: float) -> None:
        method = "stiffnessInterpolation"
        self._naoqi.call("ALMotion", method, names, level, seconds, lasting=seconds)

    def _read(self, names: list[str]) -> np.ndarray:
        return np.array(self._naoqi.call("ALMotion", "getStiffnesses", names))


def target_at(part: str, measured: Sequence[float]) -> list[float]:
    """Return the target that holds a part where it is. A limp joint can rest beyond its limits."""
    measured = np.where(np.isin(PARTS[part], HANDS), np.nan_to_num(measured), measured).tolist()
    if not np.isfinite(measured).all():
        raise SctrnnError(f"The {part}'s angles read {list(measured)}. Restart the robot.")
    if part == "head":
        return list(joints.clip_head(*measured))
    return np.clip(measured, *joints.limits(PARTS[part])).tolist()


def qicli_lines(part: str, level: float, *, ramp: float, pose: Mapping[str, float]) -> list[str]:
    """Return what to type on the robot in place of `Stiffness.set`, given the measured pose."""
    names = PARTS[part]

    def motion(method: str, *arguments: object) -> str:
        words = (f"'{json.dumps(each, separators=(',', ':'))}'" for each in arguments)
        return f"qicli call --json ALMotion.{method} {' '.join(words)}"

    lines = [DISABLE_LIFE]
    if level > 0:
        if not pose.keys() >= set(names):
            raise SctrnnError(f"The {part}'s pose is unknown, so it could jump. Start the driver.")
        target = target_at(part, [pose[name] for name in names])
        lines.append(motion("setAngles", names, [round(angle, 3) for angle in target], 1.0))
    return [*lines, motion("stiffnessInterpolation", names, level, ramp)]


def _wait(called_off: Event, seconds: float) -> None:
    if called_off.wait(seconds):
        raise SctrnnError(CALLED_OFF)


def _is_at(level: float, readings: np.ndarray) -> bool:
    return bool(np.abs(readings - level).max() < (TOLERANCE if level > 0 else LIMP))
