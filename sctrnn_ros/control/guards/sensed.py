"""One sensed thing, such as a marker, and whether its readings can be believed."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from sctrnn_ros.control.guards.freshness import Freshness
from sctrnn_ros.robot.faults import Cause, Fault
from sctrnn_ros.robot.sensor import ORIENTATION, Sensor

IN_VIEW = 0.5
"""Seconds for which a sighting vouches that the gaze is on the thing."""
AFTER_COVER = 1.5
"""Seconds that the tracker gets to find it again, once the hand is out of the way."""


class Plausibility(NamedTuple):
    """How far a thing may get from one reading to the next: noise + speed x min(dt, longest).

    Attributes:
        noise: In metres.
        speed: In metres a second.
        lever: Metres that count as a turn of one radian.
        longest: A longer gap (s) excuses no farther jump.
        confirmation: Seconds for which readings must agree after a jump, to be believed.
        patience: By so many seconds may the time spent on false readings exceed that on true ones.
    """

    noise: float = 0.04
    speed: float = 1.2
    lever: float = 0.15
    longest: float = 0.1
    confirmation: float = 0.65
    patience: float = 1.0


class Sensed:
    """Keeps the last plausible values of a sensor's channels. Times are on the caller's clock.

    Attributes:
        values: They include the joints of the gaze. Those keep their last angles while the thing
            is out of view, because a searching head says nothing about it.
        count: How many readings have been believed.
        frame: The frame that the values are in, if that is known. The caller keeps it up to date.
        problem: Likewise, why readings cannot be brought into that frame, or nothing.
    """

    def __init__(self, name: str, sensor: Sensor, bounds: Plausibility | None = None) -> None:
        self.name, self.sensor, self._bounds = name, sensor, bounds or Plausibility()
        self._lengths = sensor.lengths(name)
        self._turns = [name + part for part in ORIENTATION if name + part in sensor.channels(name)]
        self.values: dict[str, float] = {}
        self.frame = self.problem = ""
        self.count = 0
        self._believed: Mapping[str, float] | None = None
        self.forget_times()

    def forget_times(self) -> None:
        """Drop whatever was timed on a clock that has since jumped."""
        self._heard_at = self._seen_at = self._covered_at = -math.inf
        self._jump: tuple[float, Mapping[str, float]] | None = None  # Since when, and to where.
        self._doubt, self._period = 0.0, math.inf
        self.forget_stamps()

    def forget_stamps(self) -> None:
        """Accept the sender's clock anew."""
        self._freshness = Freshness()

    def read(self, now: float, values: Mapping[str, float], *, stamp: float) -> None:
        """Take a message's values, unless it is older than the last or a jump not yet confirmed."""
        made_at = self._freshness.date(now, stamp)
        if made_at < self._heard_at:
            return
        usual, self._period = self._period, made_at - self._heard_at
        seconds, self._heard_at = min(self._period, self._bounds.longest), made_at
        if self._period > max(3 * self._bounds.longest, 2.5 * usual):
            self._jump = None  # Time without readings confirms nothing.
        believed = self._follows(values, self._believed, seconds)
        if not believed:
            goes_on = self._jump and self._follows(values, self._jump[1], seconds)
            self._jump = (self._jump[0] if self._jump and goes_on else made_at), values
            believed = made_at - self._jump[0] >= self._bounds.confirmation
        if believed:
            self._seen_at, self._believed, self._jump = made_at, values, None
            self._doubt = max(self._doubt - seconds, 0.0)
            self.values.update(values)
            self.count += 1
        elif self._believed is not None:
            self._doubt = min(self._doubt + seconds, 2 * self._bounds.patience)

    def read_gaze(self, now: float, positions: Mapping[str, float]) -> None:
        """Take the joints of the gaze from a joint state, if they point at the thing."""
        if now - self._seen_at <= IN_VIEW or self._seen_at == -math.inf:
            self.values.update({n: positions[n] for n in self.sensor.gaze if n in positions})

    def is_in_view(self, now: float) -> bool:
        """Return whether its values are still vouched for."""
        return now - self._seen_at <= self.sensor.timeout

    def hear_covered(self, now: float) -> None:
        """Note that the robot's own hand may be hiding the thing."""
        self._covered_at = now

    def frame_fault(self, taught: str | None) -> Fault | None:
        """Return a fault if its values are in another frame than the one it was taught in."""
        if not (self.frame and taught) or self.frame == taught:
            return None
        return Fault(
            Cause.FRAME,
            f"{self.name} is read in the frame {self.frame}, but this skill was taught in "
            f"{taught}. Run it from a model of its own, or teach it again.",
        )

    def fault(self, now: float, *, starting: bool, since: float = -math.inf) -> Fault | None:
        """Return a fault if it has gone unseen `since` it is needed, or cannot be believed.

        A covered thing is waited for twice as long: to hold would leave the hand in front of it.
        """
        patience = self.sensor.timeout * (2 if now - self._covered_at <= AFTER_COVER else 1)
        unseen_for = now - max(self._heard_at, -math.inf if starting else since)
        if unseen_for > (IN_VIEW if starting and self.sensor.gaze else patience):
            return self._unseen()
        if starting and self._jump and self._believed is None:
            return Fault(Cause.IMPLAUSIBLE, f"{self.name} has not yet been seen steadily.")
        if self._doubt > self._bounds.patience or (starting and self._jump):
            return Fault(
                Cause.IMPLAUSIBLE,
                f"{self.name} jumps about. Check its detector, and that "
                "nothing else looks like it.",
            )
        return None

    def _unseen(self) -> Fault:
        if self.problem:
            return Fault(Cause.FRAME, self.problem)
        if self.sensor.gaze:
            thing = self.name.lower()
            return Fault(
                Cause.LOST,
                f"the tracker does not see the {thing}. Put it in view, and check that the "
                "tracker runs and gets images.",
                subject=thing,
            )
        cure = self.sensor.cure(self.name)
        return Fault(
            Cause.SENSOR_STALE, f"no fresh {self.name} for {self.sensor.timeout:g} s. {cure}"
        )

    def _follows(
        self, values: Mapping[str, float], before: Mapping[str, float] | None, seconds: float
    ) -> bool:
        """Return whether the thing can have got from one reading to the other in this time."""
        lengths = [name for name in self._lengths if name in values][-3:]  # X, Y, Z if given.
        if before is None:
            return not lengths
        way = math.hypot(*(values[name] - before.get(name, values[name]) for name in lengths))
        if self._turns and self._turns[0] in values:
            alike = abs(sum(values[name] * before[name] for name in self._turns))
            way = max(way, self._bounds.lever * 2 * math.acos(min(alike, 1.0)))
        return way <= self._bounds.noise + self._bounds.speed * seconds
