"""When the next tick is due, at the speed that the user and the robot ask for."""

import math

CHECK_PERIOD = 0.1
"""The guards are checked about this often (s), and at least once a tick."""


class Schedule:
    """The loop's own clock, which runs at the robot's pace, and the ticks on it.

    Attributes:
        time: The clock's reading.
        speed: The share of the taught speed that is wanted. It may change at any time.
        missed_ticks: Ticks that came too late and were dropped, never made up for.
    """

    def __init__(self, rate: float, *, speed: float = 1.0) -> None:
        self._period = self._duration = 1 / rate
        self.speed = self._speed = speed
        self.time = self._due = 0.0
        self.missed_ticks = 0
        self._pace = 1.0
        self.check_period = self._even_period()

    def advance(self, seconds: float, *, pace: float) -> None:
        """Let some real time pass."""
        self.time += seconds * pace
        self._pace = pace

    def restart(self, rate: float | None = None) -> None:
        """Make a tick due now, for an arm at rest, and perhaps change the ticks a second."""
        if rate:
            self._period = self._duration = 1 / rate
        self._due, self._speed = self.time, self.speed

    @property
    def is_due(self) -> bool:
        """Whether this check is the nearest one to the next tick, or later."""
        return self._pace > 0 and self.time >= self._due - self._pace * self.check_period / 2

    def take(self, *, scaled: bool) -> float:
        """Take the tick that is due, and return its duration. The speed changes gradually."""
        late = self.time - self._due
        self.missed_ticks += int(late / self._duration + 0.01)
        if late >= max(self._duration / 4, min(self.check_period, CHECK_PERIOD / 2)):
            self._due = self.time
        self._speed += min(max(self.speed - self._speed, -self._period), self._period)
        self._duration = self._period / self._speed if scaled else self._period
        self._due += self._duration
        self.check_period = self._even_period()
        return self._duration

    def _even_period(self) -> float:
        real = self._duration / self._pace
        return real / math.ceil(real / CHECK_PERIOD - 0.01)
