"""The robot's joint states, and whether they can be believed."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sctrnn_ros.control.guards.freshness import Freshness
from sctrnn_ros.robot.faults import Cause, Fault

MEMORY = 5.0
"""Seconds of silence after which a publisher's joints are no longer its own."""


class JointStates:
    """Keeps each joint's newest finite position. Times are seconds on the caller's clock.

    Attributes:
        positions: Those of every joint that was heard of, in use or not.
        publishers: How many the topic has. The caller keeps this up to date.
    """

    def __init__(self, needed: Sequence[str], *, timeout: float) -> None:
        self._needed, self._timeout = needed, timeout
        self.positions: dict[str, float] = {}
        self.publishers = 1
        self.forget_times()

    def forget_times(self) -> None:
        """Drop whatever was timed on a clock that has since jumped."""
        self._read_at: dict[str, float] = {}
        self._heard_at: dict[frozenset[str], float] = {}  # For each set of joints in a message.
        self.forget_stamps()

    def forget_stamps(self) -> None:
        """Accept the senders' clocks anew, as after a restart of the driver."""
        self._senders: dict[frozenset[str], Freshness] = defaultdict(Freshness)

    def read(self, now: float, positions: Mapping[str, float], *, stamp: float) -> None:
        """Take a joint state, leaving out what is not finite or is older than the last."""
        sender = frozenset(positions)
        made_at, self._heard_at[sender] = self._senders[sender].date(now, stamp), now
        for name, position in positions.items():
            if math.isfinite(position) and made_at >= self._read_at.get(name, -math.inf):
                self.positions[name], self._read_at[name] = position, made_at

    def faults(self, now: float) -> Iterator[Fault]:
        """Yield what is wrong. Several publishers are right only if each has its own joints."""
        ages = {name: now - self._read_at.get(name, -math.inf) for name in self._needed}
        if stale := [name for name, age in ages.items() if age > self._timeout]:
            yield Fault(
                Cause.STALE,
                f"no fresh position of {', '.join(stale)} for {self._timeout:g} s. "
                "Check that the driver runs and has these joints, and prefer a cable to Wi-Fi.",
            )
        elif self.publishers > 1:
            senders = [names for names, at in self._heard_at.items() if now - at < MEMORY]
            shared = any(sum(name in names for names in senders) > 1 for name in self._needed)
            if shared or self.publishers > len(senders):
                yield Fault(
                    Cause.SECOND_PUBLISHER,
                    f"{self.publishers} nodes publish the joint states, so they may be false. "
                    "End the bag, simulator or joint_state_publisher that is not the robot.",
                )
