"""No verb writes over anything but an earlier output of its own."""

import shutil
from pathlib import Path

import pytest

from sctrnn_ros.cli.main import main

RELEASED = Path(__file__).parents[1] / "formats"
WRITERS = {
    "export bag -o": "out.csv",
    "predict model bag -o": "out.csv",
    "sample model --steps 3 -o": "out.csv",
    "train data --config config.yaml -o": "out.safetensors",
    "evaluate model bag --report": "out.html",
    "tapping list forward -o": "out.yaml",
    "tapping draw forward -o": "out.svg",
    "tapping apply temporal data --group sensor=a -o": "out.csv",
    "tapping discover data --target a --max-lag 1 -o": "out.yaml",
    "tapping discover data --target a --max-lag 1 --plot": "out.png",
}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(RELEASED / "bag_0.1.0", "bag")
    shutil.copy(RELEASED / "model_1.safetensors", "model")
    Path("config.yaml").write_text("units: 2\nepochs: 1\n")
    Path("thesis.pdf.txt").write_text("Chapter 1\n")
    Path("link").symlink_to("bag/demo_001.db3")
    Path("data").mkdir()
    for name in "12":
        rows = "".join(f"{t},{(t * int(name)) % 17}\n" for t in range(120))
        Path(f"data/{name}.csv").write_text("time,a\n" + rows)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", WRITERS)
def test_no_verb_replaces_a_file_of_another_kind(command, capsys):
    before = contents()
    victims = ["bag/demo_001.db3", "bag/metadata.yaml", "bag/demo_002.db3", "link", "bag"]
    victims += ["config.yaml", "thesis.pdf.txt"]
    victims += ["model"] * (not command.startswith("train"))
    victims += ["data/1.csv"] * (not command.startswith("export"))
    for victim in victims:
        assert main([*command.split(), victim]) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert victim in line
    assert contents() == before


@pytest.mark.parametrize("command", WRITERS)
def test_a_verb_replaces_its_own_earlier_output(command):
    out = Path(WRITERS[command])
    out.touch()
    assert main([*command.split(), str(out)]) == 0
    assert out.stat().st_size
    assert main([*command.split(), str(out)]) == 0


def test_an_input_is_known_under_another_name(capsys):
    Path("same.csv").hardlink_to("data/1.csv")
    assert main(["export", "data/1.csv", "-o", "same.csv"]) == 1
    assert "is being read" in capsys.readouterr().err
