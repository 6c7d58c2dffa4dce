"""The robot's joint states, and whether they can be believed."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sctrnn_ros.control.guards.freshness import Freshness
from sctrnn_ros.robot.faults import Cause, Fault

MEMORY = 5.0
"""Seconds of silence after which a publisher's joints are no longer its own."""
SETTLING = 0.5
"""Seconds for which the messages of a publisher that has gone may still be on their way."""
FRESH = 0.3
"""The arm sets off only from a reading that is no older than this (s)."""


class JointStates:
    """Keeps each joint's newest finite position. Times are seconds on the caller's clock.

    Attributes:
        positions: Those of every joint that was heard of, in use or not.
    """

    def __init__(self, *, timeout: float) -> None:
        self._timeout = timeout
        self.positions: dict[str, float] = {}
        self._publishers = 1
        self.forget_times()

    def forget_times(self) -> None:
        """Drop whatever was timed on a clock that has since jumped."""
        self._read_at: dict[str, float] = {}
        self._heard_at: dict[frozenset[str], float] = {}  # For each set of joints in a message.
        self._doubted_until = -math.inf
        self.forget_stamps()

    def forget_stamps(self) -> None:
        """Accept the senders' clocks anew, as after a restart of the driver."""
        self._senders: dict[frozenset[str], Freshness] = defaultdict(Freshness)

    def count_publishers(self, now: float, count: int) -> None:
        """Take the topic's number of publishers. The last word of one that went may be false."""
        if 1 < self._publishers > count:
            self._doubted_until = now + SETTLING
        self._publishers = count

    def read(self, now: float, positions: Mapping[str, float], *, stamp: float) -> None:
        """Take a joint state, leaving out what is not finite or is older than the last."""
        if now <= self._doubted_until:
            self.forget_stamps()
        sender = frozenset(positions)
        made_at, self._heard_at[sender] = self._senders[sender].date(now, stamp), now
        for name, position in positions.items():
            if math.isfinite(position) and made_at >= self._read_at.get(name, -math.inf):
                self.positions[name], self._read_at[name] = position, made_at

    def are_fresh(self, now: float, names: Sequence[str]) -> bool:
        """Return whether these joints were read just now."""
        return all(now - self._read_at.get(name, -math.inf) <= FRESH for name in names)

    def faults(
        self, now: float, needed: Sequence[str], *, starting: bool = False
    ) -> Iterator[Fault]:
        """Yield what is wrong. Several publishers are right only if each has its own joints."""
        read_at = {name: self._read_at.get(name, -math.inf) for name in needed}
        if stale := [name for name, time in read_at.items() if now - time > self._timeout]:
            yield Fault(
                Cause.STALE,
                f"no fresh position of {', '.join(stale)} for {self._timeout:g} s. "
                "Check that the driver runs and has these joints, and prefer a cable to Wi-Fi.",
            )
        elif self._publishers > 1 and self._conflict(now, needed):
            yield Fault(
                Cause.SECOND_PUBLISHER,
                f"{self._publishers} nodes publish the joint states, so they may be false. "
                "End the bag, simulator or joint_state_publisher that is not the robot.",
            )
        elif starting and min(read_at.values()) <= self._doubted_until:
            yield Fault(
                Cause.SECOND_PUBLISHER,
                "a second publisher of the joint states has just gone. New ones are waited for.",
            )

    def _conflict(self, now: float, needed: Sequence[str]) -> bool:
        senders = [names for names, at in self._heard_at.items() if now - at < MEMORY]
        shared = any(sum(name in names for names in senders) > 1 for name in needed)
        return shared or self._publishers > len(senders)
