from dataclasses import replace

import numpy as np
import pytest
from motions import PERIOD, shown
from scipy.signal import lfilter

from sctrnn_ros.data.motion import step_size
from sctrnn_ros.evaluation.measures import coverage
from sctrnn_ros.motion.alignment import align
from sctrnn_ros.network.generation import predict, sample
from sctrnn_ros.training.calibration import calibrate
from sctrnn_ros.training.reading import prepare
from sctrnn_ros.training.recipe import choose_recipe
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.trainer import train

BRIEF = Settings(units=12, epochs=600)


def circle(noise):
    angle = 2 * np.pi * np.arange(len(noise)) / PERIOD
    return np.column_stack([np.cos(angle), np.sin(angle)]) + noise


def white(steps, seed=0):
    return np.random.default_rng(seed).normal(0, 0.03, (steps, 2))


@pytest.fixture(scope="module")
def model():
    return train([shown(circle(white(1500)))], BRIEF)


@pytest.mark.parametrize("factor", [0.1, 1.0, 30.0])
def test_a_variance_that_is_off_by_a_factor_is_put_right(model, factor):
    bias = model.weights.output_bias + np.log(factor) * np.array([0, 0, 1, 1])
    off = replace(
        model, network=replace(model.network, weights=replace(model.weights, output_bias=bias))
    )
    alignment = align(prepare([shown(circle(white(1500)))], BRIEF))
    mended = calibrate(off, alignment, choose_recipe(alignment, BRIEF, can_close=True))
    trace = predict(mended, circle(white(3000, seed=1)))
    assert coverage(trace.values - trace.mean, trace.variance) == pytest.approx(0.95, abs=0.015)


def test_a_few_jerks_do_not_widen_every_step(model):
    jerky = white(1500)
    jerky[100::200, 0] = 0.6
    mended = train([shown(circle(jerky))], BRIEF)
    before, after = (predict(each, circle(white(200))).variance.mean() for each in (model, mended))
    assert after == pytest.approx(before, rel=0.3)


def test_white_noise_stays_white(model):
    assert np.abs(model.network.readout.errors.correlations).max() < 0.45
    assert not model.intervals.volatility.any()


def test_errors_that_come_in_bursts_are_covered_also_when_they_grow():
    def bursts(steps, seed):
        sizes = np.random.default_rng(seed).choice([0.2, 3], steps // 25, p=[0.75, 0.25])
        return lfilter([0.5], [1, -0.85], white(steps, seed) * sizes.repeat(25)[:, None], axis=0)

    trace = predict(train([shown(circle(bursts(1500, 0)))], BRIEF), circle(2 * bursts(1500, 1)))
    assert coverage(trace.values - trace.mean, trace.variance) > 0.9


def test_white_noise_whose_size_follows_the_phase_is_left_to_the_network():
    sizes = np.sin(2 * np.pi * np.arange(1500) / PERIOD).clip(0)[:, None]
    assert not train([shown(circle(4 * sizes * white(1500)))], BRIEF).intervals.volatility.any()


def test_a_smooth_teacher_gets_smooth_noise():
    drift = lfilter([0.02], np.poly([0.9, 0.9, 0.8]), white(1500), axis=0)
    taught = circle(drift)
    runs = sample(train([shown(taught)], BRIEF), steps=1000, rng=np.random.default_rng(0)).values
    assert step_size([runs], 2) < 1.2 * step_size([taught], 2)


def test_intervals_cover_demonstrations_that_differ_from_the_taught_ones():
    def demonstration(seed):
        rng = np.random.default_rng(seed)
        return circle(white(200, seed) / 3 + rng.normal(0, 0.05, 2)) * rng.normal(1, 0.05)

    model = train([shown(demonstration(seed)) for seed in range(5)], Settings(units=12))
    traces = [predict(model, demonstration(seed)) for seed in range(10, 20)]
    errors, variances = np.concatenate([(x.values - x.mean, x.variance) for x in traces], axis=1)
    assert 0.91 <= coverage(errors, variances) <= 0.99
