from dataclasses import replace

import numpy as np
import pytest
from networks import network, two_cycles

from sctrnn_ros.analysis.dynamics import Dynamics
from sctrnn_ros.analysis.error_regression import ErrorRegression
from sctrnn_ros.errors import SctrnnError


def observed(net, sequence, steps, *, skip=0, seed=0):
    """Return rows of a run, with the noise that the network predicts."""
    loop = Dynamics(net, sequence)
    rows = loop.rows(loop.orbit(loop.start, skip + steps))[skip:]
    deviation = np.sqrt(net.scaling.unscale_variance(2 * 0.7**2 * 1e-4))
    return np.random.default_rng(seed).normal(rows, deviation)


def test_an_initial_state_that_no_demonstration_had_is_recovered():
    net, state = two_cycles(), np.array([-0.2, 0.3, -0.4])
    other = replace(net, weights=replace(net.weights, initial_mean=state))
    rows = np.vstack([net.start, observed(other, None, 41)])
    inference = ErrorRegression(net, iterations=100).infer(rows[:-1])
    np.testing.assert_allclose(inference.initial_state, state, atol=0.03)
    assert inference.sequence == 1
    assert inference.error == pytest.approx(1, abs=0.4)
    assert (np.abs(inference.mean - rows[-1]) < 4 * np.sqrt(inference.variance)).all()


@pytest.mark.parametrize("precise", [0, 1])
def test_of_two_channels_that_disagree_the_precise_one_is_believed(precise):
    variances = np.where(np.arange(2) == precise, 1e-4, 1e-1)
    net = network(
        [[0]],
        channels=("x", "y"),
        tau=[1e6],
        output=[[1, 1, 0, 0]],
        output_bias=[0, 0, *np.log(variances)],
    )
    row = net.scaling.unscale(np.array([0.2, -0.2]))
    inference = ErrorRegression(net).infer(np.tile(row, (10, 1)))
    assert inference.mean[precise] == pytest.approx(row[precise], abs=0.005)


def test_a_switch_is_followed_within_a_window_and_the_error_shows_it():
    net = two_cycles()
    net = replace(net, starts=net.starts[:2])
    rows = np.vstack([observed(net, k, 60, skip=skip) for k, skip in ((1, 107), (0, 54))])
    regression = ErrorRegression(net, window=20)
    found = [regression.step(row) for row in rows]
    assert [each.sequence for each in found[20:60] + found[80:]] == [1] * 40 + [0] * 40
    assert max(each.error for each in found[20:60] + found[80:]) < 2.5 < found[65].error
    in_strides = ErrorRegression(net, window=20)
    last = [in_strides.step(piece) for piece in np.split(rows, [1, 8, 70, 115])][-1]
    np.testing.assert_allclose(last.context, found[-1].context, atol=0.02)


@pytest.mark.parametrize(
    "rows",
    [[1.0], [[1, np.nan]], np.empty((0, 2)), {"x": 1}],
    ids=["narrow", "nan", "none", "dict"],
)
def test_bad_rows_are_refused(rows):
    with pytest.raises(SctrnnError, match="a finite number for each of x, y"):
        ErrorRegression(two_cycles()).step(rows)
