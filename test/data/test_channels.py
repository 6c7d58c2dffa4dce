"""Angles that wrap, quaternions and switches, from the file to the demonstration."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from sctrnn_ros.data.channels import nearest, project, unwrap
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.idle import moving_channels, trim_idle
from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.data.selection import select
from sctrnn_ros.errors import SctrnnError

TIMES = np.arange(50) / 10
RISE = (1 - np.cos(np.pi * TIMES / TIMES[-1])) / 2
NOISE = np.random.default_rng(0).normal(size=(50, 8))
QUATERNION = ("qx", "qy", "qz", "qw")
examples = settings(derandomize=True, deadline=None, max_examples=60)


def wrapped(angles, turn=2 * np.pi, low=-0.5):
    return (angles - low * turn) % turn + low * turn


def turning(degrees, axis=(0, 0, 1)):
    return Rotation.from_rotvec(np.outer(np.radians(degrees), axis)).as_quat()


def demonstration(**columns):
    values = np.column_stack(list(columns.values()))
    return Demonstration(source="x", channels=tuple(columns), values=values)


@pytest.fixture
def read(tmp_path):
    def read_tables(*tables, **options):
        for index, columns in enumerate(tables):
            rows, header = np.column_stack([TIMES, *columns.values()]), ",".join(["time", *columns])
            np.savetxt(tmp_path / f"{index}.csv", rows, delimiter=",", header=header, comments="")
        return read_demonstrations(tmp_path, **options)

    return read_tables


@pytest.mark.parametrize(("turn", "kind"), [(2 * np.pi, "radians"), (360, "degrees")])
@pytest.mark.parametrize("low", [-0.5, 0])
def test_an_angle_is_resampled_across_its_seam(read, turn, kind, low):
    truth = turn * (low + 0.93 + 0.15 * RISE)
    (found,) = read({"wrist": wrapped(truth, turn, low)}, rate=20)
    np.testing.assert_allclose(found.values[:, 0], np.interp(np.arange(99) / 20, TIMES, truth))
    assert found.kinds == {"wrist": kind}
    assert f"wrist for an angle in {kind}" in " ".join(found.notes)


@pytest.mark.parametrize("rests", [(np.pi, np.pi), (np.pi - 0.002, np.pi + 0.002)])
def test_a_joint_that_rests_on_the_seam_is_at_rest(read, rests):
    found = read(*({"a": RISE, "b": wrapped(rest + 1e-4 * NOISE[:, 0])} for rest in rests))
    assert moving_channels(found) == ("a",)
    assert np.ptp([each.values[:, 1] for each in found]) < 0.005


@pytest.mark.parametrize(
    "signal",
    [
        np.random.default_rng(0).uniform(-3.1, 3.1, 50),
        3 * np.sin(TIMES * 15),
        5.5 * np.round(RISE) + 0.01 * NOISE[:, 0],
        255 * np.round(RISE) + NOISE[:, 0],
        63 * TIMES,
        3.1 * (2 * RISE - 1),
    ],
)
def test_a_leap_that_is_no_wrap_is_kept(read, signal):
    (found,) = read({"a": signal})
    assert not found.kinds
    np.testing.assert_allclose(found.values[:, 0], signal)


@pytest.mark.parametrize("names", [QUATERNION, ("s3", "s4", "s5", "s6")])
def test_a_quaternion_is_resampled_across_a_change_of_sign(read, names):
    rows = turning(140 + 80 * RISE)
    rows *= np.sign(rows[:, 3:])
    (found,) = read({"x": RISE, **dict(zip(names, rows.T, strict=True)), "y": TIMES}, rate=20)
    truth = turning(np.interp(np.arange(99) / 20, TIMES, 140 + 80 * RISE))
    np.testing.assert_allclose(np.abs((found.values[:, 1:5] * truth).sum(axis=1)), 1)
    assert found.kinds == dict.fromkeys(names, "quaternion")


def test_joints_that_happen_to_have_unit_length_are_no_quaternion():
    still = 1e-4 * NOISE
    arm = demonstration(q0=0.02 * RISE, q1=still[:, 1], q2=still[:, 2], q3=1 + still[:, 3])
    assert not select([arm])[0].kinds


def test_a_switch_is_held_and_its_change_is_not_trimmed_away(read):
    reach = 200 + 300 * np.minimum(2 * RISE, 1) + 0.1 * NOISE[:, 0]
    (found,) = read({"x": reach, "gripper": 1.0 * (TIMES > 4.55)}, rate=25)
    assert found.kinds == {"gripper": "switch"}
    assert set(trim_idle(found).values[:, 1]) == {0, 1}


def test_a_head_that_rests_at_one_of_two_places_is_no_switch(read):
    assert not read(*({"a": RISE, "yaw": np.full(50, yaw)} for yaw in (-0.3, 0.2)))[0].kinds


def test_a_stated_kind_overrides_what_the_readings_show(read):
    sawtooth = wrapped(2.7 + RISE)
    (found,) = read({"a": sawtooth}, kinds={"a": "linear"})
    np.testing.assert_allclose(select([found])[0].values[:, 0], sawtooth)
    found = read({"a": 3 - RISE}, {"a": -3 - RISE / 10}, kinds={"a": "radians"})
    assert found[1].values[0, 0] == pytest.approx(2 * np.pi - 3)


@pytest.mark.parametrize(
    ("kinds", "message"),
    [
        ({"b": "switch"}, "unknown channel 'b'"),
        ({"a": "radian"}, "Did you mean 'radians'"),
        ({"a": "quaternion"}, "four"),
    ],
)
def test_kinds_that_do_not_fit_are_refused(read, kinds, message):
    with pytest.raises(SctrnnError, match=message):
        read({"a": RISE}, kinds=kinds)


def test_degrees_among_radians_are_refused_by_name(read):
    takes = [{"a": scale * (0.2 + RISE)} for scale in (1, 0.8, 57.3, 70)]
    with pytest.raises(SctrnnError, match=r"degrees in \S*2.csv, \S*3.csv, but radians in \S*0.c"):
        read(*takes)


def test_a_short_move_among_millimetres_is_not_taken_for_radians(read):
    assert len(read(*({"x": 300 * RISE, "y": reach * RISE} for reach in (-110, 2, 110)))) == 3


@examples
@given(start=st.floats(-10, 10), sweep=st.floats(-12, 12), low=st.sampled_from([-0.5, 0]))
def test_wrapping_an_angle_changes_it_by_whole_turns_only(start, sweep, low):
    truth = start + sweep * RISE[:, None] + 0.002 * NOISE[:, :3]
    found = select([demonstration(a=wrapped(each, low=low)) for each in truth.T])
    turns = (np.hstack([each.values for each in found]) - truth) / (2 * np.pi)
    np.testing.assert_allclose(turns, np.round(turns[0, 0]), atol=1e-9)


@examples
@given(seed=st.integers(0, 1000), share=st.floats(0, 1))
def test_flipped_quaternions_get_the_sign_that_most_rows_had(seed, share):
    rng = np.random.default_rng(seed)
    truth = turning(rng.uniform(0, 360) + 200 * RISE, Rotation.random(1, rng).apply([1, 0, 0])[0])
    signs = np.where(rng.random((3, 50, 1)) < share, -1, 1)
    takes = [Demonstration(source="x", channels=QUATERNION, values=truth * each) for each in signs]
    for found in select(takes):
        sign = np.sign(signs.sum() or found.values[0] @ truth[0])
        np.testing.assert_allclose(found.values, sign * truth, atol=1e-12)


def test_rows_are_brought_near_a_reference_and_on_to_valid_values():
    channels = ("a", "grip", *QUATERNION)
    kinds = {"a": "degrees", "grip": "switch"} | dict.fromkeys(QUATERNION, "quaternion")
    rows, reference = np.array([[-179, 0.7, 0, 0, 0, -2]]), np.array([170, 0, 0, 0, 0, 1])
    near = nearest(rows, reference, channels, kinds)
    assert near.tolist() == [[181, 0.7, 0, 0, 0, 2]]
    assert unwrap(rows, channels, kinds, start=reference).tolist() == near.tolist()
    valid = project(near, channels, kinds, levels=(np.zeros(6), np.ones(6)))
    assert valid.tolist() == [[181, 1, 0, 0, 0, 1]]
