import numpy as np
import pytest

from sctrnn_ros.evaluation.measures import coverage
from sctrnn_ros.network.readout import Readout
from sctrnn_ros.training.calibration import OpenLoop, calibrate, fit_tempo

ONES = np.ones(3)
PLAIN = Readout(carry=np.zeros((1, 3)), span=ONES, ceiling=9 * ONES, gain=ONES, floor=1e-9 * ONES)
ROWS = 6000


def steps(errors, variances, step=0.0):
    zeros = np.zeros_like(errors)
    return OpenLoop(zeros[:, :1], zeros, variances + zeros, errors, zeros - step)


@pytest.mark.parametrize("factor", [0.1, 1.0, 30.0])
def test_a_variance_that_is_off_by_a_factor_is_put_right(factor):
    rng = np.random.default_rng(0)
    true = rng.uniform(0.01, 1, (ROWS, 3)) ** 2 * 1e-2
    data = steps(rng.normal(0, np.sqrt(true)), factor * true)
    errors, variance = data.errors_and_variances(calibrate(PLAIN, data))
    assert np.median(variance / true) == pytest.approx(1, abs=0.12)
    assert coverage(errors, variance) == pytest.approx(0.955, abs=0.01)


def test_a_few_jerks_do_not_widen_every_step():
    errors = np.random.default_rng(0).normal(0, 0.01, (ROWS, 3))
    errors[::200, 0] = 1
    data = steps(errors, 1e-4)
    _, variance = data.errors_and_variances(calibrate(PLAIN, data))
    assert variance.mean(axis=0) == pytest.approx([1e-4] * 3, rel=0.2)


@pytest.mark.parametrize("tempo", [0.0, 0.2, 0.6])
def test_the_tempo_is_recovered(tempo):
    rng = np.random.default_rng(0)
    step = rng.normal(0, 0.1, (ROWS, 3))
    errors = tempo * step * rng.standard_normal((ROWS, 1)) + rng.normal(0, 0.02, (ROWS, 3))
    data = steps(errors, (tempo * step) ** 2 + 0.02**2, step)
    assert fit_tempo(PLAIN, data) == pytest.approx(tempo, rel=0.25, abs=0.03)
