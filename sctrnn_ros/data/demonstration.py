"""One demonstration, evenly sampled."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True, kw_only=True, eq=False)
class Demonstration:
    """The channels of one bag or file, a row for each step.

    Attributes:
        source: The path it was read from, for messages.
        channels: The name of each column.
        values: Shape (steps, channels), finite, in the data's own units.
        rate: Steps a second, or None if the data has no clock.
        setup: What the recorder noted, such as `robot` and `camera`. Empty if unknown.
        notes: What was repaired or left out on the way here, for the user to read.
    """

    source: str
    channels: tuple[str, ...]
    values: np.ndarray
    rate: float | None = None
    setup: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
