import numpy as np

from sctrnn_ros.cli.main import main
from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.robot.description import read_robot

IDLE_THEN_MOVING = "time;a;b\n" + "".join(f"{t};{max(t - 20, 0)};0,5\n" for t in range(25))


def test_export_keeps_every_row_and_writes_what_it_reads(tmp_path):
    source, once, twice = (tmp_path / name for name in ("in.csv", "once.csv", "twice.csv"))
    source.write_text(IDLE_THEN_MOVING)
    assert main(["export", str(source), "-o", str(once), "--joints", "b,a", "--rate", "0.5"]) == 0
    lines = once.read_text().splitlines()
    assert (lines[0], lines[1], lines[-1], len(lines)) == (
        "time,b,a",
        "0.0,0.5,0.0",
        "24.0,0.5,4.0",
        14,
    )
    main(["export", str(once), "-o", str(twice)])
    assert twice.read_text() == once.read_text()


def test_export_does_not_overwrite_its_source(tmp_path):
    (source := tmp_path / "1.csv").write_text(IDLE_THEN_MOVING)
    assert main(["export", str(source), "-o", str(source)]) == 1
    assert source.read_text() == IDLE_THEN_MOVING


def test_several_demonstrations_make_a_folder_that_holds_nothing_else(tmp_path, capsys):
    data, out = tmp_path / "data", tmp_path / "out"
    for name in ("monday", "tuesday"):
        (data / name).mkdir(parents=True)
        (data / name / "take.csv").write_text("episode,a\n4,1\n4,2\n7,3\n7,4\n")
    for _ in range(2):
        assert main(["export", str(data / "monday"), "-o", str(out)]) == 0
    written = {path.name: path.read_text() for path in out.iterdir()}
    assert written == {"take_4.csv": "a\n1.0\n2.0\n", "take_7.csv": "a\n3.0\n4.0\n"}
    assert main(["export", str(out), "-o", str(out)]) == 1
    assert main(["export", str(data), "-o", str(out)]) == 1
    assert "holds other recordings" in capsys.readouterr().err
    assert main(["export", str(data), "-o", str(tmp_path / "all")]) == 0
    assert len(list((tmp_path / "all").iterdir())) == 4


def test_a_config_says_what_export_and_inspect_take_a_channel_for(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("time,a\n0,3.0\n1,3.1\n2,-3.1\n3,-3.0\n")
    (tmp_path / "config.yaml").write_text("kinds: {a: linear}\n")
    for options, last, span in [
        ([], "3.283", "3 to 3.283"),
        (["--config=config.yaml"], "-3.0", "-3.1 to 3.1"),
    ]:
        assert main(["export", "in.csv", "-o", "out.csv", *options]) == 0
        assert (tmp_path / "out.csv").read_text().splitlines()[-1].startswith(f"3.0,{last}")
        assert main(["inspect", "in.csv", *options]) == 0
        assert span in capsys.readouterr().out


def test_a_data_set_gets_lerobots_units_and_gives_back_the_robots(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    joints = read_robot("so101").driven
    rows = np.linspace(0, [1, *[0.5] * len(joints)], 11)
    write_csv("in.csv", ["time", *joints], rows.tolist())
    assert main(["export", "in.csv", "-o", "set", "--format=lerobot", "--robot=so101"]) == 0
    assert read_demonstrations("set")[0].values.max() > 10
    assert main(["export", "set", "-o", "out.csv", "--robot=so101"]) == 0
    (back,) = read_demonstrations("out.csv", channels=joints)
    np.testing.assert_allclose(back.values, rows[:, 1:], atol=1e-5)
