"""Serialised messages from one storage file, in the order in which they were written.

Files are read directly because metadata.yaml may be missing or wrong, and in written order because
sorting by time would shuffle the two sides of a clock jump together. Messages of other types are
never kept, so camera images cost no memory.
"""

import shutil
import sqlite3
import struct
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

import zstandard
from mcap.exceptions import EndOfFile
from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader
from rosbags import rosbag1

from sctrnn_ros.errors import SctrnnError


class StoredMessage(NamedTuple):
    """A message, the time at which the recorder got it (ns), and its ROS 2 type name."""

    topic: str
    type: str
    arrival: int
    data: bytes
    is_ros1: bool = False


class CutShortError(Exception):
    """The file ends early. The messages before the cut were whole."""


def stored_messages(path: Path, types: Collection[str]) -> Iterator[StoredMessage]:
    """Yield the messages of the given types from a .db3, .mcap or ROS 1 file, compressed or not."""
    kind = Path(path.name.lower().removesuffix(".zstd")).suffix
    read, cure = {
        ".db3": (_sqlite_messages, "rescue it with sqlite3's '.recover'"),
        ".mcap": (_mcap_messages, "rescue it with 'mcap recover'"),
    }.get(kind, (_ros1_messages, "rescue it with 'rosbag reindex'"))
    try:
        for message in read(path, types):
            if not message.is_ros1 and message.data.startswith(zstandard.FRAME_HEADER):
                unpacked = zstandard.ZstdDecompressor().stream_reader(message.data)
                message = message._replace(data=unpacked.read(1_000_000))
            yield message
    except (CutShortError, PermissionError, FileNotFoundError):
        raise
    except Exception as error:  # The libraries may raise anything on a damaged file.
        cause = " ".join(str(error).split()).rstrip(".")[:80] or type(error).__name__
        raise SctrnnError(
            f"{path} is truncated, damaged or not a bag ({cause}). "
            f"Copy it again, {cure}, or leave it out."
        ) from None


def _open(path: Path) -> IO[bytes]:
    return zstandard.open(path, "rb") if path.suffix == ".zstd" else path.open("rb")


def _sqlite_messages(path: Path, types: Collection[str]) -> Iterator[StoredMessage]:
    """A killed recorder leaves a journal, which SQLite must replay. It does so on a copy."""
    journals = [path.with_name(path.name + suffix) for suffix in ("-wal", "-journal")]
    journals = [journal for journal in journals if journal.exists() and journal.stat().st_size]
    with ExitStack() as stack:
        address = f"{path.resolve().as_uri()}?immutable=1"
        if journals or path.suffix == ".zstd":
            scratch = Path(stack.enter_context(TemporaryDirectory()))
            for file in (path, *journals):
                with _open(file) as original, (scratch / file.name).open("wb") as copy:
                    shutil.copyfileobj(original, copy)
            address = (scratch / path.name).as_uri()
        database = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
        (pages,), (page_size,) = (
            database.execute(f"PRAGMA {name}").fetchone() for name in ("page_count", "page_size")
        )
        if not pages:
            raise CutShortError
        if not journals and path.suffix != ".zstd" and path.stat().st_size < pages * page_size:
            raise sqlite3.DatabaseError("its last page is incomplete")
        topics = {
            topic_id: (topic, type_name)
            for topic_id, topic, type_name in database.execute("SELECT id, name, type FROM topics")
            if type_name in types
        }
        query = "SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({}) ORDER BY id"
        rows = database.execute(query.format(",".join("?" * len(topics))), list(topics))
        for topic_id, arrival, data in rows:
            yield StoredMessage(*topics[topic_id], arrival, data)


def _mcap_messages(path: Path, types: Collection[str]) -> Iterator[StoredMessage]:
    schemas: dict[int, str] = {}
    topics: dict[int, tuple[str, str]] = {}
    with _open(path) as file:
        try:
            for record in StreamReader(file, validate_crcs=True).records:
                if isinstance(record, Message) and record.channel_id in topics:
                    topic, type_name = topics[record.channel_id]
                    is_ros1 = "/msg/" not in type_name
                    yield StoredMessage(
                        topic, _ros2_name(type_name), record.log_time, record.data, is_ros1
                    )
                elif isinstance(record, Schema) and _ros2_name(record.name) in types:
                    schemas[record.id] = record.name
                elif isinstance(record, Channel) and record.schema_id in schemas:
                    topics[record.id] = (record.topic, schemas[record.schema_id])
        except (EndOfFile, struct.error):
            raise CutShortError from None


def _ros2_name(type_name: str) -> str:
    return type_name if "/msg/" in type_name else type_name.replace("/", "/msg/")


def _ros1_messages(path: Path, types: Collection[str]) -> Iterator[StoredMessage]:
    with rosbag1.Reader(path) as bag:
        connections = [each for each in bag.connections if each.msgtype in types]
        if not connections:
            return
        for each in connections:  # The library merges these indexes, so their order is its order.
            bag.indexes[each.id].sort(key=lambda entry: (entry.chunk_pos, entry.offset))
        for connection, arrival, data in bag.messages(connections):
            yield StoredMessage(connection.topic, connection.msgtype, arrival, data, is_ros1=True)
