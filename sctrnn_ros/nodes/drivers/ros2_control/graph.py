"""Finding out about other nodes without waiting: who listens, and what a service answers."""

import math
from importlib import import_module
from typing import Any

from rclpy.task import Future

from sctrnn_ros.nodes.runtime.base import BaseNode


def interface(module: str, name: str) -> Any:
    """Return a message type, or None: ros2_control may be installed on the robot's PC alone."""
    try:
        return getattr(import_module(module), name, None)
    except ImportError:
        return None


class Audience:
    """The other nodes that subscribe to a topic, recorders aside."""

    def __init__(self, node: BaseNode, topic: str, kind: type, *, period: float = 0.5) -> None:
        self._node, self._topic, self._kind, self._period = node, topic, kind, period
        self._names: list[str] = []
        self._asked_at = -math.inf

    def names(self) -> list[str]:
        """Return their full names, as they were at most a period ago."""
        node = self._node
        if not self._names or not 0 <= node.now() - self._asked_at < self._period:
            names = set()
            for each in node.get_subscriptions_info_by_topic(self._topic):
                if not each.node_name.endswith(("recorder", "_UNKNOWN_")):
                    names.add(f"{each.node_namespace.rstrip('/')}/{each.node_name}")
            self._names = sorted(names - {node.get_fully_qualified_name()})
            self._asked_at = node.now()
        return self._names

    def problem(self, key: str) -> str:
        """Return a sentence if nobody listens. `key` names the topic in the robot file."""
        if self.names():
            return ""
        others = []
        for topic, kinds in self._node.get_topic_names_and_types():
            if topic != self._topic and kinds[0].endswith(f"/{self._kind.__name__}"):
                others.append(topic)
        hint = f"; there is {', '.join(others)}" if others else ""
        return f"no controller listens on {self._topic}. Start it, or correct {key}{hint}."


class Inquiry:
    """Puts one question to a service once in a `period`, in seconds, and keeps the latest reply."""

    def __init__(
        self, node: BaseNode, kind: Any, service: str, *, period: float = 2.0, **request: Any
    ) -> None:
        self._node, self._period, self._request = node, period, kind.Request(**request)
        self._client: Any = node.create_client(kind, service)
        self._call: Future | None = None
        self.repeat()

    @property
    def is_served(self) -> bool:
        """Whether there is such a service."""
        return self._client.srv_name in dict(self._node.get_service_names_and_types())

    @property
    def is_over(self) -> bool:
        """Whether the service has answered since `repeat`, or will not."""
        waited = self._node.now() - self._since
        return self._reply is not None or not 0 <= waited < self._period or not self.is_served

    def repeat(self) -> None:
        """Forget the reply, and ask again."""
        self._reply: Any = None
        self._since, self._asked_at = self._node.now(), -math.inf
        self._drop_call()

    def reply(self) -> Any:
        """Return the latest reply, or None, and ask again if it is time to."""
        if self._call and self._call.done():
            self._reply, self._call = self._call.result(), None
        is_due = not 0 <= self._node.now() - self._asked_at < self._period
        if is_due and self._client.service_is_ready():
            self._drop_call()
            self._call, self._asked_at = self._client.call_async(self._request), self._node.now()
        return self._reply

    def _drop_call(self) -> None:
        if self._call:
            self._client.remove_pending_request(self._call)
        self._call = None
