"""The network between robot and computer: it delays and loses messages, but keeps their order."""

from collections import defaultdict, deque
from collections.abc import Callable
from typing import Any

import numpy as np

Receiver = Callable[[Any], object]


class Link:
    """Messages in flight, in one queue for each receiver.

    Attributes:
        loss: The fraction of messages lost.
        jitter: Each message is up to this many seconds later than its own delay says.
    """

    def __init__(self, rng: np.random.Generator) -> None:
        self.loss = 0.0
        self.jitter = 0.0
        self._rng = rng
        self._queues: dict[Receiver, deque[tuple[float, Any]]] = defaultdict(deque)

    def send(self, message: Any, receiver: Receiver, *, due: float) -> None:
        """Hand `message` to `receiver` at time `due` or somewhat later, or never."""
        if self._rng.random() >= self.loss:
            self._queues[receiver].append((due + self.jitter * self._rng.random(), message))

    def deliver(self, now: float) -> None:
        """Hand over the messages that are due."""
        for receiver, queue in self._queues.items():
            while queue and queue[0][0] <= now:
                receiver(queue.popleft()[1])
