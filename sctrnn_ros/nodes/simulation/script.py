"""A node that follows a script, as the scripted teachers do."""

from collections.abc import Callable, Generator, Iterator
from typing import Any

from rclpy.client import Client
from std_srvs.srv import Trigger

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.nodes.simulation.world import GRIP_PERIOD

PATIENCE = 60.0  # Seconds that a teacher waits for another node.

Script = Iterator[None]
"""A generator that does one tick's work and yields."""


class ScriptedNode(BaseNode):
    """Takes a step of `script` every GRIP_PERIOD, and finishes with it.

    Attributes:
        taught: The path of each bag so far.
    """

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.taught: list[str] = []
        self._start: Client = self.create_client(Trigger, "/recorder/start")
        self._stop: Client = self.create_client(Trigger, "/recorder/stop")
        self._script = self.script()
        self.every(GRIP_PERIOD, self.tick)

    def script(self) -> Script:
        """Do the node's work."""
        raise NotImplementedError

    def tick(self) -> None:
        """Take the script's next step."""
        self.finished = next(self._script, True) is True

    def record(self, demonstration: Script) -> Script:
        """Have the recorder make one bag of a demonstration."""
        yield from self.call(self._start, Trigger.Request())
        yield from demonstration
        self.taught.append((yield from self.call(self._stop, Trigger.Request())))
        self.get_logger().info(f"taught {self.taught[-1]}")

    def call(self, client: Client, request: Any) -> Generator[None, None, str]:
        """Call a service, and return the message of its reply."""
        yield from self._wait(client.service_is_ready, client.srv_name)
        call = client.call_async(request)
        yield from self._wait(call.done, client.srv_name)
        reply: Any = call.result()
        if not reply.success:
            raise SctrnnError(f"{client.srv_name} refused: {reply.message}")
        return reply.message

    def hear(self, kind: type, topic: str) -> Generator[None, None, Any]:
        """Return a topic's next message."""
        heard: list[Any] = []
        subscription = self.create_subscription(kind, topic, heard.append, 1)
        yield from self._wait(lambda: heard, topic)
        self.destroy_subscription(subscription)
        return heard[-1]

    def _wait(self, condition: Callable[[], object], name: str) -> Script:
        for _ in range(round(PATIENCE / GRIP_PERIOD)):
            if condition():
                return
            yield
        raise SctrnnError(
            f"nothing came from {name} in {PATIENCE:g} s. "
            "The teacher needs the bridge, the recorder and, on a NAO, the tracker; start them too."
        )
