"""Bad models are refused before anything moves, and a killed training harms no model."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import safetensors.numpy

from benchmarks.drills.outcome import Outcome
from benchmarks.drills.rig import MODEL, command_line, open_rig
from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.model import Model, Verdict
from sctrnn_ros.network.model_file import FORMAT_VERSION, METADATA_KEY
from sctrnn_ros.nodes.controller import ControllerNode
from sctrnn_ros.nodes.host import Host

KILLS = 6


def drills(folder: Path) -> Iterator[Outcome]:
    """Run the refusals, then the killed trainings."""
    yield from refusals(folder)
    yield killed_training(folder)


def refusals(folder: Path, *, processes: int = 6) -> Iterator[Outcome]:
    """Give each bad model to a controller that has a robot ready to obey it.

    The first so many controllers are processes of their own.
    """
    with open_rig(folder, joint_rate=10.0) as rig:
        for number, (name, content, robot) in enumerate(_bad_models(folder)):
            path = folder / "bad.safetensors"
            path.write_bytes(content)
            refusal = _refusal(path, robot, as_process=number < processes)
            rig.run(1)
            lines = refusal.replace(f"{folder}/", "").splitlines()
            observed = f"{len(rig.sent)} commands; {' '.join(lines).partition(': ')[2]}"
            yield Outcome(name, observed, len(lines) == 1 and not rig.sent)

        rig.spawn("tracker")
        rig.spawn("controller", model=MODEL, robot="nao", allow_other_setup=True)
        rig.run(30)
        yield Outcome(
            "robot:=nao, never started",
            f"{len(rig.sent)} commands in 30 s; {rig.status['state']}",
            not rig.sent and rig.status["state"] == "idle",
        )


def _refusal(path: Path, robot: str, *, as_process: bool) -> str:
    """Return the words with which the controller ends, or nothing if it does not refuse."""
    if as_process:
        words = command_line("controller", model=path, robot=robot)
        ended = subprocess.run(words, capture_output=True, text=True, timeout=120)
        return ended.stderr if ended.returncode == 1 else ""
    try:
        with Host() as host:
            host.add(ControllerNode, model=path, robot=robot)
    except SctrnnError as error:
        return f"ControllerNode: {error}"
    return ""


def _bad_models(folder: Path) -> Iterator[tuple[str, bytes, str]]:
    good, tensors = MODEL.read_bytes(), safetensors.numpy.load_file(MODEL)
    with safetensors.safe_open(MODEL, framework="numpy") as file:
        metadata = file.metadata()
    newer = json.loads(metadata[METADATA_KEY]) | {"format_version": FORMAT_VERSION + 1}
    nans = {name: np.full_like(array, np.nan) for name, array in tensors.items()}
    failed = folder / "failed.safetensors"
    replace(Model.load(MODEL), verdict=Verdict(False, "Its rollouts stray.")).save(failed)

    yield "empty model", b"", "sim"
    yield "truncated model", good[: len(good) * 3 // 4], "sim"
    yield "NaN-filled model", safetensors.numpy.save(nans, metadata), "sim"
    yield "newer format", safetensors.numpy.save(tensors, {METADATA_KEY: json.dumps(newer)}), "sim"
    yield "failed verdict, on a NAO", failed.read_bytes(), "nao"
    yield "simulator's model on a NAO", good, "nao"


def killed_training(folder: Path) -> Outcome:
    """Train over a model, with kill -9 at random moments and at the first sign of writing."""
    data, model = folder / "wave.csv", folder / "trained" / "model.safetensors"
    write_csv(data, ["x"], np.sin(np.arange(300) / 4)[:, None].tolist())
    words = [sys.executable, "-m", "sctrnn_ros", "train", str(data), "-o", str(model)]
    words += ["--epochs", "1500"]
    for _ in range(2):  # The first run may have to compile the kernel.
        began = time.monotonic()
        subprocess.run(words, check=True, capture_output=True)
    duration, trained = time.monotonic() - began, model.read_bytes()

    kept = finished = 0
    for delay in (*np.random.default_rng(0).uniform(0.3, 1, KILLS // 2), *[9] * (KILLS // 2)):
        shutil.rmtree(model.parent)
        model.parent.mkdir()
        shutil.copy(MODEL, model)
        untouched, deadline = _modified(model), time.monotonic() + delay * duration
        with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            while _modified(model) == untouched and time.monotonic() < deadline:
                time.sleep(1e-4)
            run.kill()
        kept += model.read_bytes() == MODEL.read_bytes()
        finished += model.read_bytes() == trained
    return Outcome(
        f"kill -9 on train, {KILLS} times",
        f"{kept} left the previous model, {finished} the whole new one",
        kept > 0 and kept + finished == KILLS,
    )


def _modified(model: Path) -> tuple[int, int]:
    return model.stat().st_mtime_ns, model.parent.stat().st_mtime_ns
