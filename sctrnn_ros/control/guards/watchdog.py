"""What is measured and sensed, and whether the arm may move on the strength of it."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from sctrnn_ros.control.guards.joint_states import JointStates
from sctrnn_ros.control.guards.limits import LEVER
from sctrnn_ros.control.guards.sensed import Sensed
from sctrnn_ros.control.source import Plan
from sctrnn_ros.data.channels import nearest
from sctrnn_ros.robot.faults import Cause, Fault

OUTSIDE_FOR = 0.7
"""Seconds that a value may be outside the taught region, as the head is at the end of a search."""
TO_START = 0.8
"""The share of the margin that a start may use, so that one at the edge is not held at once."""


class Watchdog:
    """Collects readings and lists the faults they show. Times are seconds on the caller's clock.

    Attributes:
        joints: The joint states.
        sensed: The other things that the plan needs.
    """

    def __init__(
        self, plan: Plan, sensed: Sequence[Sensed], *, joint_timeout: float, region_margin: float
    ) -> None:
        self.sensed, self._region = sensed, plan.region
        self._kinds = plan.kinds
        others = {name for each in sensed for name in each.sensor.channels(each.name)}
        lengths = {name for each in sensed for name in each.sensor.lengths(each.name)}
        needed = [name for name in (*plan.joints, *plan.sensed) if name not in others]
        self.joints = JointStates(needed, timeout=joint_timeout)
        self._margins: dict[str, float] = {}
        if plan.region:
            for name, span in zip(plan.region.channels, np.ptp(plan.region.places, 0), strict=True):
                radian = LEVER if name in lengths else 1.0  # The span serves for unknown units.
                self._margins[name] = max(region_margin * max(radian, span), 1e-9)
        self._outside_since = math.inf

    @property
    def measured(self) -> dict[str, float]:
        """The last good value of each joint and each sensed channel."""
        measured = dict(self.joints.positions)
        for each in self.sensed:
            measured.update(each.values)
        return measured

    def forget_times(self) -> None:
        """Drop whatever was timed on a clock that has since jumped."""
        self._outside_since = math.inf
        self.joints.forget_times()
        for each in self.sensed:
            each.forget_times()

    def forget_stamps(self) -> None:
        """Accept the senders' clocks anew, as after a restart of the driver."""
        self.joints.forget_stamps()
        for each in self.sensed:
            each.forget_stamps()

    def read_joints(self, now: float, positions: Mapping[str, float], *, stamp: float) -> None:
        """Take a joint state."""
        self.joints.read(now, positions, stamp=stamp)
        for each in self.sensed:
            each.read_gaze(now, self.joints.positions)

    def faults(self, now: float, *, starting: bool = False) -> Iterator[Fault]:
        """Yield what is wrong. To start, everything must be in view and inside the region."""
        yield from self.joints.faults(now)
        unseen = [fault for each in self.sensed if (fault := each.fault(now, starting=starting))]
        yield from unseen
        if unseen or not (outside := self._outside(TO_START if starting else 1.0)):
            self._outside_since = math.inf
        elif starting or now - self._outside_since >= OUTSIDE_FOR:
            yield outside
        else:
            self._outside_since = min(self._outside_since, now)

    def _outside(self, margins: float) -> Fault | None:
        region, known = self._region, self.measured
        if not (region and known.keys() & set(region.channels)):
            return None
        row = np.array([known.get(name, math.nan) for name in region.channels])
        row = nearest(row, region.places[0], region.channels, self._kinds)
        measured = {name: x for name, x in zip(region.channels, row, strict=True) if name in known}
        offsets = region.offset(measured, margins=self._margins)
        excess = {name: abs(offset) / self._margins[name] for name, offset in offsets.items()}
        if math.hypot(*excess.values()) <= margins:
            return None
        name = max(excess, key=excess.__getitem__)
        return Fault(
            Cause.OUTSIDE,
            f"{name} is {measured[name]:.3f}, and {measured[name] - offsets[name]:.3f} at the "
            "nearest taught place. Move what is sensed back among the taught places, or teach "
            "this one too.",
        )
