"""The fused kernel against autograd and finite differences."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.utils.rnn import pad_sequence

from sctrnn_ros.network.fused.batch import TrainingSequence
from sctrnn_ros.network.fused.objective import Objective
from sctrnn_ros.network.fused.packed import unpack
from sctrnn_ros.network.module import SCTRNN
from sctrnn_ros.network.weights import Weights

PRIOR, FLOOR = 0.5, 1e-5

shapes = st.fixed_dictionaries(
    {
        "inputs": st.integers(1, 20),
        "units": st.integers(1, 70),
        "targets": st.integers(1, 20),
        "lengths": st.lists(st.integers(1, 70), min_size=1, max_size=14),
        "saturated": st.booleans(),
        "seed": st.integers(0, 2**32),
    }
)


def problem(*, inputs, units, targets, lengths, saturated=False, seed=0):
    rng = np.random.default_rng(seed)
    sizes = Weights.shapes(inputs, units, targets, len(lengths))
    arrays = {name: rng.normal(0, 0.7 / math.sqrt(units), size) for name, size in sizes.items()}
    arrays["tau"] = rng.uniform(1, 8, units)
    if saturated:
        arrays["bias"][1::2] = rng.choice([-30, -6, 6, 30], units // 2)
    examples = [
        TrainingSequence(
            *(rng.uniform(-1, 1, (n, k)) for k in (inputs, targets)), np.ones(n, bool), index
        )
        for index, n in enumerate(lengths)
    ]
    return Weights(**arrays), examples


def objective_of(weights, examples, input_noise=0, **options):
    rng = np.random.default_rng(0)
    options["noise"] = lambda steps: rng.normal(0, input_noise, (steps, len(weights.input)))
    return Objective(
        weights, [examples], initial_variance=PRIOR, variance_floor=FLOOR, rng=rng, **options
    )


def reference(weights, examples):
    """Return the loss and its gradient by autograd in float64."""
    module = SCTRNN(weights, variance_floor=FLOOR, learn_tau=True)
    inputs = pad_sequence([torch.tensor(example.inputs) for example in examples], True)
    targets = pad_sequence([torch.tensor(example.targets) for example in examples], True)
    lengths = torch.tensor([example.counted.sum() for example in examples])
    constant = 0.5 * math.log(2 * math.pi * PRIOR) * weights.initial_states.size
    total = module.output_log_likelihood(inputs, targets, lengths)
    total = total + module.initial_log_likelihood(PRIOR) + constant
    loss = -total / (lengths.sum() * targets.shape[-1])
    loss.backward()
    return loss.item(), {n: x.grad.numpy() for n, x in module.named_parameters()}


def assert_agrees(weights, examples, *, dtype, tolerance, learn_tau=True):
    objective = objective_of(weights, examples, dtype=dtype, learn_tau=learn_tau)
    loss, gradients = reference(weights, examples)
    assert objective.evaluate() == pytest.approx(loss, rel=tolerance, abs=tolerance)
    ours = unpack(objective.gradient, tau=weights.tau, targets=examples[0].targets.shape[1])
    for_log_tau = gradients.pop("tau") * weights.tau
    largest = max(abs(gradient).max() for gradient in gradients.values())
    for name, gradient in gradients.items():
        np.testing.assert_allclose(
            getattr(ours, name), gradient, 0, tolerance * largest, err_msg=name
        )
    if learn_tau:
        np.testing.assert_allclose(objective.gradient.log_tau, for_log_tau, 0, tolerance * largest)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-11), (np.float32, 2e-5)])
@settings(max_examples=60, deadline=None, derandomize=True)
@given(shapes, st.booleans())
def test_kernel_agrees_with_autograd(dtype, tolerance, shape, learn_tau):
    assert_agrees(*problem(**shape), dtype=dtype, tolerance=tolerance, learn_tau=learn_tau)


def test_held_out_steps_add_nothing():
    weights, examples = problem(inputs=2, units=9, targets=3, lengths=[40, 25, 31])
    for example in examples:
        example.counted[-7:] = False
    assert_agrees(weights, examples, dtype=np.float64, tolerance=1e-11)


def test_gradient_matches_finite_differences():
    weights, examples = problem(inputs=2, units=4, targets=2, lengths=[9, 5, 7])
    examples[2] = examples[2]._replace(sequence=0)  # Two pieces share a state, and one has none.
    objective = objective_of(weights, examples, dtype=np.float64, input_noise=0.1, learn_tau=True)
    objective.evaluate()
    gradients = [gradient.copy() for gradient in objective.gradient]
    blocks = [(0, np.s_[:, :4]), (0, np.s_[:5, 4:8]), (1, np.s_[:]), (2, np.s_[:])]
    for part, block in blocks:
        values = objective.parameters[part][block]
        for index in np.ndindex(values.shape):
            values[index] += 1e-6
            above = objective.evaluate()
            values[index] -= 2e-6
            slope = (above - objective.evaluate()) / 2e-6
            values[index] += 1e-6
            assert gradients[part][block][index] == pytest.approx(slope, abs=1e-8)


def test_threads_change_no_bit():
    weights, examples = problem(inputs=3, units=20, targets=3, lengths=list(range(30, 55)))
    options = {"input_noise": 0.1, "learn_tau": True}
    alone, shared = (objective_of(weights, examples, threads=n, **options) for n in (1, 3))
    for step in range(200):
        assert alone.evaluate(step) == shared.evaluate(step)
        assert np.array_equal(alone.gradient.matrix, shared.gradient.matrix)
        assert np.array_equal(alone.gradient.log_tau, shared.gradient.log_tau)


def test_each_step_gets_other_noise():
    weights, examples = problem(inputs=2, units=5, targets=2, lengths=[30])
    objective = objective_of(weights, examples, input_noise=0.1)
    assert objective.evaluate(0) == objective.evaluate(0) != objective.evaluate(1)
