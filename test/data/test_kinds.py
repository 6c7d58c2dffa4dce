"""Rotations and channels that wrap are told from their readings, or asked about by name."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.rotations import find_rotations
from sctrnn_ros.data.selection import select
from sctrnn_ros.errors import SctrnnError

RISE = (1 - np.cos(np.linspace(0, np.pi, 91))) / 2
NOISE = np.random.default_rng(0).normal(size=(91, 3))
PLACE = np.outer(RISE, [0.2, 0.3, 0.1]) + [0.4, -0.1, 0.2]  # noqa: RUF005


def take(names, *columns):
    values = np.column_stack(columns)
    names = names.split() if names else [f"c{column}" for column in range(values.shape[1])]
    return Demonstration(source="take", channels=tuple(names), values=values, rate=30)


def turning(start, axis, degrees):
    turn = Rotation.from_rotvec(np.outer(degrees * RISE, axis) + 0.02 * NOISE, degrees=True)
    return turn * Rotation.from_euler("xyz", start, degrees=True)


TOOL_DOWN = turning([170, 5, 40], [0.9, 0.4, 0], 40)
UPRIGHT = turning([0, 70, 0], [0, 1, 0], 40) * Rotation.from_euler("x", 1, degrees=True)
HOMOGENEOUS = np.tile(np.eye(4), (91, 1, 1))
HOMOGENEOUS[:, :3, :3], HOMOGENEOUS[:, :3, 3] = TOOL_DOWN.as_matrix(), PLACE
ROTATIONS = {
    "ur": (take("x y z rx ry rz", PLACE, TOOL_DOWN.as_rotvec()), TOOL_DOWN),
    "unnamed vector": (take("", PLACE, TOOL_DOWN.as_rotvec(), RISE), TOOL_DOWN),
    "vector in degrees": (take("Rx Ry Rz", TOOL_DOWN.as_rotvec(degrees=True)), TOOL_DOWN),
    "upright": (take("roll pitch yaw", UPRIGHT.as_euler("xyz", degrees=True)), UPRIGHT),
    "yaw first": (take("ee_x ee_yaw ee_pitch ee_roll", RISE, UPRIGHT.as_euler("ZYX")), UPRIGHT),
    "scalar first": (take("qw qx qy qz", TOOL_DOWN.as_quat()[:, [3, 0, 1, 2]]), TOOL_DOWN),
    "matrix": (take("", PLACE, UPRIGHT.as_matrix().reshape(-1, 9)), UPRIGHT),
    "4 by 4": (take("", HOMOGENEOUS.reshape(-1, 16)), TOOL_DOWN),
    "4 by 4, by column": (take("", HOMOGENEOUS.swapaxes(1, 2).reshape(-1, 16)), TOOL_DOWN),
}


@pytest.mark.parametrize("case", ROTATIONS)
def test_a_rotation_is_found_and_resampled_along_the_shortest_turn(case):
    given, truth = ROTATIONS[case]
    (found,) = select(given, rate=60)
    (rotation,) = find_rotations(found.channels, found.kinds)
    turns = rotation.read(found.values)
    assert (turns[::2] * truth.inv()).magnitude().max() < 1e-9
    halves = (turns[1:] * turns[:-1].inv()).as_rotvec()
    np.testing.assert_allclose(halves[::2], halves[1::2], atol=1e-9)
    assert "Took" in found.notes[-1]


def test_euler_angles_called_rx_that_only_wrap_are_kept_as_angles():
    angles = TOOL_DOWN.as_euler("xyz")
    (found,) = select(take("rx ry rz", angles))
    assert found.kinds == {"rx": "radians"}
    np.testing.assert_allclose(found.values, np.unwrap(angles, axis=0))


@pytest.mark.parametrize(
    "names", ["wrist_roll wrist_pitch wrist_yaw", "MarkerX MarkerY MarkerZ", "r_x r_y r_z"]
)
def test_joints_and_places_are_no_rotation(names):
    assert not select(take(names, PLACE))[0].kinds


STRAIGHT_OVER = turning([0, 70, 0], [0, 1, 0], 41)


@pytest.mark.parametrize(
    ("names", "turns", "axes"),
    [
        ("rx ry rz", UPRIGHT, "xyz"),
        ("A B C", STRAIGHT_OVER, "ZYX"),
        ("roll pitch yaw", turning([0, 70, 0], [0.05, 1, 0.05], 41), "XYZ"),
    ],
    ids=["rx", "abc", "rpy"],
)
def test_a_convention_that_matters_is_asked_for_and_then_followed(names, turns, axes):
    given = take(names, turns.as_euler(axes, degrees=True))
    with pytest.raises(SctrnnError, match=r"convention matters.*kinds: \{\w+: euler_xyz_degrees"):
        select(given)
    (found,) = select(given, kinds=dict.fromkeys(given.channels, f"euler_{axes}_degrees"))
    read = Rotation.from_euler(axes, found.values, degrees=True)
    assert (read * turns.inv()).magnitude().max() < 1e-9


def test_a_bare_rx_is_asked_about_when_an_object_turns():
    names = "rx ry rz cube_qx cube_qy cube_qz cube_qw"
    cubes = Rotation.from_euler("z", [[0.0], [1.0]]).as_quat()
    takes = [take(names, TOOL_DOWN.as_rotvec(), np.tile(each, (91, 1))) for each in cubes]
    sensed = names.split()[3:]
    with pytest.raises(SctrnnError, match="rx, ry, rz turn with an object"):
        select(takes, sensed=sensed)
    assert select(takes, sensed=sensed, kinds=dict.fromkeys(("rx", "ry", "rz"), "rotation_vector"))


@pytest.mark.parametrize(
    ("low", "period"), [(0, 4096), (-2048, 4096), (-100, 200), (0, 100), (0, 1024), (-1, 2), (0, 1)]
)
@pytest.mark.parametrize("travel", [0.2, -0.2, 0.04, 2.5])
def test_anything_that_wraps_is_unwrapped(low, period, travel):
    counts = np.round(4096 * (travel * (RISE - 0.45) % 100) + NOISE[:, 0])
    truth = low + np.unwrap(counts, period=4096) * period / 4096
    (found,) = select(take("a", (truth - low) % period + low))
    assert found.kinds == {"a": f"period_{period}"}
    np.testing.assert_allclose(np.diff(found.values[:, 0]), np.diff(truth), atol=1e-9)


def test_a_servo_that_rests_on_its_seam_is_at_rest():
    (found,) = select(take("a", np.round(NOISE[:, 0]) % 4096))
    assert np.ptp(found.values) < 10


def test_a_wrap_after_no_round_number_is_named():
    given = take("a", (500 + 1500 * RISE) % 777)
    with pytest.raises(SctrnnError, match=r"a jumps across its range.*period_777"):
        select(given)
    np.testing.assert_allclose(select(given, kinds={"a": "period_777"})[0].values.max(), 2000)


@pytest.mark.parametrize("top", [1, 100, 255, 4095])
@pytest.mark.parametrize("shape", ["noisy", "exact", "ramp and snap"])
def test_a_gripper_that_snaps_does_not_wrap(top, shape):
    signal = {
        "noisy": np.round(RISE) + 0.012 * np.abs(NOISE[:, 0]),
        "exact": np.round(RISE),
        "ramp and snap": np.minimum(2 * RISE, 1) * (RISE < 0.8),
    }[shape]
    np.testing.assert_array_equal(select(take("a", top * signal))[0].values[:, 0], top * signal)


@pytest.mark.parametrize("size", [1, 3, 170, 2000])
def test_babbling_and_far_key_poses_do_not_wrap(size):
    values = size * np.random.default_rng(0).uniform(-1, 1, (40, 50))
    np.testing.assert_array_equal(select(take("", values))[0].values, values)


def test_whole_turns_of_a_quick_recording_are_unwrapped():
    truth = np.round(np.linspace(300, 9000, 8000) + np.random.default_rng(0).normal(size=8000))
    np.testing.assert_array_equal(select(take("a", truth % 4096))[0].values[:, 0], truth)
