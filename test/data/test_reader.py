import numpy as np
import pytest

from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.errors import SctrnnError


def test_a_folder_is_read_in_natural_order_without_hidden_entries(bags):
    for name in ("demo_10", "demo_2", ".discarded/demo_1"):
        bags.write(bags.motion(), name)
    (bags.folder / "._demo.csv").write_bytes(b"\xff")
    sources = [each.source for each in read_demonstrations([bags.folder])]
    assert sources == [str(bags.folder / "demo_2"), str(bags.folder / "demo_10")]


def test_columns_are_aligned_and_the_slowest_rate_is_shared(bags):
    bags.write(bags.motion(), "1")
    bags.write(bags.motion(np.arange(81) / 20, names="ba"), "2")
    fast, slow = read_demonstrations([bags.folder])
    assert (fast.rate, slow.rate, slow.channels) == (20, 20, ("a", "b"))
    np.testing.assert_allclose(fast.values, slow.values, atol=1e-4)


def test_max_rate_caps_bags_but_not_tables(bags):
    table = bags.folder / "x.csv"
    table.write_text("time,a\n0,1\n0.01,2\n0.02,3\n")
    assert read_demonstrations([bags.write(bags.motion())], max_rate=10)[0].rate == 10
    assert read_demonstrations([table], max_rate=10)[0].rate == 100


def test_different_setups_are_refused(bags):
    bags.write(bags.motion(), "1", setup={"camera": "front"})
    bags.write(bags.motion(), "2")
    bags.write(bags.motion(), "3", setup={"camera": "bottom"})
    with pytest.raises(SctrnnError, match=r"3 was recorded with camera 'bottom', but .*1 with"):
        read_demonstrations([bags.folder])


def test_objects_in_different_frames_are_refused(bags):
    bags.write(bags.motion(), "1", setup={"frames": '{"Cube": "base"}'})
    bags.write(bags.motion(), "2", setup={"frames": '{"Cup": "base", "Cube": "camera"}'})
    with pytest.raises(SctrnnError, match="2 was recorded with Cube in the frame 'camera', but"):
        read_demonstrations(bags.folder)


def test_a_demonstration_that_lacks_a_joint_is_named(bags):
    bags.write(bags.motion(names="a"), "1")
    bags.write(bags.motion(), "2")
    with pytest.raises(SctrnnError, match=r"1 lacks b.*--joints"):
        read_demonstrations([bags.folder])


@pytest.mark.parametrize("count", [0, 5])
def test_an_empty_bag_is_skipped_by_name_unless_it_is_the_only_one(bags, count):
    empty = bags.write(bags.motion()[:count], "empty")
    bags.write(bags.motion(), "whole")
    (demonstration,) = read_demonstrations([bags.folder], rate=2)
    assert str(empty) in demonstration.notes[0]
    with pytest.raises(SctrnnError, match="empty"):
        read_demonstrations([empty], rate=2)


def test_timed_and_untimed_data_mix_only_at_a_stated_rate(tmp_path):
    (tmp_path / "1.csv").write_text("time,a\n0,1\n0.5,2\n")
    (tmp_path / "2.csv").write_text("a\n1\n2\n")
    with pytest.raises(SctrnnError, match=r"2.csv has no clock.*--rate"):
        read_demonstrations([tmp_path])
    assert [each.values.tolist() for each in read_demonstrations([tmp_path], rate=2)] == [
        [[1], [2]]
    ] * 2


@pytest.mark.parametrize("rate", [0, -1, np.nan, np.inf, 1e12])
def test_an_impossible_rate_is_refused(bags, rate):
    with pytest.raises(SctrnnError, match="rate"):
        read_demonstrations([bags.write(bags.motion())], rate=rate)


def test_a_path_with_no_data_is_refused(tmp_path):
    with pytest.raises(SctrnnError, match="does not exist"):
        read_demonstrations([tmp_path / "typo"])
    with pytest.raises(SctrnnError, match="no bag and no CSV"):
        read_demonstrations([tmp_path])


def test_a_string_is_one_path(bags):
    assert len(read_demonstrations(str(bags.write(bags.motion())))) == 1


@pytest.mark.parametrize("topic", ["/joint_states", "/arm/states"])
def test_a_sensed_thing_joins_the_joints_and_keeps_its_last_value(bags, topic):
    seen = bags.motion(np.array([0.2, 0.4, 2.0]), topic="/recorder/sensed")
    for message, distance in zip(seen, (0.3, 0.31, 0.35), strict=True):
        message["joints"] = {"SphereDistance": distance}
    messages = sorted(bags.motion(topic=topic) + seen, key=lambda each: each["arrival"])
    setup = {"joints": "a,b", "sensed": "SphereDistance", "skill": "reach"}
    (found,) = read_demonstrations(bags.write(messages, setup=setup), rate=2)
    assert (found.channels, found.setup) == (("a", "b", "SphereDistance"), setup)
    assert found.values[:, 2].tolist() == [0.3, *[0.31] * 3, *[0.35] * 5]


def test_a_late_picture_counts_from_when_it_was_taken(bags):
    seen = bags.motion(np.arange(41) / 10, topic="/recorder/sensed")
    for message in seen:
        message.update(arrival=message["arrival"] + 0.6, joints={"Size": message["joints"]["a"]})
    messages = sorted(bags.motion() + seen, key=lambda each: each["arrival"])
    (found,) = read_demonstrations(bags.write(messages), rate=10)
    assert not found.notes
    np.testing.assert_allclose(found.values[:, 2], found.values[:, 0], atol=1e-6)
