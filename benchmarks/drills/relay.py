"""A place between two nodes at which a topic's messages can be falsified, delayed or lost."""

from collections import deque
from collections.abc import Callable
from typing import Any

from rclpy.publisher import Publisher

from sctrnn_ros.nodes.runtime.base import BaseNode

Distortion = Callable[[Any], Any]
"""Returns the message to pass on, or None to lose it."""


class Relay:
    """Passes messages from one topic to another, in order.

    Attributes:
        distortions: Those that are applied just now, by name.
        delay: Seconds that a message is held back.
        last: The last message as it came.
        told: The last one as it was passed on.
        on_delivery: Is told of each message that is passed on.
    """

    def __init__(self, node: BaseNode, kind: type, source: str, sink: str) -> None:
        self.distortions: dict[str, Distortion] = {}
        self.delay = self._time = 0.0
        self.last: Any = None
        self.told: Any = None
        self.on_delivery: Callable[[Any], object] = lambda _: None
        self._queue: deque[tuple[float, Any]] = deque()
        self.publisher: Publisher = node.create_publisher(kind, sink, 100)
        node.create_subscription(kind, source, self._hear, 100)

    @property
    def pending(self) -> list[Any]:
        """The messages that are being held back."""
        return [message for _, message in self._queue]

    def deliver(self, time: float) -> None:
        """Pass on what is due."""
        self._time = time
        while self._queue and self._queue[0][0] <= time + 1e-9:
            self.told = self._queue.popleft()[1]
            self.on_delivery(self.told)
            self.publisher.publish(self.told)

    def _hear(self, message: Any) -> None:
        self.last = message
        for distort in self.distortions.values():
            message = message and distort(message)
        if message:
            self._queue.append((self._time + self.delay, message))
            self.deliver(self._time)
