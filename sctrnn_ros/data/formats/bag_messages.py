"""Decoding joint states and commands into one stream for each publisher."""

import struct
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from sctrnn_ros.data.formats.bag_storage import StoredMessage
from sctrnn_ros.data.recording import COMMAND_SUFFIX, LARGEST_VALUE

JOINT_STATE = "sensor_msgs/msg/JointState"
TRAJECTORY = "trajectory_msgs/msg/JointTrajectory"
NAOQI_COMMAND = "naoqi_bridge_msgs/msg/JointAnglesWithSpeed"
SENSED_TOPIC = "/recorder/sensed"


@dataclass(frozen=True, kw_only=True, eq=False)
class JointStream:
    """The messages that name one set of joints, which in practice is one publisher's.

    Attributes:
        topic: Where they were published.
        channels: The joints, in the order of the first message.
        positions: Shape (messages, channels), in written order. May hold NaN.
        stamps: Shape (messages,): each header's time in nanoseconds.
        arrivals: Shape (messages,): when the recorder got each, in nanoseconds.
        held: Whether these are commands or sensed things, which stand until the next.
    """

    topic: str
    channels: tuple[str, ...]
    positions: np.ndarray
    stamps: np.ndarray
    arrivals: np.ndarray
    held: bool


@dataclass
class _Buffer:
    """A stream while it is being read. Stamps are packed as two integers, positions as doubles."""

    names: list[str]
    stamps: bytearray = field(default_factory=bytearray)
    positions: bytearray = field(default_factory=bytearray)
    arrivals: array = field(default_factory=lambda: array("Q"))


def decode(messages: Iterable[StoredMessage]) -> tuple[list[JointStream], Counter[str]]:
    """Return the streams among the messages, and how many were skipped on each topic.

    A publisher's messages are alike from the stamp up to the positions. The library decodes the
    first, and from those that are like it the stamp and the positions are copied.
    """
    buffers: dict[tuple[str, str, frozenset[str]], _Buffer] = {}
    known: dict[tuple[str, int], list[tuple[bytes, int, int, _Buffer]]] = defaultdict(list)
    skipped: Counter[str] = Counter()
    for stored in messages:
        topic, type_name, arrival, data, _ = stored
        if not 0 <= arrival < 2**63:
            skipped[topic] += 1
            continue
        layouts = known[topic, len(data)]
        for between, first, end, buffer in layouts:
            if data[12:first] == between:
                buffer.stamps += data[4:12]
                buffer.positions += data[first:end]
                buffer.arrivals.append(arrival)
                break
        else:
            stamp, names, angles = _read(stored)
            if not names:
                skipped[topic] += 1
                continue
            suffix = "" if type_name == JOINT_STATE else COMMAND_SUFFIX
            buffer = buffers.setdefault((topic, suffix, frozenset(names)), _Buffer(names))
            by_name = dict(zip(names, angles.tolist(), strict=True))
            packed = struct.pack(f"<{len(names)}d", *map(by_name.get, buffer.names))
            buffer.stamps += stamp
            buffer.positions += packed
            buffer.arrivals.append(arrival)
            # The library's array is a view of the message, which tells where the positions are.
            first = angles.ctypes.data - np.frombuffer(data, np.uint8).ctypes.data
            is_plain = names == buffer.names and data[4:12] == stamp and not suffix
            if (
                is_plain
                and len(layouts) < 16
                and first > 12
                and data[first:][: len(packed)] == packed
            ):
                layouts.append((bytes(data[12:first]), first, first + len(packed), buffer))
    return [_stream(topic, suffix, x) for (topic, suffix, _), x in buffers.items()], skipped


def deserialize(stored: StoredMessage) -> Any:
    """Return a message's fields, or None if it is damaged.

    Rclpy's `serialize_message` leaves spare bytes for empty arrays, which `rosbags` refuses.
    """
    store = _typestore(is_ros1=stored.is_ros1)
    read = store.deserialize_ros1 if stored.is_ros1 else store.deserialize_cdr
    for spare in range(0, 20, 4):
        with suppress(SerdeError):
            return read(memoryview(stored.data)[: len(stored.data) - spare], stored.type)
    return None


def _stream(topic: str, suffix: str, buffer: _Buffer) -> JointStream:
    """Some drivers mark a failed reading with the largest float rather than with NaN."""
    positions = np.frombuffer(buffer.positions, "<f8").reshape(-1, len(buffer.names))
    positions[(positions > LARGEST_VALUE) | (positions < -LARGEST_VALUE)] = np.nan
    stamps = np.frombuffer(buffer.stamps, [("sec", "<i4"), ("nanosec", "<u4")])
    return JointStream(
        topic=topic,
        channels=tuple(name + suffix for name in buffer.names),
        positions=positions,
        stamps=stamps["sec"].astype(np.int64) * 10**9 + stamps["nanosec"],
        arrivals=np.frombuffer(buffer.arrivals, np.int64),
        held=bool(suffix) or topic == SENSED_TOPIC,
    )


def _read(stored: StoredMessage) -> tuple[bytes, list[str], np.ndarray]:
    """Return a message's packed stamp, its joints and their positions, or no joints."""
    nothing: tuple[bytes, list[str], np.ndarray] = b"", [], np.empty(0)
    if (message := deserialize(stored)) is None:
        return nothing
    if stored.type == JOINT_STATE:
        names, angles = message.name, message.position
    elif stored.type == TRAJECTORY and len(message.points) == 1:
        names, angles = message.joint_names, message.points[0].positions
    elif stored.type == NAOQI_COMMAND and not message.relative:
        names, angles = message.joint_names, message.joint_angles
    else:
        return nothing
    if not len(set(names)) == len(names) == len(angles):
        return nothing
    stamp = message.header.stamp
    return struct.pack("<II", stamp.sec % 2**32, stamp.nanosec % 2**32), names, angles


@cache
def _typestore(*, is_ros1: bool) -> Typestore:
    store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_HUMBLE)
    transforms = "geometry_msgs/TransformStamped[] transforms"
    definitions = {
        NAOQI_COMMAND: "std_msgs/Header header\nstring[] joint_names\nfloat32[] joint_angles\n"
        "float32 speed\nuint8 relative",
        "tf/msg/tfMessage": transforms,
        "tf2_msgs/msg/TFMessage": transforms,
    }
    for name in definitions.keys() - store.types.keys():
        store.register(get_types_from_msg(definitions[name], name))
    return store
