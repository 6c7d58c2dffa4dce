import csv
import json
import shlex
from pathlib import Path

import numpy as np
import pytest

from sctrnn_ros.cli.main import main
from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.tapping.presets import catalogue


@pytest.fixture
def sctrnn(tmp_path, monkeypatch, capsys):
    """Run a command in a folder whose data.csv has y = x two steps earlier, squared, and noise."""
    monkeypatch.chdir(tmp_path)
    x, z, noise = np.random.default_rng(0).uniform(-1, 1, (3, 300))
    write_csv("data.csv", "xzy", np.column_stack([x, z, np.roll(x, 2) ** 2 + noise / 20]).tolist())

    def run(command, *, status=0):
        assert main(shlex.split(command)) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


def test_the_list_names_every_preset(sctrnn):
    assert set(catalogue()) <= set(sctrnn("tapping list").split())


def test_a_preset_written_as_yaml_draws_and_applies_like_the_preset(sctrnn):
    groups = "--group motor=x,z --group sensor=y"
    sctrnn(f"tapping list forward {groups} -o forward.yaml")
    assert sctrnn("tapping draw forward.yaml -o f.png") == sctrnn(f"tapping draw forward {groups}")
    assert Path("f.png").read_bytes().startswith(b"\x89PNG")

    sctrnn("tapping apply forward.yaml data.csv -o set.csv")
    header, first, *rest = csv.reader(Path("set.csv").read_text().splitlines())
    _, before, now, *_ = csv.reader(Path("data.csv").read_text().splitlines())
    assert header == ["demonstration", "step", "input:x[-1]", "input:z[-1]", "target:y[0]"]
    assert (first, len(rest)) == (["0", "1", *before[:2], now[2]], 298)


def test_a_discovered_tapping_can_be_fitted(sctrnn):
    found = sctrnn("tapping discover data.csv --target y --max-lag 4 --json -o t.yaml --plot s.svg")
    assert json.loads(found) == {
        "taps": [{"channel": "x", "offset": -2, "score": pytest.approx(2.3, abs=0.2)}]
    }
    assert "<svg" in Path("s.svg").read_text()
    (target,) = json.loads(sctrnn("tapping fit t.yaml data.csv --learner knn --json"))["targets"]
    assert target["rmse"] < 0.2 * target["baseline_rmse"]


def test_noise_gives_no_taps_and_no_file(sctrnn):
    assert (
        sctrnn("tapping discover data.csv --target z --max-lag 3 --json -o t.yaml")
        == '{"taps": []}\n'
    )
    assert not Path("t.yaml").exists()


def test_a_model_shows_the_tapping_it_was_trained_on_and_its_effective_one(sctrnn):
    Path("t.yaml").write_text("inputs: {x: [-2]}\ntargets: {y: [0]}")
    sctrnn("train data.csv --tapping t.yaml --epochs 5 --threads 1 -o m.safetensors")
    assert sctrnn("tapping draw m.safetensors") == sctrnn("tapping draw t.yaml")
    table = sctrnn("tapping draw m.safetensors --effective data.csv --memory 2")
    assert table.split()[:7] == ["slope", "of", "y[0]", "by", "-4", "-3", "-2"]


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("draw froward", "Did you mean 'forward'"),
        ("draw missing.yaml", "No such file"),
        ("draw forward -o diagram.doc", ".svg"),
        ("draw forward --effective data.csv", "model file"),
        ("fit forward data.csv", "--group motor=A,B --group sensor=A,B"),
        ("apply temporal data.csv --group sensor=x -o data.csv", "is being read"),
        ("discover data.csv --target w --max-lag 2", "Choose from: x, z, y"),
        ("delay --set -1", "Give 0 to"),
    ],
)
def test_a_mistake_is_one_line(sctrnn, command, complaint):
    (line,) = sctrnn(f"tapping {command}", status=1).splitlines()
    assert complaint in line
