from dataclasses import replace

import numpy as np
import pytest
from motions import PERIOD, circle, circle_model, shown, stroke

from sctrnn_ros.data.formats.yaml_file import read_yaml
from sctrnn_ros.data.motion import step_size
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.evaluation.measures import coverage
from sctrnn_ros.evaluation.verdict import judge
from sctrnn_ros.motion.alignment import align
from sctrnn_ros.network.generation import predict, sample
from sctrnn_ros.network.stepper import Stepper
from sctrnn_ros.resources import share_path
from sctrnn_ros.tapping.tapping import Tapping
from sctrnn_ros.training import descent, reading
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.trainer import train

SMALL = Settings(units=16)
BRIEF = Settings(units=8, epochs=120)


def run(model, steps, *, start=None):
    start = model.start if start is None else start
    return sample(model, steps=steps, rng=np.random.default_rng(0), start=np.tile(start, (8, 1)))


def content(model, tmp_path):
    model.save(tmp_path / "model")
    return (tmp_path / "model").read_bytes()


def test_one_cyclic_demonstration_gives_honest_intervals_and_a_lasting_motion():
    taught, unseen = circle(600), circle(1000, seed=1)[7:]
    model = train([shown(taught)], SMALL)
    predicted, rollouts = predict(model, unseen), run(model, 1000).values
    assert model.verdict.passed
    assert 0.91 <= coverage(predicted.values - predicted.mean, predicted.variance) <= 0.99
    assert np.quantile(abs(np.linalg.norm(rollouts - (10, -5), axis=-1) - 1), 0.95) < 0.07
    assert step_size(rollouts) == pytest.approx(step_size([taught]), rel=0.1)


@pytest.mark.parametrize("lengths", [[60], [50, 64, 57, 70, 61]])
def test_a_one_shot_motion_arrives_and_stays(lengths):
    model = train([shown(stroke(n, seed=n)) for n in lengths], SMALL)
    rollouts = run(model, 120).values
    assert model.verdict.passed
    assert np.abs(rollouts[:, 90:] - (1, 0)).max() < 0.05
    assert rollouts[..., 1].max(axis=1).mean() == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("size", [1.0, 1.25, 1.75, 2.0])
def test_the_motion_follows_a_sensed_channel_between_the_taught_values(size):
    rollouts = run(circle_model(), 200, start=np.array([10 + size, -5, size])).values
    radii = np.linalg.norm(rollouts[..., :2] - (10, -5), axis=-1)
    assert radii.mean() == pytest.approx(size, rel=0.06)


def test_a_joint_that_never_moves_stays_as_still_as_its_sensor():
    flicker = 0.7 + 0.0015 * np.random.default_rng(0).integers(2, size=400)
    model = train([shown(np.column_stack([circle(), flicker]), ("x", "y", "still"))], SMALL)
    assert np.ptp(run(model, 300).values[..., 2]) < 0.002


def test_errors_of_timing_are_drawn_along_the_path():
    rng = np.random.default_rng(0)
    angle = np.cumsum(rng.normal(1, 0.25, 800)) * 2 * np.pi / PERIOD
    model = train([shown(rng.normal([np.cos(angle), np.sin(angle)], 0.005).T)], SMALL)
    shared, apart = (
        np.linalg.norm(run(each, 500).values, axis=-1).std()
        for each in (model, replace(model, network=replace(model.network, timing_noise=0.0)))
    )
    assert shared < 0.75 * apart


def test_a_recording_that_was_cut_short_keeps_its_place_among_the_others():
    data = [shown(circle(2)), shown(circle(100) + 0.1), shown(circle(4))]
    model = train(data, Settings(units=4))
    assert model.motion == "cyclic"
    assert np.array_equal(model.starts, [each.values[0] for each in data])


def test_the_seed_decides_the_model_and_the_threads_do_not(tmp_path):
    data = [shown(circle(60, seed=seed)) for seed in range(8)]
    one, two, other = (
        content(train(data, BRIEF.model_copy(update={"seed": seed}), threads=threads), tmp_path)
        for seed, threads in ((0, 1), (0, 2), (1, 2))
    )
    assert one == two != other


@pytest.mark.parametrize(("epochs", "stop_at"), [(200, 130), (None, 1777)])
def test_an_interrupted_training_resumes_to_the_same_bytes(tmp_path, monkeypatch, epochs, stop_at):
    data, settings = [shown(circle(100))], Settings(units=4, epochs=epochs)
    step, taken, path = descent.Descent.step, [], tmp_path / "checkpoint"

    def counted(self, number):
        taken.append(number)
        if len(taken) == stop_at:
            raise KeyboardInterrupt
        return step(self, number)

    whole = content(train(data, settings), tmp_path)
    monkeypatch.setattr(descent.Descent, "step", counted)
    with pytest.raises(KeyboardInterrupt):
        train(data, settings, checkpoint=path)
    assert content(train(data, settings, checkpoint=path, resume=True), tmp_path) == whole
    assert taken[stop_at] > 100  # It went on from the middle of a round.
    with pytest.raises(SctrnnError, match="other data or settings"):
        train([shown(circle(100, seed=1))], settings, checkpoint=path, resume=True)


@pytest.mark.parametrize("optimiser", ["soap", "momentum"])
def test_a_diverging_run_is_an_error(optimiser):
    with pytest.raises(SctrnnError, match=r"diverged.*learning_rate"):
        train([shown(circle())], Settings(optimiser=optimiser, learning_rate=1e6, epochs=300))


def test_the_papers_optimiser_learns_and_the_default_learns_sooner():
    paper = read_yaml(share_path("config", "paper_optimiser.yaml"), Settings)
    momentum, soap = (
        train([shown(circle())], each.model_copy(update={"epochs": 1000, "units": 10}))
        for each in (paper, paper.model_copy(update={"optimiser": "soap", "learning_rate": 0.01}))
    )
    assert not momentum.network.readout.carry.any()
    slow, fast = (each.history.learning_curve["loss"] for each in (momentum, soap))
    assert fast[-1] + 1 < slow[-1] < slow[0]


def test_squared_error_predicts_one_variance_for_all_steps():
    model = train([shown(circle())], BRIEF.model_copy(update={"loss": "squared_error"}))
    variance = run(model, 50).variance[0, 2:]  # The first two have no earlier errors to go by.
    np.testing.assert_allclose(variance, np.broadcast_to(variance[0], variance.shape))


def test_a_tapping_is_obeyed():
    cause = np.random.default_rng(0).uniform(-1, 1, 500)
    values = np.column_stack([cause, np.roll(cause, 7)])
    tapping = Tapping.from_dict({"inputs": {"x": [-7]}, "targets": {"y": [0]}})
    model = train([shown(values)], Settings(units=8, tau=1, epochs=400), tapping=tapping)
    predicted = predict(model, values)
    assert np.abs(predicted.mean - predicted.values)[7:, 1].mean() < 0.05
    assert np.isnan(predicted.mean[:, 0]).all()
    assert not model.verdict.passed
    with pytest.raises(SctrnnError, match=r"never predicts x\[0\]"):
        Stepper(model.network)


def test_a_model_that_stands_still_fails_its_verdict():
    data = [shown(circle(100))]
    model = train(data, BRIEF)
    frozen = replace(model.network.readout, carry=np.eye(2), span=np.full(2, 1e-9))
    frozen = replace(
        model,
        network=replace(model.network, readout=replace(frozen, errors=frozen.errors.scaled(1e-9))),
    )
    verdict = judge(
        frozen, align(reading.prepare(data, BRIEF)), rng=np.random.default_rng(0)
    ).verdict
    assert not verdict.passed


@pytest.mark.parametrize(
    ("values", "settings", "complaint"),
    [
        (np.ones((50, 2)), {}, "none of x, y moves"),
        (circle(4), {}, "has 4 steps"),
        (circle(), {"sensed": ("z",)}, "Choose from: x, y"),
        (circle(), {"sensed": ("x", "y")}, "every channel is sensed"),
        (circle(), {"tau": (2, 3)}, "tau has 2 values for 48 units"),
    ],
)
def test_what_cannot_be_learned_is_refused(values, settings, complaint):
    with pytest.raises(SctrnnError, match=complaint):
        train([shown(values)], Settings(**settings))


def test_data_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(reading, "MAX_NUMBERS", 1000)
    with pytest.raises(SctrnnError, match="past the limit of 1,000"):
        train([shown(circle())], BRIEF)


def test_a_precision_offset_scales_every_variance():
    model = circle_model()
    rows = np.column_stack([circle(30), np.ones(30)])
    wide = model.with_precision_offset(np.log(4))
    assert predict(wide, rows).variance[0] == pytest.approx(4 * predict(model, rows).variance[0])
    assert run(wide, 1).variance == pytest.approx(4 * run(model, 1).variance)


def test_a_precision_offset_in_the_settings_outlasts_the_calibration():
    rows = circle(200, seed=5)
    plain, sure = (
        predict(train([shown(circle())], SMALL.model_copy(update=change)), rows).variance
        for change in ({}, {"precision_offset": -3.0})
    )
    assert np.median(np.log(sure / plain)) == pytest.approx(-3, abs=0.5)
