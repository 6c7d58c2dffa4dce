"""How old a message is, although its sender's clock may differ from ours."""

import math
from collections import deque
from statistics import median

DRIFT = 1e-3
"""Two clocks may part at this rate, in seconds a second, without any message seeming old."""
WITNESSES = 5
"""The median of this many deliveries shows how quick one can be, and a stray stamp does not."""


class Freshness:
    """Dates one sender's messages from its quickest deliveries, so a backlog is seen to be old."""

    def __init__(self) -> None:
        self._delays = deque([math.inf] * WITNESSES, maxlen=WITNESSES)
        self._least_delay = math.inf
        self._heard_at = -math.inf

    def date(self, now: float, stamp: float) -> float:
        """Return when a message was made, on our clock. One with no stamp was made now."""
        if not stamp:
            return now
        self._delays.append(now - stamp)
        drift, self._heard_at = DRIFT * max(now - self._heard_at, 0), now
        self._least_delay = min(self._least_delay + drift, median(self._delays))
        return min(now, stamp + self._least_delay)
