"""Let the simulator outrun the wall clock without any node losing a step.

The leader publishes /clock. Each other process, once it has run every callback that the step
caused, answers on /lockstep with the time it has reached, and the leader steps again when all
have answered. Nodes in the leader's own process need not answer: their host runs them dry first.

DDS finds other processes in wall time, and on a busy computer simulated seconds would pass before
two followers hear each other. So an answer also says how many followers its sender has found, and
the leader waits until each has found them all.
"""

import math
import time
from collections.abc import Callable, Iterable
from typing import Any

from builtin_interfaces.msg import Time
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Header

from sctrnn_ros.nodes.runtime.base import BaseNode, to_stamp

TOPIC = "/lockstep"
GOODBYE = Time(sec=-1)
REPEAT = 0.1  # Wall seconds after which either side says its part again, for late joiners.


class Leader:
    """The simulator's side. It declares its parameters on `node`; `step` must call `announce`."""

    def __init__(self, node: BaseNode, *, step: Callable[[], None]) -> None:
        self._node = node
        self._step = step
        self._patience = node.parameter(
            "patience",
            10.0,
            "Wall seconds of silence after which lockstep goes on without a node.",
            bounds=(2 * REPEAT, math.inf),
        )
        self._awaited: set[str] = set()
        self.wait_for(node.parameter("followers", [], "Nodes that must join before lockstep runs."))
        self._answers: dict[str, tuple[Time, float]] = {}
        self._found: dict[str, float] = {}
        self._clock = Clock()
        self._announced_at = -math.inf
        self._publisher = node.create_publisher(Clock, "/clock", 10)
        node.create_subscription(Header, TOPIC, self._on_answer, 100)

    def wait_for(self, names: Iterable[str]) -> None:
        """Take no further step until each of these nodes, in other processes, has answered."""
        self._awaited.update(names)

    def announce(self, seconds: float) -> None:
        """Publish the simulated time."""
        self._clock.clock = to_stamp(seconds)
        self._publish()

    def try_step(self) -> bool:
        """Step if every living follower has finished the last step, and say whether it did."""
        now = time.monotonic()
        for name, (_, heard_at) in list(self._answers.items()):
            if now - heard_at > self._patience:
                self._node.get_logger().warning(f"{name} has gone silent; going on without it.")
                del self._answers[name]
                return False  # If it was this process that stalled, its answers are waiting.
        behind = any(stamp != self._clock.clock for stamp, _ in self._answers.values())
        strangers = any(self._found[name] < len(self._answers) for name in self._answers)
        if behind or strangers or self._awaited:
            if now - self._announced_at > REPEAT:
                self._publish()
            return False
        self._step()
        return True

    def _publish(self) -> None:
        self._publisher.publish(self._clock)
        self._announced_at = time.monotonic()

    def _on_answer(self, answer: Header) -> None:
        name, _, found = answer.frame_id.partition(" ")
        self._awaited.discard(name)
        self._found[name] = int(found) if found.isdecimal() else math.inf
        if answer.stamp == GOODBYE:
            self._answers.pop(name, None)
        else:
            self._answers[name] = (answer.stamp, time.monotonic())


class LeadingNode(BaseNode):
    """A node that owns simulated time. In lockstep, its host calls `leader.try_step`."""

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.leader = Leader(self, step=self.step)

    def step(self) -> None:
        """Advance the simulation by one step."""
        raise NotImplementedError


class Follower:
    """The side of a node in another process than the simulator."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self._publisher = node.create_publisher(Header, TOPIC, 10)
        self._answered = (Time(), -math.inf)

    def answer(self) -> None:
        """Tell the leader the node's time. Call it only when the node has nothing left to do."""
        stamp, now = self._node.get_clock().now().to_msg(), time.monotonic()
        if stamp != self._answered[0] or now - self._answered[1] > REPEAT:
            sender = f"{self._node.get_name()} {self._node.count_publishers(TOPIC)}"
            self._publisher.publish(Header(stamp=stamp, frame_id=sender))
            self._answered = (stamp, now)

    def leave(self) -> None:
        """Tell the leader to wait no longer."""
        self._publisher.publish(Header(stamp=GOODBYE, frame_id=self._node.get_name()))
