"""Rewrite the parameter tables of docs/reference/interfaces.md from the nodes' own declarations.

Run it as `python -m tools.document_parameters`.
"""

import json
import math
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sctrnn_ros.nodes.arm_bridge import ArmBridgeNode
from sctrnn_ros.nodes.arm_teacher import ArmTeacherNode
from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.nodes.calibrator import CalibratorNode
from sctrnn_ros.nodes.camera_bridge import CameraBridgeNode
from sctrnn_ros.nodes.controller import ControllerNode
from sctrnn_ros.nodes.detector import DetectorNode
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.nodes.recorder import RecorderNode
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.nodes.runtime.locator import Locator
from sctrnn_ros.nodes.session import SessionNode
from sctrnn_ros.nodes.stiffness import StiffnessNode
from sctrnn_ros.nodes.teacher import TeacherNode
from sctrnn_ros.nodes.tracker import TrackerNode
from sctrnn_ros.robot.description import read_robot
from sctrnn_ros.sim.desk_camera import robot_file

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "interfaces.md"
MARK = "<!-- The rest is written by: python -m tools.document_parameters -->\n"
HEADER = ["| Parameter | Default | Allowed | Meaning |", "|---|---|---|---|"]


def survey() -> tuple[str, set[str]]:
    """Start every node on loopback. Return the tables, and the topics and services in use."""
    lines, names = [], set()
    with TemporaryDirectory() as folder, Host(lockstep=True) as host:
        robot = Path(folder, "robot.yaml")
        robot.write_text(robot_file())
        nodes: dict[type[BaseNode], dict[str, Any]] = {
            TrackerNode: {},
            ControllerNode: {"robot": "sim", "compliant": True},
            DetectorNode: {"robot": robot},
            CalibratorNode: {"robot": robot},
            RecorderNode: {"out": folder},
            SessionNode: {"keys": False},
            StiffnessNode: {},
            BridgeNode: {},
            TeacherNode: {},
            ArmBridgeNode: {},
            ArmTeacherNode: {},
            CameraBridgeNode: {},
        }
        for node_class, parameters in nodes.items():
            rows: dict[str, str] = {}
            node = host.add(_noting(node_class, rows), **parameters)
            del rows["lockstep"], rows["diagnostics_topic"]
            title = node_class.__module__.rpartition(".")[2]
            if isinstance(node, CameraBridgeNode):  # It also has all those of the arm's bridge.
                rows = {name: row for name, row in rows.items() if row not in lines}
            lines += ["", f"### {title}", "", *HEADER, *rows.values()]
            if isinstance(node, CalibratorNode):
                Locator(node, read_robot(robot)).hear_tf()  # A node does once it meets a frame.
            names |= {each.topic_name for each in node.publishers}
            names |= {each.topic_name for each in node.subscriptions}
            names |= {each.service_name for each in node.services if _is_ours(each.srv_type)}
    return "\n".join(lines) + "\n", names - {"/parameter_events"}


def _is_ours(service_type: type) -> bool:
    return service_type.__module__.startswith("std_srvs")


def _noting(node_class: Any, rows: dict[str, str]) -> type[BaseNode]:
    """Return a subclass that notes a row of the table for each declaration."""

    class Noting(node_class):
        def parameter(self, name: str, default: Any, description: str, **options: Any) -> Any:
            live = " *(live)*" if options.get("on_change") else ""
            cells = (f"`{name}`", f"`{json.dumps(default)}`", _allowed(options), description + live)
            rows[name] = f"| {' | '.join(cells)} |"
            return super().parameter(name, default, description, **options)

    return Noting


def _allowed(options: dict[str, Any]) -> str:
    if bounds := options.get("bounds"):
        low, high = bounds
        return f"{low:g} or more" if high == math.inf else f"{low:g} to {high:g}"
    return ", ".join(choice or '""' for choice in options.get("choices", ()))


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text().partition(MARK)[0] + MARK + survey()[0])
