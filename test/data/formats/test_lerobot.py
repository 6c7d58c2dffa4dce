import json
import sys

import numpy as np
import pyarrow.parquet as pq
import pytest

from sctrnn_ros.cli.main import main
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.export import export_lerobot
from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.errors import SctrnnError

TAKES = [
    Demonstration(
        source="x",
        channels=("pan", "lift"),
        values=np.sin(np.arange(20 + number)[:, None] / [5, 7] + number),
        rate=30,
        setup={"robot": "so101", "skill": skill},
    )
    for number, skill in enumerate(["Pick it up.", "Wave.", "Pick it up."])
]


@pytest.fixture(params=["v2.1", "v3.0"])
def folder(request, tmp_path):
    export_lerobot(tmp_path / "set", TAKES, version=request.param)
    return tmp_path / "set"


def test_episodes_are_demonstrations_and_tasks_are_skills(folder):
    (folder / "videos").mkdir()
    (folder / "videos/frames.csv").write_text("a\n1\n2\n")
    for found, take in zip(read_demonstrations(folder.parent), TAKES, strict=True):
        assert (found.channels, found.rate, found.setup) == (take.channels, 30, take.setup)
        np.testing.assert_allclose(found.values, take.values, atol=1e-7)


def test_actions_are_commands_and_survive_an_export(folder):
    copy = folder.with_name("copy")
    file = min(folder.glob("data/*/*.parquet"))
    table = pq.ParquetFile(file).read()
    pq.write_table(table.set_column(1, "action", table["observation.state"]), file)
    assert main(["export", str(folder), "-o", str(copy), "--format", "lerobot"]) == 0
    (found,) = read_demonstrations(f"{copy}#0", commands=True)
    assert found.channels == ("pan", "lift", "pan_command", "lift_command")
    np.testing.assert_allclose(found.values[:, 2:], TAKES[0].values, atol=1e-7)


def test_without_commands_the_action_is_the_next_state(folder):
    (found,) = read_demonstrations(f"{folder}#1", channels=["pan_command"])
    np.testing.assert_allclose(found.values[:-1, 0], TAKES[1].values[1:, 0], atol=1e-7)


@pytest.mark.parametrize(
    ("names", "channels"),
    [
        ([["x", "y"]], ("x", "y")),
        ({"motors": ["x", "y"]}, ("x", "y")),
        (None, ("state_0", "state_1")),
    ],
)
def test_names_are_read_in_each_form_that_data_sets_use(folder, names, channels):
    info = json.loads((folder / "meta/info.json").read_text())
    info["features"]["observation.state"]["names"] = names
    (folder / "meta/info.json").write_text(json.dumps(info))
    assert read_demonstrations(folder)[0].channels == channels


@pytest.mark.parametrize("pattern", ["meta/info.json", "meta/tasks.*", "data/*/*.parquet"])
@pytest.mark.parametrize("content", ["version https://git-lfs", "{}", "[" * 100_000], ids=len)
def test_a_damaged_part_is_refused(folder, pattern, content):
    min(folder.glob(pattern)).write_text(content)
    with pytest.raises(SctrnnError, match="not a whole LeRobot data set"):
        read_demonstrations(folder)


def test_a_data_set_is_never_replaced(folder):
    with pytest.raises(SctrnnError, match="exists"):
        export_lerobot(folder, TAKES[:1], version="v3.0")


def test_the_missing_extra_is_named(folder, monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "sctrnn_ros.data.formats.lerobot_reader")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert main(["inspect", str(folder)]) == 1
    assert "'.[lerobot]'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("state", "action"), [("state", "actions"), ("observation.joint_position", "action.joints")]
)
def test_vectors_with_other_names_are_read(folder, state, action):
    renamed = {"observation.state": state, "action": action}
    info = json.loads((folder / "meta/info.json").read_text())
    info["features"] = {renamed.get(name, name): x for name, x in info["features"].items()}
    (folder / "meta/info.json").write_text(json.dumps(info))
    for file in folder.glob("data/*/*.parquet"):
        table = pq.ParquetFile(file).read()
        pq.write_table(table.rename_columns([renamed.get(x, x) for x in table.column_names]), file)
    found = read_demonstrations(folder, commands=True)[0]
    assert found.channels == ("pan", "lift", "pan_command", "lift_command")
    np.testing.assert_allclose(found.values[:, :2], TAKES[0].values, atol=1e-7)
