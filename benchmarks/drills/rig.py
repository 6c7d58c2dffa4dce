"""A tracker and a controller as real processes, around a simulated robot that can be broken."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from naoqi_bridge_msgs.msg import JointAnglesWithSpeed
from rclpy.parameter import Parameter

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.model import Model
from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.nodes.drivers.naoqi.status import joint_values
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.resources import share_path
from sctrnn_ros.robot.nao.joints import JOINTS, limits

MODEL = share_path("models", "nao_reach.safetensors")
MAX_STEP, MAX_SPEED = 0.6, 0.2
"""The controller's default caps, which the drills hold it to."""


class Sent(NamedTuple):
    """An arm command, and when it was heard."""

    time: float
    angles: np.ndarray
    speed: float


def command_line(executable: str, **parameters: Any) -> list[str]:
    """Return the words that run a node with these ROS parameters."""
    words = [sys.executable, "-m", f"sctrnn_ros.nodes.{executable}", "--ros-args"]
    for name, value in parameters.items():
        words += ["-p", f"{name}:={json.dumps(value, default=str)}"]
    return words


class Rig:
    """The bridge runs in this process, in lockstep, so the truth about the robot is at hand.

    Attributes:
        sent: The controller's commands.
        status: Its last entry on /diagnostics.
        covered_at: When the tracker last said that the hand may hide the sphere.
        reported: The `Temperature` and `Stiffness` of each joint, as the bridge last told them.
    """

    def __init__(self, host: Host, folder: Path, stack: ExitStack, **bridge: Any) -> None:
        self.host, self._folder, self._stack = host, folder, stack
        self.bridge = host.add(BridgeNode, image_width=160, patience=120.0, **bridge)
        self.model = Model.load(MODEL)
        self.processes: dict[str, subprocess.Popen] = {}
        self.sent: list[Sent] = []
        self.status: dict[str, str] = {}
        self.reported: dict[str, dict[str, float]] = {"Temperature": {}, "Stiffness": {}}
        self.time = self.covered_at = 0.0
        listen = host.node.create_subscription
        listen(JointAnglesWithSpeed, "/joint_angles", self._on_command, 100)
        listen(DiagnosticArray, "/diagnostics", self._on_diagnostics, 100)
        self._step = 1 / self.bridge.get_parameter("joint_rate").value

    def spawn(self, executable: str, **parameters: Any) -> None:
        """Start a node, and hold time until it has joined."""
        with (self._folder / f"{executable}.log").open("a") as log:
            words = command_line(executable, lockstep=True, **parameters)
            process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        self.processes[executable] = process
        self.bridge.leader.wait_for([executable])

    def step(self, *, wait: bool = True) -> None:
        """Take one step of simulated time, which jumps of the robot's clock do not touch."""
        if wait:
            while not self.bridge.leader.try_step():
                self.host.executor.spin_once(timeout_sec=0.1)
                if any(process.poll() for process in self.processes.values()):
                    raise SctrnnError(f"a node failed: {self._logs()}")
        else:
            self.bridge.step()
        self.time += self._step
        self.host.drain()

    def steps(self, seconds: float) -> Iterator[None]:
        """Step for some seconds, yielding after each step."""
        for _ in range(round(seconds / self._step)):
            self.step()
            yield

    def run(self, seconds: float, *, until: str | None = None) -> bool:
        """Step for some seconds, or until the controller is in a state. Say whether it is."""
        return any(until and self.status.get("state") == until for _ in self.steps(seconds))

    def set(self, **parameters: Any) -> None:
        """Change the bridge's parameters."""
        self.bridge.set_parameters([Parameter(k, value=v) for k, v in parameters.items()])

    def angles(self, joints: tuple[str, ...]) -> np.ndarray:
        """Return some joints' true angles."""
        return self.bridge.body.angles()[[list(JOINTS).index(name) for name in joints]]

    def out_of_bounds(self, sent: list[Sent]) -> int:
        """Count the commands of a run that break a joint limit, the taught range or a cap."""
        driven = [self.model.channels.index(name) for name in self.model.driven]
        low, high = limits(self.model.driven)
        low, high = np.fmax(low, self.model.low[driven]), np.fmin(high, self.model.high[driven])
        angles, speeds = np.array([x.angles for x in sent]), np.array([x.speed for x in sent])
        steps = np.abs(np.diff(angles, axis=0, prepend=angles[:1]))
        within = ((low <= angles) & (angles <= high) & (steps <= MAX_STEP)).all(axis=1)
        return int(np.sum(~(within & (speeds > 0) & (speeds <= np.float32(MAX_SPEED)))))

    def _logs(self) -> str:
        return " ".join(log.read_text()[-300:] for log in self._folder.glob("*.log"))

    def _on_command(self, command: JointAnglesWithSpeed) -> None:
        if command.header.frame_id.startswith("controller"):
            self.sent.append(Sent(self.time, np.array(command.joint_angles, float), command.speed))

    def _on_diagnostics(self, array: DiagnosticArray) -> None:
        for entry in array.status:
            values = {pair.key: pair.value for pair in entry.values}
            if entry.name == "sctrnn: controller":
                self.status = values
            elif values.get("state") == "covered":
                self.covered_at = self.time
        for key, readings in self.reported.items():
            readings.update(joint_values(array, key))


@contextmanager
def open_rig(folder: Path, **bridge: Any) -> Iterator[Rig]:
    """Run a bridge with these parameters and a tracker, on loopback and in a private domain."""
    folder.mkdir(parents=True, exist_ok=True)
    with Host(lockstep=True) as host, ExitStack() as stack:
        rig = Rig(host, folder, stack, **bridge)
        rig.spawn("tracker")
        yield rig
