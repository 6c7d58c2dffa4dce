import re

import numpy as np
import pytest

from benchmarks.objects.arms import FreeHand
from benchmarks.objects.picking import Pick
from sctrnn_ros.cli.main import main
from sctrnn_ros.data.export import export_csv
from sctrnn_ros.data.formats.csv_file import write_csv


def wave(folder, name, *, seconds=8.0, size=1.0, pace=1.0, offset=0.0, without=()):
    rng = np.random.default_rng(list(name.encode()))
    times = np.delete(np.arange(round(10 * seconds * rng.uniform(0.9, 1.1))) / 10, without)
    motion = offset + size * rng.uniform(0.9, 1.1) * np.sin(2 * pace * times)
    rows = np.column_stack([times, motion, rng.normal(0, 0.001, len(times))])
    write_csv(folder / f"{name}.csv", ["time", "[bold]arm", "wrist"], rows)


@pytest.fixture
def alike(tmp_path):
    for name in "abcd":
        wave(tmp_path, name)
    return tmp_path


def test_like_demonstrations_are_tabulated_without_remark(alike, capsys):
    (alike / "a.csv").rename(alike / "z.csv")
    assert main(["inspect", str(alike)]) == 0
    out = capsys.readouterr().out
    assert out.count("10 Hz") == 4
    assert "[bold]arm" in out
    assert out.endswith("At rest throughout: wrist.\n")


@pytest.mark.parametrize(
    "oddity", [{"seconds": 25}, {"size": 0.3}, {"size": 2.5}, {"offset": 1.5}, {"pace": 3}]
)
def test_the_odd_demonstration_alone_is_pointed_out(alike, capsys, oddity):
    wave(alike, "odd", **oddity)
    main(["inspect", str(alike)])
    (line,) = (line for line in capsys.readouterr().out.splitlines() if "unlike" in line)
    assert line.startswith(f"{alike / 'odd.csv'} is unlike the rest")


def test_a_gap_a_still_arm_and_a_bad_file_are_all_shown(alike, capsys):
    wave(alike, "gap", without=range(20, 39))
    wave(alike, "still", size=0)
    (alike / "bad.csv").write_text("x\n1\nbroken\n3\n")
    assert main(["inspect", str(alike)]) == 1
    out, err = capsys.readouterr()
    assert "1, longest 2 s" in out
    assert "still.csv: no channel ever moves" in out
    assert "bad.csv, line 3" in err


def picks(folder, *, seed, wrong):
    """Write scripted picks, of which one closes 12 mm beside where the cube was seen."""
    world = Pick(FreeHand(), seed=seed)
    takes = world.demonstrations()
    if wrong is not None:
        takes[wrong].values[:, takes[wrong].channels.index("CubeY")] += 0.012
    export_csv(folder, takes)
    return str(folder)


@pytest.mark.parametrize("wrong", [None, 2])
def test_among_picks_only_the_one_that_was_aimed_wrong_is_named(tmp_path, capsys, wrong):
    main(["inspect", picks(tmp_path, seed=0, wrong=wrong)])
    named = re.findall(r"_(\d+).csv is unlike the rest", capsys.readouterr().out)
    assert named == ([] if wrong is None else [str(wrong + 1)])
