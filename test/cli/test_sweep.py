"""Sweeps, on a real scheduler and real workers on loopback."""

import csv
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, LocalCluster

from sctrnn_ros import read
from sctrnn_ros.cli.main import main
from sctrnn_ros.data.export import export_lerobot

COMMAND = ["sweep", "data", "--grid", "grid.yaml", "-o", "results.csv"]


@pytest.fixture(autouse=True)
def _data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    rng, rise = np.random.default_rng(0), (1 - np.cos(np.linspace(0, np.pi, 20))) / 2
    for number in range(4):
        rows = np.column_stack([rise, rise**2]) + rng.normal(0, 0.003, (20, 2))
        np.savetxt(f"data/{number}.csv", rows, delimiter=",", header="a,b", comments="")


def results():
    return list(csv.DictReader(Path("results.csv").read_text().splitlines()))


def test_a_failed_run_is_a_row_and_a_second_call_does_only_what_is_missing(capsys):
    Path("grid.yaml").write_text("epochs: 30\nunits: 4\nsensed: [[], [nose]]\n")
    assert main([*COMMAND, "--workers", "1"]) == 0
    good, bad = sorted(results(), key=lambda row: row["error"])
    assert (good["seed"], good["units"], good["error"]) == ("0", "4", "")
    assert 0 < float(good["rms_error"]) < 0.2
    assert "unknown sensed channel 'nose'" in bad["error"]
    assert Path("results.png").read_bytes().startswith(b"\x89PNG")

    Path("grid.yaml").write_text("units: [4, 0]\nsensed: [[], [nose]]\nepochs: 30\n")
    before = results()
    assert main([*COMMAND, "--workers", "1"]) == 0
    assert results()[:2] == before
    assert len(results()) == 4
    assert main(COMMAND) == 0
    out, err = capsys.readouterr()
    assert "Did 2 of 4" in out
    assert "Did 0 of 4" in out
    assert not err

    Path("data/0.csv").unlink()
    assert main(COMMAND) == 1
    assert "other data" in capsys.readouterr().err


def test_every_run_is_done_though_a_worker_is_killed():
    Path("grid.yaml").write_text("epochs: 30\nunits: [3, 4]\nseed: [0, 1, 2]\n")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, **local) as cluster, Client(cluster) as client:
        address, worker = cluster.scheduler_address, [sys.executable, "-m", "dask", "worker"]
        options = ["--no-nanny", "--no-dashboard", "--nthreads=1", "--host=127.0.0.1"]
        processes = [subprocess.Popen([*worker, address, *options]) for _ in range(2)]
        try:
            client.wait_for_workers(2)
            ids = client.run(os.getpid)
            command = [sys.executable, "-m", "sctrnn_ros", *COMMAND, "--scheduler", address]
            processes.append(sweep := subprocess.Popen(command))
            while not (
                busy := [x for x, keys in client.processing().items() if "train" in str(keys)]
            ):
                assert sweep.poll() is None
                time.sleep(0.01)
            os.kill(ids[busy[0]], signal.SIGKILL)
            assert sweep.wait() == 0
        finally:
            for process in processes:
                process.kill()
                process.wait()
    done = sorted((row["units"], row["seed"], row["error"]) for row in results())
    assert done == [(units, seed, "") for units in "34" for seed in "012"]


@pytest.mark.parametrize(
    ("grid", "options", "complaint"),
    [
        ("units: [0, -1]", [], "units is 0"),
        ("units: 4", ["-o", "data/1.csv"], "is being read"),
        ("units: 4", ["--scheduler", "pigeon://127.0.0.1:1"], "no Dask scheduler"),
    ],
)
def test_a_mistake_is_one_line(grid, options, complaint, capsys):
    Path("grid.yaml").write_text(grid)
    assert main([*COMMAND, *options]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert complaint in line


def test_several_skills_are_not_learned_as_one(capsys):
    takes = [replace(each, rate=10, setup={"skill": each.source}) for each in read("data")]
    export_lerobot(Path("set"), takes, version="v3.0")
    Path("grid.yaml").write_text("units: 4")
    assert main(["sweep", "set", *COMMAND[2:]]) == 1
    assert "Add --skill" in capsys.readouterr().err


def test_the_missing_extra_is_named():
    code = "import sys; sys.path.insert(0, 'without'); import sctrnn_ros.__main__"
    Path("without").mkdir()
    Path("without/dask.py").write_text("raise ModuleNotFoundError(name='dask')")
    ended = subprocess.run([sys.executable, "-c", code, *COMMAND], capture_output=True, text=True)
    (line,) = ended.stderr.splitlines()
    assert "'.[sweep]'" in line
