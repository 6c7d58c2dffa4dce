"""The reasons to hold the arm."""

from enum import Enum
from typing import NamedTuple


class Cause(Enum):
    """A kind of fault. The value is what /diagnostics shows under the key `cause`."""

    STOPPED = "stopped"
    STALE = "stale joint states"
    SECOND_PUBLISHER = "second publisher of joint states"
    SPHERE_LOST = "sphere lost"
    SENSOR_STALE = "stale sensor"
    OUTSIDE = "outside the taught region"
    NOT_FOLLOWING = "arm does not follow"
    LIMP = "arm is limp"
    HOT = "hot joint"
    NO_HEAT_REPORT = "no temperatures"
    NOT_READY = "driver is not ready"
    COLLISION = "no clear path"
    FAR_FROM_TAUGHT = "arm is far from a taught pose"
    CLOCK = "clock jump"
    RIVAL = "second commander"
    NOT_FINITE = "target is not finite"


class Fault(NamedTuple):
    """A cause, and one line for the user with the particulars and the cure.

    If the cure is for someone at the robot, `spoken` has it in words that the robot can say.
    """

    cause: Cause
    message: str
    spoken: str = ""
