import sqlite3
from contextlib import closing

import pytest
import yaml
from rosbags.rosbag2 import Reader

from sctrnn_ros.data.formats.bag_writer import BagWriter


@pytest.fixture
def bag(tmp_path):
    topics = {"/joint_states": "sensor_msgs/msg/JointState"}
    with closing(BagWriter(tmp_path, topics=topics, custom_data={"robot": "nao"})) as bag:
        bag.write("/joint_states", 10, b"first")
        bag.write("/joint_states", 35, b"second")
        bag.commit()
        yield bag


def test_an_open_bag_reads_up_to_its_last_commit(bag):
    bag.write("/joint_states", 50, b"not yet")
    with Reader(bag.path) as reader:
        assert [message[1:] for message in reader.messages()] == [(10, b"first"), (35, b"second")]
        assert (reader.start_time, reader.message_count) == (10, 2)


def test_the_metadata_has_every_field_that_humble_and_jazzy_decode(bag):
    """After rosbag2_storage: metadata_io.cpp in Humble, yaml.hpp in Jazzy."""
    (info,) = yaml.safe_load((bag.path / "metadata.yaml").read_text()).values()
    assert (info["version"], info["storage_identifier"]) == (8, "sqlite3")
    span = {
        "starting_time": {"nanoseconds_since_epoch": 10},
        "duration": {"nanoseconds": 25},
        "message_count": 2,
    }
    assert span.items() <= info.items()
    assert info["files"] == [{"path": path, **span} for path in info["relative_file_paths"]]
    assert info["custom_data"] == {"robot": "nao"}
    assert info["compression_format"] == info["compression_mode"] == ""
    assert isinstance(info["ros_distro"], str)
    (topic,) = info["topics_with_message_count"]
    assert topic["message_count"] == 2
    # Humble takes the profiles as a string only, where version 9 has a list.
    assert topic["topic_metadata"]["offered_qos_profiles"] == ""
    assert topic["topic_metadata"]["type_description_hash"].startswith("RIHS01_")


def test_the_storage_has_every_column_that_humble_and_jazzy_select(bag):
    """After sqlite_storage.cpp in both."""
    (storage,) = bag.path.glob("*.db3")
    with closing(sqlite3.connect(storage)) as database:
        for query in (
            "SELECT schema_version, ros_distro FROM schema",
            "SELECT metadata_version, metadata FROM metadata",
            "SELECT topic_type, encoding, encoded_message_definition FROM message_definitions",
            "SELECT data, timestamp, name, type, serialization_format, offered_qos_profiles, "
            "type_description_hash FROM messages JOIN topics ON messages.topic_id = topics.id",
        ):
            assert database.execute(query).fetchall()
