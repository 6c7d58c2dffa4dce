"""The reasons to hold the arm."""

from enum import Enum
from typing import NamedTuple


class Cause(Enum):
    """A kind of fault. The value is what /diagnostics shows under the key `cause`."""

    STOPPED = "stopped"
    STALE = "stale joint states"
    SPHERE_LOST = "sphere lost"
    OUTSIDE = "outside the taught region"
    NOT_FOLLOWING = "arm does not follow"
    LIMP = "arm is limp"
    HOT = "hot joint"
    CLOCK = "clock jump"
    RIVAL = "second commander"
    NOT_FINITE = "target is not finite"


class Fault(NamedTuple):
    """A cause, and one line for the user with the particulars and the cure."""

    cause: Cause
    message: str
