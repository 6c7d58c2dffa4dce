import shutil
import sqlite3
import tracemalloc
from contextlib import closing

import numpy as np
import pytest
from mcap.writer import Writer

from sctrnn_ros.data.formats import bag_messages, bag_reader
from sctrnn_ros.data.formats.bag_storage import stored_messages
from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.errors import SctrnnError

JOINT_STATE = "sensor_msgs/msg/JointState"
TIMES = np.arange(201) / 50


def assert_whole(bags, path):
    (demonstration,) = read_demonstrations([path])
    assert (demonstration.channels, demonstration.rate) == (("a", "b"), 50)
    np.testing.assert_allclose(demonstration.values, bags.truth(TIMES), atol=1e-9)
    return demonstration


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        ("sqlite3", None),
        ("sqlite3", "file"),
        ("sqlite3", "message"),
        ("mcap", None),
        ("mcap", "file"),
        ("mcap", "message"),
        ("mcap", "storage"),
        ("ros1", None),
    ],
)
def test_every_storage_gives_the_same_rows_with_or_without_metadata(bags, storage, compression):
    path = bags.write(bags.motion(), storage=storage, compression=compression)
    assert assert_whole(bags, path).notes == ()
    if path.is_dir():
        (path / "metadata.yaml").unlink()
        assert_whole(bags, path)
        assert_whole(bags, next(path.iterdir()))


@pytest.mark.parametrize("text", ["", "{[", "rosbag2_bagfile_information: {message_count: 0}"])
def test_wrong_metadata_loses_nothing(bags, text):
    path = bags.write(bags.motion())
    (path / "metadata.yaml").write_text(text)
    assert_whole(bags, path)


def test_a_path_with_characters_special_to_a_uri_is_read(bags):
    assert_whole(bags, bags.write(bags.motion()).rename(bags.folder / "take #1 100%?"))


def split(bags, parts):
    folder = bags.folder / "split"
    folder.mkdir()
    for number, part in enumerate(parts):
        bag = bags.write(part, f"part{number}", storage="mcap")
        next(bag.glob("*.mcap")).rename(folder / f"take_{number}.mcap")
    return folder


def test_a_split_bag_is_joined_in_numerical_order(bags):
    messages = bags.motion()
    assert_whole(bags, split(bags, [messages[at : at + 17] for at in range(0, 201, 17)]))


def test_separate_recordings_named_like_a_split_bag_are_not_joined(bags):
    with pytest.raises(SctrnnError, match="does not follow"):
        read_demonstrations([split(bags, [bags.motion(), bags.motion(TIMES + 60)])])


def test_a_missing_last_part_is_reported(bags):
    folder = split(bags, [bags.motion()])
    (folder / "metadata.yaml").write_text(
        "rosbag2_bagfile_information: {relative_file_paths: [take_0.mcap, take_1.mcap]}"
    )
    assert "take_1.mcap is missing" in assert_whole(bags, folder).notes[0]


@pytest.mark.parametrize("chunked", [True, False])
def test_an_mcap_cut_anywhere_gives_its_true_beginning_and_says_so(bags, chunked):
    messages = stored_messages(next(bags.write(bags.motion()).glob("*.db3")), [JOINT_STATE])
    path = bags.folder / "cut.mcap"
    with path.open("wb") as file:
        writer = Writer(file, chunk_size=1000, use_chunking=chunked)
        writer.start("ros2")
        schema = writer.register_schema(JOINT_STATE, "ros2msg", b"")
        channel = writer.register_channel("/joint_states", "cdr", schema)
        for message in messages:
            writer.add_message(channel, message.arrival, message.data, message.arrival)
        writer.finish()
    content = path.read_bytes()
    for size in range(len(content) // 3, len(content), 997):
        path.write_bytes(content[:size])
        (demonstration,) = read_demonstrations([path])
        steps = len(demonstration.values)
        assert steps > 50
        np.testing.assert_allclose(demonstration.values, bags.truth(TIMES[:steps]), atol=1e-9)
        assert "truncated" in demonstration.notes[0]


@pytest.mark.parametrize("storage", ["sqlite3", "ros1"])
@pytest.mark.parametrize("lost", [100, 9000])
def test_other_truncated_files_are_refused_by_name(bags, storage, lost):
    path = bags.write(bags.motion(), storage=storage)
    file = next(path.glob("*.db3")) if path.is_dir() else path
    file.write_bytes(file.read_bytes()[:-lost])
    with pytest.raises(SctrnnError, match=rf"{file.name} is truncated.*Copy it again"):
        read_demonstrations([path])


@pytest.mark.parametrize("suffix", [".db3", ".mcap", ".bag", ".db3.zstd", ".mcap.zstd"])
@pytest.mark.parametrize("content", [b"", b"\xff\x00 not a bag" * 99])
def test_a_file_that_is_no_bag_is_refused_by_name(tmp_path, suffix, content):
    (tmp_path / f"x{suffix}").write_bytes(content)
    with pytest.raises(SctrnnError, match=f"x{suffix}"):
        read_demonstrations([tmp_path])


@pytest.mark.parametrize("journal_mode", ["wal", "delete"])
def test_a_recorder_killed_within_a_transaction_leaves_what_it_committed(bags, journal_mode):
    path = bags.write(bags.motion(), setup={"robot": "nao"})
    with closing(sqlite3.connect(next(path.glob("*.db3")))) as database:
        tail = database.execute("SELECT * FROM messages WHERE id > 100").fetchall()
        with database:
            database.execute("DELETE FROM messages WHERE id > 100")
        database.executescript(f"PRAGMA journal_mode={journal_mode}; PRAGMA cache_size=1")
        with database:
            database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", tail)
        database.execute("UPDATE messages SET data = zeroblob(5000)")
        killed = shutil.copytree(path, bags.folder / "killed")
    before = {file: file.read_bytes() for file in killed.iterdir()}
    assert assert_whole(bags, killed).setup == {"robot": "nao"}
    assert before == {file: file.read_bytes() for file in killed.iterdir()}


@pytest.mark.parametrize("storage", ["sqlite3", "mcap", "ros1"])
def test_memory_does_not_grow_with_camera_images(bags, storage):
    image = {"topic": "/camera", "type": "sensor_msgs/msg/Image", "data": bytes(230_400)}
    messages = [each for state in bags.motion() for each in (state, state | image)]
    path = bags.write(messages, storage=storage)
    assert_whole(bags, path)
    tracemalloc.start()
    assert_whole(bags, path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 201 * 230_400 / 5


@pytest.mark.parametrize("storage", ["sqlite3", "mcap", "ros1"])
def test_only_the_first_of_like_messages_is_decoded(bags, storage, monkeypatch):
    decoded, decode = [], bag_messages.deserialize
    monkeypatch.setattr(bag_messages, "deserialize", lambda x: decoded.append(x) or decode(x))
    assert_whole(bags, bags.write(bags.motion(), storage=storage))
    assert len(decoded) == 1


def test_a_bag_past_the_limit_is_refused(bags, monkeypatch):
    monkeypatch.setattr(bag_reader, "MAX_MESSAGES", 100)
    with pytest.raises(SctrnnError, match="over 100 joint messages"):
        read_demonstrations([bags.write(bags.motion())])
