"""Small bags with chosen oddities."""

import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

ROS1, ROS2 = get_typestore(Stores.ROS1_NOETIC), get_typestore(Stores.ROS2_HUMBLE)
JOINT_STATE = "sensor_msgs/msg/JointState"
EPOCH = 1_700_000_000


class Bags:
    """Writes messages, given as dictionaries, as bags. The motion is a = sin t, b = cos t."""

    def __init__(self, folder):
        self.folder = folder

    @staticmethod
    def truth(times):
        return np.column_stack([np.sin(times), np.cos(times)])

    @classmethod
    def motion(cls, times=None, *, names="ab", topic="/joint_states"):
        times = np.arange(201) / 50 if times is None else times
        return [
            {
                "topic": topic,
                "stamp": EPOCH + time,
                "arrival": EPOCH + time + 0.002,
                "joints": {name: pose["ab".index(name)] for name in names},
            }
            for time, pose in zip(times, cls.truth(times), strict=True)
        ]

    @staticmethod
    def header(store, seconds):
        sec, nanosec = divmod(round(seconds * 1e6) * 1000, 10**9)
        stamp = store.types["builtin_interfaces/msg/Time"](sec=sec, nanosec=nanosec)
        sequence = {"seq": 0} if store is ROS1 else {}
        return store.types["std_msgs/msg/Header"](stamp=stamp, frame_id="", **sequence)

    @classmethod
    def command(cls, time, **joints):
        kind, types = "trajectory_msgs/msg/JointTrajectory", ROS2.types
        point = types[f"{kind}Point"](
            np.array(list(joints.values())),
            *[np.empty(0)] * 3,
            types["builtin_interfaces/msg/Duration"](0, 0),
        )
        message = types[kind](cls.header(ROS2, EPOCH + time), list(joints), [point])
        data = ROS2.serialize_cdr(message, kind)
        return {"topic": "/joint_commands", "type": kind, "arrival": EPOCH + time, "data": data}

    def write(self, messages, name="bag", *, storage="sqlite3", compression=None, setup=None):
        path = self.folder / name
        if storage == "ros1":
            path = path.with_suffix(".bag")
            store, serialize, writer = ROS1, ROS1.serialize_ros1, rosbag1.Writer(path)
        else:
            plugin = rosbag2.StoragePlugin[storage.upper()]
            store, serialize = ROS2, ROS2.serialize_cdr
            writer = rosbag2.Writer(path, version=9, storage_plugin=plugin)
            if compression:
                mode = rosbag2.CompressionMode[compression.upper()]
                writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
        with writer:
            for key, value in (setup or {}).items():
                writer.set_custom_data(key, value)
            connections = {}
            for message in messages:
                topic, kind = message["topic"], message.get("type", JOINT_STATE)
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=store)
                data = message.get("data") or serialize(self._state(store, message), kind)
                writer.write(connections[topic], round(message["arrival"] * 1e6) * 1000, data)
        return path

    def _state(self, store, message):
        return store.types[JOINT_STATE](
            header=self.header(store, message["stamp"]),
            name=list(message["joints"]),
            position=np.array(message.get("position", list(message["joints"].values())), float),
            velocity=np.full(5, np.nan),
            effort=np.empty(0),
        )


@pytest.fixture
def bags(tmp_path):
    return Bags(tmp_path)
