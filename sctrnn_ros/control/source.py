"""Where the arm's targets come from. Whatever the source, they pass the same guards."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from sctrnn_ros.data.channels import Kinds
from sctrnn_ros.data.region import Region
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.monitor import Surprise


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
        hideable: The sensed channels that may go unseen, unless the source needs them just then.
        leaves_range: Whether the arm may go beyond `low` and `high`, as it does after an object.
        starts: The taught starts, shape (starts, joints), if it can begin wherever the arm is.
        failed_verdict: Why a model failed its verdict, or nothing.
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
    hideable: frozenset[str] = frozenset()
    leaves_range: bool = False
    starts: np.ndarray | None = None
    failed_verdict: str = ""


@dataclass(frozen=True, kw_only=True, eq=False)
class Proposal:
    """The next target, before the guards.

    Attributes:
        angles: An angle for each of the plan's joints.
        mean: What a network predicted for each of its channels.
        variance: The variance of that prediction.
        context: The activations of its context units.
        surprise: What was least as predicted in the last readings.
        precision: From 0 where the motion is loosest to 1 where it is most exact.
    """

    angles: np.ndarray
    mean: Mapping[str, float] = field(default_factory=dict)
    variance: Mapping[str, float] = field(default_factory=dict)
    context: np.ndarray | None = None
    surprise: Surprise | None = None
    precision: float = 1.0


class Source(Protocol):
    """A network, a recording, or anything else that proposes one target a tick."""

    plan: Plan

    def restart(self) -> None:
        """Go back to the beginning. The arm is at the plan's start."""

    def propose(self, sent: np.ndarray, measured: Mapping[str, float]) -> Proposal | None:
        """Return the next target, or None when finished. `sent` is the last real command."""


class Outlook(NamedTuple):
    """The poses that a start would lead through, shape (steps, joints), and any reason not to."""

    path: np.ndarray
    refusal: str | None = None


class SkillSource(Source):
    """All that the loop asks of a source. The answers here suit one that only proposes targets.

    Attributes:
        model: The one whose policy it runs, if that is in the robot's own terms.
        predicts: Whether proposals are to have a mean, a variance and a precision, which take time.
        is_back: Whether a cyclic motion has just come round to its start.
        outcome: Once it has ended, "succeeded", "failed" or "unchecked", if it can tell.
        failure: What last failed, in words.
        attempt: Counts from 1, and rises with each retry.
    """

    model: Model | None = None
    predicts: bool = True
    is_back: bool = False
    outcome: str | None = None
    failure: str | None = None
    attempt: int = 1

    @property
    def phase(self) -> float | None:
        """How far it has come, or None if it cannot be carried on from the middle."""
        return None

    def needs(self, *, anew: bool) -> Collection[str]:
        """Return the hideable channels that must be seen to go on, or to begin `anew`."""
        return ()

    def preview(
        self, start: np.ndarray, measured: Mapping[str, float], margins: Mapping[str, float]
    ) -> Outlook:
        """Return what it would do from a pose, given the margin of each task parameter."""
        return Outlook(start[None])

    def remainder(self, phase: float, margins: Mapping[str, float]) -> Outlook | None:
        """Return what it would do from a phase on, in the scene that `entry` has last shown it.

        An object that the hand has touched is where it was then. None if it cannot tell.
        """
        if self.model is None:
            return None
        values = json.loads(self.situation())["values"]
        place, start = (
            {x: values[x] for x in names} for names in (self.model.sensed, self.model.driven)
        )
        seen = self.model.preview(place, start, margins=margins)
        passed = seen.phases.searchsorted(phase) if self.model.network.reads_phase else 0
        columns = [self.model.channels.index(name) for name in self.model.driven]
        return Outlook(seen.rows[max(passed - 1, 0) :, columns], seen.refusal)

    def taught_paths(self) -> Iterator[np.ndarray]:
        """Yield taught poses that the plan leaves out, because they take time to work out."""
        return iter(())

    def astray(self, pose: np.ndarray) -> float:
        """Return how far (m) a hand is outside the space that it was taught in."""
        return 0.0

    def begin(self, start: np.ndarray) -> None:
        """Begin anew. The arm is at rest at `start`."""
        self.restart()

    def entry(
        self, arm: np.ndarray, measured: Mapping[str, float], *, near: float
    ) -> tuple[float, np.ndarray] | None:
        """Return a phase, and a pose at or near the arm's, if the arm is on the motion."""
        return None

    def join(self, phase: float, pose: np.ndarray, measured: Mapping[str, float]) -> None:
        """Carry on from a phase. The arm is at rest at `pose`."""

    def carry_on(self, pose: np.ndarray, measured: Mapping[str, float], *, near: float) -> None:
        """Go on from wherever a correction has left the arm, which it paused `near` a phase."""
        entry = self.entry(pose, measured, near=near)
        self.join(entry[0] if entry else near, pose, measured)

    def situation(self) -> str:
        """Return what a correction that begins now has to note, to be learned."""
        return ""


class PlainSource(SkillSource):
    """A source that only proposes targets, as the loop sees it."""

    def __init__(self, source: Source) -> None:
        self._source, self.plan = source, source.plan

    def restart(self) -> None:
        """See `Source`."""
        self._source.restart()

    def propose(self, sent: np.ndarray, measured: Mapping[str, float]) -> Proposal | None:
        """See `Source`."""
        return self._source.propose(sent, measured)
