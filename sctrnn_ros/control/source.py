"""Where the arm's targets come from. Whatever the source, they pass the same guards."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

import numpy as np

from sctrnn_ros.data.channels import Kinds
from sctrnn_ros.data.region import Region


@dataclass(frozen=True, kw_only=True, eq=False)
class Plan:
    """What a source means to do, known before anything moves.

    Attributes:
        joints: The joints that it commands. The arrays have a position (rad or m) for each.
        rate: Targets a second.
        start: The pose that the arm is brought to first.
        low: The least position that it may command.
        high: The greatest.
        poses: Poses all along the taught motions, in any order, shape (poses, joints). The arm
            may start near one of them, and finds its way to `start` through them.
        kinds: The kind of each channel that is not linear, such as a gripper that is a switch.
        sensed: The channels that it only reads.
        region: The sensed values that were taught, outside which the arm is held.
        setup: The `robot` and `camera` that it was taught with. Empty if unknown.
    """

    joints: tuple[str, ...]
    rate: float
    start: np.ndarray
    low: np.ndarray
    high: np.ndarray
    poses: np.ndarray
    kinds: Kinds = field(default_factory=dict)
    sensed: tuple[str, ...] = ()
    region: Region | None = None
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


@runtime_checkable
class Joinable(Source, Protocol):
    """A source whose motion can be carried on from the middle, or wound up."""

    @property
    def phase(self) -> float | None:
        """How far its own run has come, from 0 to 1, or None if that has ended."""

    @property
    def is_back(self) -> bool:
        """Whether a cyclic motion has come round to its start."""

    def entry(
        self, arm: np.ndarray, measured: Mapping[str, float], *, near: float
    ) -> tuple[float, np.ndarray] | None:
        """Return a phase, and a pose at or near the arm's, if the arm is on the motion."""

    def join(self) -> None:
        """Carry on from the last entry. The arm is there."""
