"""The verbs on a model with several skills."""

import json
from pathlib import Path

import numpy as np
import pytest
from gestures import JOINTS, lift, shake, shown, skills, stir
from safetensors.numpy import load_file

import sctrnn_ros
from sctrnn_ros.cli.main import main
from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.data.formats.lerobot_writer import write_lerobot
from sctrnn_ros.network.skills import Skills

QUICK = "--units 4 --epochs 5 --threads 1"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    skills().save("model")
    for gesture, last in ((lift, 1), (stir, 3), (shake, 3)):
        write(f"{gesture.__name__}.csv", shown(gesture, last=last, seed=9).values)


@pytest.fixture
def _labelled():
    data = [shown(gesture, seed=n) for gesture in (stir, lift) for n in range(2)]
    write_lerobot(Path("labelled"), data, version="v2.1")


def write(path, values):
    rows = np.column_stack([np.arange(len(values)) / 5, values])
    write_csv(path, ["time", *JOINTS], rows.tolist())


def sctrnn(line):
    return main(line.split())


def test_adding_and_replacing_a_skill_changes_no_bit_of_the_others():
    before = load_file("model")
    for seed in (0, 1):
        assert sctrnn(f"train shake.csv --skill shake -o model --seed {seed} {QUICK}") == 0
    after = load_file("model")
    assert all(after[name].tobytes() == array.tobytes() for name, array in before.items())
    loaded = Skills.load("model")
    assert list(loaded) == ["stir", "lift", "shake"]
    assert (loaded["shake"].settings["seed"], loaded["lift"].verdict) == (
        1,
        skills()["lift"].verdict,
    )


def test_a_skill_can_be_told_to_sense_nothing():
    Path("config").write_text("sensed: [RElbowYaw]")
    line = f"train lift.csv --skill new -o model --config config {QUICK} --sensed"
    assert main([*line.split(), ""]) == 0
    assert Skills.load("model")["new"].driven == JOINTS


def test_a_plain_train_refuses_to_drop_skills_and_a_damaged_file_is_not_added_to(capsys):
    Path("damaged").write_bytes(Path("model").read_bytes()[:-100])
    before = [Path(name).read_bytes() for name in ("model", "damaged")]
    assert sctrnn(f"train shake.csv -o model {QUICK}") == 1
    assert "would be lost: stir, lift" in capsys.readouterr().err
    assert sctrnn(f"train shake.csv --skill shake -o damaged {QUICK}") == 1
    assert [Path(name).read_bytes() for name in ("model", "damaged")] == before


@pytest.mark.usefixtures("_labelled")
def test_each_label_becomes_a_skill_and_a_name_picks_its_own_demonstrations():
    assert sctrnn(f"train labelled -o both {QUICK}") == 0
    assert sctrnn(f"train labelled --skill lift -o one {QUICK}") == 0
    both, one = Skills.load("both"), sctrnn_ros.load("one")
    assert list(both) == ["stir", "lift"]
    assert both["lift"].sources == one.sources == ("labelled#2", "labelled#3")
    assert np.array_equal(both["lift"].weights.input, one.weights.input)
    in_python = sctrnn_ros.train(sctrnn_ros.read("labelled"), units=4, epochs=5)
    assert {name: x.sources for name, x in in_python.items()} == {
        name: x.sources for name, x in both.items()
    }
    assert sctrnn(f"train labelled --skill neither -o one {QUICK}") == 1


@pytest.mark.parametrize(
    "line",
    ["sample model --steps 5 -o out", "predict model lift.csv -o out", "evaluate model lift.csv"],
)
def test_a_verb_that_runs_one_skill_lists_the_names_until_one_is_chosen(line, capsys):
    assert sctrnn(line) == 1
    assert "from: stir, lift" in capsys.readouterr().err
    assert sctrnn(f"{line} --skill lift") == 0


def test_inspect_lists_the_skills_and_their_sources(capsys):
    assert sctrnn("inspect model") == 0
    out = capsys.readouterr().out
    assert [line.split()[:2] for line in out.splitlines()[2:4]] == [
        ["stir", "cyclic"],
        ["lift", "one-shot"],
    ]
    assert "Taught from: lift 0, lift 1" in out


def test_recognise_names_beginnings_and_forgives_a_fall_at_the_end(capsys):
    whole = shown(lift, seed=9).values
    write("begun.csv", whole[:12])
    write("dropped.csv", [*whole, *(whole[-1] + np.outer([0.1, 0.4, 1, 1], (1.5, -0.4, 0, 0)))])
    assert sctrnn("recognise model begun.csv dropped.csv stir.csv shake.csv --json -o steps") == 0
    answers = json.loads(capsys.readouterr().out)
    assert [each["skill"] for each in answers] == ["lift", "lift", "stir", None]
    assert list(answers[0]) == ["source", "skill", "probabilities"]
    assert answers[2]["probabilities"] == pytest.approx({"stir": 1, "lift": 0}, abs=0.01)
    assert Path("steps").read_text().splitlines()[12].startswith("begun.csv,11,lift,")
