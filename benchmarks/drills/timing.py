"""The CPU time of the controller's step in a pick at 30 Hz, and of its start with 100 skills.

PYTHONPATH=test/support python -m benchmarks.drills.timing
"""

import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from sctrnn_ros.network.model import Model
from sctrnn_ros.network.skills import Skills
from sctrnn_ros.nodes.controller import ControllerNode
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.resources import share_path


def steps(*, physical: bool) -> list[float]:
    """Return the seconds of each step: the policy, inverse kinematics and all the guards."""
    from table import Table, pick_model

    table, seconds = Table(model=pick_model(30), physical=physical), []
    update = table.loop.update

    def timed(now: float) -> None:
        began = time.thread_time()
        if update(now):
            seconds.append(time.thread_time() - began)

    table.loop.update = timed
    assert table.picked().is_on_the_pad, table.loop.fault
    return seconds


def loading(count: int = 100) -> float:
    """Return the seconds that the node takes to be made, for copies of the shipped reach."""
    model = Model.load(share_path("models", "nao_reach.safetensors"))
    with TemporaryDirectory() as folder, Host() as host:
        path = Path(folder, "model")
        Skills(replace(model, skill=f"skill{number}") for number in range(count)).save(path)
        began = time.process_time()
        host.add(ControllerNode, robot="nao", model=path, skill="skill0", allow_other_setup=True)
        return time.process_time() - began


if __name__ == "__main__":
    print(f"100 skills: {loading():.2f} s")
    for robot in ("simulated", "physical"):
        times = 1e3 * np.array(steps(physical=robot == "physical"))
        print(
            f"a step, {robot}: mean {times.mean():.2f} ms, 99 % {np.quantile(times, 0.99):.2f} ms"
        )
