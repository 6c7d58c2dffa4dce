"""Recording the sensed things that are no joints, as channels of a JointState."""

from collections.abc import Callable, Mapping

import numpy as np
from rosbags.typesys import Stores, get_typestore

from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.nodes.runtime.sensing import subscribe
from sctrnn_ros.robot.sensor import Sensor, gaze_joints
from sctrnn_ros.robot.teaching.loss import Loss

STATE_TYPE = "sensor_msgs/msg/JointState"


class SensedLog:
    """Passes each sensor's values to `write`, serialised and with the time in nanoseconds."""

    def __init__(
        self, node: BaseNode, sensors: Mapping[str, Sensor], *, write: Callable[[int, bytes], None]
    ) -> None:
        self._node, self._write, self._gaze = node, write, gaze_joints(sensors)
        self._typestore = get_typestore(Stores.ROS2_HUMBLE)
        self._latest: dict[str, dict[str, float]] = {}
        self._losses = {name: self._follow(name, sensor) for name, sensor in sensors.items()}

    def restart(self) -> None:
        """Begin a demonstration with the last known values."""
        for loss in self._losses.values():
            loss.restart(self._node.now())
        for values in self._latest.values():
            self._store(values)

    def notes(self) -> dict[str, str]:
        """Return the bag's notes: which channels were sensed, and a flag if something was lost."""
        sensed = [*self._gaze, *(name for values in self._latest.values() for name in values)]
        losses = " and ".join(
            f"the {name.lower()} for {lost:.1f} s"
            for name, loss in self._losses.items()
            if (lost := loss.seconds(self._node.now()))
        )
        notes = {"sensed": ",".join(sensed), "note": losses and f"lost {losses}"}
        return {key: value for key, value in notes.items() if value}

    def _follow(self, name: str, sensor: Sensor) -> Loss:
        loss, now = Loss(timeout=sensor.timeout), self._node.now
        if not sensor.gaze:
            loss.hear(now(), found=False)

        def on_values(values: dict[str, float], _: float) -> None:
            loss.hear(now(), found=True)
            self._latest[name] = values
            self._store(values)

        def on_missing(covered: bool) -> None:
            loss.hear(now(), found=covered)

        subscribe(self._node, name, sensor, on_values=on_values, on_missing=on_missing)
        return loss

    def _store(self, values: Mapping[str, float]) -> None:
        """Serialise with rosbags, as rclpy leaves spare bytes that strict readers refuse."""
        types, none, now = self._typestore.types, np.empty(0), self._node.get_clock().now()
        stamp = types["builtin_interfaces/msg/Time"](*now.seconds_nanoseconds())
        header = types["std_msgs/msg/Header"](stamp, "")
        state = types[STATE_TYPE](header, list(values), np.array([*values.values()]), none, none)
        self._write(now.nanoseconds, bytes(self._typestore.serialize_cdr(state, STATE_TYPE)))
