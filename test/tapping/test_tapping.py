import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.resources import share_path
from sctrnn_ros.tapping.presets import preset
from sctrnn_ros.tapping.stream import Stream
from sctrnn_ros.tapping.supervised import apply_each, stack
from sctrnn_ros.tapping.tapping import Tap, Tapping, read_tapping

CHANNELS = ("a", "b", "c")
VALUES = np.arange(60.0).reshape(20, 3)
quick = settings(max_examples=60, deadline=None, derandomize=True)


def taps(first, last):
    channel, offset = st.sampled_from(CHANNELS), st.integers(first, last)
    scattered = st.lists(st.builds(Tap, channel, offset), min_size=1, max_size=6)
    block = st.builds(
        lambda names, ends: [Tap(n, at) for n in names for at in range(min(ends), max(ends) + 1)],
        st.lists(channel, min_size=1),
        st.tuples(offset, offset),
    )
    return (scattered | block).map(tuple)


any_tapping = st.builds(Tapping, taps(-5, 3), taps(-5, 3), st.just({}))
causal_tapping = st.integers(-2, 2).flatmap(
    lambda now: st.builds(Tapping, taps(-6, now - 1), taps(now, 4), st.just({}))
)


@quick
@given(any_tapping)
def test_each_cell_is_its_channel_at_its_offset_from_now(tapping):
    nows = range(-tapping.window[0], len(VALUES) - tapping.window[-1])
    tables = tapping.apply(VALUES, CHANNELS)
    for table, columns in zip(tables, (tapping.inputs, tapping.targets), strict=True):
        expected = [
            [VALUES[now + at, CHANNELS.index(name)] for name, at in columns] for now in nows
        ]
        np.testing.assert_array_equal(table, expected)


@quick
@given(causal_tapping)
def test_a_running_model_is_fed_the_rows_that_it_was_trained_on(tapping):
    stream = Stream(tapping, CHANNELS)
    live = np.array([stream.push(np.stack([row, -row])) for row in VALUES])
    inputs, _ = tapping.apply(VALUES, CHANNELS)
    first = tapping.targets[0].offset - 1 - tapping.window.start
    np.testing.assert_array_equal(live[first:, 0][: len(inputs)], inputs)
    np.testing.assert_array_equal(live[:, 1], -live[:, 0])


@quick
@given(any_tapping)
def test_the_dictionary_form_keeps_the_order_of_the_columns(tapping):
    assert Tapping.from_dict(tapping.to_dict()) == tapping


def test_a_stream_starts_as_if_the_first_row_had_always_been():
    stream = Stream(Tapping((Tap("b", -3), Tap("b", -1)), (Tap("a", 0),)), CHANNELS)
    assert [stream.push(row).tolist() for row in VALUES[:4]] == [[1, 1], [1, 4], [1, 7], [4, 10]]


def test_no_window_reaches_from_one_demonstration_into_the_next():
    data = [Demonstration(source="", channels=CHANNELS, values=np.full((6, 3), k)) for k in (1, 2)]
    inputs, targets = stack(apply_each(preset("multi-step", {"state": CHANNELS}, steps=2), data))
    np.testing.assert_array_equal(np.hstack([inputs, targets]).T, [[1, 1, 1, 2, 2, 2]] * 12)


def test_a_window_of_a_thousand_steps_takes_no_more_memory_than_a_few_copies_of_the_data():
    values = np.zeros((50_000, 3))
    tapping = preset("multi-step", {"state": CHANNELS}, steps=1000)
    tracemalloc.start()
    inputs, _ = tapping.apply(values, CHANNELS)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert inputs.shape == (48_001, 3000)
    assert peak < 5 * values.nbytes


def test_an_unknown_channel_is_answered_with_the_nearest():
    with pytest.raises(SctrnnError, match="Did you mean 'elbow'"):
        Tapping.one_step(["elbw"]).apply(VALUES, ("elbow", "b", "c"))


def test_a_window_longer_than_the_data_names_the_demonstration():
    short = Demonstration(source="short.csv", channels=CHANNELS, values=VALUES[:5])
    with pytest.raises(SctrnnError, match=r"short.csv: the tapping spans 6 steps.* only 5"):
        apply_each(preset("multi-step", {"state": ["a"]}), [short])


@pytest.mark.parametrize("name", ["inverse", "intermodal", "autoencoder"])
def test_an_input_in_the_future_cannot_run_live(name):
    tapping = preset(name, {})
    with pytest.raises(SctrnnError, match=r"input \w+\[0\] still lies in the future"):
        Stream(tapping, tapping.channels)


def test_a_file_may_use_groups_single_offsets_and_windows_habits(tmp_path):
    path = tmp_path / "tapping.yaml"
    text = "groups: {motor: [a, b]}\r\ninputs: {motor: -1, a: [-2, -1]}\r\ntargets: {c: [0]}\r\n"
    path.write_bytes(text.encode("utf-8-sig"))
    assert read_tapping(path).inputs == (Tap("a", -2), Tap("a", -1), Tap("b", -1))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("input: {a: [-1]}\ntargets: {a: [0]}", "Did you mean 'inputs'"),
        ("inputs: {a: [-1]}", "'targets' is missing"),
        ("inputs: {}\ntargets: {a: [0]}", "has no inputs"),
        ("inputs: {a: []}\ntargets: {a: [0]}", "at least 1 item"),
        ("inputs: {a: [-0.5]}\ntargets: {a: [0]}", "integer"),
        ("inputs: {a: [-1], a: [-2]}\ntargets: {a: [0]}", "given twice"),
        ("inputs: {a: [-1000000000000]}\ntargets: {a: [0]}", "too far away"),
        ("groups: {a: [a, b]}\ninputs: {a: [-1]}\ntargets: {b: [0]}", "both a group and a channel"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(tmp_path, text, complaint):
    path = tmp_path / "tapping.yaml"
    path.write_text(text)
    with pytest.raises(SctrnnError, match=f"tapping.yaml.*{complaint}"):
        read_tapping(path)


def test_the_shipped_inverse_tapping_is_the_forward_one_turned_round():
    forward = read_tapping(share_path("config", "tappings", "forward.yaml"))
    inverse = read_tapping(share_path("config", "tappings", "inverse.yaml"))
    assert (inverse.inputs, inverse.targets) == (forward.targets, forward.inputs)
