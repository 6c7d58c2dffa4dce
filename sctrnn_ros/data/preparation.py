"""Finding the motion in demonstrations, for training and evaluation alike."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sctrnn_ros.data.channels import switch_mask
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.falls import before_fall, before_leaving
from sctrnn_ros.data.idle import moving_channels, trim_idle
from sctrnn_ros.data.motion import is_cyclic
from sctrnn_ros.errors import SctrnnError

USUAL_RATE = 10.0
"""What data with no clock is taken to have, in telling how long a fall lasts."""


class Motions(NamedTuple):
    """Demonstrations without their idle ends and falls.

    Attributes:
        moving: Shape (C,): which channels are driven, and move.
        falls: A note on each fall that was cut.
    """

    demonstrations: list[Demonstration]
    moving: np.ndarray
    cyclic: bool
    falls: tuple[str, ...]


def isolate_motions(
    demonstrations: Sequence[Demonstration], *, driven: Sequence[str], motion: str | None
) -> Motions:
    """Trim each demonstration, and tell whether the motion is cyclic unless `motion` says."""
    trimmed = [trim_idle(each, channels=driven) for each in demonstrations]
    channels, kinds = trimmed[0].channels, trimmed[0].kinds
    moving = np.isin(channels, list(set(driven) & set(moving_channels(trimmed))))
    if not moving.any():
        raise SctrnnError(
            f"{trimmed[0].source}: none of {', '.join(driven)} moves, so there is nothing to "
            "learn or measure. Make the arm limp and record again, or choose others with --joints."
        )
    smooth = moving & ~switch_mask(channels, kinds)
    posed = smooth if smooth.any() else moving
    rate = trimmed[0].rate or USUAL_RATE
    kept = [each.values[: before_fall(each.values[:, posed], rate)] for each in trimmed]
    cyclic = motion == "cyclic" if motion else is_cyclic([rows[:, moving] for rows in kept])
    if cyclic:
        ends = before_leaving([rows[:, posed] for rows in kept])
        kept = [rows[:end] for rows, end in zip(kept, ends, strict=True)]
    pairs = list(zip(trimmed, kept, strict=True))
    falls = tuple(
        f"The last {len(each.values) - len(rows)} steps of {each.source} are left out: the arm "
        "leaves the motion there, as if it was let go."
        for each, rows in pairs
        if len(rows) < len(each.values)
    )
    return Motions([replace(each, values=rows) for each, rows in pairs], moving, cyclic, falls)
