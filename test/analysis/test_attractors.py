import numpy as np
import pytest
from networks import as_model, network, rotation, two_cycles
from scipy.linalg import block_diag
from scipy.optimize import brentq

from sctrnn_ros.analysis.attractors import find_attractor, find_fixed_points
from sctrnn_ros.analysis.dynamics import Dynamics
from sctrnn_ros.analysis.survey import analyse

KINDS = {
    "fixed point": lambda: network(rotation(0.8, 0.5)),
    "limit cycle": lambda: network(rotation(1.6, 0.5)),
    "torus": lambda: network(block_diag(rotation(1.3, 0.5), rotation(1.2, 0.31))),
    "chaos": lambda: network(np.random.default_rng(0).normal(0, 0.4, (100, 100))),
    "unsettled": lambda: network([[0]], bias=[1], tau=[30_000]),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_told(kind):
    assert find_attractor(Dynamics(KINDS[kind]())).kind == kind


@pytest.mark.parametrize("tau", [2, 200])
def test_a_switch_has_two_stable_points_and_an_unstable_one_between(tau):
    points = find_fixed_points(Dynamics(network([[2]], tau=[tau])), np.linspace(-3, 3, 12)[:, None])
    points.sort(key=lambda point: point.state[0])
    rest = brentq(lambda u: 2 * np.tanh(u) - u, 1, 3)
    states = np.array([-rest, 0, rest])
    np.testing.assert_allclose([each.state[0] for each in points], states, atol=1e-3)
    slopes = 1 + (2 / np.cosh(states) ** 2 - 1) / tau
    np.testing.assert_allclose([each.eigenvalues[0] for each in points], slopes, atol=1e-4)
    assert [each.unstable_directions for each in points] == [0, 1, 0]


def test_a_slow_point_is_no_fixed_point():
    """With this bias, the switch's lower rest has just vanished."""
    loop = Dynamics(network([[2]], bias=[0.54]))
    points = find_fixed_points(loop, np.linspace(-3, 3, 12)[:, None])
    assert [point.state[0] > 2 for point in points] == [True]


def test_a_small_cycle_has_the_period_and_multiplier_of_the_hopf_bifurcation():
    cycle = find_attractor(Dynamics(network(rotation(1.01, 0.3), tau=[1, 1])))
    assert cycle.period == pytest.approx(2 * np.pi / 0.3, rel=1e-3)
    assert cycle.multiplier == pytest.approx(1.01 ** (-2 * cycle.period), rel=0.02)


def test_exponents_and_periods_are_in_the_models_steps():
    usual, slow = (analyse(as_model(KINDS["limit cycle"](), stride)) for stride in (1, 4))
    np.testing.assert_allclose(4 * slow.lyapunov, usual.lyapunov)
    assert slow.attractors[0].period == pytest.approx(4 * usual.attractors[0].period)
    assert slow.attractors[0].multiplier == pytest.approx(usual.attractors[0].multiplier)


def test_a_unit_that_flips_has_a_period_of_two():
    assert find_attractor(Dynamics(network([[-2]], tau=[1]))).period == pytest.approx(2)


def test_runs_are_grouped_by_attractor_and_the_map_shows_the_basins():
    analysis = analyse(as_model(two_cycles()))
    assert [analysis.reaching(index) for index in range(len(analysis.attractors))] == [[0, 2], [1]]
    chart = analysis.initial_states
    for (x, y), run in zip(chart.points, analysis.runs, strict=True):
        cell = np.abs(chart.basins.y - y).argmin(), np.abs(chart.basins.x - x).argmin()
        assert chart.basins.attractor[cell] == run.attractor
    assert set(chart.basins.attractor.flat) == {0, 1}
    assert {2} <= {point.unstable_directions for point in analysis.fixed_points} <= {2, 3}
    contexts = np.vstack([run.loop.context(run.states) for run in analysis.runs])
    variances = np.linalg.eigvalsh(np.cov(contexts.T, bias=True))[::-1]
    np.testing.assert_allclose(analysis.components.project(contexts, 3).var(0), variances, 1e-4)
    np.testing.assert_allclose(analysis.components.explained, variances / variances.sum(), 1e-4)


def test_each_place_has_its_own_attractor():
    states = [[0], [0], [0]]
    net = network(
        [[0]], channels=("x", "s"), sensed=("s",), input=[[0], [2]], initial_states=states
    )
    analysis = analyse(as_model(net))
    assert [each.loop.place for each in analysis.attractors] == [{"s": x} for x in (10, 10.5, 11)]
    rests = [point.state[0] for point in analysis.fixed_points]
    np.testing.assert_allclose(rests, 2 * net.scaling.scale(net.starts)[:, 1], atol=1e-4)
    assert analysis.initial_states.basins is None
