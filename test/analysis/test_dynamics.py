"""The compiled closed loop against the stepper, and against plain NumPy."""

import numpy as np
import pytest
from networks import network

from sctrnn_ros.analysis.dynamics import Dynamics
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.stepper import Stepper
from sctrnn_ros.tapping.tapping import Tapping

CHANNELS = ("a", "s", "b")
TAPPINGS = {
    "one step": {"inputs": {x: [-1] for x in CHANNELS}, "targets": {x: [0] for x in CHANNELS}},
    "gaps": {"inputs": {"a": [-4, -1], "s": [-2], "b": [-2]}, "targets": {"a": [0], "b": [0, 2]}},
    "unread": {"inputs": {"s": [0]}, "targets": {"b": [1], "a": [1]}},
}


def random_network(name, units, *, carry, gain=1.0):
    rng, tapping = np.random.default_rng(units), Tapping.from_dict(TAPPINGS[name])
    inputs, targets = len(tapping.inputs), len(tapping.targets)
    return network(
        rng.normal(0, gain * units**-0.5, (units, units)),
        channels=CHANNELS,
        sensed=("s",),
        tapping=tapping,
        carry=carry * rng.uniform(size=(inputs, targets)),
        input=rng.normal(0, 0.5, (inputs, units)),
        bias=rng.normal(0, 0.2, units),
        output=rng.normal(0, units**-0.5, (units, 2 * targets)),
        output_bias=rng.normal(0, 0.2, 2 * targets),
        tau=rng.uniform(1.5, 5, units),
        initial_states=rng.normal(size=(2, units)),
    )


@pytest.mark.parametrize("carry", [0, 0.3])
@pytest.mark.parametrize("units", [1, 14, 16, 37])
@pytest.mark.parametrize("name", TAPPINGS)
def test_the_orbit_is_the_steppers_and_the_jacobian_its_slope(name, units, carry):
    net = random_network(name, units, carry=carry)
    loop, stepper, row = Dynamics(net, 1), Stepper(net, sequence=1), net.starts[1].copy()
    orbit = loop.orbit(loop.start, 20)
    for state in orbit:
        row[[0, 2]] = stepper.step(row).mean[[0, 2]]
        np.testing.assert_allclose(loop.rows(state), row, atol=1e-4)
        np.testing.assert_allclose(loop.context(state), stepper.context, atol=1e-4)

    following, jacobian = loop.linearise(orbit[3])
    np.testing.assert_allclose(following, orbit[4], atol=1e-5)
    for column, nudge in zip(jacobian.T, 0.01 * np.eye(loop.size), strict=True):
        above, below = (loop.orbit(orbit[3] + sign * nudge, 2)[1] for sign in (1, -1))
        np.testing.assert_allclose(column, (above - below) / 0.02, atol=1e-3)


@pytest.mark.parametrize(("units", "gain"), [(5, 1), (40, 1), (40, 2)])
def test_the_spectrum_is_that_of_lapacks_qr_along_the_orbit(units, gain):
    loop = Dynamics(random_network("one step", units, carry=0.3, gain=gain))
    basis, growth = np.eye(loop.size), []
    for state in loop.orbit(loop.start, 3000):
        basis, triangle = np.linalg.qr(loop.linearise(state)[1] @ basis)
        growth.append(np.log(np.abs(triangle.diagonal())))
    expected = np.sort(np.mean(growth[500:], axis=0))[::-1]
    np.testing.assert_allclose(loop.lyapunov_spectrum(), expected, atol=0.01)
    np.testing.assert_allclose(loop.lyapunov_spectrum(3), expected[:3], atol=0.01)


def test_the_largest_exponent_of_chaos_is_the_rate_at_which_neighbours_part():
    loop = Dynamics(network(np.random.default_rng(0).normal(0, 0.4, (100, 100))))
    state, offset, growth = loop.orbit(loop.start, 500)[-1], np.full(100, 1e-4), []
    for _ in range(2000):
        state, neighbour = (loop.orbit(each, 21)[-1] for each in (state, state + offset))
        growth.append(np.linalg.norm(neighbour - state) / 1e-3)
        offset = (neighbour - state) / growth[-1]
    expected = np.log(growth).mean() / 20
    assert expected > 0.03
    assert loop.lyapunov_spectrum(1, steps=40_000)[0] == pytest.approx(expected, abs=0.01)


def test_units_that_only_leak_have_the_exponents_of_their_time_constants():
    spectrum = Dynamics(network(np.zeros((3, 3)), tau=[2, 10, 1])).lyapunov_spectrum()
    np.testing.assert_allclose(spectrum[:2], np.log([0.9, 0.5]), atol=1e-4)
    assert -100 < spectrum[2] < -10  # Minus infinity, which JSON cannot hold.


def test_a_network_that_cannot_close_its_loop_is_refused():
    tapping = Tapping.from_dict({"inputs": {"a": [-1]}, "targets": {"b": [0]}})
    with pytest.raises(SctrnnError, match="cannot close the loop"):
        Dynamics(network([[0]], channels=("a", "b"), tapping=tapping))
