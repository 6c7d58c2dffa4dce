"""The paper's robot experiment in the embedded simulator, through the nodes and in lockstep."""

import math
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.logging import LoggingSeverity, set_logger_level
from sensor_msgs.msg import JointState
from tqdm import trange

from sctrnn_ros.control.loop import State
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.experiments.reach.score import Trial
from sctrnn_ros.experiments.reach.trial import Tick, run_trial
from sctrnn_ros.launching.hosting import host_nodes
from sctrnn_ros.launching.plans import Generate, Launch, Record
from sctrnn_ros.network.model import Model
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.robot.urdf import Vector
from sctrnn_ros.sim.body import ARM, MOVING
from sctrnn_ros.sim.scene import read_scene

SLOW_LINK = {"joint_rate": 10.0, "image_rate": 5.0, "image_width": 160}
"""Rates that a real driver may well fall to. They are also what keeps the demo short."""
STARTING = 60.0  # Seconds in which the arm must have got to its start.


def teach(
    folder: Path,
    *,
    demonstrations: int,
    seed: int,
    reaches: int = 15,
    scene: str = "",
    progress: bool = False,
) -> None:
    """Record the scripted teacher's demonstrations, so many for each taught position."""
    launch = Record(
        out=str(folder),
        demonstrations=demonstrations,
        reaches=reaches,
        seed=seed,
        scene=scene,
        headless=True,
    )
    with Host(lockstep=True) as host:
        teacher = _host(host, launch, seed=seed, recorder={"record_commands": False})["teacher"]
        bags = demonstrations * len(read_scene(scene).taught)
        for count in trange(bags, unit="bag", leave=False, disable=None if progress else True):
            while len(teacher.taught) <= count:
                host.spin_once()


def perform(
    model: Path,
    *,
    reaches: int,
    seed: int,
    noise: float = 1.0,
    scene: str = "",
    places: Sequence[Vector] = (),
    progress: bool = False,
) -> Trial:
    """Let the controller run a model through a trial."""
    rng = np.random.default_rng(seed)
    launch = Generate(model=str(model), noise=noise, scene=scene, headless=True)
    with closing(_Robot(launch, rng=rng)) as robot:
        return run_trial(
            robot, read_scene(scene), reaches=reaches, rng=rng, places=places, progress=progress
        )


def _host(host: Host, launch: Launch, *, seed: int, **changes: dict[str, Any]) -> dict[str, Any]:
    for name in ("tracker", "teacher", "controller"):
        set_logger_level(name, LoggingSeverity.WARN)
    return host_nodes(host, launch, bridge={"seed": seed, **SLOW_LINK}, **changes)


class _Robot:
    """A `Performer` made of the bridge, the tracker and the controller, new for each run."""

    def __init__(self, launch: Generate, *, rng: np.random.Generator) -> None:
        self._launch, self._rng = launch, rng
        self._hosting = ExitStack()
        self.rate = Model.load(launch.model).rate or math.nan

    def begin(self, sphere: np.ndarray) -> None:
        self.close()
        self._host = host = self._hosting.enter_context(Host(lockstep=True))
        seed = int(self._rng.integers(2**31))
        nodes = _host(host, replace(self._launch, seed=seed), seed=seed)
        self._bridge, loop = nodes["bridge"], nodes["controller"].loop
        self.body = self._bridge.body
        self.body.move_sphere(sphere)
        self._target = self._follow("/controller/target")
        self._variance = self._follow("/controller/variance")
        if not host.run_until(lambda: loop.state is State.RUNNING, timeout=STARTING):
            reason = loop.fault.message if loop.fault else f"it is still {loop.state.value}."
            raise SctrnnError(f"the controller did not start: {reason}")

    def tick(self) -> Tick:
        values = np.array([*self._bridge.motion.readings()[:2], *map(self._target.get, ARM)])
        variance = np.array([self._variance.get(name, 0.0) for name in MOVING])
        touching = False
        for _ in range(round(SLOW_LINK["joint_rate"] / self.rate)):
            self._host.spin_once()
            touching |= self.body.touching()
        return Tick(values, variance, touching)

    def close(self) -> None:
        self._hosting.close()

    def _follow(self, topic: str) -> dict[str, float]:
        """Return a dictionary that keeps each joint's latest value on a topic."""
        latest: dict[str, float] = {}

        def keep(state: JointState) -> None:
            latest.update(zip(state.name, state.position, strict=True))

        self._host.node.create_subscription(JointState, topic, keep, 10)
        return latest
