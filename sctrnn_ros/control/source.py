"""Where the arm's targets come from. Whatever the source, they pass the same guards."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np


@dataclass(frozen=True, kw_only=True, eq=False)
class Plan:
    """What a source means to do, known before anything moves.

    Attributes:
        joints: The joints that it commands. The arrays have an angle (rad) for each.
        rate: Targets a second.
        start: The pose that the arm is brought to first.
        low: The least angle that it may command.
        high: The greatest.
        sensed: The joints that it only reads, with the range that each was taught in.
        setup: The `robot` and `camera` that it was taught with. Empty if unknown.
    """

    joints: tuple[str, ...]
    rate: float
    start: np.ndarray
    low: np.ndarray
    high: np.ndarray
    sensed: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    setup: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, eq=False)
class Proposal:
    """The next target, before the guards.

    Attributes:
        angles: An angle for each of the plan's joints.
        mean: What a network predicted for each of its channels.
        variance: The variance of that prediction.
        surprise: How far the robot was from the prediction before, in standard deviations.
        precision: From 0 where the motion is loosest to 1 where it is most exact.
    """

    angles: np.ndarray
    mean: Mapping[str, float] = field(default_factory=dict)
    variance: Mapping[str, float] = field(default_factory=dict)
    surprise: float | None = None
    precision: float = 1.0


class Source(Protocol):
    """A network, a recording, or anything else that proposes one target a tick."""

    plan: Plan

    def restart(self) -> None:
        """Go back to the beginning. The arm is at the plan's start."""

    def propose(self, sent: np.ndarray, measured: Mapping[str, float]) -> Proposal | None:
        """Return the next target, or None when finished. `sent` is the last real command."""
