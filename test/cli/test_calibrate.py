import pytest

from sctrnn_ros.cli.main import main
from sctrnn_ros.sim.desk_camera import robot_file


@pytest.mark.parametrize(
    ("words", "cure"),
    [
        (["--robot", "so101"], "to a folder of your own"),
        (["--robot", "arm.yaml", "--square", "0.026"], "Give 5 to 200"),
        (["--robot", "arm.yaml", "--hand", "gripp"], "Did you mean 'grip'"),
        (["--robot", "itself.yaml"], "is not replaced"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(tmp_path, monkeypatch, capsys, words, cure):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "arm.yaml").write_text(robot_file())
    itself = robot_file().replace("camera: {", "camera: {calibration: itself.yaml, ")
    (tmp_path / "itself.yaml").write_text(itself)
    assert main(["calibrate", *words]) == 1
    assert cure in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["arm.yaml", "itself.yaml"]
