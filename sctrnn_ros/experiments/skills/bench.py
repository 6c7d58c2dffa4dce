"""The simulated NAO in lockstep, with the scripted teacher's hand on its arm."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from geometry_msgs.msg import PointStamped
from rclpy.logging import LoggingSeverity, set_logger_level

from sctrnn_ros.experiments.reach.experiment import SLOW_LINK
from sctrnn_ros.launching.hosting import host_nodes
from sctrnn_ros.launching.plans import Launch
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.nodes.simulation.world import GRIP_PERIOD, to_point
from sctrnn_ros.sim.teacher import Move, path


class Bench:
    """A step takes GRIP_PERIOD. A hand that is not guided for a second is let go."""

    def __init__(self, host: Host, nodes: Mapping[str, Any]) -> None:
        self.host, self.nodes, self.body = host, nodes, nodes["bridge"].body
        self._grip = host.node.create_publisher(PointStamped, "/sim/grip", 10)

    def guide(self, start: np.ndarray, moves: list[Move]) -> Iterator[np.ndarray]:
        """Take one step along the moves for each point that is yielded."""
        for point in path(start, moves, step=GRIP_PERIOD):
            self.hold(point)
            yield point

    def hold(self, point: np.ndarray) -> None:
        """Take one step, with the teacher's hand going to a point."""
        self._grip.publish(PointStamped(point=to_point(point)))
        self.host.drain()
        self.host.run_for(GRIP_PERIOD)

    def bring(self, point: np.ndarray, *, seconds: float = 1.0, rest: float = 0.3) -> None:
        """Bring the hand from where it is to a point, and hold it there."""
        list(self.guide(self.body.hand(), [Move(point, seconds), Move(point, rest)]))


@contextmanager
def open_bench(launch: Launch, *, seed: int, **changes: Any) -> Iterator[Bench]:
    """Host a launch's nodes as the verbs do. `changes` are those of `host_nodes`."""
    with Host(lockstep=True) as host:
        for name in ("tracker", "teacher", "controller", "recorder", "bridge"):
            set_logger_level(name, LoggingSeverity.WARN)
        yield Bench(host, host_nodes(host, launch, bridge=SLOW_LINK | {"seed": seed}, **changes))
