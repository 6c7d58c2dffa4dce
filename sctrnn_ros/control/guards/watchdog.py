"""What is measured and sensed, and whether the arm may move on the strength of it."""

import json
import math
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from sctrnn_ros.control.guards.joint_states import JointStates
from sctrnn_ros.control.guards.limits import LEVER
from sctrnn_ros.control.guards.sensed import Sensed
from sctrnn_ros.control.source import Plan
from sctrnn_ros.data.channels import nearest
from sctrnn_ros.robot.faults import Cause, Fault
from sctrnn_ros.robot.sensor import Sensor

OUTSIDE_FOR = 0.7
"""Seconds that a value may be outside the taught region, as the head is at the end of a search."""
TO_START = 0.8
"""The share of the margin that a start may use, so that one at the edge is not held at once."""


class Needs:
    """What one plan has to be told, and which values of it were taught.

    Attributes:
        joints: Those that it drives or senses.
        things: The sensors that it reads, by name, each with the channels that it reads of it.
        hideable: The names of those that may go unseen.
        margins: How far each task parameter may be outside what was taught.
        frames: The frame that each was taught in, where that is known.
    """

    def __init__(self, plan: Plan, sensors: Mapping[str, Sensor], *, region_margin: float) -> None:
        self.things: dict[str, set[str]] = {}
        for name, sensor in sensors.items():
            if channels := {*sensor.channels(name), *sensor.gaze}.intersection(plan.sensed):
                self.things[name] = channels
        self.hideable = {name for name, read in self.things.items() if read <= plan.hideable}
        others = {each for name in self.things for each in sensors[name].channels(name)}
        lengths = {each for name in self.things for each in sensors[name].lengths(name)}
        self.joints = [name for name in (*plan.joints, *plan.sensed) if name not in others]
        self.frames: dict[str, str] = json.loads(plan.setup.get("frames") or "{}")
        self._region, self._kinds = plan.region, plan.kinds
        self.margins: dict[str, float] = {}
        if plan.region:
            for name, span in zip(plan.region.channels, np.ptp(plan.region.places, 0), strict=True):
                radian = LEVER if name in lengths else 1.0  # The span serves for unknown units.
                self.margins[name] = max(region_margin * max(radian, span), 1e-9)

    def outside(self, known: Mapping[str, float], *, margins: float) -> Fault | None:
        """Return a fault if the values lie so many margins outside the taught region."""
        region = self._region
        if not (region and known.keys() & set(region.channels)):
            return None
        row = np.array([known.get(name, math.nan) for name in region.channels])
        row = nearest(row, region.places[0], region.channels, self._kinds)
        measured = {name: x for name, x in zip(region.channels, row, strict=True) if name in known}
        offsets = region.offset(measured, margins=self.margins)
        excess = {name: abs(offset) / self.margins[name] for name, offset in offsets.items()}
        if math.hypot(*excess.values()) <= margins:
            return None
        name = max(excess, key=excess.__getitem__)
        return Fault(
            Cause.OUTSIDE,
            f"{name} is {measured[name]:.3f}, and {measured[name] - offsets[name]:.3f} at the "
            "nearest taught place. Move what is sensed back among the taught places, or teach "
            "this one too.",
        )


class Watchdog:
    """Collects readings and lists the faults they show. Times are seconds on the caller's clock.

    Attributes:
        joints: The joint states.
        sensed: The other things that some plan needs, by name.
    """

    def __init__(self, sensors: Mapping[str, Sensor], *, joint_timeout: float) -> None:
        self.sensed = {name: Sensed(name, sensor) for name, sensor in sensors.items()}
        self.joints = JointStates(timeout=joint_timeout)
        self._outside_since = math.inf
        self._inside: dict[str, float] = {}  # The last readings that lay in the taught region.
        self._needed_since: dict[str, float] = {}

    @property
    def measured(self) -> dict[str, float]:
        """The last plausible value of each joint and each sensed channel."""
        measured = dict(self.joints.positions)
        for each in self.sensed.values():
            measured.update(each.values)
        return measured

    def trusted(
        self, now: float, needs: Needs, told: dict[str, int] | None = None
    ) -> dict[str, float]:
        """Return what a source may be told.

        A task parameter has its last value that was taught. A thing that may be hidden is left out
        unless it is in view, and has a reading beyond the count in `told`, which is updated.
        """
        values = self.measured | self._inside
        for name in needs.hideable:
            thing = self.sensed[name]
            if not thing.is_in_view(now) or (told is not None and told.get(name) == thing.count):
                for channel in needs.things[name]:
                    values.pop(channel, None)
            if told is not None:
                told[name] = thing.count
        return values

    def forget_times(self) -> None:
        """Drop whatever was timed on a clock that has since jumped."""
        self._outside_since, self._needed_since = math.inf, {}
        self.joints.forget_times()
        for each in self.sensed.values():
            each.forget_times()

    def forget_stamps(self) -> None:
        """Accept the senders' clocks anew, as after a restart of the driver."""
        self.joints.forget_stamps()
        for each in self.sensed.values():
            each.forget_stamps()

    def read_joints(self, now: float, positions: Mapping[str, float], *, stamp: float) -> None:
        """Take a joint state."""
        self.joints.read(now, positions, stamp=stamp)
        for each in self.sensed.values():
            each.read_gaze(now, self.joints.positions)

    def faults(
        self, now: float, needs: Needs, wanted: Collection[str], *, starting: bool = False
    ) -> Iterator[Fault]:
        """Yield what is wrong. To start, what is needed must be in view and inside the region.

        `wanted` has the channels that may be hidden at other times, but not now.
        """
        yield from self.joints.faults(now, needs.joints, starting=starting)
        unseen = []
        for name, channels in needs.things.items():
            thing = self.sensed[name]
            fault = thing.frame_fault(needs.frames.get(name))
            if name not in needs.hideable:
                fault = fault or thing.fault(now, starting=starting)
            elif channels.isdisjoint(wanted):
                self._needed_since.pop(name, None)
            else:
                since = self._needed_since.setdefault(name, now)
                fault = fault or thing.fault(now, starting=starting, since=since)
            unseen += [fault] if fault else []
        yield from unseen
        measured = self.measured
        outside = None if unseen else needs.outside(measured, margins=TO_START if starting else 1)
        if not outside:
            self._outside_since = math.inf
            self._inside = {name: measured[name] for name in needs.margins if name in measured}
        elif starting or now - self._outside_since >= OUTSIDE_FOR:
            self._inside = {}
            yield outside
        else:
            self._outside_since = min(self._outside_since, now)
