from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from motions import circle, circle_model, stroke_model

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.closed_loop import RANGE_MARGIN, TRUNCATION, ClosedLoop
from sctrnn_ros.network.error_model import autoregression
from sctrnn_ros.network.generation import predict, sample
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.module import SCTRNN
from sctrnn_ros.network.stepper import Stepper
from sctrnn_ros.network.trained_module import TrainedSCTRNN

ROWS = np.column_stack([circle(50, seed=9), np.ones(50)])


def smooth_model(volatility=0.0):
    correlations = np.outer([0.8, -0.3, 0.2, -0.4], np.ones(3))
    return with_errors(circle_model(), correlations=correlations, volatility=np.full(3, volatility))


def with_network(model, **changes):
    return replace(model, network=replace(model.network, **changes))


def with_errors(model, **changes):
    """The model with the same errors in its closed loop and in its intervals."""
    errors = replace(model.network.readout.errors, **changes)
    intervals = replace(errors, floor=model.network.scaling.unscale_variance(errors.floor))
    model = with_network(model, readout=replace(model.network.readout, errors=errors))
    return replace(model, intervals=intervals)


@pytest.mark.parametrize("make", [circle_model, smooth_model])
def test_the_stepper_predicts_what_predict_does_with_no_volatility(make):
    model = with_errors(make())
    stepper, whole = Stepper(model.network, sequence=2), predict(model, ROWS, sequence=2)
    means, variances = zip(*map(stepper.step, ROWS[:-1]), strict=True)
    np.testing.assert_allclose(means, whole.mean)
    np.testing.assert_allclose(variances, whole.variance)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.floats(-0.9, 0.9), min_size=1, max_size=6))
def test_the_autoregression_has_one_variance_from_its_first_step_on(correlations):
    coefficients, factors = autoregression(np.array(correlations)[:, None])
    steps = 3 * len(correlations)
    whitening, known = np.eye(steps), np.arange(steps).clip(max=len(correlations))
    for step, lags in enumerate(known):
        whitening[step, step - lags : step] = -coefficients[lags, :lags, 0][::-1]
    variances = np.linalg.inv(whitening) ** 2 @ factors[known, 0]
    np.testing.assert_allclose(variances, factors[0, 0], rtol=1e-6)


def test_the_intervals_widen_to_hold_data_that_has_drifted():
    rows = np.column_stack([circle(400, seed=9), np.ones(400)])
    rows[200:, 0] += 0.3
    white = with_errors(circle_model(), correlations=np.zeros((2, 3)), volatility=np.full(3, 0.1))
    trace = predict(replace(white, intervals=replace(white.intervals, persistence=0.97)), rows)
    inside = (np.abs(trace.values - trace.mean) < 1.96 * np.sqrt(trace.variance))[:, 0]
    assert inside[200:].mean() > 0.9
    assert trace.variance[200:, 0].mean() > 5 * trace.variance[:199, 0].mean()


@pytest.mark.parametrize("make", [circle_model, stroke_model])
def test_a_prediction_never_sees_its_own_row(make):
    taught = sample(make(), steps=50, rng=np.random.default_rng(0)).values
    changed = taught.copy()
    changed[30:] += 0.5
    before, after = (np.array(predict(make(), rows)[1:3]) for rows in (taught, changed))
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


@pytest.mark.parametrize("timing_noise", [0.0, 5.0])
def test_noise_has_the_predicted_variance_and_spares_sensed_channels(timing_noise):
    model = with_network(circle_model(), timing_noise=timing_noise)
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
    values = sample(
        with_network(model, weights=weights), steps=50, rng=rng, start=np.full(3, start)
    )[0]
    margin = RANGE_MARGIN * (model.high - model.low)
    assert ((model.low - margin <= values) & (values <= model.high + margin))[:, :2].all()


@pytest.mark.parametrize("kind", ["cyclic", "released", "one-shot"])
def test_the_trained_module_predicts_what_the_model_does_and_has_gradients(kind):
    if kind == "one-shot":
        model = stroke_model()
        rows = sample(model, steps=200, rng=np.random.default_rng(0)).values
    elif kind == "released":
        model = Model.load(Path(__file__).parents[1] / "formats" / "model_1.safetensors")
        rows = np.random.default_rng(0).normal(model.start, 0.1, (30, 6))
    else:
        model, rows = smooth_model(volatility=0.2), ROWS
    module, expected = TrainedSCTRNN(model), predict(model, rows, sequence=0)
    predicted = module.predict(rows, sequence=0)
    np.testing.assert_allclose(predicted.mean.detach(), expected.mean, atol=1e-9)
    np.testing.assert_allclose(predicted.variance.detach(), expected.variance, rtol=1e-6)
    predicted.log_prob(torch.tensor(rows[1:])).sum().backward()
    assert module.recurrent.grad.abs().sum() > 0


def test_the_noise_option_scales_the_variation():
    def spread(noise):
        start, rng = np.tile(circle_model().start, (200, 1)), np.random.default_rng(0)
        trace = sample(circle_model(), steps=3, rng=rng, start=start, noise=noise)
        return trace.values[:, -1, 0].std()

    assert spread(0) < 1e-12
    assert spread(0.5) == pytest.approx(spread(1) / 2, rel=0.05)


def test_a_policy_takes_the_steps_that_sample_does():
    model = circle_model()
    policy, start = model.policy(seed=4), model.start
    targets = [policy.step({"size": start[2]}) for _ in range(20)]
    trace = sample(model, steps=20, rng=np.random.default_rng(4))
    np.testing.assert_allclose([[each["x"], each["y"]] for each in targets], trace.values[:, :2])
    assert not policy.done


@pytest.mark.parametrize(
    ("sensed", "complaint"),
    [
        (None, "senses size"),
        ({"sise": 1}, "Did you mean"),
        ({"size": np.nan}, "finite"),
        ([1], "name"),
    ],
)
def test_a_policy_refuses_wrong_readings(sensed, complaint):
    with pytest.raises(SctrnnError, match=complaint):
        circle_model().policy().step(sensed)


def test_the_closed_loop_draws_with_the_variance_that_predict_reports():
    model = with_network(smooth_model(), low=np.full(3, -99.0), high=np.full(3, 99.0))
    trace = sample(model, steps=200, rng=np.random.default_rng(0))
    again = predict(model, np.vstack([model.start, trace.values]))
    np.testing.assert_allclose(trace.variance, again.variance, rtol=1e-6)


@pytest.mark.parametrize("make", [circle_model, stroke_model])
def test_only_a_one_shot_motion_has_its_rare_large_draws_cut_off(make):
    network = make().network
    loop = ClosedLoop(network, rng=np.random.default_rng(0))
    values = np.tile(network.start[: network.coordinates], (500, 1))
    for _ in range(round(network.steps / 2)):
        values = loop.step(values)
    scores = (
        np.abs(values - loop.mean + loop.stepper.trend[:, : values.shape[1]])[:, 1]
        / loop.stepper.spread[:, 1]
    )
    is_cut = scores.max() == pytest.approx(TRUNCATION)
    assert is_cut == (make().motion == "once")


def test_noise_does_not_feed_on_itself_when_it_is_scaled_up():
    def variance(noise):
        return sample(smooth_model(), steps=500, rng=np.random.default_rng(0), noise=noise).variance

    assert np.median(variance(3)[:, 0]) < 2 * np.median(variance(1)[:, 0])
