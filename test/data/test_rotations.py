"""Each form of rotation is read as SciPy means it, and written back with no jump."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from sctrnn_ros.data.channels import check_kinds, nearest, project, unwrap
from sctrnn_ros.data.rotations import find_rotations
from sctrnn_ros.errors import SctrnnError

FORMS = {
    "quaternion": lambda turns: turns.as_quat(canonical=True),
    "quaternion_wxyz": lambda turns: turns.as_quat(canonical=True)[:, [3, 0, 1, 2]],
    "rotation_vector": lambda turns: turns.as_rotvec(),
    "rotation_vector_degrees": lambda turns: turns.as_rotvec(degrees=True),
    "euler_xyz": lambda turns: turns.as_euler("xyz"),
    "euler_ZYX_degrees": lambda turns: turns.as_euler("ZYX", degrees=True),
    "euler_ZYZ": lambda turns: turns.as_euler("ZYZ"),
    "matrix": lambda turns: turns.as_matrix().reshape(-1, 9),
}
SOMERSAULT = Rotation.from_rotvec(np.outer(np.linspace(0.1, 5.5, 100), [0, 1, 0]))


def table(kind, turns):
    rows = np.column_stack([np.arange(len(turns)), FORMS[kind](turns)])
    channels = [f"c{column}" for column in range(rows.shape[1])]
    kinds = dict.fromkeys(channels[1:], kind)
    return rows, channels, kinds, *find_rotations(channels, kinds)


def apart(first, second):
    return np.max((first * second.inv()).magnitude())


@pytest.mark.parametrize("kind", FORMS)
def test_a_rotation_is_written_as_it_came(kind):
    turns = Rotation.random(24, 0)
    rows, _, _, rotation = table(kind, turns)
    assert apart(rotation.read(rows), turns) < 1e-9
    for like in (rows, rows.reshape(4, 6, -1)):
        written = rotation.write(rotation.read(like), like=like)
        np.testing.assert_allclose(written, like[..., rotation.columns], atol=1e-9)
    np.testing.assert_allclose(rotation.write(turns[3], like=rows[3]), rows[3, rotation.columns])
    assert rotation.write(turns, like=rows[0]).shape == rows[:, 1:].shape


@pytest.mark.parametrize("kind", FORMS)
def test_a_turn_through_every_seam_is_unwrapped(kind):
    rows, channels, kinds, rotation = table(kind, SOMERSAULT)
    smooth = unwrap(rows, channels, kinds)
    assert apart(rotation.read(smooth), SOMERSAULT) < 1e-9
    assert np.abs(np.diff(smooth[:, 1:], axis=0)).max() < 0.01 * rotation.turn
    np.testing.assert_allclose(nearest(rows[1:], smooth[:-1], channels, kinds), smooth[1:], 0, 1e-9)
    written = rotation.write(SOMERSAULT[1:], like=smooth[:-1])
    np.testing.assert_allclose(written, smooth[1:, rotation.columns], atol=1e-9)


@pytest.mark.parametrize("pitch", [90, -90])
def test_gimbal_lock_is_written_like_the_row_before(pitch):
    (rotation,) = find_rotations("abc", dict.fromkeys("abc", "euler_xyz_degrees"))
    row = np.array([20.0, pitch, 50.0])
    np.testing.assert_allclose(rotation.write(rotation.read(row), like=row), row, atol=1e-5)


def test_names_tell_where_a_quaternion_has_its_scalar():
    channels = ("qw", "qx", "qy", "qz")
    (rotation,) = find_rotations(channels, dict.fromkeys(channels, "quaternion"))
    assert rotation.read(np.array([1.0, 0, 0, 0])).magnitude() == 0


def test_a_blurred_matrix_is_projected_on_to_a_rotation():
    rows, channels, kinds, _ = table("matrix", SOMERSAULT)
    np.testing.assert_allclose(project(0.9 * rows, channels, kinds)[:, 1:], rows[:, 1:], atol=1e-9)


@pytest.mark.parametrize("kind", ["euler_xxy", "euler_xyy", "euler_xYz", "euler", "period_0"])
def test_a_kind_that_means_nothing_is_refused(kind):
    with pytest.raises(SctrnnError, match="unknown kind"):
        check_kinds(dict.fromkeys("abc", kind), "abc")
