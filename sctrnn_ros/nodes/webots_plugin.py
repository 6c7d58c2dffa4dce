"""The webots_ros2_driver plugin: the simulated bridge, with Webots' NAO as its body."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.sim.webots_body import WebotsBody


class WebotsPlugin:
    """The driver calls `init` once, `step` after each step of the world, and `stop` at the end."""

    def init(self, webots_node: Any, properties: dict[str, str]) -> None:
        """Seat the robot and start the bridge, with the parameters given to the driver."""
        self._robot, self._parent = webots_node.robot, os.getppid()
        with self._fatal_errors():
            # An embedded interpreter has no sys.argv.
            command_line = Path("/proc/self/cmdline").read_text().split("\0")[:-1]
            self._host = Host(private=False, args=command_line)
            seat, step = partial(WebotsBody, self._robot), self._robot.getBasicTimeStep() / 1000
            bridge = partial(BridgeNode, body=seat, step=step)
            self._bridge = self._host.add(bridge, use_sim_time=True)

    def step(self) -> None:
        """Take what has arrived, and publish this step."""
        with self._fatal_errors():
            self._host.drain()
            self._bridge.step()
        # `ros2 run` and `xvfb-run` pass no signal on, so a launch that ends leaves us orphaned.
        if os.getppid() != self._parent:
            self._quit(0)

    def stop(self) -> None:
        """Close the bridge, and Webots with it."""
        with self._fatal_errors(), self._host:
            self._robot.simulationQuit(0)

    @contextmanager
    def _fatal_errors(self) -> Iterator[None]:
        """End everything on an exception. The driver would print it and carry on."""
        try:
            yield
        except SctrnnError as error:
            print(f"Webots plugin: {error}", file=sys.stderr, flush=True)
            self._quit(1)
        except Exception:
            traceback.print_exc()
            self._quit(1)

    def _quit(self, status: int) -> None:
        try:
            self._robot.simulationQuit(status)
        finally:
            os._exit(status)
