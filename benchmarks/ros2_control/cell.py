"""A controller manager with mock hardware, and the package's nodes beside it as processes."""

import json
import shlex
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from controller_manager_msgs.srv import (
    ConfigureController,
    ListControllers,
    LoadController,
    SwitchController,
)
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from std_srvs.srv import Trigger

from benchmarks.ros2_control.arms import Arm
from sctrnn_ros.nodes.drivers.robot_description import LATCHED
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.nodes.runtime.base import to_seconds

PATIENCE = 240.0  # Seconds. Far more than is needed, for a loaded machine.


class Cell(ExitStack):
    """Everything runs in wall time, on loopback and in a domain of its own.

    Attributes:
        robot: The robot file.
        states: Each joint state's stamp and positions, the gripper's last.
        status: The controller node's last diagnostics, with its `message`.
    """

    def __init__(self, arm: Arm, folder: Path, *, robots: Path, manager: str) -> None:
        super().__init__()
        self.arm, self.folder, self.robot = arm, folder, folder / "arm.yaml"
        self._robots, self._manager = robots, manager
        self.names = list(arm.pose)
        self.states: list[list[float]] = []
        self.status: dict[str, str] = {}

    def boot(self) -> None:
        """Start the manager and activate its controllers."""
        self.host = self.enter_context(Host())
        node, self.description = self.host.node, (self._robots / self.arm.urdf).read_text()
        mock = self.arm.description(self._robots)
        for topic, text in (("/robot_description", self.description), ("/mock", mock)):
            node.create_publisher(String, topic, LATCHED).publish(String(data=text))
        node.create_subscription(JointState, "/joint_states", self._on_state, 1000)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 100)
        self.robot.write_text(yaml.safe_dump(self.arm.robot_file(), default_flow_style=None))
        controllers, path = self.arm.controllers(), self.folder / "controllers.yaml"
        types = {name: {"type": kind} for name, (kind, _) in controllers.items() if kind}
        sections = {name: values for name, (_, values) in controllers.items() if values}
        sections["controller_manager"] = {"update_rate": 100, **types}
        path.write_text(json.dumps({k: {"ros__parameters": v} for k, v in sections.items()}))
        options = ["--ros-args", "--params-file", path, "-r", "robot_description:=/mock"]
        self._run("manager", [*shlex.split(self._manager), *options])
        for name in types:
            self._ask(LoadController, "load_controller", name=name)
            self._ask(ConfigureController, "configure_controller", name=name)
        self.switch(activate_controllers=list(types))
        self.wait(lambda: self.states, "joint states")

    def switch(self, **lists: list[str]) -> None:
        """Activate or deactivate controllers."""
        self._ask(SwitchController, "switch_controller", strictness=2, **lists)

    def controller_states(self) -> dict[str, str]:
        """Return the state of each controller that is loaded."""
        reply = self._ask(ListControllers, "list_controllers")
        return {each.name: each.state for each in reply.controller}

    def client(self, service: str) -> Callable[[], object]:
        """Return a function that calls a Trigger service, and does not wait for the reply."""
        client: Any = self.host.node.create_client(Trigger, service)
        self.wait(client.service_is_ready, service)
        return lambda: client.call_async(Trigger.Request())

    def spawn(self, node: str, **parameters: Any) -> subprocess.Popen:
        """Start one of the package's nodes for the robot file."""
        command = [sys.executable, "-m", f"sctrnn_ros.nodes.{node}", "--ros-args"]
        for key, value in ({"robot": self.robot} | parameters).items():
            command += ["-p", f"{key}:={value}"]
        return self._run(node, command)

    def sctrnn(self, verb: str, *words: object) -> subprocess.Popen:
        """Start the `sctrnn` command."""
        return self._run(verb, [sys.executable, "-m", "sctrnn_ros", verb, *map(str, words)])

    def wait(self, condition: Any, what: str) -> None:
        """Spin until something has happened, which must."""
        if not self.host.run_until(condition, timeout=PATIENCE):
            raise TimeoutError(f"no {what}: {self.status}. See the logs in {self.folder}.")

    def trace(self, since: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the stamps and the poses from a time on."""
        rows = np.array(sorted(row for row in self.states if row[0] >= since))
        return rows[:, 0], rows[:, 1:]

    def _run(self, name: str, command: list) -> subprocess.Popen:
        with (self.folder / f"{name}.log").open("a") as log:
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self.enter_context(process)
        self.callback(process.terminate)
        return process

    def _ask(self, kind: Any, service: str, **request: Any) -> Any:
        client: Any = self.host.node.create_client(kind, f"/controller_manager/{service}")
        self.wait(client.service_is_ready, service)
        reply = client.call_async(kind.Request(**request))
        self.wait(reply.done, service)
        self.host.node.destroy_client(client)
        if not getattr(reply.result(), "ok", True):
            raise RuntimeError(f"{service} refused {request}. See the logs in {self.folder}.")
        return reply.result()

    def _on_state(self, state: JointState) -> None:
        if state.header.frame_id != "false":
            positions = dict(zip(state.name, state.position, strict=True))
            self.states.append(
                [to_seconds(state.header.stamp), *map(positions.__getitem__, self.names)]
            )

    def _on_diagnostics(self, array: DiagnosticArray) -> None:
        for entry in array.status:
            if entry.name == "sctrnn: controller":
                self.status = {each.key: each.value for each in entry.values}
                self.status["message"] = entry.message
