"""A question that is put to a service again and again, by a caller that must not wait."""

import math
from typing import Any

from rclpy.task import Future

from sctrnn_ros.nodes.runtime.base import BaseNode

PERIOD = 2.0  # Seconds between questions, and after which an answer is no longer waited for.


class Inquiry:
    """Keeps a service's latest reply."""

    def __init__(self, node: BaseNode, kind: Any, service: str, request: Any) -> None:
        self._node, self._request = node, request
        self._client: Any = node.create_client(kind, service)
        self._call: Future | None = None
        self.repeat()

    @property
    def is_over(self) -> bool:
        """Whether the service has answered since `repeat`, or will not."""
        if self._reply is not None or not 0 <= self._node.now() - self._since < PERIOD:
            return True
        return self._client.srv_name not in dict(self._node.get_service_names_and_types())

    def repeat(self) -> None:
        """Forget the reply, and ask again."""
        self._reply: Any = None
        self._since, self._asked_at = self._node.now(), -math.inf
        self._drop_call()

    def reply(self) -> Any:
        """Return the latest reply, or None, and ask again if it is time to."""
        if self._call and self._call.done():
            self._reply, self._call = self._call.result(), None
        if not 0 <= self._node.now() - self._asked_at < PERIOD and self._client.service_is_ready():
            self._drop_call()
            self._call, self._asked_at = self._client.call_async(self._request), self._node.now()
        return self._reply

    def _drop_call(self) -> None:
        if self._call:
            self._client.remove_pending_request(self._call)
        self._call = None
