"""What a user or a robot waits for, outside a training step."""

import subprocess
import sys
from pathlib import Path
from timeit import repeat

import numpy as np

from benchmarks.reproduce.signals import lissajous
from sctrnn_ros.control.commander import Commander
from sctrnn_ros.control.guards.assembly import Guards, Thresholds
from sctrnn_ros.control.network_source import NetworkSource
from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.network.model import Model
from sctrnn_ros.resources import share_path
from sctrnn_ros.robot.description import read_robot
from sctrnn_ros.robot.driver import Driver
from sctrnn_ros.robot.nao.joints import URDF
from sctrnn_ros.sim.scene import read_scene

SHIPPED = share_path("models", "nao_reach.safetensors")


def command(*words: object, runs: int = 3) -> float:
    """Return the least seconds that `sctrnn WORDS` takes, from start to exit."""
    line = [sys.executable, "-m", "sctrnn_ros", *map(str, words)]
    return min(
        repeat(lambda: subprocess.run(line, check=True, capture_output=True), number=1, repeat=runs)
    )


def experiment_2(folder: Path, *, threads: int) -> float:
    """Time default training on the paper's twelve curves, from CSV files to a judged model."""
    for index, values in enumerate(lissajous(np.random.default_rng(0)).values):
        write_csv(folder / f"curve_{index}.csv", ["y1", "y2"], values.tolist())
    options = ["--config", share_path("config", "experiment_2.yaml"), "--threads", threads]
    return command("train", folder, "-o", folder / "model.safetensors", *options, runs=2)


def sampling(folder: Path) -> float:
    """Time `sctrnn sample` for 100 steps of the shipped model."""
    return command("sample", SHIPPED, "-o", folder / "sample.txt", "--steps", 100)


class _NoDriver(Driver):
    """Only the way to the command is timed."""

    def send(self, command: object) -> None:
        return

    def hold(self, measured: np.ndarray) -> np.ndarray:
        return measured


def controller_step() -> tuple[float, float]:
    """Return the mean seconds from a pose to a bounded command, and the seconds of a tick."""
    model = Model.load(SHIPPED)
    source = NetworkSource(model, rng=np.random.default_rng(0))
    robot = read_scene().around(read_robot("sim"))
    guards = Guards(source.plan, robot, URDF, _NoDriver(), Thresholds(max_speed=robot.max_speed))
    commander = Commander(source, guards.limiter, guards.obstacles)
    measured = dict(zip(model.channels, model.start, strict=True))

    def step() -> None:
        commander.command(measured, duration=1 / source.plan.rate)

    return min(repeat(step, number=1000, repeat=3)) / 1000, 1 / source.plan.rate
