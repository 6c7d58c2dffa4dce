"""The reasons to hold the arm."""

from enum import Enum
from typing import NamedTuple


class Cause(Enum):
    """A kind of fault."""

    STOPPED = "stopped"
    STALE = "stale joint states"
    SECOND_PUBLISHER = "second publisher of joint states"
    LOST = "lost"
    SENSOR_STALE = "stale sensor"
    IMPLAUSIBLE = "implausible reading"
    FRAME = "wrong frame"
    OUTSIDE = "outside the taught region"
    NOT_FOLLOWING = "arm does not follow"
    MOVED = "arm was moved"
    GRIPPING = "gripper holds something"
    LIMP = "arm is limp"
    HOT = "hot joint"
    NO_HEAT_REPORT = "no temperatures"
    NOT_READY = "driver is not ready"
    COLLISION = "no clear path"
    FAR_FROM_TAUGHT = "arm is far from a taught pose"
    CLOCK = "clock jump"
    RIVAL = "second commander"
    FAILED = "failed"
    NOT_FINITE = "target is not finite"


class Fault(NamedTuple):
    """A cause, and one line for the user with the particulars and the cure.

    If the cure is for someone at the robot, `spoken` has it in words that the robot can say.
    `subject` names the thing that the cause is about, where that needs saying.
    """

    cause: Cause
    message: str
    spoken: str = ""
    subject: str = ""

    @property
    def label(self) -> str:
        """What /diagnostics shows under the key `cause`, such as "sphere lost"."""
        return f"{self.subject} {self.cause.value}".strip()
