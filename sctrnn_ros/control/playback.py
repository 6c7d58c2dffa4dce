"""A recorded demonstration as the source of targets."""

from collections.abc import Mapping

import numpy as np

from sctrnn_ros.control.source import Plan, Proposal
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.robot.nao.joints import RIGHT_ARM

RATE = 5.0
"""The rate (Hz) to read a demonstration at for playing it back."""


class Playback:
    """Repeats the right arm's part of a demonstration once."""

    def __init__(self, demonstration: Demonstration) -> None:
        joints = tuple(name for name in RIGHT_ARM if name in demonstration.channels)
        if not joints or demonstration.rate is None:
            raise SctrnnError(
                f"{demonstration.source}: playback needs times and joints of the right arm. "
                "Give a bag that 'sctrnn record' made, or its export."
            )
        self._rows = demonstration.values[:, [demonstration.channels.index(n) for n in joints]]
        self.plan = Plan(
            joints=joints,
            rate=demonstration.rate,
            start=self._rows[0],
            low=self._rows.min(axis=0),
            high=self._rows.max(axis=0),
            setup=demonstration.setup,
        )
        self.restart()

    def restart(self) -> None:
        """Go back to the first row."""
        self._remaining = iter(self._rows[1:])

    def propose(self, sent: np.ndarray, measured: Mapping[str, float]) -> Proposal | None:
        """Return the next row."""
        row = next(self._remaining, None)
        return None if row is None else Proposal(angles=row)
