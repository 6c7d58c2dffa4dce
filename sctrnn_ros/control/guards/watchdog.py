"""What is known about the robot, and whether it is fit to be commanded."""

import math
from collections.abc import Iterator, Mapping

from sctrnn_ros.control.source import Plan
from sctrnn_ros.robot.faults import Cause, Fault
from sctrnn_ros.robot.nao.joints import HEAD

SPHERE_IN_VIEW = 0.5
"""Seconds for which a sighting vouches that the head is looking at the sphere."""
AFTER_COVER = 1.5
"""Seconds that the tracker gets to find the sphere, once the hand is out of the way."""
OUTSIDE_FOR = 0.7
"""Seconds that the head may be outside the taught region, as it is at the end of a search."""
RIVAL_MEMORY = 2.0
"""Seconds of quiet after which another commander counts as gone."""


class Watchdog:
    """Collects readings and lists the faults they show. Times are seconds on the caller's clock.

    Attributes:
        measured: The last good angle of each joint in the plan. While the sphere is out of view
            the head keeps its last angles, because a searching head says nothing about it.
    """

    def __init__(
        self,
        plan: Plan,
        *,
        joint_timeout: float,
        sphere_timeout: float,
        region_margin: float,
        max_temperature: float,
    ) -> None:
        self._plan = plan
        self._joint_timeout, self._sphere_timeout = joint_timeout, sphere_timeout
        self._region_margin, self._max_temperature = region_margin, max_temperature
        self.needs_sphere = sphere_timeout > 0 and any(name in HEAD for name in plan.sensed)
        self.measured: dict[str, float] = {}
        self._temperatures: dict[str, float] = {}
        self.forget_times()

    def forget_times(self) -> None:
        """Drop whatever was timed on a clock that has since jumped."""
        self._read_at = dict.fromkeys((*self._plan.joints, *self._plan.sensed), -math.inf)
        self._sphere_at = self._covered_at = self._rival_at = -math.inf
        self._outside_since = math.inf
        self._ever_saw_sphere = False
        self.forget_stamps()

    def forget_stamps(self) -> None:
        """Accept the sender's clock anew, as after a restart of the driver."""
        self._stamps = dict.fromkeys(self._read_at, -math.inf)
        self._least_delay = math.inf

    def read_joints(self, now: float, angles: Mapping[str, float], *, stamp: float) -> None:
        """Take a joint state, leaving out what is not finite or is older than the last.

        The sender's clock may differ from ours, so a reading's age is counted from the quickest
        delivery seen. That way a backlog of old messages does not pass for fresh ones.
        """
        stamp = stamp or now
        self._least_delay = min(self._least_delay, now - stamp)
        looking = not self._ever_saw_sphere or now - self._sphere_at <= SPHERE_IN_VIEW
        for name in self._read_at:
            if math.isfinite(angles.get(name, math.nan)) and stamp >= self._stamps[name]:
                self._stamps[name], self._read_at[name] = stamp, stamp + self._least_delay
                if looking or name not in HEAD or name not in self.measured:
                    self.measured[name] = angles[name]
        if not self._outside():
            self._outside_since = math.inf
        elif self._outside_since > now:
            self._outside_since = now

    def see_sphere(self, now: float) -> None:
        """Note that an image showed the sphere."""
        self._sphere_at, self._ever_saw_sphere = now, self.needs_sphere

    def hear_covered(self, now: float) -> None:
        """Note that the robot's own hand may be hiding the sphere."""
        self._covered_at = now

    def hear_rival(self, now: float) -> None:
        """Note that something else commanded the arm."""
        self._rival_at = now

    def read_temperature(self, joint: str, celsius: float) -> None:
        """Note a joint's temperature, if the joint is in use."""
        if joint in self._read_at:
            self._temperatures[joint] = celsius

    def faults(self, now: float, *, starting: bool = False) -> Iterator[Fault]:
        """Yield what is wrong. To start, the sphere must be in view and inside the region."""
        if stale := [n for n, at in self._read_at.items() if now - at > self._joint_timeout]:
            yield Fault(
                Cause.STALE,
                f"no fresh angle of {', '.join(stale)} for {self._joint_timeout:g} s. "
                "Check that the driver runs, and prefer a cable to Wi-Fi.",
            )
        if now - self._rival_at < RIVAL_MEMORY:
            yield Fault(Cause.RIVAL, "another node is commanding the arm. Stop one of the two.")
        for joint, celsius in self._temperatures.items():
            if celsius >= self._max_temperature:
                yield Fault(
                    Cause.HOT, f"{joint} is at {celsius:g} C. Make it limp and let it cool."
                )
        unseen_for = SPHERE_IN_VIEW if starting else self._patience(now)
        if self.needs_sphere and now - self._sphere_at > unseen_for:
            yield Fault(
                Cause.SPHERE_LOST,
                "the tracker does not see the sphere. Put it in view, and check that the "
                "tracker runs and gets images.",
            )
        elif (name := self._outside()) and (starting or now - self._outside_since >= OUTSIDE_FOR):
            low, high = self._plan.sensed[name]
            yield Fault(
                Cause.OUTSIDE,
                f"{name} is at {self.measured[name]:.2f} rad and was taught from {low:.2f} to "
                f"{high:.2f}. Move the sphere back among the taught positions.",
            )

    def _patience(self, now: float) -> float:
        """Wait twice as long for a covered sphere: to hold would leave the hand in front of it."""
        return self._sphere_timeout * (2 if now - self._covered_at <= AFTER_COVER else 1)

    def _outside(self) -> str | None:
        margin = self._region_margin
        for name, (low, high) in self._plan.sensed.items():
            if not low - margin <= self.measured.get(name, low) <= high + margin:
                return name
        return None
