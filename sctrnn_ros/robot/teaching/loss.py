"""How long a demonstration went without a sensed thing, and so holds old values of it."""


class Loss:
    """Adds up the time lost. If nothing is ever heard, as in a replay, nothing is ever lost.

    Args:
        timeout: Seconds of silence after which all of that silence counts as lost.
    """

    def __init__(self, *, timeout: float) -> None:
        self._timeout = timeout
        self._found: bool | None = None
        self._since = self._total = 0.0

    def restart(self, now: float) -> None:
        """Begin a demonstration."""
        if self._found and now - self._since > self._timeout:
            self._found = False
        self._since, self._total = now, 0.0

    def hear(self, now: float, *, found: bool) -> None:
        """Note whether it is known where the thing is, which holds until the next word."""
        self._total = self.seconds(now)
        self._found, self._since = found, now

    def seconds(self, now: float) -> float:
        """Return the time lost since `restart`."""
        elapsed = max(now - self._since, 0.0)
        is_lost = self._found is not None and (not self._found or elapsed > self._timeout)
        return self._total + elapsed if is_lost else self._total
