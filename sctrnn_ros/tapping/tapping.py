"""Which channels, at which time offsets, are a model's inputs and targets.

After Berthold and Hafner, "Tapping the sensorimotor trajectory". Offsets count steps from now:
0 is now and negative is the past.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sctrnn_ros.errors import SctrnnError, UnknownNameError

MAX_OFFSET = 100_000


class Tap(NamedTuple):
    """One channel at one offset from now."""

    channel: str
    offset: int

    def __str__(self) -> str:
        return f"{self.channel}[{self.offset}]"


@dataclass(frozen=True)
class Tapping:
    """The taps that a model reads and the taps that it predicts.

    Attributes:
        inputs: The columns of X: oldest first, and within a step the channels in a fixed order.
        targets: The columns of Y, in the same order.
        groups: Names for sets of channels. A diagram gives a group one row.
    """

    inputs: tuple[Tap, ...]
    targets: tuple[Tap, ...]
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        for role in ("inputs", "targets"):
            taps = _in_column_order(getattr(self, role))
            if not taps:
                raise SctrnnError(f"the tapping has no {role}. Add one, as in {role}: {{x: [0]}}.")
            farthest = max(taps, key=lambda tap: abs(tap.offset))
            if abs(farthest.offset) > MAX_OFFSET:
                raise SctrnnError(f"{farthest} is too far away. Stay within {MAX_OFFSET} steps.")
            object.__setattr__(self, role, taps)
        self._check_group_names(self.channels)

    @classmethod
    def one_step(cls, channels: Sequence[str]) -> Tapping:
        """Return the S-CTRNN's own tapping: every channel now, from every channel a step ago."""
        return cls(
            inputs=tuple(Tap(channel, -1) for channel in channels),
            targets=tuple(Tap(channel, 0) for channel in channels),
        )

    @classmethod
    def from_dict(cls, description: Mapping[str, Any]) -> Tapping:
        """Build a tapping from `inputs`, `targets` and optionally `groups`, as in the YAML form."""
        groups = {name: tuple(members) for name, members in description.get("groups", {}).items()}

        def expand(role: str) -> tuple[Tap, ...]:
            return tuple(
                Tap(channel, int(offset))
                for key, offsets in description[role].items()
                for channel in groups.get(key, (key,))
                for offset in offsets
            )

        return cls(inputs=expand("inputs"), targets=expand("targets"), groups=groups)

    def to_dict(self) -> dict[str, dict[str, list]]:
        """Return the YAML form, a key for each channel. The order of the keys is significant."""
        groups = {name: list(members) for name, members in self.groups.items()}
        taps = {"inputs": offsets_of(self.inputs), "targets": offsets_of(self.targets)}
        return {"groups": groups, **taps} if groups else {**taps}

    @property
    def channels(self) -> tuple[str, ...]:
        """The channels that are tapped, inputs first."""
        return tuple(dict.fromkeys(tap.channel for tap in self.inputs + self.targets))

    @property
    def window(self) -> range:
        """Every offset from the oldest tap to the newest."""
        oldest = min(self.inputs[0].offset, self.targets[0].offset)
        newest = max(self.inputs[-1].offset, self.targets[-1].offset)
        return range(oldest, newest + 1)

    def check_channels(self, channels: Sequence[str]) -> None:
        """Refuse data that lacks a tapped channel, or has a channel named like a group."""
        self._check_group_names(channels)
        for channel in self.channels:
            if channel not in channels:
                valid = [*channels, *self.groups]
                raise UnknownNameError("channel", channel, valid, where="tapping")

    def check_causal(self) -> None:
        """Refuse a tapping that cannot run ahead of the data: inputs must precede all targets."""
        newest_input, first_target = self.inputs[-1], self.targets[0]
        if newest_input.offset >= first_target.offset:
            raise SctrnnError(
                f"the tapping cannot close the loop: its input {newest_input} still lies in the "
                f"future when {first_target} is predicted. Put every input before offset "
                f"{first_target.offset}, or use this tapping on recorded data."
            )

    def apply(self, values: np.ndarray, channels: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Slide the window over one demonstration and return its supervised set.

        Args:
            values: Shape (T, C).
            channels: The name of each column of `values`.

        Returns:
            X of shape (N, inputs) and Y of shape (N, targets), where N = T - len(window) + 1.
            Row n has "now" at step n - window.start. Taps that fill a block of channels by
            consecutive steps come as a read-only view, whose memory does not grow with the window.
        """
        self.check_channels(channels)
        window = self.window
        count = len(values) - len(window) + 1
        if count < 1:
            raise SctrnnError(
                f"the tapping spans {len(window)} steps, but the data has only {len(values)}. "
                "Use offsets closer together, or longer data."
            )
        return (
            _gather(values, channels, self.inputs, oldest=window.start, count=count),
            _gather(values, channels, self.targets, oldest=window.start, count=count),
        )

    def _check_group_names(self, channels: Sequence[str]) -> None:
        for name, members in self.groups.items():
            if name in channels and tuple(members) != (name,):
                raise SctrnnError(f"{name!r} is both a group and a channel. Rename the group.")


def read_tapping(path: Path | str) -> Tapping:
    """Read a tapping from a YAML file."""
    # Imported here because the controller takes its tapping from the model and needs no YAML.
    from sctrnn_ros.tapping.tapping_file import read_description

    description = read_description(Path(path))
    try:
        return Tapping.from_dict(description)
    except SctrnnError as error:
        raise SctrnnError(f"{path}: {error}") from error


def offsets_of(taps: Iterable[Tap]) -> dict[str, list[int]]:
    """Return the offsets at which each channel is tapped."""
    offsets: dict[str, list[int]] = {}
    for channel, offset in taps:
        offsets.setdefault(channel, []).append(offset)
    return offsets


def _in_column_order(taps: Iterable[Tap]) -> tuple[Tap, ...]:
    """Drop repeats and sort by offset, then by the order in which the channels first appear."""
    by_age = sorted(dict.fromkeys(Tap(*tap) for tap in taps), key=lambda tap: tap.offset)
    rank = {channel: index for index, channel in enumerate(offsets_of(by_age))}
    return tuple(sorted(by_age, key=lambda tap: (tap.offset, rank[tap.channel])))


def _gather(
    values: np.ndarray, channels: Sequence[str], taps: Sequence[Tap], *, oldest: int, count: int
) -> np.ndarray:
    """Return the taps of the first `count` windows, shape (count, taps)."""
    column = {channel: index for index, channel in enumerate(channels)}
    tapped = [column[channel] for channel in offsets_of(taps)]
    depth = taps[-1].offset - taps[0].offset + 1
    if depth > 1 and len(taps) == depth * len(tapped):
        first = taps[0].offset - oldest
        block = values[first : first + count + depth - 1, tapped]
        return sliding_window_view(block.ravel(), len(taps))[:: len(tapped)]
    table = np.empty((count, len(taps)), dtype=values.dtype)
    for index, (channel, offset) in enumerate(taps):
        table[:, index] = values[offset - oldest : offset - oldest + count, column[channel]]
    return table
