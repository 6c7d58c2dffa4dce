import base64
import io
import json
import re

import pytest
from PIL import Image

from sctrnn_ros.cli.main import main
from sctrnn_ros.experiments.reach import trial
from sctrnn_ros.experiments.reach.demo import ReachDemo
from sctrnn_ros.network.model import Model


def test_a_short_demo_teaches_trains_reaches_and_reports(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(ReachDemo, "demonstrations", 1)
    monkeypatch.setattr(ReachDemo, "reaches", 3)
    monkeypatch.setattr(trial, "JUMPS", (2, 4))
    assert main(["demo", "--out", str(tmp_path), "--seed", "7"]) == 0

    assert len(list(tmp_path.glob("bags/*/metadata.yaml"))) == 3
    assert not list(tmp_path.glob(".draft*"))
    assert Model.load(tmp_path / "model.safetensors").setup["robot"] == "sim"
    positions = json.loads((tmp_path / "result.json").read_text())["positions"]
    assert [position["taught"] for position in positions] == [True, False, True, False, True]
    for position in positions[::2]:
        assert 2 <= position["touches"] <= position["reaches"]
        assert 0 < position["median_miss_mm"] <= position["p95_miss_mm"]
    assert f"{positions[0]['median_miss_mm']:.1f} mm" in capsys.readouterr().out

    sources = re.findall(r'(?:src|href)="([^"]*)"', (tmp_path / "report.html").read_text())
    film, *figures = (Image.open(io.BytesIO(base64.b64decode(s.split(",")[1]))) for s in sources)
    assert film.n_frames > 50
    assert len(figures) == 2


@pytest.mark.parametrize(
    ("words", "complaint"), [(["--seed", "-1"], "Give 0 to"), ([], "choose another --out")]
)
def test_a_mistake_is_refused_before_any_work(tmp_path, capsys, words, complaint):
    (tmp_path / "report.html").write_text("mine")
    assert main(["demo", "--out", str(tmp_path), *words]) == 1
    printed = capsys.readouterr()
    assert complaint in printed.err
    assert not printed.out
    assert (tmp_path / "report.html").read_text() == "mine"
