"""A recorded demonstration as the source of targets."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sctrnn_ros.control.source import Plan, Proposal
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.robot.description import Robot

RATE = 5.0
"""The rate (Hz) to read a demonstration at for playing it back."""
MOVES = 0.1
"""A joint with a smaller range than this (rad) took no part in the motion."""


def open_playback(path: str, robot: Robot) -> "Playback":
    """Open one demonstration."""
    from sctrnn_ros.data.reader import read_demonstrations  # Slow to import, and seldom needed.

    first, *others = read_demonstrations([path], max_rate=RATE)
    if others:
        raise SctrnnError(f"{path} holds several demonstrations. Name one: {first.source}")
    if conversion := robot.from_lerobot(first.channels, first.setup.get("robot", "")):
        first = replace(conversion.demonstration(first), setup=first.setup)
    return Playback(first, robot)


class Playback:
    """Repeats the part of a demonstration that the robot can drive, once.

    Of a recording of the whole robot, those are the taught joints and any others that move.
    """

    def __init__(self, demonstration: Demonstration, robot: Robot) -> None:
        ranges = dict(zip(demonstration.channels, np.ptp(demonstration.values, 0), strict=True))
        joints = tuple(name for name in robot.driven if name in ranges)
        if joints == robot.driven:
            joints = tuple(name for name in joints if name in robot.taught or ranges[name] > MOVES)
        if not joints or demonstration.rate is None:
            raise SctrnnError(
                f"{demonstration.source}: playback needs times, and joints that the robot "
                f"{robot.name} drives. Give a bag that 'sctrnn record' made on it, or its export."
            )
        self._rows = demonstration.values[:, [demonstration.channels.index(n) for n in joints]]
        self.plan = Plan(
            joints=joints,
            rate=demonstration.rate,
            start=self._rows[0],
            low=self._rows.min(axis=0),
            high=self._rows.max(axis=0),
            poses=self._rows,
            kinds=demonstration.kinds,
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
