"""Writing a standard rosbag2 that can be read at every moment, not only once it is closed.

The storage is SQLite with metadata version 8, the one form that `ros2 bag` of both Humble and
Jazzy opens with no extra plug-in. The `rosbags` library lays out an empty, complete bag. Messages
are then appended in transactions, and metadata.yaml is replaced after each.
"""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import yaml
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from sctrnn_ros.data.formats.bag_folder import METADATA_ROOT
from sctrnn_ros.files import write_atomically

_TYPESTORE = get_typestore(Stores.ROS2_HUMBLE)
COMMAND_TYPE = "trajectory_msgs/msg/JointTrajectory"


class BagWriter:
    """A bag being recorded. Whatever was committed survives a kill, a power cut or a full disk.

    Args:
        path: An empty folder, which becomes the bag.
        topics: The message type of each topic, such as `sensor_msgs/msg/JointState`.
        custom_data: Pairs to keep in the metadata. Changes to the attribute reach the next commit.
    """

    def __init__(
        self, path: Path, *, topics: Mapping[str, str], custom_data: Mapping[str, str]
    ) -> None:
        self.path = path
        self.custom_data = dict(custom_data)
        self.counts = dict.fromkeys(topics, 0)
        self._pending: list[tuple[str, int, bytes]] = []
        with _as_os_error(path):
            storage, self._metadata = _empty_bag(path.name, topics, custom_data)
            storage_path = path / self._metadata["relative_file_paths"][0]
            write_atomically(storage_path, storage)
            self._database = sqlite3.connect(storage_path)
            self._topic_ids = dict(self._database.execute("SELECT name, id FROM topics"))
            self._write_metadata()

    def write(self, topic: str, nanoseconds: int, message: bytes) -> None:
        """Queue a CDR-serialised message for the next commit."""
        self._pending.append((topic, nanoseconds, message))

    def commit(self) -> None:
        """Put the queued messages on the disk, all of them or none.

        Raises:
            OSError: The disk refused them. The bag stays as the last commit left it.
        """
        pending, self._pending = self._pending, []
        rows = [(self._topic_ids[topic], stamp, message) for topic, stamp, message in pending]
        with _as_os_error(self.path):
            with self._database:
                self._database.executemany(
                    "INSERT INTO messages (topic_id, timestamp, data) VALUES (?, ?, ?)", rows
                )
            for topic, _, _ in pending:
                self.counts[topic] += 1
            self._write_metadata()

    def close(self) -> None:
        """Let go of the storage file. What was not committed is dropped."""
        self._database.close()

    def _write_metadata(self) -> None:
        first, last = self._database.execute(
            "SELECT (SELECT min(timestamp) FROM messages), (SELECT max(timestamp) FROM messages)"
        ).fetchone()
        for section in (self._metadata, *self._metadata["files"]):
            section["starting_time"] = {"nanoseconds_since_epoch": first or 0}
            section["duration"] = {"nanoseconds": (last or 0) - (first or 0)}
            section["message_count"] = sum(self.counts.values())
        for entry in self._metadata["topics_with_message_count"]:
            entry["message_count"] = self.counts[entry["topic_metadata"]["name"]]
        self._metadata["custom_data"] = self.custom_data
        text = yaml.dump({METADATA_ROOT: self._metadata}, Dumper=yaml.CSafeDumper)
        write_atomically(self.path / "metadata.yaml", text.encode())


def serialise_command(names: Sequence[str], angles: Sequence[float], nanoseconds: int) -> bytes:
    """Return target angles as a CDR-serialised JointTrajectory of one point.

    rclpy's own serialiser leaves spare bytes after this type, which strict readers refuse.
    """
    types, none = _TYPESTORE.types, np.empty(0)
    stamp = types["builtin_interfaces/msg/Time"](*divmod(nanoseconds, 10**9))
    at_once = types["builtin_interfaces/msg/Duration"](0, 0)
    point = types[f"{COMMAND_TYPE}Point"](np.array(angles, float), none, none, none, at_once)
    command = types[COMMAND_TYPE](types["std_msgs/msg/Header"](stamp, ""), list(names), [point])
    return bytes(_TYPESTORE.serialize_cdr(command, COMMAND_TYPE))


@contextmanager
def _as_os_error(path: Path) -> Iterator[None]:
    """Have a failing disk raise the same error whether SQLite or Python met it."""
    try:
        yield
    except sqlite3.Error as error:
        raise OSError(None, str(error), str(path)) from error


def _empty_bag(
    name: str, topics: Mapping[str, str], custom_data: Mapping[str, str]
) -> tuple[bytes, dict]:
    """Return the storage file and the metadata of a bag with these topics and no messages."""
    with TemporaryDirectory() as scratch:
        draft = Path(scratch, name)
        with Writer(draft, version=8) as writer:
            for key, value in custom_data.items():
                writer.set_custom_data(key, value)
            for topic, message_type in topics.items():
                writer.add_connection(topic, message_type, typestore=_TYPESTORE)
        metadata = yaml.safe_load((draft / "metadata.yaml").read_bytes())[METADATA_ROOT]
        return (draft / metadata["relative_file_paths"][0]).read_bytes(), metadata
