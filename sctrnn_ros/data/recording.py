"""A demonstration as it was recorded: each channel with its own uneven times."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from sctrnn_ros.data.channels import Kinds
from sctrnn_ros.errors import SctrnnError

COMMAND_SUFFIX = "_command"
LARGEST_VALUE = 1e30
GAP_PERIODS = 4.5
SHORTEST_GAP = 0.15
"""Seconds. Messages come in bursts, so a shorter silence is never a gap."""


class EmptyRecordingError(SctrnnError):
    """A recording with too little in it to use. Among others, it is named and skipped."""


@dataclass(frozen=True, eq=False)
class Track:
    """The finite readings of one channel.

    Attributes:
        times: Shape (readings,), rising, in seconds; or in rows if the recording has no clock.
        values: Shape (readings,).
        held: Whether each value stands until the next one, as a command does.
    """

    times: np.ndarray
    values: np.ndarray
    held: bool = False

    def latest(self, times: np.ndarray) -> np.ndarray:
        """Return the last reading at or before each time, or else the first reading."""
        return self.values[np.maximum(np.searchsorted(self.times, times + 1e-9, "right") - 1, 0)]


@dataclass(frozen=True, kw_only=True, eq=False)
class Recording:
    """One bag, file or episode, not yet resampled.

    Attributes:
        source: Where it was read from, for messages.
        tracks: The readings of each channel.
        timed: Whether times are seconds. If not, they count rows or messages.
        raw_rate: Whether a driver or a camera set its rate, as in a bag, and not the user.
        setup: What the recorder noted, such as `robot` and `camera`.
        notes: What was repaired or left out.
        kinds: The kind of each channel that is known not to be linear.
    """

    source: str
    tracks: Mapping[str, Track]
    timed: bool
    raw_rate: bool
    setup: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    kinds: Kinds = field(default_factory=dict)

    @property
    def measured(self) -> dict[str, Track]:
        """The tracks that need readings throughout: all but the held ones."""
        return {name: track for name, track in self.tracks.items() if not track.held} or dict(
            self.tracks
        )

    @property
    def start(self) -> float:
        """The time of the first reading."""
        return float(min(track.times[0] for track in self.measured.values()))

    @property
    def end(self) -> float:
        """The time of the last reading."""
        return float(max(track.times[-1] for track in self.measured.values()))

    @property
    def times(self) -> np.ndarray:
        """The times of the channel that was read most often."""
        return max((track.times for track in self.measured.values()), key=len)

    def rows(self, channels: Sequence[str]) -> np.ndarray:
        """Return the latest readings at each of `times`, in the shape (times, channels)."""
        times = self.times
        return np.column_stack([self.tracks[name].latest(times) for name in channels])

    def too_short(self) -> EmptyRecordingError:
        """Return the complaint about a recording that does not fill two steps."""
        return EmptyRecordingError(
            f"{self.source} is shorter than two steps. Record for longer, or raise --rate."
        )


def finite_tracks(
    source: object, tracks: Mapping[str, Track], *, required: bool
) -> tuple[dict[str, Track], list[str]]:
    """Drop readings that are not numbers, and return the tracks with notes on what went.

    A channel with no reading left is dropped too, or refused if it is `required`.
    """
    kept, blank, holed = {}, [], {}
    for name, track in tracks.items():
        finite = np.isfinite(track.values)
        if not finite.any():
            blank.append(name)
            continue
        if not finite.all():
            holed[name] = np.count_nonzero(~finite)
            track = Track(track.times[finite], track.values[finite], track.held)
        kept[name] = track
    if blank and (required or not kept):
        raise SctrnnError(
            f"{source}: every reading of {listing(blank)} is NaN or empty. "
            "Record it again, or choose other channels with --joints."
        )
    notes = [f"Left out {listing(blank)}: every reading is NaN or empty."] if blank else []
    if holed:
        notes.append(
            f"Dropped {sum(holed.values())} NaN, infinite or empty reading(s) of "
            f"{listing(list(holed))}; the readings on either side stand in."
        )
    return kept, notes


def typical_period(times: np.ndarray) -> float:
    """Return the mean interval between at least two rising times, leaving gaps out."""
    intervals = np.diff(times)
    return float(intervals[intervals <= _gap_threshold(intervals)].mean())


def gaps(times: np.ndarray) -> np.ndarray:
    """Return the index of each reading that is followed by an unusually long silence."""
    intervals = np.diff(times)
    if not len(intervals):
        return np.empty(0, int)
    return np.flatnonzero(intervals > _gap_threshold(intervals))


def listing(names: list[str], *, most: int = 6) -> str:
    """Join names for a one-line message."""
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def _gap_threshold(intervals: np.ndarray) -> float:
    return max(GAP_PERIODS * float(np.median(intervals)), SHORTEST_GAP)
