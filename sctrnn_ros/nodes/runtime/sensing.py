"""A sensed thing's readings in the URDF's root frame, and the topics by which nodes share more."""

import json
import math
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import import_module
from typing import Any, NamedTuple

from geometry_msgs.msg import PointStamped, PoseStamped
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.runtime.base import BaseNode, to_seconds
from sctrnn_ros.nodes.runtime.locator import Locator
from sctrnn_ros.robot.detections import find_entry
from sctrnn_ros.robot.frames import NoJointsError, UnconnectedError, to_matrix, to_pose
from sctrnn_ros.robot.sensor import Sensor

COVERED = "tracker/covered"
"""For each image that does not show the sphere: whether the tracker takes it to be just hidden."""
STEER = "tracker/steer"
"""True lets the head move for a moment, so that it stops when the sender ends. False stops it."""
CHECKLIST = "checklist"
"""Lines of the teaching checklist that other nodes look after: a name, and a problem or nothing."""
PATIENCE = 0.5
"""Seconds that a reading waits for the joint states and transforms of its stamp."""


class Reading(NamedTuple):
    """A pose as it came: x, y, z and a quaternion in a frame, with its stamp and its arrival."""

    pose: tuple[float, ...]
    frame: str
    stamp: float
    arrival: float


class Sense:
    """Listens to one entry of a robot file, and calls back with each finite reading.

    A pose is brought into one frame, at its own stamp. One that cannot be is dropped, and
    `problem` says why. A message that names no frame is taken to be in that frame already.

    Args:
        node: The node that listens.
        name: The entry's name.
        sensor: The entry.
        locator: The node's. All its senses share it.
        on_values: Takes the channels and the stamp. With a gaze, X, Y and Z are left out while
            the joint states do not say where the camera is.
        on_missing: Is told of each image in which a tracker saw nothing, and if that is a cover.
        setup: That of a model which is to be fed. It gets the frame that it was taught in.

    Attributes:
        frame: The frame of the last values: the URDF's root, or with no URDF the first reading's.
        source_frame: The frame in which that reading came.
        problem: Why the last reading was dropped, with the cure, or nothing.
    """

    def __init__(
        self,
        node: BaseNode,
        name: str,
        sensor: Sensor,
        locator: Locator,
        *,
        on_values: Callable[[dict[str, float], float], None],
        on_missing: Callable[[bool], None] | None = None,
        setup: Mapping[str, str] | None = None,
    ) -> None:
        self._node, self._name, self._sensor, self._locator = node, name, sensor, locator
        self._channels, self._on_values = sensor.channels(name), on_values
        self.frame = self.source_frame = self.problem = ""
        setup = setup or {}
        self._taught_in: str = json.loads(setup.get("frames", "{}")).get(name, "")
        # Bags that note no frames hold what came on the topic, in whatever frame that was.
        self._as_it_comes = "robot" in setup and "frames" not in setup and bool(sensor.topic)
        self._waiting: deque[Reading] = deque()
        self._first_frame: str | None = None
        self._last_stamp = math.nan
        locator.on_news.append(self._deliver)
        if sensor.frame:
            locator.hear_tf()
            locator.on_news.append(self._on_tf)
            node.every(0.1, self._on_tick)
        else:
            kind, topic = _message_type(sensor), sensor.topic_of(name)
            node.create_subscription(kind, topic, self._on_message, qos_profile_sensor_data)
        if sensor.gaze and not self._as_it_comes:
            locator.hear_joints()
        if sensor.gaze and on_missing:
            node.create_subscription(Bool, COVERED, lambda covered: on_missing(covered.data), 10)

    def _on_message(self, message: Any) -> None:
        if isinstance(message, JointState):
            positions = dict(zip(message.name, message.position, strict=False))
            values = {name: positions.get(name, math.nan) for name in self._channels}
            if all(map(math.isfinite, values.values())):
                self._on_values(values, to_seconds(message.header.stamp))
        elif isinstance(message, PointStamped):
            self._take(message.header, message.point, None)
        elif isinstance(message, PoseStamped):
            self._take(message.header, message.pose.position, message.pose.orientation)
        elif self._sensor.id is not None and (entry := find_entry(message, self._sensor.id)):
            header, pose = entry
            self._take(header, pose.position, pose.orientation)

    def _take(self, header: Any, point: Any, turn: Any) -> None:
        quaternion = (0.0, 0.0, 0.0, 1.0) if turn is None else (turn.x, turn.y, turn.z, turn.w)
        pose = (point.x, point.y, point.z, *quaternion)
        if not (math.hypot(*pose) < 1e30 and math.hypot(*quaternion) > 1e-6):
            return
        frame = header.frame_id.lstrip("/")
        reading = Reading(pose, frame, to_seconds(header.stamp), self._node.now())
        if self._sensor.gaze:
            self._gaze_at(reading)
        else:
            self._waiting.append(reading)
            self._deliver()

    def _on_tf(self) -> None:
        """Take the frame's pose if it is new. Others' traffic on /tf does not make it fresh."""
        stamp = self._locator.frames.newest_stamp(self._sensor.frame)
        if stamp is not None and stamp != self._last_stamp:
            self._last_stamp = stamp
            self._take_frame(stamp)

    def _on_tick(self) -> None:
        """A static frame, or a link of the robot, is always fresh."""
        frames, frame = self._locator.frames, self._sensor.frame
        is_known = frames.graph.parent(frame) or (frames.links and frame in frames.links.names)
        if is_known and frames.newest_stamp(frame) is None:
            self._take_frame(self._node.now())

    def _take_frame(self, stamp: float) -> None:
        origin = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0)
        self._waiting.append(Reading(origin, self._sensor.frame, stamp, self._node.now()))
        self._deliver()

    def _gaze_at(self, reading: Reading) -> None:
        """Give the distance at once, without waiting for a later joint state."""
        values = [math.hypot(*reading.pose[:3])]
        if reading.frame and self._locator.root and not self._as_it_comes:
            with suppress(SctrnnError):
                values += self._bring(reading, self._locator.root, slack=PATIENCE)[:3]
                self.frame = self._locator.root
        self._on_values(dict(zip(self._channels, values, strict=False)), reading.stamp)

    def _deliver(self) -> None:
        while self._waiting:
            reading = self._waiting[0]
            frame = self._frame_for(reading)
            try:
                pose = self._bring(reading, frame)
            except SctrnnError as error:
                may_come = isinstance(error, NoJointsError | UnconnectedError)
                is_recent = abs(self._node.now() - reading.arrival) < PATIENCE
                if may_come and is_recent and len(self._waiting) < 100:
                    return
                self.problem = f"{self._name} comes in the frame {reading.frame}. {error}"
                self._waiting.popleft()
            else:
                self._waiting.popleft()
                self.frame, self.source_frame, self.problem = frame, reading.frame, ""
                self._on_values(dict(zip(self._channels, pose, strict=False)), reading.stamp)

    def _frame_for(self, reading: Reading) -> str:
        root = "" if self._as_it_comes else self._locator.root
        if self._first_frame is None:
            lineage = self._locator.frames.graph.lineage(reading.frame)
            self._first_frame = lineage[-1] if self._sensor.frame else reading.frame
        return self._taught_in or root or self._first_frame

    def _bring(self, reading: Reading, frame: str, *, slack: float = 0.0) -> list[float]:
        if reading.frame in ("", frame):
            return list(reading.pose)
        stamp = reading.stamp or reading.arrival
        between = self._locator.pose(reading.frame, frame, stamp, slack=slack)
        return to_pose(between @ to_matrix(reading.pose))


def _message_type(sensor: Sensor) -> type:
    for kind in (PointStamped, PoseStamped, JointState):
        if kind.__name__ == sensor.type:
            return kind
    package, *_, name = sensor.type.split("/")
    try:
        return getattr(import_module(f"{package}.msg"), name)
    except (ImportError, AttributeError, ValueError, TypeError):
        raise SctrnnError(
            f"there is no message {sensor.type}. Source the detector's workspace, and copy the "
            f"type from 'ros2 topic type {sensor.topic}'."
        ) from None
