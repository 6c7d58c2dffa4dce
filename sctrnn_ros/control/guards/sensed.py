"""One sensed thing, such as the sphere or a marker, and whether it is still seen."""

import math
from collections.abc import Mapping

from sctrnn_ros.control.guards.freshness import Freshness
from sctrnn_ros.robot.faults import Cause, Fault
from sctrnn_ros.robot.sensor import Sensor

IN_VIEW = 0.5
"""Seconds for which a sighting vouches that the gaze is on the thing."""
AFTER_COVER = 1.5
"""Seconds that the tracker gets to find it again, once the hand is out of the way."""


class Sensed:
    """Keeps the last good values of a sensor's channels. Times are seconds on the caller's clock.

    Attributes:
        values: They include the joints of the gaze. Those keep their last angles while the thing
            is out of view, because a searching head says nothing about it.
    """

    def __init__(self, name: str, sensor: Sensor) -> None:
        self.name, self.sensor = name, sensor
        self.values: dict[str, float] = {}
        self.forget_times()

    def forget_times(self) -> None:
        """Drop whatever was timed on a clock that has since jumped."""
        self._seen_at = self._covered_at = -math.inf
        self.forget_stamps()

    def forget_stamps(self) -> None:
        """Accept the sender's clock anew."""
        self._freshness = Freshness()

    def read(self, now: float, values: Mapping[str, float], *, stamp: float) -> None:
        """Take a message's values, unless it is older than the last."""
        if (made_at := self._freshness.date(now, stamp)) >= self._seen_at:
            self._seen_at = made_at
            self.values.update(values)

    def read_gaze(self, now: float, positions: Mapping[str, float]) -> None:
        """Take the joints of the gaze from a joint state, if they point at the thing."""
        if now - self._seen_at <= IN_VIEW or self._seen_at == -math.inf:
            self.values.update({n: positions[n] for n in self.sensor.gaze if n in positions})

    def hear_covered(self, now: float) -> None:
        """Note that the robot's own hand may be hiding the thing."""
        self._covered_at = now

    def fault(self, now: float, *, starting: bool) -> Fault | None:
        """Return a fault if it has gone unseen.

        A covered thing is waited for twice as long: to hold would leave the hand in front of it.
        """
        patience = self.sensor.timeout * (2 if now - self._covered_at <= AFTER_COVER else 1)
        if now - self._seen_at <= (IN_VIEW if starting and self.sensor.gaze else patience):
            return None
        if self.sensor.gaze:
            return Fault(
                Cause.SPHERE_LOST,
                "the tracker does not see the sphere. Put it in view, and check that the "
                "tracker runs and gets images.",
            )
        return Fault(
            Cause.SENSOR_STALE,
            f"no fresh {self.name} on {self.sensor.topic} for {self.sensor.timeout:g} s. "
            f"Check that its node runs and publishes a {self.sensor.type}.",
        )
