"""What is measured and sensed, and whether the arm may move on the strength of it."""

import json
import math
from collections.abc import Iterator, Mapping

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
        things: The names of the sensors that it reads.
        frames: The frame that each was taught in, where that is known.
    """

    def __init__(self, plan: Plan, sensors: Mapping[str, Sensor], *, region_margin: float) -> None:
        self.things = [
            name
            for name, sensor in sensors.items()
            if not {*sensor.channels(name), *sensor.gaze}.isdisjoint(plan.sensed)
        ]
        others = {each for name in self.things for each in sensors[name].channels(name)}
        lengths = {each for name in self.things for each in sensors[name].lengths(name)}
        self.joints = [name for name in (*plan.joints, *plan.sensed) if name not in others]
        self.frames: dict[str, str] = json.loads(plan.setup.get("frames") or "{}")
        self._region, self._kinds = plan.region, plan.kinds
        self._margins: dict[str, float] = {}
        if plan.region:
            for name, span in zip(plan.region.channels, np.ptp(plan.region.places, 0), strict=True):
                radian = LEVER if name in lengths else 1.0  # The span serves for unknown units.
                self._margins[name] = max(region_margin * max(radian, span), 1e-9)

    def outside(self, known: Mapping[str, float], *, margins: float) -> Fault | None:
        """Return a fault if the values lie so many margins outside the taught region."""
        region = self._region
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

    @property
    def measured(self) -> dict[str, float]:
        """The last plausible value of each joint and each sensed channel."""
        measured = dict(self.joints.positions)
        for each in self.sensed.values():
            measured.update(each.values)
        return measured

    @property
    def trusted(self) -> dict[str, float]:
        """What a source may be told: the last readings that were of a taught place."""
        return self.measured | self._inside

    def forget_times(self) -> None:
        """Drop whatever was timed on a clock that has since jumped."""
        self._outside_since = math.inf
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

    def faults(self, now: float, needs: Needs, *, starting: bool = False) -> Iterator[Fault]:
        """Yield what is wrong. To start, everything must be in view and inside the region."""
        yield from self.joints.faults(now, needs.joints, starting=starting)
        unseen = []
        for name in needs.things:
            thing = self.sensed[name]
            fault = thing.frame_fault(needs.frames.get(name)) or thing.fault(now, starting=starting)
            unseen += [fault] if fault else []
        yield from unseen
        measured = self.measured
        outside = None if unseen else needs.outside(measured, margins=TO_START if starting else 1)
        if not outside:
            self._outside_since, self._inside = math.inf, measured
        elif starting or now - self._outside_since >= OUTSIDE_FOR:
            self._inside = {}
            yield outside
        else:
            self._outside_since = min(self._outside_since, now)
