"""Recording the sensed things that are no joints, as channels of a JointState."""

import json
from collections.abc import Callable, Mapping

import numpy as np
from rosbags.typesys import Stores, get_typestore

from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.nodes.runtime.locator import Locator
from sctrnn_ros.nodes.runtime.sensing import Sense
from sctrnn_ros.robot.sensor import Sensor, gaze_joints

STATE_TYPE = "sensor_msgs/msg/JointState"


class Loss:
    """Adds up how long a demonstration went without a thing, and so holds old values of it.

    If nothing is ever heard, as in a replay, nothing is ever lost.

    Args:
        timeout: Seconds of silence after which all of that silence counts as lost.
    """

    def __init__(self, *, timeout: float) -> None:
        self._timeout = timeout
        self._found: bool | None = None
        self._since = self._total = 0.0

    def restart(self, now: float) -> None:
        """Begin a demonstration."""
        if self._found and now - self._since > self._timeout:
            self._found = False
        self._since, self._total = now, 0.0

    def hear(self, now: float, *, found: bool) -> None:
        """Note whether it is known where the thing is, which holds until the next word."""
        self._total = self.seconds(now)
        self._found, self._since = found, now

    def seconds(self, now: float) -> float:
        """Return the time lost since `restart`."""
        elapsed = max(now - self._since, 0.0)
        is_lost = self._found is not None and (not self._found or elapsed > self._timeout)
        return self._total + elapsed if is_lost else self._total


class SensedLog:
    """Passes each reading to `write`, serialised and with its arrival in nanoseconds.

    An object that is hidden leaves a gap. What a tracker or a task parameter loses is flagged
    instead, because the demonstration then holds wrong values.
    """

    def __init__(
        self,
        node: BaseNode,
        sensors: Mapping[str, Sensor],
        locator: Locator,
        *,
        write: Callable[[int, bytes], None],
    ) -> None:
        self._node, self._sensors, self._write = node, sensors, write
        self._typestore = get_typestore(Stores.ROS2_HUMBLE)
        self._latest: dict[str, tuple[float, dict[str, float]]] = {}
        self._stored: dict[str, str] = {}  # The frame of each thing that this bag holds.
        self._losses: dict[str, Loss] = {}
        self._senses = {name: self._follow(name, locator) for name in sensors}

    def restart(self) -> None:
        """Begin a demonstration with the last values, except of objects that are now hidden."""
        now = self._node.now()
        self._stored = {}
        for loss in self._losses.values():
            loss.restart(now)
        for name, (made_at, values) in self._latest.items():
            if name in self._losses or abs(now - made_at) <= self._sensors[name].timeout:
                self._store(name, values, made_at if name not in self._losses else now)

    def transformed(self) -> list[str]:
        """Return the objects that come in another frame than they are stored in."""
        senses = self._senses.items()
        return [name for name, each in senses if each.source_frame not in ("", each.frame)]

    def notes(self) -> dict[str, str]:
        """Return the bag's notes: what was sensed, in which frames, and a flag if any was lost."""
        sensed = list(gaze_joints(self._sensors))
        flags = []
        for name, sensor in self._sensors.items():
            if name in self._stored:  # A gaze and the distance say all that X, Y and Z do.
                sensed += sensor.channels(name)[: 1 if sensor.gaze else None]
            if name not in self._losses and name not in self._stored:
                flags.append(f"never saw the {name.lower()}")
            elif name in self._losses and (lost := self._losses[name].seconds(self._node.now())):
                flags.append(f"lost the {name.lower()} for {lost:.1f} s")
        frames = {name: frame for name, frame in sorted(self._stored.items()) if frame}
        notes = {"sensed": ",".join(sensed), "note": " and ".join(flags)}
        notes["frames"] = json.dumps(frames) if frames else ""
        return {key: value for key, value in notes.items() if value}

    def _follow(self, name: str, locator: Locator) -> Sense:
        sensor, now = self._sensors[name], self._node.now
        loss = Loss(timeout=sensor.timeout)
        if sensor.gaze or sensor.names:
            self._losses[name] = loss
        if sensor.names:
            loss.hear(now(), found=False)

        def on_values(values: dict[str, float], stamp: float) -> None:
            loss.hear(now(), found=True)
            on_our_clock = 0 <= now() - stamp <= sensor.timeout
            made_at = stamp if on_our_clock and name not in self._losses else now()
            self._latest[name] = made_at, values
            self._store(name, values, made_at)

        def on_missing(covered: bool) -> None:
            loss.hear(now(), found=covered)

        return Sense(self._node, name, sensor, locator, on_values=on_values, on_missing=on_missing)

    def _store(self, name: str, values: Mapping[str, float], made_at: float) -> None:
        """Serialise with rosbags, as rclpy leaves spare bytes that strict readers refuse."""
        frame = self._senses[name].frame
        if self._stored.get(name, "") not in ("", frame):
            return  # The URDF came in the middle of this demonstration.
        self._stored[name] = frame
        types, none = self._typestore.types, np.empty(0)
        stamp = types["builtin_interfaces/msg/Time"](*divmod(round(made_at * 1e9), 10**9))
        header = types["std_msgs/msg/Header"](stamp, frame)
        state = types[STATE_TYPE](header, list(values), np.array([*values.values()]), none, none)
        message = bytes(self._typestore.serialize_cdr(state, STATE_TYPE))
        self._write(self._node.get_clock().now().nanoseconds, message)
