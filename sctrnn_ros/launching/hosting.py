"""Run a launch's nodes in one process, as the verbs and the experiments do."""

from collections.abc import Mapping
from functools import partial
from importlib import import_module
from typing import Any

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.launching.plans import Calibrate, Launch
from sctrnn_ros.nodes.host import Host

FIRST = ("controller", "recorder")
"""These may refuse what they are given, and should before a window opens."""


def host_nodes(
    host: Host, launch: Launch | Calibrate, **changes: Mapping[str, Any] | None
) -> dict[str, Any]:
    """Add the nodes to a host, which keeps the time, and return them by name.

    Args:
        host: Where they run.
        launch: Says which nodes, with which parameters.
        **changes: For a node's name, further parameters, or None to leave it out. The controller
            also takes a `source` of targets.
    """
    wanted = launch.parameters()
    if "webots" in wanted:
        raise SctrnnError("Webots needs a launch file: ros2 launch sctrnn_ros ... robot:=webots.")
    nodes = {}
    for name in sorted(wanted, key=lambda name: name not in FIRST):
        if (change := changes.get(name, {})) is not None:
            parameters = wanted[name] | dict(change)
            module = import_module(f"sctrnn_ros.nodes.{name}")
            node_class = getattr(module, f"{name.title().replace('_', '')}Node")
            if "source" in parameters:
                node_class = partial(node_class, source=parameters.pop("source"))
            nodes[name] = host.add(node_class, **parameters)
    return nodes
