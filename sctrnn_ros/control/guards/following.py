"""Whether the arm does what it is told. No driver says so, so the joint states must."""

from collections import deque

import numpy as np

from sctrnn_ros.control.guards.limits import Limits
from sctrnn_ros.robot.driver import Command
from sctrnn_ros.robot.faults import Cause, Fault

ALLOWED_LAG = 0.5
"""Seconds that the arm may run behind its commands."""
CONFIRM_AFTER = 0.39
"""Seconds for which an arm that is off its commands gets the benefit of the doubt."""
PROGRESS = 0.01
"""A shorter way (rad) may be a sensor's noise."""
PLAY = 0.05
"""A shorter way (rad) may be lost in a joint's play."""
MOVED = 0.02
"""An arm that should be at rest, and has gone this far (rad), is not where it was left."""
BRAKING, BRAKING_CHECKS = 0.25, 3
"""When a robot pauses, so many seconds of its motion may still show, in so many checks."""
FROZEN_AFTER = 1.3
"""Seconds for which the readings may stay exactly the same while the commands move on."""


class Following:
    """Compares the measured arm with its recent commands. Times are on the loop's clock.

    An arm that is off its commands is waited for as long as it comes nearer. So a lost command or
    a slowed robot is no fault, and a blocked arm is not sent any farther. One that goes away
    from its commands by itself, or moves while the robot is paused, was moved by someone.
    """

    def __init__(self, limits: Limits, *, tolerance: float, lag: float) -> None:
        self._limits, self._tolerance, self._lag = limits, tolerance, lag
        self._weights = ~limits.stalls / limits.radian
        self.restart(0.0, np.zeros(len(limits.names)))

    def restart(self, now: float, pose: np.ndarray) -> None:
        """Begin with the arm at rest in a pose."""
        self._path = deque([(now, pose)])
        self._doubt: tuple[float, np.ndarray] | None = None  # Since when, and the arm then.
        self._reading, self._expected, self._parted_at = pose, pose, np.inf
        self._before = self._left_at = pose
        self._pushed = np.zeros_like(pose)  # How much of each error the arm's own motion made.
        self._paused_checks = 0

    @property
    def is_behind(self) -> bool:
        """Whether the arm has to be waited for."""
        return self._doubt is not None

    def expect(self, now: float, command: Command) -> None:
        """Note a command."""
        begins = max(now + self._lag, self._path[-1][0])
        self._path += [
            (begins, command.origin),
            (now + self._lag + command.duration, command.target),
        ]

    def fault(self, now: float, measured: np.ndarray, *, paused: bool = False) -> Fault | None:
        """Take the newest reading, and return a fault if the arm is stuck or was moved."""
        before, self._before = self._before, measured
        if not paused:
            self._left_at, self._paused_checks = measured, 0
        elif fault := self._moved_in_pause(now, measured):
            return fault
        while len(self._path) > 1 and self._path[1][0] <= now - ALLOWED_LAG:
            self._path.popleft()
        recent = [self._commanded(now - ALLOWED_LAG), *(pose for _, pose in list(self._path)[1:])]
        low, high = np.min(recent, 0), np.max(recent, 0)
        errors = self._errors(measured, measured.clip(low, high))
        self._pushed += errors - self._errors(before, before.clip(low, high))
        self._pushed = self._pushed.clip(0, errors)
        if self._pushed.max() > self._tolerance:
            return self._moved(self._pushed, "from its command")
        if self._is_frozen(now, measured):
            return Fault(
                Cause.NOT_FOLLOWING,
                f"the joint states have not changed in {FROZEN_AFTER:g} s of commands. Either they "
                "are frozen, so restart the driver, or the arm is blocked or takes no commands.",
            )
        worst = errors.argmax()
        if errors[worst] <= self._tolerance:
            self._doubt = None
        elif self._doubt is None:
            self._doubt = now, measured
        elif now - self._doubt[0] >= CONFIRM_AFTER:
            then, goal = self._doubt[1], self._path[-1][1]
            if (self._errors(then, goal) - self._errors(measured, goal))[worst] < PROGRESS:
                return self._stuck(worst, errors[worst])
            self._doubt = now, measured
        return None

    def _moved_in_pause(self, now: float, measured: np.ndarray) -> Fault | None:
        self._paused_checks += 1
        ends = [self._left_at, self._left_at]
        if self._paused_checks <= BRAKING_CHECKS:
            ends[1] = self._left_at + self._commanded(now + BRAKING) - self._commanded(now - 0.1)
        ways = self._errors(measured, measured.clip(np.minimum(*ends), np.maximum(*ends)))
        if self._paused_checks == BRAKING_CHECKS:
            self._left_at = measured
        return self._moved(ways, "while the robot was paused") if ways.max() > MOVED else None

    def _is_frozen(self, now: float, measured: np.ndarray) -> bool:
        commanded = self._commanded(now)
        if self._errors(measured, self._reading).any():
            self._reading, self._expected, self._parted_at = measured, commanded, np.inf
        moved = self._errors(commanded, self._expected).max()
        if moved > PROGRESS:
            self._parted_at = min(self._parted_at, now)
        unseen = self._errors(commanded, measured).max()
        return min(moved, unseen) > PLAY and now - self._parted_at >= FROZEN_AFTER

    def _commanded(self, time: float) -> np.ndarray:
        before_time, before = self._path[0]
        for after_time, after in self._path:
            if after_time > max(time, before_time):
                share = max(time - before_time, 0) / (after_time - before_time)
                return before + share * (after - before)
            before_time, before = after_time, after
        return before

    def _errors(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.abs(first - second) * self._weights

    def _stuck(self, joint: np.intp, error: float) -> Fault:
        return Fault(
            Cause.NOT_FOLLOWING,
            f"{self._limits.names[joint]} is {self._length(joint, error)} from its command. Free "
            "the arm if it is blocked; otherwise it is limp, or its joint states are false.",
        )

    def _moved(self, ways: np.ndarray, how: str) -> Fault:
        joint = ways.argmax()
        return Fault(
            Cause.MOVED,
            f"{self._limits.names[joint]} moved {self._length(joint, ways[joint])} {how}. Unless "
            "it was pushed, it is limp or its joint states are false. Start again to go on.",
        )

    def _length(self, joint: np.intp, radians: float) -> str:
        radian = self._limits.radian[joint]
        return f"{radians * radian:.2f} {'rad' if radian == 1 else 'm'}"
