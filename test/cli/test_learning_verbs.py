"""train, predict and sample."""

import signal
import subprocess
import sys

import numpy as np
import pytest
from motions import circle, circle_model

from sctrnn_ros.cli.main import main
from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.network.model import Model


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = np.column_stack([np.arange(80) / 5, circle(80), np.ones(80)])
    write_csv(tmp_path / "a.csv", ["time", "x", "y", "size"], rows.tolist())
    circle_model().save("model")


def sctrnn(line):
    return main(line.split())


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def test_train_takes_its_options_over_its_config_and_gives_a_verdict(tmp_path, capsys):
    (tmp_path / "c.yaml").write_text("units: 9\ntau: 3\nsensed: [size]\n")
    assert sctrnn("train a.csv -o new --config c.yaml --units 5 --epochs 70 --seed 3") == 0
    model = Model.load("new")
    assert model.weights.tau.tolist() == [3] * 5
    assert (model.rate, model.sensed, model.settings["seed"]) == (5, ("size",), 3)
    assert model.history.learning_curve["step"][-1] == 70
    assert model.verdict.summary in capsys.readouterr().out


def test_train_writes_a_report_with_its_own_verdict_that_marks_the_training_data(tmp_path):
    assert sctrnn("train a.csv -o new --joints x,y --units 5 --epochs 5 --report r.html") == 0
    page = (tmp_path / "r.html").read_text()
    assert ("The model passed" in page) == Model.load("new").verdict.passed
    assert "Calibration (training data)" in page
    assert "well calibrated" not in page


def test_inspect_prints_a_models_segments(capsys):
    assert sctrnn("inspect model") == 0
    assert "with the cycle" in capsys.readouterr().out


def test_predict_writes_each_row_beside_its_forecast():
    assert sctrnn("predict model a.csv -o out.csv") == 0
    out = table("out.csv")
    assert out.dtype.names[:5] == ("run", "step", "x", "x_mean", "x_var")
    assert out["step"].tolist() == list(range(1, 80))
    assert np.array_equal(out["x"], table("a.csv")["x"][1:])
    assert np.abs(out["x"] - out["x_mean"]).mean() < 0.04


def test_sample_obeys_runs_seed_start_and_sensed(tmp_path):
    (tmp_path / "start.csv").write_text("x,y,size\n12,-5,1\n")
    line = "sample model --steps 40 --runs 3 --start start.csv --sensed size=2 -o"
    assert sctrnn(f"{line} a") == sctrnn(f"{line} b") == sctrnn(f"{line} c --seed 1") == 0
    first, again, other = map(table, "abc")
    assert first["run"].tolist() == [0] * 40 + [1] * 40 + [2] * 40
    assert (first["size"] == 2).all()
    assert first["x"][0] == pytest.approx(11.9, abs=0.2)
    assert np.array_equal(first, again)
    assert not np.array_equal(first["x"], other["x"])


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("train a.csv -o a.csv", "a.csv"),
        ("train a.csv -o new --report new", "two files"),
        ("train a.csv -o new --report a.csv", "a.csv"),
        ("train a.csv -o .", "is a folder"),
        ("train a.csv -o new --units 0", "units"),
        ("train a.csv -o new --joints x,yy", "'y'"),
        ("train a.csv -o new --resume", "no checkpoint"),
        ("predict model a.csv -o out --sequence 6", "Choose from 0 to 5"),
        ("predict a.csv a.csv -o out", "not a whole S-CTRNN model"),
        ("sample model -o out --steps 5 --sensed x=1", "size"),
        ("sample model -o out --steps 100000000", "fewer --steps"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(tmp_path, capsys, line, complaint):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert sctrnn(line) == 1
    (error,) = [
        x for x in capsys.readouterr().err.splitlines() if not x.startswith(("Read ", "The motion"))
    ]
    assert complaint in error
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_ctrl_c_keeps_a_checkpoint_and_the_previous_model(tmp_path):
    before = (tmp_path / "model").read_bytes()
    words = [sys.executable, "-m", "sctrnn_ros", "train", "a.csv", "-o", "model"]
    with subprocess.Popen([*words, "--epochs=900000"], stderr=subprocess.PIPE, text=True) as run:
        assert any("The motion is" in line for line in run.stderr)
        run.send_signal(signal.SIGINT)
        assert "Add --resume" in run.communicate()[1]
    assert run.returncode == 130
    assert (tmp_path / "model.checkpoint").exists()
    assert (tmp_path / "model").read_bytes() == before


@pytest.mark.parametrize("line", ["--help", "train --help", "sample model -o out --steps 3"])
def test_help_and_sample_load_neither_torch_nor_numba(line):
    words = [sys.executable, "-X", "importtime", "-m", "sctrnn_ros", *line.split()]
    log = subprocess.run(words, capture_output=True, text=True, check=True).stderr
    loaded = {entry.rpartition("|")[2].strip() for entry in log.splitlines()}
    assert "sctrnn_ros.cli.main" in loaded
    assert not loaded & {"torch", "numba"}
