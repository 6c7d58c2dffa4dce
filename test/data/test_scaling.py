import numpy as np
import pytest

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.idle import moving_channels
from sctrnn_ros.data.scaling import Scaling

STEPS = np.arange(300)
WAVE = np.sin(STEPS / 9)
NOISE = np.random.default_rng(0).normal(size=300)
DRIFT = np.convolve(np.random.default_rng(1).normal(size=330), 0.8 ** np.arange(31), "valid")
NAO_STEP = 0.00153


def demonstration(*columns):
    channels = tuple("abc"[: len(columns)])
    return Demonstration(source="x", channels=channels, values=np.column_stack(columns))


@pytest.mark.parametrize(
    ("moving", "still"),
    [
        (WAVE, np.full(300, 0.3)),
        (WAVE, 0.3 + 0.003 * NOISE),
        (WAVE, 0.3 + 0.0005 * DRIFT),
        (WAVE, NAO_STEP * np.round(0.6 * NOISE)),
        (WAVE, NAO_STEP * (STEPS > 170)),
        (0.1 * WAVE, NAO_STEP * np.round(0.6 * NOISE)),
        (45 * WAVE, 30 + 0.088 * (STEPS // 40 % 3)),
        (300 * WAVE, 0.5 * NOISE),
    ],
)
def test_a_still_channel_is_not_blown_up(moving, still):
    taught = demonstration(moving, still)
    scaled = Scaling.fit([taught]).scale(taught.values)
    assert moving_channels([taught]) == ("a",)
    assert np.abs(scaled[:, 0]).max() == pytest.approx(0.8)
    assert np.abs(scaled[:, 1]).max() < 0.04


@pytest.mark.parametrize(
    "small",
    [
        0.001 * WAVE,
        NAO_STEP * np.round(12 * WAVE),
        0.004 * np.clip(STEPS / 100 - 1, 0, 1),
        0.5 * np.sin(STEPS * 2 * np.pi / 6),
        0.8 * WAVE + 0.07 * NOISE,
        1.0 * (STEPS > 150),
    ],
)
def test_a_small_motion_beside_a_large_one_gets_the_whole_range(small):
    taught = demonstration(50 * WAVE, small)
    scaled = Scaling.fit([taught]).scale(taught.values)
    np.testing.assert_allclose([scaled.min(axis=0), scaled.max(axis=0)], [[-0.8] * 2, [0.8] * 2])


def test_babbling_is_motion_but_an_arm_of_flickering_joints_is_not():
    assert moving_channels([demonstration(0.2 * NOISE)]) == ("a",)
    assert moving_channels([demonstration(1 + 0.002 * NOISE, 0.0005 * DRIFT)]) == ()
    assert moving_channels([demonstration(60 + 0.1 * NOISE, 0.1 * NOISE[::-1])]) == ()


@pytest.mark.parametrize(("apart", "reach"), [(0.3, (0.75, 0.8)), (0.01, (0, 0.15))])
def test_a_channel_that_rests_elsewhere_each_time_is_stretched_as_noise_allows(apart, reach):
    taught = [demonstration(WAVE, side * apart + 0.001 * NOISE) for side in (-1, 0, 1)]
    scaled = Scaling.fit(taught).scale(taught[2].values)[:, 1]
    assert reach[0] < scaled.mean() < reach[1]
    assert scaled.std() < 0.011


def test_unscaling_undoes_scaling_for_values_and_variances():
    values = demonstration(3 + 50 * WAVE, np.zeros(300)).values
    scaling = Scaling.fit([demonstration(*values.T)])
    scaled = scaling.scale(values)
    np.testing.assert_allclose(scaling.unscale(scaled), values)
    np.testing.assert_allclose(scaling.unscale_variance(scaled.var(axis=0)), values.var(axis=0))


@pytest.mark.parametrize("unit", [1e-3, 1, 57.3, 1e3])
@pytest.mark.parametrize("other_unit", [1e-3, 1, 1e3])
def test_no_unit_changes_what_moves_or_how_it_is_scaled(unit, other_unit):
    gripper = 1.0 * (abs(STEPS - 150) < 30) + 0.01 * DRIFT
    taught = demonstration(other_unit * WAVE, unit * gripper, unit * 0.01 * NOISE)
    scaled = Scaling.fit([taught]).scale(taught.values)
    assert moving_channels([taught]) == ("a", "b")
    np.testing.assert_allclose(np.abs(scaled[:, :2]).max(axis=0), 0.8)
    assert scaled[:, 2].std() < 0.011


def test_a_rough_channel_moves_if_another_follows_it_or_it_is_periodic():
    follower = np.convolve(NOISE, [0, 0, *0.95 ** np.arange(60)])[:300]
    assert moving_channels([demonstration(WAVE, NOISE, follower)]) == ("a", "b", "c")
    assert moving_channels([demonstration(WAVE, np.sin(2.0 * STEPS))]) == ("a", "b")
