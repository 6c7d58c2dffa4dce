"""Decoding joint states and commands into one stream for each publisher."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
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
NAOQI_COMMAND_FIELDS = """
std_msgs/Header header
string[] joint_names
float32[] joint_angles
float32 speed
uint8 relative
"""
SENSED_TOPIC = "/recorder/sensed"
SPARE_BYTES = range(0, 20, 4)


@dataclass(frozen=True, kw_only=True, eq=False)
class JointStream:
    """The messages that name one set of joints, which in practice is one publisher's.

    Attributes:
        channels: The joints, in the order of the first message.
        positions: Shape (messages, channels), in written order. May hold NaN.
        stamps: Shape (messages,): each header's time in nanoseconds.
        arrivals: Shape (messages,): when the recorder got each, in nanoseconds.
        held: Whether these are commands or sensed things, which stand until the next.
    """

    channels: tuple[str, ...]
    positions: np.ndarray
    stamps: np.ndarray
    arrivals: np.ndarray
    held: bool


def decode(messages: Sequence[StoredMessage]) -> tuple[list[JointStream], list[str]]:
    """Return the streams among the messages, and a note if any message had to be skipped."""
    orders: dict[tuple[frozenset[str], str, bool], list[str]] = {}
    positions: dict[object, array] = defaultdict(lambda: array("d"))
    times: dict[object, array] = defaultdict(lambda: array("q"))
    skipped = 0
    for stored in messages:
        stamp, angles = _read(stored)
        if not angles or stored.arrival >= 2**63:
            skipped += 1
            continue
        suffix = "" if stored.type == JOINT_STATE else COMMAND_SUFFIX
        key = (frozenset(angles), suffix, bool(suffix) or stored.topic == SENSED_TOPIC)
        positions[key].extend([angles[name] for name in orders.setdefault(key, list(angles))])
        times[key].extend((stamp, stored.arrival))
    streams = [
        JointStream(
            channels=tuple(name + key[1] for name in names),
            positions=_plausible(np.asarray(positions[key])).reshape(-1, len(names)),
            stamps=np.asarray(times[key])[0::2],
            arrivals=np.asarray(times[key])[1::2],
            held=key[2],
        )
        for key, names in orders.items()
    ]
    note = f"Skipped {skipped} message(s) that are damaged or lack one position for each name."
    return streams, [note] if skipped else []


def _plausible(positions: np.ndarray) -> np.ndarray:
    """Some drivers mark a failed reading with the largest float rather than with NaN."""
    return np.where(np.abs(positions) <= LARGEST_VALUE, positions, np.nan)


def _read(stored: StoredMessage) -> tuple[int, dict[str, float]]:
    """Return a message's stamp and its position for each joint: none if they cannot be told."""
    if (message := _deserialize(stored)) is None:
        return 0, {}
    if stored.type == JOINT_STATE:
        names, angles = message.name, message.position
    elif stored.type == TRAJECTORY and len(message.points) == 1:
        names, angles = message.joint_names, message.points[0].positions
    elif stored.type == NAOQI_COMMAND and not message.relative:
        names, angles = message.joint_names, message.joint_angles
    else:
        return 0, {}
    if not len(set(names)) == len(names) == len(angles):
        return 0, {}
    stamp = message.header.stamp
    return stamp.sec * 10**9 + stamp.nanosec, dict(zip(names, angles.tolist(), strict=True))


def _deserialize(stored: StoredMessage) -> Any:
    """Rclpy's `serialize_message` leaves spare bytes for empty arrays, which `rosbags` refuses."""
    store = _typestore(is_ros1=stored.is_ros1)
    deserialize = store.deserialize_ros1 if stored.is_ros1 else store.deserialize_cdr
    for spare in SPARE_BYTES:
        with suppress(SerdeError):
            return deserialize(stored.data[: len(stored.data) - spare], stored.type)
    return None


@cache
def _typestore(*, is_ros1: bool) -> Typestore:
    store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_HUMBLE)
    store.register(get_types_from_msg(NAOQI_COMMAND_FIELDS, NAOQI_COMMAND))
    return store
