import subprocess
import sys

import numpy as np
import pytest

from sctrnn_ros.cli.main import main
from sctrnn_ros.data.reader import read_demonstrations

RECORD = [sys.executable, "-m", "sctrnn_ros", "record"]


def test_the_scripted_teacher_adds_demonstrations_to_a_folder(tmp_path):
    (tmp_path / "demo_007").mkdir()
    command = [*RECORD, "--out", tmp_path, "--demonstrations", "1", "--reaches", "1"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)
    assert "sctrnn train" in result.stdout
    bags = [tmp_path / f"demo_{number:03d}" for number in (8, 9, 10)]
    taught = read_demonstrations(bags, channels=["RShoulderPitch"], rate=2.0)
    assert [each.setup["robot"] for each in taught] == ["sim"] * 3
    assert all(np.ptp(each.values) > 0.1 for each in taught)


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        (["--nao-ip", "127.0.0.1"], "Add --robot nao"),
        (["--metronome", "1"], "Add --viewer"),
        (["--robot", "nao", "--viewer"], "use --robot sim"),
        (["--robot", "nao", "--reaches", "3"], "Leave it out"),
    ],
)
def test_an_option_for_another_kind_of_session_is_refused(tmp_path, capsys, options, cure):
    assert main(["record", "--out", str(tmp_path / "out"), *options]) == 1
    assert cure in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
