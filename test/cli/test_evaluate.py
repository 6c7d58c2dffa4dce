import json
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from sctrnn_ros.cli.main import main
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.evaluation.evaluation import evaluate
from sctrnn_ros.network.generation import predict
from sctrnn_ros.report.evaluation_summary import findings
from sctrnn_ros.tapping.tapping import Tapping
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.trainer import train

CHANNELS = ("<script>x", "y $_$", "still")


def circle(seed, *, steps=240, noise=0.02):
    angle = np.arange(steps) * 2 * np.pi / 16
    moving = np.column_stack([np.sin(angle), np.cos(angle)])
    moving += np.random.default_rng(seed).normal(0, noise, moving.shape)
    values = np.column_stack([moving, np.full(steps, 0.3)])
    return Demonstration(source="circle", channels=CHANNELS, values=values)


@pytest.fixture(scope="module")
def model():
    return train([circle(0), circle(1)], Settings(units=12, epochs=400), threads=1)


@pytest.fixture
def run(model, tmp_path, capsys):
    def run_on(values, *options, model=model, status=0):
        model.save(tmp_path / "model")
        write_csv(tmp_path / "data.csv", CHANNELS, values)
        words = ["evaluate", tmp_path / "model", tmp_path / "data.csv", *options]
        assert main(list(map(str, words))) == status
        return capsys.readouterr()

    return run_on


def test_one_step_figures_follow_from_the_predictions_on_the_moving_channels(model, run):
    values = circle(2).values
    result = json.loads(run(values, "--json").out)
    seen, mean, variance = (array[:, :2] for array in predict(model, values)[:3])
    low, high = norm.interval(0.95, mean, np.sqrt(variance))
    assert result["scored_channels"] == list(CHANNELS[:2])
    assert result["one_step"]["model"] == pytest.approx(
        {
            "negative_log_likelihood": -norm.logpdf(seen, mean, np.sqrt(variance)).mean(),
            "coverage_95": np.mean((low <= seen) & (seen <= high)),
            "rms_error": np.sqrt(np.mean((seen - mean) ** 2)),
        }
    )


def test_the_baselines_miss_a_circle_by_its_chord_and_by_its_curvature(run):
    result = json.loads(run(circle(2, noise=0).values, "--json").out)
    chord = 2 * np.sin(np.pi / 16)
    errors = {name: each["rms_error"] * np.sqrt(2) for name, each in result["one_step"].items()}
    assert errors["stay_still"] == pytest.approx(chord)
    assert errors["repeat_last_step"] == pytest.approx(chord**2, rel=0.02)
    loop = result["closed_loop"]
    assert loop["cyclic"]
    assert loop["stay_still"]["step"] == 0
    assert loop["model"]["skip"] < 0.2 < loop["repeat_last_step"]["skip"]


def test_the_table_says_in_words_whether_the_model_fits_the_data(run):
    assert "nats better than" in run(circle(2).values).out
    out = run(circle(2, noise=0.3).values).out
    assert "nats worse than" in out
    assert "too narrow" in out


def test_taught_data_and_another_setup_are_pointed_out(model):
    def said(demonstration):
        taught = replace(model, setup={"camera": "front"})
        return " ".join(findings(evaluate(taught, [demonstration], rng=np.random.default_rng(0))))

    assert "flatter" in said(circle(0))
    assert "well calibrated" not in said(circle(0))
    other = said(replace(circle(2), setup={"camera": "bottom"}))
    assert "flatter" not in other
    assert "this data has 'bottom'" in other


def test_the_report_has_every_picture_fetches_nothing_and_escapes_names(run, tmp_path):
    run(circle(2, steps=60).values, "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert re.findall(r'(?:src|href)="(.{14})', page) == ["data:image/png"] * 8
    assert "<script" not in page
    assert "&lt;script&gt;x" in page


def test_a_model_that_cannot_close_the_loop_is_still_measured(run):
    tapping = Tapping.from_dict({"inputs": {CHANNELS[0]: [-2, -1]}, "targets": {CHANNELS[1]: [0]}})
    open_model = train([circle(0)], Settings(units=4, epochs=5), tapping=tapping, threads=1)
    result = json.loads(run(circle(2).values, "--json", model=open_model).out)
    assert result["closed_loop"] is None
    assert list(result["channels"]) == [CHANNELS[1]]


def test_data_in_which_nothing_moves_is_refused(run):
    assert "nothing to learn or measure" in run(np.zeros((30, 3)), status=1).err


def test_two_rows_are_enough_for_finite_figures(run):
    assert not re.search("NaN|Infinity", run(circle(2, steps=2).values, "--json").out)
