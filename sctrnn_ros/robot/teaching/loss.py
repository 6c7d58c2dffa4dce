"""How long a demonstration went without the sphere, in which time the head told nothing of it."""

LOST = "lost the sphere"
IN_SIGHT = ("tracking", "covered")
"""The tracker's states in which the head is on the sphere. The hand covers it at every touch."""
SILENCE = 3.0
"""Seconds without a report after which the tracker counts as dead, and the sphere as lost."""


class SphereLoss:
    """Adds up the time lost. With no tracker at all, as in a replay, nothing is ever lost."""

    def __init__(self) -> None:
        self._state = ""
        self._since = self._total = 0.0

    def restart(self, now: float) -> None:
        """Begin a demonstration."""
        self._since, self._total = now, 0.0

    def read_tracker(self, now: float, state: str) -> None:
        """Note the tracker's state, which holds until its next report."""
        self._total = self.seconds(now)
        self._state, self._since = state, now

    def seconds(self, now: float) -> float:
        """Return the time lost since `restart`."""
        elapsed = max(now - self._since, 0.0)
        is_lost = self._state and (self._state not in IN_SIGHT or elapsed > SILENCE)
        return self._total + elapsed if is_lost else self._total
