"""What a user or a robot waits for: `python -m benchmarks.speed.waits`."""

import resource
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

import numpy as np

import sctrnn_ros
from benchmarks.markdown import print_markdown
from benchmarks.reproduce.signals import lissajous
from benchmarks.tasks import reach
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


def children_seconds() -> float:
    """Return the CPU time that finished child processes have used."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def command(line: str, folder: Path) -> float:
    """Return the CPU seconds that `sctrnn LINE` takes in `folder`, from start to exit."""
    before = children_seconds()
    words = [sys.executable, "-m", "sctrnn_ros", *shlex.split(line)]
    subprocess.run(words, cwd=folder, check=True, capture_output=True)
    return children_seconds() - before


def experiment_2(folder: Path) -> float:
    """Time default training on the paper's twelve curves, from CSV files to a judged model."""
    for index, values in enumerate(lissajous(np.random.default_rng(0)).values):
        write_csv(folder / f"curve_{index}.csv", ["y1", "y2"], values.tolist())
    config = shlex.quote(str(share_path("config", "experiment_2.yaml")))
    return command(f"train . -o model.safetensors --config {config} --threads 1", folder)


def verbs_and_calls(folder: Path, length: int) -> dict[str, float]:
    """Return the CPU seconds of each, on six demonstrations of 15 `length` reaches."""
    rng, data = np.random.default_rng(0), folder / "data"
    data.mkdir()
    for number, sphere in enumerate(np.tile(reach.LINE, (2, 1))):
        rows = np.delete(reach.demonstrate(sphere, rng, reaches=15 * length).values, 2, axis=1)
        table = np.column_stack([np.arange(len(rows)) / 2, rows])
        write_csv(data / f"{number}.csv", ["time", *np.delete(reach.CHANNELS, 2)], table.tolist())
    gaze = reach.CHANNELS[:2]
    lines = {
        "--help": "--help",
        "inspect": "inspect data",
        "export": "export data -o exported",
        "train": f"train data -o model --sensed {','.join(gaze)} --threads 1",
        "predict": "predict model data/0.csv -o predicted.csv",
        "sample": f"sample model -o sampled.csv --steps {100 * length}",
        "evaluate": "evaluate model data",
        "evaluate --report": "evaluate model data --report evaluation.html",
        "analyse": "analyse model data",
        "analyse --report": "analyse model data --report analysis.html",
        "recognise": "recognise model data",
        "tapping discover": "tapping discover data --target RElbowYaw --max-lag 3",
    }
    seconds = {f"`sctrnn {name}`": command(line, folder) for name, line in lines.items()}

    model, shown = sctrnn_ros.load(folder / "model"), sctrnn_ros.read(data)
    policy, place = model.policy(), dict(zip(gaze, model.start, strict=False))
    calls: dict[str, Callable[[], object]] = {
        "read": lambda: sctrnn_ros.read(data),
        "train": lambda: sctrnn_ros.train(shown, sensed=gaze, threads=1),
        "load": lambda: sctrnn_ros.load(folder / "model"),
        "model.covers": lambda: model.covers(place),
        "policy.step": lambda: policy.step(place),
        "analyse": lambda: sctrnn_ros.analyse(model, shown),
        "recognise": lambda: sctrnn_ros.recognise(model, shown[0]),
    }
    for name, call in calls.items():
        seconds[f"`{name}()`"] = min(repeat(call, timer=time.process_time, number=1, repeat=2))
    return seconds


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

    return min(
        repeat(step, timer=time.process_time, number=300, repeat=3)
    ) / 300, 1 / source.plan.rate


def main() -> None:
    """Print each wait on the usual data, and on ten times as much."""
    with TemporaryDirectory() as usual, TemporaryDirectory() as large:
        times = [verbs_and_calls(Path(usual), 1), verbs_and_calls(Path(large), 10)]
    rows = [[name, *(_duration(each[name]) for each in times)] for name in times[0]]
    print_markdown(("Wait", "Usual", "Ten times the length"), rows)
    step, tick = controller_step()
    print(f"A controller step takes {_duration(step)}, {100 * step / tick:.2f} % of its tick.")


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.01 else f"{1000 * seconds:.1f} ms"


if __name__ == "__main__":
    main()
