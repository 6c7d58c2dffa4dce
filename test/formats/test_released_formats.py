"""Files that a release wrote must open, whole, in every later one. Never regenerate these."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.network.generation import predict
from sctrnn_ros.network.model import Model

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
    assert trace.variance[-1, 2:] ** 0.5 == pytest.approx(
        [0.073357, 0.014657, 0.038325, 0.03576], abs=1e-5
    )
    plain = predict(replace(model, inflates_variance=False), np.tile(model.start, (4, 1)))
    assert plain.variance[-1, 2:] ** 0.5 == pytest.approx(
        [0.046509, 0.014657, 0.038174, 0.028749], abs=1e-5
    )


def test_a_model_of_format_1_is_whole_when_it_is_saved_again(tmp_path):
    old = Model.load(HERE / "model_1.safetensors")
    old.save(tmp_path / "new")
    rows = np.random.default_rng(0).normal(old.start, 0.1, (20, 6))
    for before, after in zip(
        predict(old, rows), predict(Model.load(tmp_path / "new"), rows), strict=True
    ):
        assert np.array_equal(before, after)
