"""A correction and a take-over, in which `sctrnn generate` switches the controllers itself."""

import signal
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from std_msgs.msg import Float64MultiArray

from benchmarks.drills.outcome import Outcome
from benchmarks.ros2_control.cell import Cell
from benchmarks.ros2_control.plant import ARM, OPEN, SPEED_LIMIT, SQUEEZE, WIDTH, Plant
from benchmarks.ros2_control.stand_in import SLIPS_AFTER
from sctrnn_ros.data.formats.csv_file import write_csv

SECONDS, SWEEP = 10.0, 1.2
"""The motion's duration, and how far (rad) it turns the first joint."""
DETOUR, EXACT = 0.15, 0.03
"""Radians by which the correction bends the elbow, and within which the arm must arrive."""


def taught(phase: float) -> np.ndarray:
    """Return the pose of a motion that closes the gripper, carries over an arch, and lets go."""
    way = (1 - np.cos(np.pi * np.clip((phase - 0.1) / 0.8, 0, 1))) / 2
    pose = np.array(list(ARM.pose.values()))
    pose[:2] += SWEEP * way, -0.3 * np.sin(np.pi * way)
    pose[-1] = np.interp(phase, (0.02, 0.1, 0.9, 0.98), (OPEN, WIDTH, WIDTH, OPEN))
    return pose


class HandingOver:
    """A script is the person. It moves the arm only while the guiding controller is active."""

    def __init__(self, cell: Cell) -> None:
        self._cell, self._host, self._model = cell, cell.host, self._train(cell)
        self._plant, self._now = Plant(cell), cell.host.node.now

    def outcomes(self) -> Iterator[Outcome]:
        """Run every trial."""
        yield from self._correction()
        yield from self._take_over()

    @staticmethod
    def _train(cell: Cell) -> Path:
        model, rng = cell.folder / "carry.safetensors", np.random.default_rng(0)
        if not model.exists():
            paths = [cell.folder / f"carry_{number}.csv" for number in range(4)]
            for path in paths:
                times = np.arange(0, SECONDS * rng.uniform(0.9, 1.1), 0.1)
                poses = np.array([taught(each) for each in times / times[-1]])
                poses[:, :-1] += rng.normal(0, 0.005, len(ARM.home))
                write_csv(path, ["time", *ARM.pose], np.c_[times, poses].tolist())
            if cell.sctrnn("train", *paths, "-o", model).wait():
                raise RuntimeError(f"the training failed. See the logs in {cell.folder}.")
        return model

    def _correction(self) -> Iterator[Outcome]:
        cell, host, plant = self._cell, self._host, self._plant
        with TemporaryDirectory(dir=cell.folder) as folder:
            generate = self._generate("--correct", folder)
            host.call("/controller/start")
            cell.wait(lambda: plant.pose[0] > 0.1 * SWEEP, "carry")
            since = self._now()
            host.call("/controller/correct")
            yield self._stop_in_the_warning("Correction: a stop in the warning")
            host.call("/controller/start")
            cell.wait(lambda: plant.pose[0] > 0.25 * SWEEP, "carry")
            yield self._yields("Correction: handing over", "/controller/correct")
            first = min(np.linspace(0, 1, 1000), key=lambda x: abs(taught(x)[0] - plant.pose[0]))

            def detour(share: float) -> np.ndarray:
                pose = taught(first + share * (1 - 2 * first))
                pose[2] += DETOUR * np.sin(np.pi * share) ** 2
                pose[-1] -= SQUEEZE
                return pose

            self._guide(detour, 3.0)
            host.run_for(0.3)
            left, given_at = plant.pose.copy(), self._now()
            host.call("/controller/correct")
            self._await("running")
            moved = np.abs(plant.since(given_at).poses - left).max()
            yield Outcome("Correction: taking back", f"moved {moved:.3f} rad", moved < 0.005)
            cell.wait(lambda: plant.pose[0] > 0.95 * SWEEP, "end of the carry")
            slack = plant.since(since).longest_slack()
            yield Outcome("Correction: the grip", f"slack for {slack:.2f} s", slack < SLIPS_AFTER)
            yield self._finishes("Correction: carrying on", since)
            host.call("/controller/start")
            self._await("running")
            since = self._now()
            self._await("finished")
            bend = plant.since(since).poses[:, 2].max() - taught(0)[2]
            said = f"bent {bend:.3f} rad of {DETOUR}"
            yield Outcome("Correction: the next run", said, abs(bend - DETOUR) < EXACT)
            self._interrupt(generate)

    def _take_over(self) -> Iterator[Outcome]:
        cell, host, plant = self._cell, self._host, self._plant
        generate = self._generate("--take-over")
        host.call("/controller/start")
        self._await("releasing")
        yield self._stop_in_the_warning("Take-over: a stop in the warning")
        yield self._yields("Take-over: handing over", "/controller/start")
        end = plant.pose.copy()
        self._guide(lambda share: end + share * (taught(0) - end), 3.0)
        host.run_for(1.0)
        since = self._now()
        self._guide(taught, SECONDS)
        share = (self._now() - since) / SECONDS
        yield Outcome("Take-over: stiffening", f"at {share:.0%} of the motion", 1 / 3 < share < 0.8)
        yield self._finishes("Take-over: carrying on", since)
        host.call("/controller/start")
        self._await("guided")
        since = self._now()
        self._interrupt(generate)
        said = "is limp" in (cell.folder / "generate.log").read_text().splitlines()[-1]
        generate = self._generate()
        moved = np.ptp(plant.since(since).poses, axis=0).max()
        yield Outcome("Ctrl-C on a guided arm", f"moved {moved:.3f} rad", said and moved < 0.001)
        host.call("/controller/start")
        self._await("running")
        yield self._finishes("A new process takes the arm back", since)
        self._interrupt(generate)

    def _generate(self, *options: str) -> subprocess.Popen:
        cell = self._cell
        cell.status = {}
        words = [self._model, "--robot", cell.robot, "--allow-other-setup", *options]
        process = cell.sctrnn("generate", *words)
        self._await("idle")
        return process

    def _await(self, state: str) -> None:
        self._cell.wait(lambda: self._cell.status.get("state") == state, state)

    def _interrupt(self, process: subprocess.Popen) -> None:
        process.send_signal(signal.SIGINT)
        self._cell.wait(lambda: process.poll() is not None, "exit")

    def _guide(self, pose_at: Callable[[float], np.ndarray], seconds: float) -> None:
        """Lead the arm along a way, until that ends or the arm stiffens."""
        began = self._now()
        while (share := (self._now() - began) / seconds) < 1:
            if self._cell.status["state"] != "guided":
                return
            self._plant.hand.publish(Float64MultiArray(data=pose_at(share).tolist()))
            self._host.run_for(0.01)

    def _stop_in_the_warning(self, name: str) -> Outcome:
        self._host.run_for(2.0)
        was_warning = self._cell.status["state"] == "releasing"
        self._host.call("/controller/stop")
        self._host.run_for(4.0)
        guide = self._cell.controller_states().get("guide")
        return Outcome(name, f"the guide is {guide}", was_warning and guide == "inactive")

    def _yields(self, name: str, service: str) -> Outcome:
        since = self._now()
        self._host.call(service)
        self._await("guided")
        delay, guide = self._now() - since, self._cell.controller_states()["guide"]
        return Outcome(name, f"after {delay:.1f} s", delay >= 3 and guide == "active")

    def _finishes(self, name: str, since: float) -> Outcome:
        self._await("finished")
        off = np.abs(self._plant.pose - taught(1))[:-1].max()
        speed = self._plant.since(since).top_speed()
        said = f"ended {off:.3f} rad off, at most {speed:.2f} rad/s"
        is_stiff = self._cell.controller_states()["arm_controller"] == "active"
        return Outcome(name, said, is_stiff and off < EXACT and speed <= SPEED_LIMIT)
