"""All that the loop, the guards and the session ask of a robot's driver.

Arrays have a value for each joint in use, at first those that the driver was opened with. Units are
the URDF's: radians, or metres for a prismatic joint.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, Protocol

import numpy as np

from sctrnn_ros.robot.faults import Fault


class Command(NamedTuple):
    """Go along the straight line from `origin` to `target`, in `duration` seconds.

    The origin is the target of the command before, or the measured pose for the first one after
    `engage`. Angles are unwrapped: the line is the way to go, also for a continuous joint.
    A driver that hurries a late arm keeps each joint under `max_speed`, in units a second.
    If that is gentler than the robot needs, as on the way to the start, `hard_limit` is its own.
    """

    origin: np.ndarray
    target: np.ndarray
    duration: float
    max_speed: np.ndarray | float = np.inf
    hard_limit: np.ndarray | None = None

    @property
    def limit(self) -> np.ndarray | float:
        """The speed that no joint may ever pass."""
        return self.max_speed if self.hard_limit is None else self.hard_limit


class Driver(Protocol):
    """One robot's way to be moved and stopped. No method blocks.

    A driver inherits from this class, and overrides the methods that have a body only if its robot
    has something to say there.

    Attributes:
        max_rate: The most commands a second that it takes.
        can_release: Whether it can make the arm limp, as well as stiff.
        lag: Seconds by which the arm runs behind its commands on purpose, as for smoothing.
        pace: The share of the commanded speed at which the robot says that it moves, such as a
            pendant's slider. The loop's time passes at this pace, so durations take no heed of it.
    """

    max_rate: float = 100.0
    can_release: bool = False
    lag: float = 0.0
    pace: float = 1.0

    def use(self, joints: tuple[str, ...]) -> None:
        """Make arrays, `engage`, `release` and `faults` be about these joints from now on.

        They are some of those that it was opened with. The arm is at rest, and is sent nothing.
        """
        return

    def send(self, command: Command) -> None:
        """Start a motion that the guards have passed. If no other follows, stop at its target."""

    def hold(self, measured: np.ndarray) -> np.ndarray:
        """Stop at once where the arm is, and return the pose that was commanded.

        `measured` is the last reading. It may be stale or false, and must not move the arm.
        A gripper keeps its set point, and so its grip.
        """

    def path(self, command: Command) -> list[np.ndarray]:
        """Return the corners of the way that the arm would really take, with both ends."""
        return [command.origin, command.target]

    def engage(self) -> None:
        """Begin to make the arm ready for commands, without moving it."""
        return

    def engaged(self) -> bool:
        """Return whether the arm has become ready. If it cannot, `faults` says why."""
        return True

    def disengage(self) -> None:
        """Expect nothing more of the arm, which is at rest, and cancel an unfinished `release`."""
        return

    def release(self) -> None:
        """Warn the people nearby, and then make the arm limp for one of them to guide."""
        return

    def released(self) -> bool:
        """Return whether the arm has become limp. If it cannot, `faults` says why."""
        return False

    def give_way(self, command: Command) -> None:
        """Move the set point after a hand that guides the arm while it is being engaged."""
        return

    def faults(self) -> Iterator[Fault]:
        """Yield each reason why the arm may not start or go on. It is asked ten times a second.

        The cause STOPPED, for a stop button that is down, drops a start instead of delaying it.
        """
        return iter(())

    def read(self, positions: Mapping[str, float], *, stamp: float) -> None:
        """Take note of a joint state, as it came."""
        return

    def comply(self, precision: float) -> None:
        """Be firm where the motion is exact (1), and soft where it is loose (0), if asked to."""
        return

    def say(self, text: str) -> None:
        """Speak to the people nearby, if the robot can. The text is in the log anyway."""
        return
