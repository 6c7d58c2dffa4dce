import numpy as np
import pytest

from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.errors import SctrnnError

TIMES = np.arange(201) / 50


def read(bags, messages, *, storage="sqlite3", **options):
    return read_demonstrations([bags.write(messages, storage=storage)], **options)[0]


def assert_true_motion(bags, demonstration, note=None, *, start=0.0, atol=1e-3):
    times = start + np.arange(len(demonstration.values)) / demonstration.rate
    assert times[-1] == pytest.approx(4, abs=0.11)
    np.testing.assert_allclose(demonstration.values, bags.truth(times), atol=atol)
    assert note in " ".join(demonstration.notes) if note else not demonstration.notes


def test_joints_go_by_name_in_each_message(bags):
    messages = bags.motion()
    messages[1::2] = bags.motion(names="ba")[1::2]
    assert_true_motion(bags, read(bags, messages))


def test_uneven_messages_are_resampled_by_their_stamps_and_not_their_arrival(bags):
    times = np.sort(np.random.default_rng(0).uniform(0, 4, 400))
    messages = bags.motion(np.concatenate([[0], times, [4]]))
    for count, message in enumerate(messages):
        message["arrival"] = 5e8 + count
    assert_true_motion(bags, read(bags, messages, rate=10))


@pytest.mark.parametrize(
    ("restamp", "note"),
    [(lambda t: t, None), (lambda t: 0, "arrival"), (lambda t: t - 3600, "another clock")],
)
def test_separate_publishers_are_merged_on_one_clock(bags, restamp, note):
    slow = bags.motion(np.arange(81) / 20, names="b")
    for message in slow:
        message["stamp"] = restamp(message["stamp"])
    messages = sorted(bags.motion(names="a") + slow, key=lambda message: message["arrival"])
    assert_true_motion(bags, read(bags, messages), note)


def test_a_second_publisher_of_default_positions_is_refused(bags):
    rival = [each | {"position": [0, 0]} for each in bags.motion(TIMES[::5] + 0.01)]
    with pytest.raises(SctrnnError, match="two nodes publish it"):
        read(bags, sorted(bags.motion() + rival, key=lambda message: message["arrival"]))


@pytest.mark.parametrize("stamp", [0, 77])
def test_stamps_that_stand_still_give_way_to_arrival_times(bags, stamp):
    messages = [message | {"stamp": stamp} for message in bags.motion()]
    assert_true_motion(bags, read(bags, messages), "arrival times")


def test_a_simulated_clock_may_start_at_zero(bags):
    messages = [each | {"stamp": time} for each, time in zip(bags.motion(), TIMES, strict=True)]
    assert_true_motion(bags, read(bags, messages))


def test_with_no_clock_at_all_each_message_is_a_step(bags):
    messages = bags.motion()
    for count, message in enumerate(messages):
        message.update(stamp=0, arrival=1 + count * 5e-5)
    demonstration = read(bags, messages, storage="ros1")
    assert demonstration.rate is None
    assert "no usable clock" in demonstration.notes[0]
    np.testing.assert_array_equal(demonstration.values, bags.truth(TIMES))


@pytest.mark.parametrize("stamp", [0, 5.0, 2e9])
def test_a_stray_stamp_is_dropped(bags, stamp):
    messages = bags.motion()
    messages[90]["stamp"] = stamp
    assert_true_motion(bags, read(bags, messages, rate=50), "Dropped 1 message")


def test_messages_out_of_order_are_sorted(bags):
    messages = bags.motion()
    messages[50], messages[51] = messages[51], messages[50]
    assert_true_motion(bags, read(bags, messages), "out of order")


@pytest.mark.parametrize("storage", ["sqlite3", "mcap", "ros1"])
@pytest.mark.parametrize(
    ("leap", "clocks"),
    [(-1.5, ["stamp"]), (-1.51, ["stamp", "arrival"]), (-0.1, ["stamp"]), (900, ["stamp"])],
)
def test_a_clock_jump_within_a_smooth_motion_is_closed_up(bags, storage, leap, clocks):
    messages = bags.motion()
    for message in messages[120:]:
        message.update({clock: message[clock] + leap for clock in clocks})
    assert_true_motion(bags, read(bags, messages, storage=storage), "clock jumps")


def test_a_stall_whose_messages_arrive_together_is_a_gap_and_no_clock_jump(bags):
    messages = bags.motion(np.delete(TIMES, range(1, 20)))
    messages[0] |= {key: messages[1][key] for key in ("joints", "arrival")}
    (note,) = read(bags, messages).notes
    assert "Bridged 1 gap" in note


def test_a_reset_simulator_is_refused(bags):
    again = [message | {"arrival": message["arrival"] + 4.02} for message in bags.motion()]
    with pytest.raises(SctrnnError, match=r"clock jumps back 4 s at 4.0 s.*bag of its own"):
        read(bags, bags.motion() + again)


def test_a_short_gap_is_bridged_and_reported(bags):
    messages = bags.motion(np.delete(TIMES, range(100, 114)))
    assert_true_motion(bags, read(bags, messages), "0.3 s at 1.98", atol=0.02)


@pytest.mark.parametrize("seconds", [1.0, 2 * np.pi])
def test_a_long_gap_in_the_motion_is_refused_even_if_it_ends_where_it_began(bags, seconds):
    with pytest.raises(SctrnnError, match=rf"bag: a has a gap of {seconds:.3g} s at 4 s"):
        read(bags, bags.motion(np.concatenate([TIMES, TIMES + 4 + seconds])))


def test_a_long_gap_at_rest_is_bridged(bags):
    messages = bags.motion(np.concatenate([TIMES, TIMES + 9]))
    for message in messages[150:]:
        message["joints"] = messages[149]["joints"]
    assert "5 s at 4" in read(bags, messages).notes[0]


@pytest.mark.parametrize("failed", [np.nan, np.inf, 3.4e38])
def test_failed_readings_are_bridged_and_counted(bags, failed):
    messages = bags.motion()
    for message in messages[30:33]:
        message["joints"]["b"] = failed
    assert_true_motion(bags, read(bags, messages), "3 NaN, infinite or empty reading(s) of b")


def test_a_joint_that_is_always_nan_is_left_out_unless_it_was_asked_for(bags):
    path = bags.write(
        [each | {"position": [each["joints"]["a"], np.nan]} for each in bags.motion()]
    )
    (demonstration,) = read_demonstrations([path])
    assert demonstration.channels == ("a",)
    assert "Left out b" in demonstration.notes[0]
    with pytest.raises(SctrnnError, match="every reading of b is NaN"):
        read_demonstrations([path], channels=["a", "b"])


def test_messages_whose_positions_do_not_match_their_names_are_counted(bags):
    messages = bags.motion()
    messages[7]["position"] = [9.0]
    messages[9]["data"] = b"\x00\x01\x00\x00garbage"
    assert_true_motion(bags, read(bags, messages, rate=50), "Skipped 2 message")


def test_a_joint_that_stops_halfway_is_refused_unless_it_is_not_needed(bags):
    path = bags.write(bags.motion()[:100] + bags.motion(names="a")[100:])
    with pytest.raises(SctrnnError, match=r"b has readings only from 0 to 1.98 of 4 s"):
        read_demonstrations([path])
    assert len(read_demonstrations([path], channels=["a"])[0].values) == 201


def test_a_missing_joint_is_answered_with_those_present(bags):
    with pytest.raises(SctrnnError, match=r"bag: unknown joint 'A'. Did you mean 'a'"):
        read(bags, bags.motion(), channels=["A"])


def test_the_usual_or_only_topic_is_found(bags):
    other = bags.motion(TIMES + 1, topic="/wanted_states")
    assert_true_motion(bags, read(bags, bags.motion() + other))
    only = bags.write(bags.motion(topic="/nao/joints"), "only")
    assert_true_motion(bags, read_demonstrations([only])[0])


def test_rival_topics_are_listed_and_can_be_chosen(bags):
    path = bags.write(
        bags.motion(names="a", topic="/left") + bags.motion(names="b", topic="/right")
    )
    with pytest.raises(SctrnnError, match=r"/left, /right.*--topic"):
        read_demonstrations([path])
    assert read_demonstrations([path], topics=["right"])[0].channels == ("b",)
    assert_true_motion(bags, read_demonstrations([path], topics=["/left", "/right"])[0])


def test_commands_are_held_and_read_only_on_request(bags):
    commands = [bags.command(time, a=angle) for time, angle in [(0, 0.1), (1.25, 0.7), (3, 0.2)]]
    path = bags.write(bags.motion() + commands)
    assert read_demonstrations([path])[0].channels == ("a", "b")
    (demonstration,) = read_demonstrations([path], rate=2, commands=True)
    assert demonstration.channels == ("a", "b", "a_command")
    assert demonstration.values[:, 2].tolist() == [0.1] * 3 + [0.7] * 3 + [0.2] * 3


def test_the_recorders_note_is_shown_and_is_no_part_of_the_setup(bags):
    path = bags.write(bags.motion(), setup={"camera": "front", "note": "lost the sphere"})
    (demonstration,) = read_demonstrations([path])
    assert demonstration.setup == {"camera": "front"}
    assert "lost the sphere" in demonstration.notes[0]


@pytest.mark.parametrize("frame", ["", "base", "base_link"])
@pytest.mark.parametrize("velocity", [[], [0.0, 0.0]])
def test_messages_from_rclpys_serialiser_are_read(bags, frame, velocity):
    from rclpy.serialization import serialize_message
    from sensor_msgs.msg import JointState

    messages = bags.motion()
    for each in messages:
        state = JointState(name=["a", "b"], position=[*each["joints"].values()], velocity=velocity)
        state.header.frame_id = frame
        each["data"] = serialize_message(state)
    (found,) = read_demonstrations(bags.write(messages))
    np.testing.assert_allclose(found.values, bags.truth(np.arange(201) / 50), atol=1e-5)
