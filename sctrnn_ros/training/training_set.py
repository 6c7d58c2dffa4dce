"""Demonstrations made ready for training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sctrnn_ros.data.alignment.alignment import Alignment, align
from sctrnn_ros.data.channels import switch_mask
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.motion import extent, is_cyclic, time_scale
from sctrnn_ros.data.preparation import Motions, isolate_motions
from sctrnn_ros.data.scaling import Scaling
from sctrnn_ros.data.selection import select
from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.network.generation import supervised_rows
from sctrnn_ros.tapping.tapping import Tapping
from sctrnn_ros.training.settings import Settings

MIN_STEPS = 5
REPEATS = 4
MAX_NUMBERS = 20_000_000
"""The most inputs and targets, over all steps, that one model is trained on."""


@dataclass(frozen=True, kw_only=True, eq=False)
class TrainingSet:
    """What is to be learned.

    Attributes:
        demonstrations: All that were given, trimmed.
        sequences: The rows that are learned from, by the index of their demonstration.
        sensed: Shape (C,): which channels are read from the robot.
        moving: Shape (C,): which are driven, and move.
        time_scale: The steps in which the motion covers its own extent.
        notes: What is left out, and why.
    """

    demonstrations: list[Demonstration]
    sequences: Mapping[int, np.ndarray]
    sensed: np.ndarray
    moving: np.ndarray
    tapping: Tapping
    scaling: Scaling
    cyclic: bool
    time_scale: float
    notes: tuple[str, ...]

    @property
    def channels(self) -> tuple[str, ...]:
        """The name of each column."""
        return self.demonstrations[0].channels

    @property
    def is_switch(self) -> np.ndarray:
        """Which channels are driven, and either off or on."""
        kinds = self.demonstrations[0].kinds
        return ~self.sensed & switch_mask(self.channels, kinds)

    @property
    def motions(self) -> Motions:
        """The demonstrations that are learned from, as the verdict takes them."""
        kept = [self.demonstrations[index] for index in self.sequences]
        return Motions(kept, self.moving, self.cyclic, falls=())

    @cached_property
    def alignment(self) -> Alignment:
        """The sequences on one time base."""
        sequences = list(self.sequences.values())
        return align(
            sequences,
            cyclic=self.cyclic,
            sensed=self.sensed,
            moving=self.moving,
            is_switch=self.is_switch,
        )

    def supervised(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the tapping's scaled inputs and targets. Their row n is about step n + 1."""
        return supervised_rows(self.tapping, self.scaling.scale(rows), self.channels)


def prepare(
    demonstrations: Sequence[Demonstration], settings: Settings, tapping: Tapping | None = None
) -> TrainingSet:
    """Take the settings' joints at their rate, and trim and scale them."""
    demonstrations = select(
        demonstrations, channels=settings.joints, rate=settings.rate, kinds=settings.kinds
    )
    channels = demonstrations[0].channels
    tapping = tapping or Tapping.one_step(channels)
    for name in settings.sensed:
        if name not in channels:
            raise UnknownNameError("sensed channel", name, channels)
    driven = [name for name in channels if name not in settings.sensed]
    if not driven:
        raise SctrnnError("every channel is sensed, so none is left to drive. Name fewer.")

    _check_sizes(demonstrations, tapping)
    trimmed, moving, cyclic, falls = isolate_motions(
        demonstrations, driven=driven, motion=settings.motion
    )
    _check_sizes(trimmed, tapping)
    if settings.motion == "cyclic":
        trimmed = [_repeated(each, moving) for each in trimmed]
    return TrainingSet(
        demonstrations=trimmed,
        sequences={index: each.values for index, each in enumerate(trimmed)},
        sensed=np.isin(channels, settings.sensed),
        moving=moving,
        tapping=tapping,
        scaling=Scaling.fit(trimmed),
        cyclic=cyclic,
        time_scale=time_scale([each.values[:, moving] for each in trimmed]),
        notes=falls,
    )


def _repeated(demonstration: Demonstration, moving: np.ndarray) -> Demonstration:
    """Repeat a demonstration of one closed cycle, which does not show how one leads to the next."""
    rows = demonstration.values
    poses = rows[:, moving] / (np.ptp(rows[:, moving], axis=0) + np.finfo(float).tiny)
    if np.linalg.norm(poses[-1] - poses[0]) > extent([poses]) or is_cyclic([rows[:, moving]]):
        return demonstration
    closed = rows - np.linspace(0, 1, len(rows))[:, None] * (rows[-1] - rows[0]) * moving
    return replace(demonstration, values=np.tile(closed[:-1], (REPEATS, 1)))


def _check_sizes(demonstrations: Sequence[Demonstration], tapping: Tapping) -> None:
    """A recording that was cut short may stay, if the tapping fits in it and another is longer."""
    longest = max(demonstrations, key=lambda demonstration: len(demonstration.values))
    for demonstration in demonstrations:
        needed = len(tapping.window) + (MIN_STEPS - 1) * (demonstration is longest)
        if len(demonstration.values) < needed:
            raise SctrnnError(
                f"{demonstration.source} has {len(demonstration.values)} steps, and training with "
                f"this tapping needs {needed}. Record for longer, or raise --rate."
            )
    steps = sum(len(demonstration.values) for demonstration in demonstrations)
    taps = len(tapping.inputs) + len(tapping.targets)
    if steps * taps > MAX_NUMBERS:
        raise SctrnnError(
            f"{steps:,} steps of {taps} taps are past the limit of {MAX_NUMBERS:,} numbers. "
            "Lower --rate, or choose fewer --joints."
        )
