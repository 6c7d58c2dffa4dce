"""A tracker and a controller around a simulated NAO that can be broken."""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from naoqi_bridge_msgs.msg import JointAnglesWithSpeed
from rclpy.client import Client
from rclpy.logging import LoggingSeverity, set_logger_level
from rclpy.parameter import Parameter
from sensor_msgs.msg import JointState
from std_msgs.msg import Header
from std_srvs.srv import SetBool, Trigger

from benchmarks.drills.relay import Relay
from sctrnn_ros.control.network_source import NetworkSource
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.launching.hosting import host_nodes
from sctrnn_ros.launching.plans import Generate
from sctrnn_ros.network.model import Model
from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.nodes.drivers.naoqi.status import joint_values
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.nodes.runtime import lockstep
from sctrnn_ros.resources import share_path
from sctrnn_ros.robot.nao.joints import JOINTS, limits
from sctrnn_ros.robot.nao.set_points import MIN_SPEED
from sctrnn_ros.sim.mujoco_body import MujocoBody

MODEL = share_path("models", "nao_reach.safetensors")
PLAN = NetworkSource(Model.load(MODEL), rng=np.random.default_rng(0)).plan
MAX_STEP, MAX_SPEED = 0.6, 0.2
"""The controller's default caps, which the drills hold it to."""
PATIENCE = 120.0  # Wall seconds for another process, on a busy machine.


class Sent(NamedTuple):
    """A command that moves the arm, when it was heard, and whether it was part of the motion."""

    time: float
    angles: np.ndarray
    speed: float
    running: bool


def command_line(executable: str, **parameters: Any) -> list[str]:
    """Return the words that run a node with these ROS parameters."""
    words = [sys.executable, "-m", f"sctrnn_ros.nodes.{executable}", "--ros-args"]
    for name, value in parameters.items():
        words += ["-p", f"{name}:={json.dumps(value, default=str)}"]
    return words


class Rig:
    """The bridge runs in this process, in lockstep, so the truth about the robot is at hand.

    DDS connects endpoints in wall time, during which simulated time could run on for seconds.
    So every endpoint is made once, and time stands still until it has been heard from.

    Attributes:
        states: The joint states' way to the nodes.
        health: That of the driver's diagnostics.
        commands: The commands' way to the robot.
        sent: The controller's commands, without its stops.
        status: Its last entry on /diagnostics.
        covered_at: When the tracker last said that the hand may hide the sphere.
    """

    def __init__(self, host: Host, folder: Path, stack: ExitStack, **bridge: Any) -> None:
        self.host, self._folder, self._stack = host, folder, stack
        topics = {f"{name}_topic": f"/robot/{name}" for name in ("joint_states", "command")}
        topics["diagnostics_topic"] = "/robot/health"
        self.bridge = host.add(BridgeNode, image_width=160, patience=PATIENCE, **topics | bridge)
        assert isinstance(self.bridge.body, MujocoBody)
        self.body, node = self.bridge.body, host.node
        self.states = Relay(node, JointState, "/robot/joint_states", "/joint_states")
        self.health = Relay(node, DiagnosticArray, "/robot/health", "/diagnostics")
        self.commands = Relay(node, JointAnglesWithSpeed, "/joint_angles", "/robot/command")
        self.commands.distortions["listen"] = self._on_command
        self.rival = node.create_publisher(JointAnglesWithSpeed, "/joint_angles", 10)
        self.stiffness: Client = node.create_client(SetBool, "/stiffness/arm")
        self._clients: dict[str, Client] = {
            verb: node.create_client(Trigger, f"/controller/{verb}") for verb in ("start", "stop")
        }
        self.processes: dict[str, subprocess.Popen] = {}
        self.sent: list[Sent] = []
        self.status = {"state": "", "cause": ""}
        self.time = self.covered_at = 0.0
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 100)
        self._answers_owed = 0
        node.create_subscription(Header, lockstep.TOPIC, self._on_answer, 100)
        self._step = 1 / self.bridge.get_parameter("joint_rate").value

    def spawn(self, executable: str, **parameters: Any) -> None:
        """Start a node as a process, and hold time until it has joined."""
        with (self._folder / f"{executable}.log").open("a") as log:
            words = command_line(executable, lockstep=True, **parameters)
            process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        self.processes[executable] = process
        self.bridge.leader.wait_for([executable])

    def host_nodes(self, *, seed: int) -> None:
        """Run the tracker and the controller in this process, which is several times as fast."""
        host_nodes(self.host, Generate(seed=seed), bridge=None, controller={"autostart": False})
        for name in ("tracker", "controller", "bridge"):
            set_logger_level(name, LoggingSeverity.WARN)
        self.run(3)

    def call(self, verb: str) -> None:
        """Start or stop the controller, with time standing still until it has replied."""
        client = self._clients[verb]
        client.wait_for_service(timeout_sec=PATIENCE)
        reply = client.call_async(Trigger.Request())
        self.host.executor.spin_until_future_complete(reply, timeout_sec=PATIENCE)
        if not reply.done():
            raise SctrnnError(f"{client.srv_name} does not answer: {self._logs()}")
        self.host.drain()

    def step(self, *, wait: bool = True) -> None:
        """Take one step of simulated time, which jumps of the robot's clock do not touch."""
        if wait:
            while self._answers_owed or not self.bridge.leader.try_step():
                self.host.executor.spin_once(timeout_sec=0.1)
                self.host.drain()
                if any(process.poll() for process in self.processes.values()):
                    raise SctrnnError(f"a node failed: {self._logs()}")
        else:
            self.bridge.step()
        self.time += self._step
        for relay in (self.states, self.commands):
            relay.deliver(self.time)
        self.host.drain()

    def steps(self, seconds: float) -> Iterator[None]:
        """Step for some seconds, yielding after each step."""
        for _ in range(round(seconds / self._step)):
            self.step()
            yield

    def run(self, seconds: float, *, until: str | None = None) -> bool:
        """Step for some seconds, or until the controller is in a state. Say whether it is."""
        return any(self.status["state"] == until for _ in self.steps(seconds))

    def set(self, **parameters: Any) -> None:
        """Change the bridge's parameters."""
        self.bridge.set_parameters([Parameter(k, value=v) for k, v in parameters.items()])

    def angles(self, joints: Sequence[str] = PLAN.joints) -> np.ndarray:
        """Return some joints' true angles."""
        return self.body.angles()[[list(JOINTS).index(name) for name in joints]]

    def reported(self, key: str, joint: str) -> float:
        """Return a joint's `Temperature` or `Stiffness`, as the bridge last told it."""
        return joint_values(self.health.last, key)[joint]

    def _logs(self) -> str:
        return " ".join(log.read_text()[-300:] for log in self._folder.glob("*.log"))

    def _on_command(self, command: JointAnglesWithSpeed) -> JointAnglesWithSpeed:
        if command.header.frame_id.startswith("controller"):
            angles, running = (
                np.array(command.joint_angles, float),
                self.status["state"] == "running",
            )
            if not is_stop(command):
                self.sent.append(Sent(self.time, angles, command.speed, running))
            elif self.sent and np.array_equal(self.sent[-1].angles, angles) and self._is_twin():
                self.sent.pop()
        return command

    def _is_twin(self) -> bool:
        """Return whether the last command is the one at the least speed that precedes a stop."""
        return bool(self.sent[-1].speed == np.float32(MIN_SPEED))

    def _on_diagnostics(self, array: DiagnosticArray) -> None:
        for entry in array.status:
            if entry.name == "sctrnn: controller":
                was_holding = self.status["state"] == "holding"
                self.status = {pair.key: pair.value for pair in entry.values}
                if self.status["state"] == "holding" and not was_holding:
                    self._await_tracker()
            elif entry.message.startswith("covered"):
                self.covered_at = self.time

    def _await_tracker(self) -> None:
        """Hold time until a tracker in another process has heard what the controller just said.

        It may have finished this step before that, and one answer may be under way. Its stop
        would then reach the head in this step or the next, as the computer's scheduler has it.
        """
        self._answers_owed = 2 if "tracker" in self.processes else 0

    def _on_answer(self, answer: Header) -> None:
        if self._answers_owed and answer.frame_id.split()[0] == "tracker":
            self._answers_owed -= 1


def is_stop(command: JointAnglesWithSpeed) -> bool:
    """Return whether a command is too slow to move anything."""
    return bool(command.speed < MIN_SPEED / 2)


def out_of_bounds(sent: Sequence[Sent]) -> int:
    """Count the commands since one start that break a joint limit, the taught range or a cap."""
    low, high = limits(PLAN.joints)
    count = 0
    for before, (_, angles, speed, running) in zip([*sent[:1], *sent], sent, strict=False):
        within = (low <= angles) & (angles <= high) & (np.abs(angles - before.angles) <= MAX_STEP)
        if running:
            within &= (PLAN.low <= angles) & (angles <= PLAN.high)
        count += not (within.all() and speed <= np.float32(MAX_SPEED))
    return count


@contextmanager
def open_rig(folder: Path, **bridge: Any) -> Iterator[Rig]:
    """Run a bridge with these parameters, on loopback and in a private domain."""
    folder.mkdir(parents=True, exist_ok=True)
    with Host(lockstep=True) as host, ExitStack() as stack:
        yield Rig(host, folder, stack, **bridge)
