"""One demonstration, evenly sampled."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real

import numpy as np

from sctrnn_ros.data.channels import Kinds, kinds_of
from sctrnn_ros.errors import SctrnnError, UnknownNameError


@dataclass(frozen=True, kw_only=True, eq=False)
class Demonstration:
    """The channels of one bag, file or episode, a row for each step.

    Attributes:
        source: Where it was read from, for messages.
        channels: The name of each column.
        values: Shape (steps, channels), finite, in the data's own units.
        rate: Steps a second, or None if the data has no clock.
        raw_rate: Whether a driver or a camera set that rate. Training then lowers it by default.
        setup: What the recorder noted, such as `robot`, `camera` and `skill`. Empty if unknown.
        notes: What was repaired or left out on the way here, for the user to read.
        kinds: The kind of each channel that is known not to be linear.
        unseen: None, or booleans in the shape of `values`: true where an object was hidden, so
            that the value is only held from its last reading.
    """

    source: str
    channels: tuple[str, ...]
    values: np.ndarray
    rate: float | None = None
    raw_rate: bool = False
    setup: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    kinds: Kinds = field(default_factory=dict)
    unseen: np.ndarray | None = None

    def __post_init__(self) -> None:
        try:
            object.__setattr__(self, "channels", _checked_channels(self.channels))
            object.__setattr__(self, "values", _checked_values(self.values, self.channels))
            object.__setattr__(self, "unseen", _checked_unseen(self.unseen, self.values))
        except SctrnnError as error:
            raise SctrnnError(f"{self.source}: {error}") from None
        if self.rate is not None and not (isinstance(self.rate, Real) and 0 < self.rate < math.inf):
            raise SctrnnError(
                f"{self.source}: the rate is {self.rate!r}. Give a positive number, or None."
            )

    def cut(self, first: int | None, end: int | None) -> "Demonstration":
        """Return the steps from `first` up to `end`, which count as a slice's do."""
        unseen = None if self.unseen is None else self.unseen[first:end]
        return replace(self, values=self.values[first:end], unseen=unseen)

    def take(self, channels: Sequence[str]) -> "Demonstration":
        """Return some of the channels, in the given order."""
        if tuple(channels) == self.channels:
            return self
        if missing := [name for name in channels if name not in self.channels]:
            raise UnknownNameError("channel", missing[0], self.channels, where=self.source)
        columns = [self.channels.index(name) for name in channels]
        return replace(
            self,
            channels=tuple(channels),
            values=np.take(self.values, columns, axis=1),
            kinds=kinds_of(channels, self.kinds),
            unseen=None if self.unseen is None else self.unseen[:, columns],
        )


def _checked_channels(channels: tuple[str, ...]) -> tuple[str, ...]:
    names = () if isinstance(channels, str) else tuple(channels)
    if not names or not all(isinstance(name, str) for name in names):
        raise SctrnnError(f"the channels are {channels!r}. Give a list of names, as in ['x', 'y'].")
    if len(set(names)) < len(names):
        raise SctrnnError(f"a channel is named twice in {', '.join(names)}. Name each once.")
    return names


def _checked_values(values: np.ndarray, channels: tuple[str, ...]) -> np.ndarray:
    wanted = f"Give an array of shape (steps, {len(channels)}), with a row for each step."
    try:
        rows = np.asarray(values, float)
    except (TypeError, ValueError):
        raise SctrnnError(f"the values are not a table of numbers. {wanted}") from None
    if rows.ndim != 2 or rows.shape[1] != len(channels) or not len(rows):
        raise SctrnnError(f"the values have the shape {rows.shape}. {wanted}")
    if not np.isfinite(rows).all():
        step, column = np.argwhere(~np.isfinite(rows))[0]
        raise SctrnnError(
            f"{channels[column]} is {rows[step, column]} at step {step}. "
            "Fill in or cut the steps that are not finite."
        )
    return rows


def _checked_unseen(unseen: np.ndarray | None, values: np.ndarray) -> np.ndarray | None:
    if unseen is None:
        return None
    flags = np.asarray(unseen, bool)
    if flags.shape != values.shape:
        raise SctrnnError(
            f"unseen has the shape {flags.shape}. Give it that of the values, {values.shape}."
        )
    return flags if flags.any() else None
