from sctrnn_ros.cli.main import main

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


def test_export_neither_overwrites_its_source_nor_picks_one_of_several(tmp_path, capsys):
    for name in ("1.csv", "2.csv"):
        (tmp_path / name).write_text(IDLE_THEN_MOVING)
    assert main(["export", str(tmp_path / "1.csv"), "-o", str(tmp_path / "1.csv")]) == 1
    assert main(["export", str(tmp_path), "-o", str(tmp_path / "out.csv")]) == 1
    assert "holds 2 demonstrations" in capsys.readouterr().err
    assert (tmp_path / "1.csv").read_text() == IDLE_THEN_MOVING
