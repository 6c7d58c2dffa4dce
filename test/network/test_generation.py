from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from motions import circle, circle_model

from sctrnn_ros.network.generation import predict, sample
from sctrnn_ros.network.module import SCTRNN
from sctrnn_ros.network.stepper import RANGE_MARGIN, Stepper

ROWS = np.column_stack([circle(50, seed=9), np.ones(50)])


def test_the_stepper_foretells_what_predict_does():
    stepper = Stepper(circle_model(), sequence=2)
    whole = predict(circle_model(), ROWS, sequence=2, wary=False)
    means, variances, _ = zip(*map(stepper.step, ROWS[:-1]), strict=True)
    np.testing.assert_allclose(means, whole.mean)
    np.testing.assert_allclose(variances, whole.variance)


def test_intervals_widen_to_hold_data_that_has_drifted():
    rows = np.column_stack([circle(400, seed=9), np.ones(400)])
    rows[200:, 0] += 0.3
    trace = predict(circle_model(), rows)
    inside = (np.abs(trace.values - trace.mean) < 1.96 * np.sqrt(trace.variance))[:, 0]
    assert inside[200:].mean() > 0.9
    assert trace.variance[200:, 0].mean() > 5 * trace.variance[:199, 0].mean()


def test_a_prediction_never_sees_its_own_row():
    changed = ROWS.copy()
    changed[30:] += 0.5
    before, after = (np.array(predict(circle_model(), rows)[1:3]) for rows in (ROWS, changed))
    assert np.array_equal(before[:, :30], after[:, :30])  # Row 29 is about step 30.
    assert not np.allclose(before[:, 30], after[:, 30])


def test_the_torch_module_computes_what_numpy_does():
    weights = circle_model().weights
    inputs = np.random.default_rng(0).uniform(-1, 1, (len(weights.initial_states), 20, 3))
    module = SCTRNN(weights)
    states = module.weights().unroll(weights.initial_states, inputs.swapaxes(0, 1))
    means, variances = weights.read_out(states.swapaxes(0, 1))
    with torch.no_grad():
        predicted = module(torch.tensor(inputs))
    np.testing.assert_allclose(predicted.mean, means, atol=1e-12)
    np.testing.assert_allclose(predicted.variance, variances, rtol=1e-10)


def test_the_torch_module_feeds_its_noise_back():
    module, start = SCTRNN(circle_model().weights), torch.zeros(3, dtype=torch.float64)
    rows = module.generate(start, 500, torch.Generator().manual_seed(0))
    module.initial_states.data = module.initial_mean.data[None]
    predicted = module(torch.cat([start[None], rows[:-1]])[None])
    assert ((rows - predicted.mean) / predicted.stddev).std().item() == pytest.approx(1, abs=0.06)


@pytest.mark.parametrize("tempo", [0.0, 5.0])
def test_noise_has_the_predicted_variance_and_spares_sensed_channels(tempo):
    model = replace(circle_model(), tempo=tempo)
    start = np.tile([11.5, -5, 1.5], (20, 1))
    trace = sample(model, steps=300, rng=np.random.default_rng(0), start=start)
    scores = (trace.values - trace.mean)[..., :2] / np.sqrt(trace.variance[..., :2])
    assert scores.std(axis=(0, 1)) == pytest.approx([1, 1], abs=0.03)
    assert (trace.values[..., 2] == 1.5).all()


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.floats(0.1, 1e3), st.floats(-1e6, 1e6))
def test_no_model_leaves_the_taught_range_from_any_start(seed, wildness, start):
    model, rng = circle_model(), np.random.default_rng(seed)
    wild = {name: rng.normal(0, wildness, x.shape) for name, x in vars(model.weights).items()}
    weights = replace(model.weights, **wild | {"tau": model.weights.tau})
    values = sample(replace(model, weights=weights), steps=50, rng=rng, start=np.full(3, start))[0]
    margin = RANGE_MARGIN * (model.high - model.low)
    assert ((model.low - margin <= values) & (values <= model.high + margin))[:, :2].all()
