"""The paper's robot experiment in the embedded simulator, through the nodes and in lockstep."""

import math
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
from rclpy.logging import LoggingSeverity, set_logger_level
from sensor_msgs.msg import JointState
from tqdm import trange

from sctrnn_ros.control.loop import State
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.formats.yaml_file import read_yaml
from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.experiments.reach.score import Trial
from sctrnn_ros.experiments.reach.trial import Tick, run_trial
from sctrnn_ros.network.model import Model
from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.nodes.controller import ControllerNode
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.nodes.recorder import RecorderNode
from sctrnn_ros.nodes.teacher import TeacherNode
from sctrnn_ros.nodes.tracker import TrackerNode
from sctrnn_ros.resources import share_path
from sctrnn_ros.sim.body import ARM, MOVING
from sctrnn_ros.sim.scene import read_scene
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.trainer import train

SLOW_LINK = {"joint_rate": 10.0, "image_rate": 5.0, "image_width": 160}
"""Rates that a real driver may well fall to. They are also what keeps the demo short."""
STARTING = 60.0  # Seconds in which the arm must have got to its start.


def teach(
    folder: Path, *, demonstrations: int, seed: int, reaches: int = 15, progress: bool = False
) -> None:
    """Record the scripted teacher's demonstrations, so many for each taught position."""
    with Host(lockstep=True) as host:
        _add_robot(host, seed=seed)
        host.add(RecorderNode, out=folder, robot="sim", record_commands=False)
        teacher = host.add(TeacherNode, demonstrations=demonstrations, reaches=reaches, seed=seed)
        bags = demonstrations * len(read_scene().taught)
        for count in trange(bags, unit="bag", leave=False, disable=None if progress else True):
            while len(teacher.taught) <= count:
                host.spin_once()


def learn(folder: Path, *, seed: int, progress: bool = False) -> tuple[list[Demonstration], Model]:
    """Read the bags and train on them, with the paper's set-up and default training."""
    settings = read_yaml(share_path("config", "nao_reach.yaml"), Settings)
    settings = settings.model_copy(update={"seed": seed})
    demonstrations = read_demonstrations([folder], channels=settings.joints, rate=settings.rate)
    return demonstrations, train(demonstrations, settings, progress=progress)


def perform(model: Path, *, reaches: int, seed: int, progress: bool = False) -> Trial:
    """Let the controller run a model through a trial."""
    rng = np.random.default_rng(seed)
    with closing(_Robot(model, rng=rng)) as robot:
        return run_trial(robot, read_scene(), reaches=reaches, rng=rng, progress=progress)


def _add_robot(host: Host, *, seed: int) -> BridgeNode:
    bridge = host.add(BridgeNode, seed=seed, **SLOW_LINK)
    host.add(TrackerNode)
    for name in ("tracker", "teacher", "controller"):
        set_logger_level(name, LoggingSeverity.WARN)
    return bridge


class _Robot:
    """A `Performer` made of the bridge, the tracker and the controller, new for each run."""

    def __init__(self, model: Path, *, rng: np.random.Generator) -> None:
        self._model, self._rng = model, rng
        self._hosting = ExitStack()
        self.rate = Model.load(model).rate or math.nan

    def begin(self, sphere: np.ndarray) -> None:
        self.close()
        self._host = host = self._hosting.enter_context(Host(lockstep=True))
        seed = int(self._rng.integers(2**31))
        self._bridge = _add_robot(host, seed=seed)
        self.body = self._bridge.body
        self.body.move_sphere(sphere)
        loop = host.add(ControllerNode, model=self._model, robot="sim", seed=seed).loop
        self._target = self._follow("/controller/target")
        self._variance = self._follow("/controller/variance")
        if not host.run_until(lambda: loop.state is State.RUNNING, timeout=STARTING):
            reason = loop.fault.message if loop.fault else f"it is still {loop.state.value}."
            raise SctrnnError(f"the controller did not start: {reason}")

    def tick(self) -> Tick:
        values = np.array([*self._bridge.motion.readings()[:2], *map(self._target.get, ARM)])
        variance = np.array([self._variance[name] for name in MOVING])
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
