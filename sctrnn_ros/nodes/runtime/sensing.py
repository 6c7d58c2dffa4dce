"""Subscribing to a sensed thing, and the topics by which nodes work with its tracker."""

import math
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import PointStamped, PoseStamped
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool

from sctrnn_ros.nodes.runtime.base import BaseNode, to_seconds
from sctrnn_ros.robot.sensor import Sensor

MESSAGES = {kind.__name__: kind for kind in (PointStamped, PoseStamped, JointState)}
COVERED = "tracker/covered"
"""For each image that does not show the sphere: whether the tracker takes it to be just hidden."""
STEER = "tracker/steer"
"""True lets the head move for a moment, so that it stops when the sender ends. False stops it."""
CHECKLIST = "checklist"
"""Lines of the teaching checklist that other nodes look after: a name, and a problem or nothing."""


def subscribe(
    node: BaseNode,
    name: str,
    sensor: Sensor,
    *,
    on_values: Callable[[dict[str, float], float], None],
    on_missing: Callable[[bool], None] | None = None,
) -> None:
    """Call back with the channels and the stamp of each message that has them all, finite.

    `on_missing` is told of each image in which a tracker saw nothing, and whether that is a cover.
    """
    channels = sensor.channels(name)

    def hear(message: Any) -> None:
        values = _values(message, sensor)
        if all(map(math.isfinite, values)):
            on_values(dict(zip(channels, values, strict=True)), to_seconds(message.header.stamp))

    node.create_subscription(MESSAGES[sensor.type], sensor.topic, hear, qos_profile_sensor_data)
    if sensor.gaze and on_missing:
        node.create_subscription(Bool, COVERED, lambda covered: on_missing(covered.data), 10)


def _values(message: Any, sensor: Sensor) -> list[float]:
    if isinstance(message, JointState):
        positions = dict(zip(message.name, message.position, strict=False))
        return [positions.get(name, math.nan) for name in sensor.names]
    point = message.point if isinstance(message, PointStamped) else message.pose.position
    if sensor.gaze:
        return [math.hypot(point.x, point.y, point.z)]
    if isinstance(message, PointStamped):
        return [point.x, point.y, point.z]
    turn = message.pose.orientation
    return [point.x, point.y, point.z, turn.x, turn.y, turn.z, turn.w]
