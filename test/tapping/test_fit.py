import numpy as np
import pytest

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.tapping.fit import fit, make_learner
from sctrnn_ros.tapping.presets import preset

FORWARD = preset("forward", {"motor": ["m"], "sensor": ["line", "bowl"]})


def episode(seed, *, steps=300, noise=0.0):
    rng = np.random.default_rng(seed)
    motor = rng.uniform(-1, 1, steps)
    effects = np.roll([1000 * motor, motor**2], 1, axis=1) + noise * rng.normal(size=(2, steps))
    values = np.column_stack([motor, *effects])
    return Demonstration(source="", channels=("m", "line", "bowl"), values=values)


def test_ridge_learns_a_line_but_not_a_bowl():
    result = fit(FORWARD, [episode(0)], make_learner("ridge", options={}))
    line, bowl = result.rmse / result.baseline_rmse
    assert line < 0.01
    assert bowl > 0.9
    assert (result.training_rows, result.held_out_rows) == (238, 60)


@pytest.mark.parametrize("name", ["knn", "SVR", "sklearn.tree.DecisionTreeRegressor"])
def test_flexible_learners_learn_both(name):
    result = fit(FORWARD, [episode(seed) for seed in range(3)], make_learner(name, options={}))
    assert (result.rmse < 0.15 * result.baseline_rmse).all()
    assert (result.training_rows, result.held_out_rows) == (598, 299)


def test_a_learner_that_memorises_noise_is_found_out():
    memoriser = make_learner("knn", options={"n_neighbors": 1})
    result = fit(FORWARD, [episode(0, noise=10)], memoriser)
    assert result.rmse[1] > result.baseline_rmse[1]


@pytest.mark.parametrize(
    ("name", "options", "steps", "complaint"),
    [
        ("RandomForest", {}, 50, "Did you mean 'RandomForestRegressor'"),
        ("knn", {"neighbors": 3}, 50, "Did you mean 'n_neighbors'"),
        ("knn", {"n_neighbors": 99}, 50, "the learner failed"),
        ("VotingRegressor", {}, 50, "wraps other learners"),
        ("ridge", {}, 4, "too few"),
    ],
)
def test_a_mistake_is_explained(name, options, steps, complaint):
    with pytest.raises(SctrnnError, match=complaint):
        fit(FORWARD, [episode(0, steps=steps)], make_learner(name, options=options))
