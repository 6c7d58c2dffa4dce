"""The joints' temperatures. A NAO's motors overheat in minutes, even while they hold still."""

import math
from collections.abc import Iterator, Mapping, Sequence

from sctrnn_ros.robot.faults import Cause, Fault

SILENCE, STATES = 10.0, 110
"""Temperatures are missing after this many seconds and joint states. The driver sends them once in
50 joint states, so a slow link makes them late, and is no fault."""


class Heat:
    """Watches some joints' temperatures. Times are seconds on the caller's clock."""

    def __init__(self, joints: Sequence[str], *, max_temperature: float) -> None:
        self._joints, self._max_temperature = joints, max_temperature
        self._celsius: dict[str, float] = {}
        self._heard = dict.fromkeys(joints, (-math.inf, -math.inf))
        self._states = 0

    def count_state(self) -> None:
        """Note that a joint state came."""
        self._states += 1

    def read(self, now: float, celsius: Mapping[str, float]) -> None:
        """Take the temperatures of a report."""
        for joint in celsius.keys() & set(self._joints):
            self._celsius[joint], self._heard[joint] = celsius[joint], (now, self._states)

    def faults(self, now: float, in_use: Sequence[str]) -> Iterator[Fault]:
        """Yield a fault for each hot joint in use, and one if any temperature is unknown."""
        for joint, celsius in self._celsius.items():
            if joint in in_use and celsius >= self._max_temperature:
                yield Fault(
                    Cause.HOT, f"{joint} is at {celsius:g} C. Make it limp and let it cool."
                )
        if unknown := [
            joint
            for joint, (time, states) in self._heard.items()
            if joint in in_use and abs(now - time) > SILENCE and self._states - states > STATES
        ]:
            yield Fault(
                Cause.NO_HEAT_REPORT,
                f"the driver reports no temperature of {', '.join(unknown)}. Enable 'diag' in its "
                "boot_config.json, and check the parameter diagnostics_topic.",
            )
