"""How a motion was written down changes nothing that is learned of it."""

from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import sctrnn_ros

QUATERNION = ("qx", "qy", "qz", "qw")
CHANNELS = ("x", "wrist", "gripper", *QUATERNION)
examples = settings(
    derandomize=True, deadline=None, max_examples=3, phases=[Phase.explicit, Phase.generate]
)


def takes():
    """A hand moves and turns, its wrist passes pi, and its gripper closes on the way."""
    rng, found = np.random.default_rng(0), []
    for steps in (24, 27, 30):
        rise = (1 - np.cos(np.linspace(0, np.pi, steps))) / 2
        x, wrist, turn = (rise + rng.normal(0, 0.003, steps) for _ in range(3))
        rotation = Rotation.from_rotvec(np.outer(2.4 + 1.4 * turn, [0.48, 0.6, 0.64]))
        found.append(np.column_stack([0.3 * x, 2.7 + wrist, rise > 0.7, rotation.as_quat()]))
    return found


def learned(sequences):
    demonstrations = [
        sctrnn_ros.Demonstration(source=str(number), channels=CHANNELS, values=rows, rate=10)
        for number, rows in enumerate(sequences)
    ]
    with TemporaryDirectory() as folder:
        sctrnn_ros.train(demonstrations, units=10, epochs=200, threads=1).save(f"{folder}/model")
        policy = sctrnn_ros.load(f"{folder}/model").policy(noise=0)
    return np.array([list(policy.step().values()) for _ in range(30)])


@pytest.fixture(scope="module")
def plain():
    motion = learned(takes())
    assert np.ptp(motion[:, 1]) > 0.5
    return motion


def test_sampled_quaternions_have_unit_length_and_a_switch_is_off_or_on(plain):
    np.testing.assert_allclose(np.linalg.norm(plain[:, 3:], axis=1), 1)
    assert set(plain[:, 2]) == {0, 1}


@examples
@given(seam=st.floats(2.8, 3.6))
def test_wrapping_an_angle_changes_nothing(plain, seam):
    sequences = takes()
    for rows in sequences:
        rows[:, 1] -= 2 * np.pi * (rows[:, 1] > seam)
    np.testing.assert_allclose(learned(sequences), plain, atol=1e-3)


@examples
@example(seed=0, share=1)
@given(seed=st.integers(0, 1000), share=st.floats(0.1, 1))
def test_flipping_the_sign_of_quaternions_changes_no_rotation(plain, seed, share):
    rng, sequences = np.random.default_rng(seed), takes()
    for rows in sequences:
        rows[rng.random(len(rows)) < share, 3:] *= -1
    motion = learned(sequences)
    motion[:, 3:] *= np.sign(motion[0, 3:] @ plain[0, 3:])
    np.testing.assert_allclose(motion, plain, atol=1e-3)


@examples
@given(units=st.tuples(*[st.sampled_from([1000, 57.29578, 0.04, 1])] * 3))
def test_changing_units_changes_only_the_units(plain, units):
    factors = [*units, 1, 1, 1, 1]
    motion = learned([rows * factors for rows in takes()])
    np.testing.assert_allclose(motion / factors, plain, atol=1e-3)
