"""Demonstrations made ready for training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.idle import moving_channels, trim_idle
from sctrnn_ros.data.motion import is_cyclic, pace
from sctrnn_ros.data.scaling import Scaling
from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.network.generation import supervised_rows
from sctrnn_ros.tapping.tapping import Tapping
from sctrnn_ros.training.holdout import choose_held_out

MIN_STEPS = 5
MAX_NUMBERS = 20_000_000
"""The most inputs and targets, over all steps, that one model is trained on."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Lesson:
    """What is to be learned. The lists have an entry for each demonstration.

    Attributes:
        demonstrations: With their idle ends trimmed.
        inputs: The tapping's inputs, shape (T, I), scaled.
        targets: Its targets, shape (T, D), scaled. Row n is about step n + 1.
        held_out: Shape (T,): the rows that judge a model rather than train it.
        pace: The size of a step relative to the size of the motion.
        cyclic: Whether the demonstrations repeat themselves.
    """

    demonstrations: list[Demonstration]
    channels: tuple[str, ...]
    sensed: tuple[str, ...]
    tapping: Tapping
    scaling: Scaling
    inputs: list[np.ndarray]
    targets: list[np.ndarray]
    held_out: list[np.ndarray]
    pace: float
    cyclic: bool


def prepare(
    demonstrations: Sequence[Demonstration], *, sensed: Sequence[str], tapping: Tapping | None
) -> Lesson:
    """Trim, scale and tap demonstrations that have the same channels, and hold some steps out."""
    channels = demonstrations[0].channels
    tapping = tapping or Tapping.one_step(channels)
    for name in sensed:
        if name not in channels:
            raise UnknownNameError("sensed channel", name, channels)
    driven = [name for name in channels if name not in sensed]
    if not driven:
        raise SctrnnError("every channel is sensed, so none is left to drive. Name fewer.")

    trimmed = [trim_idle(demonstration, channels=driven) for demonstration in demonstrations]
    _check_sizes(trimmed, tapping)
    if not set(driven) & set(moving_channels(trimmed)):
        raise SctrnnError(
            f"{trimmed[0].source}: none of {', '.join(driven)} moves, so there is nothing to "
            "learn. Make the arm limp and record again, or choose others with --joints."
        )
    scaling = Scaling.fit(trimmed)
    scaled = [scaling.scale(demonstration.values) for demonstration in trimmed]
    rows = [supervised_rows(tapping, values, channels) for values in scaled]
    # Scaling magnifies the noise and drift of a joint that hardly moves, so both views count.
    views = [
        [values[:, np.isin(channels, driven)] for values in sequences]
        for sequences in (scaled, [demonstration.values for demonstration in trimmed])
    ]
    cyclic = any(map(is_cyclic, views))
    return Lesson(
        demonstrations=trimmed,
        channels=channels,
        sensed=tuple(sensed),
        tapping=tapping,
        scaling=scaling,
        inputs=[inputs for inputs, _ in rows],
        targets=[targets for _, targets in rows],
        held_out=choose_held_out([len(inputs) for inputs, _ in rows], cyclic=cyclic),
        pace=min(map(pace, views)),
        cyclic=cyclic,
    )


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
