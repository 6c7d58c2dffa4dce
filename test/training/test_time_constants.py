"""Time constants that are given in groups, or learned."""

from dataclasses import replace

import numpy as np
import pytest

import sctrnn_ros
from sctrnn_ros.data.formats.yaml_file import read_yaml
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.fused.batch import TrainingSequence
from sctrnn_ros.network.fused.objective import Objective
from sctrnn_ros.network.weights import Weights
from sctrnn_ros.training.initialisation import time_constants
from sctrnn_ros.training.momentum import Momentum
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.soap import Soap


def test_groups_come_in_the_order_given():
    assert time_constants({30: 1, 2: 3}, units=4, time_scale=9).tolist() == [30, 2, 2, 2]
    with pytest.raises(SctrnnError, match="hold 4 units, but units is 5"):
        time_constants({30: 1, 2: 3}, units=5, time_scale=9)


@pytest.mark.parametrize("learn", [False, True])
def test_groups_in_a_config_reach_the_model_file(tmp_path, learn):
    config = tmp_path / "config.yaml"
    config.write_text(f"tau: {{2: 4, 30: 2}}\nlearn_tau: {learn}\nepochs: 100\n")
    settings = read_yaml(config, Settings).model_dump(exclude_unset=True)
    wave = np.sin(np.arange(100.0) / 3)[:, None]
    shown = sctrnn_ros.Demonstration(source="wave", channels=("x",), values=wave)
    sctrnn_ros.train(shown, **settings).save(tmp_path / "model")
    model = sctrnn_ros.load(tmp_path / "model")
    change = np.abs(np.log(model.weights.tau / [2, 2, 2, 2, 30, 30]))
    assert 0.01 < change.max() < 1 if learn else not change.any()
    assert Settings(**model.settings).tau == {2: 4, 30: 2}


def fitted_tau(optimiser, *, true, learn_tau=True):
    """Fit one leaky unit, whose time constant starts at 3, to another's noisy output."""
    rng = np.random.default_rng(0)
    arrays = {name: np.zeros(shape) for name, shape in Weights.shapes(1, 1, 1, 1).items()}
    arrays["input"][:], arrays["output"][0, 0], arrays["output_bias"][1] = 1, 1, -5
    teacher = Weights(**arrays | {"tau": np.array([true])})
    inputs = rng.normal(0, 0.5, (300, 1))
    outputs, _ = teacher.read_out(teacher.unroll(teacher.initial_mean, inputs))
    rows = TrainingSequence(inputs, rng.normal(outputs, 0.05), np.ones(300, bool), 0)
    objective = Objective(
        replace(teacher, tau=np.array([3.0])),
        [[rows]],
        initial_variance=1,
        variance_floor=0,
        noise=lambda steps: np.zeros((steps, 1)),
        rng=rng,
        learn_tau=learn_tau,
    )
    arrays = objective.parameters, objective.gradient
    if optimiser == "soap":
        descent = Soap(*arrays, targets=1, decay=0)
    else:
        descent = Momentum(*arrays, steps=1, decay=0)
    for number in range(1, 1500):
        objective.evaluate(number)
        objective.gradient.matrix[:] = 0  # Or the recurrent weight would do the leak's work.
        descent.step(number, 0.003)
    return objective.weights().tau.item()


@pytest.mark.parametrize("optimiser", ["soap", "momentum"])
def test_a_time_constant_is_learned_if_asked_and_stays_above_one(optimiser):
    assert fitted_tau(optimiser, true=6.0) == pytest.approx(6, rel=0.15)
    assert fitted_tau(optimiser, true=0.8) == 1
    assert fitted_tau(optimiser, true=6.0, learn_tau=False) == 3
