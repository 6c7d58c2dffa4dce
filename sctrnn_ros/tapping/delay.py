"""A joint's delay from command to motion, read off a discovery."""

from typing import NamedTuple

from sctrnn_ros.data.recording import COMMAND_SUFFIX
from sctrnn_ros.tapping.discovery import Discovery


class Delay(NamedTuple):
    """A command first shows in the joint's angle `lag` samples later, at `rate` samples a second.

    The motion began somewhere within the last of those samples.
    """

    joint: str
    lag: int
    rate: float

    def __str__(self) -> str:
        least, most = (1000 * steps / self.rate for steps in (max(self.lag - 1, 0), self.lag))
        return (
            f"{self.joint} first answers a command {self.lag} sample(s) later: "
            f"a delay of {least:.0f} to {most:.0f} ms."
        )


def delay_of(discovery: Discovery, *, rate: float | None) -> Delay | None:
    """Return the lag of the newest significant tap on the target's own command, if it has one."""
    command = discovery.target + COMMAND_SUFFIX
    lags = [-tap.offset for tap in discovery.taps if tap.channel == command]
    return Delay(discovery.target, min(lags), rate) if lags and rate else None
