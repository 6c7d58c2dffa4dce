"""Files that a release wrote must open, whole, in every later one. Never regenerate these."""

from pathlib import Path

import numpy as np
import pytest

from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.network.generation import predict, sample
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.skills import Skills

HERE = Path(__file__).parent


def test_a_recording_of_0_1_0_opens():
    (bag,) = read_demonstrations([HERE / "bag_0.1.0"], commands=True)
    assert bag.setup == {"robot": "sim", "camera": "bottom"}
    assert (bag.rate, bag.values.shape) == (10.0, (56, 26))
    assert bag.values[:, bag.channels.index("RElbowRoll")].max() == pytest.approx(1.241, abs=1e-4)


def test_a_model_of_format_1_predicts_what_it_did():
    model = Model.load(HERE / "model_1.safetensors")
    trace = predict(model, np.tile(model.start, (4, 1)))
    assert (model.sensed, model.rate, model.setup["robot"]) == (("HeadYaw", "HeadPitch"), 2, "sim")
    assert trace.mean[-1, 2:] == pytest.approx([0.250615, -0.610691, 1.120649, 1.083539], abs=1e-5)


def released(name):
    if name == "format_1":
        return Model.load(HERE / "model_1.safetensors")
    return Skills.load(HERE / "model_2.safetensors")[name]


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("name", ["format_1", "reach", "pick", "turn"])
def test_a_released_model_does_what_it_did_in_8b80d55(name, saved_again, tmp_path):
    model = released(name)
    if saved_again:
        model.save(tmp_path / "new")
        model = Model.load(tmp_path / "new")
    then = {
        key.partition(".")[2]: x
        for key, x in np.load(HERE / "released_outputs.npz").items()
        if key.startswith(name)
    }
    rollout = sample(model, steps=len(then["done"]), rng=np.random.default_rng(0), noise=0)
    np.testing.assert_allclose(rollout.values, then["rollout"], atol=1e-6)
    assert np.array_equal(rollout.done, then["done"])
    predicted = predict(model, then["rows"])
    np.testing.assert_allclose(predicted.mean, then["mean"], atol=1e-9)
    steps = 1 if name == "format_1" else None  # It widened its later intervals in another way.
    np.testing.assert_allclose(predicted.variance[:steps], then["variance"][:steps], rtol=1e-6)


def test_a_released_one_shot_model_runs_to_its_end_as_a_policy():
    model, then = released("pick"), np.load(HERE / "released_outputs.npz")["pick.rollout"]
    policy, place = model.policy(noise=0), dict(zip(model.sensed, model.start, strict=False))
    targets = [list(policy.step(place).values()) for _ in then]
    np.testing.assert_allclose(targets, then[:, 2:], atol=1e-6)
    assert policy.outcome == "unchecked"


def test_a_recording_of_8b80d55_opens():
    (bag,) = read_demonstrations([HERE / "bag_8b80d55"], channels=["HeadYaw", "SphereDistance"])
    assert (bag.setup["robot"], bag.setup["sensed"]) == ("sim", "HeadYaw,HeadPitch,SphereDistance")
    assert len(bag.values) / bag.rate > 60
