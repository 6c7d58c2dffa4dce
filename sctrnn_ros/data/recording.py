"""A demonstration as it was recorded: each channel with its own uneven times."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from sctrnn_ros.data.channels import Kinds
from sctrnn_ros.errors import SctrnnError

COMMAND_SUFFIX = "_command"
LARGEST_VALUE = 1e30
MAX_VALUES = 50_000_000


class EmptyRecordingError(SctrnnError):
    """A recording with too little in it to use. Among others, it is named and skipped."""


@dataclass(frozen=True, eq=False)
class Track:
    """The finite readings of one channel.

    Attributes:
        times: Shape (readings,), rising, in seconds; or in rows if the recording has no clock.
        values: Shape (readings,).
        held: Whether each value stands until the next one, as a command does.
        unseen: Shape (readings,), for an object that was hidden at times. A true entry is no
            reading: it repeats the last one, and says that the object is hidden until the next.
    """

    times: np.ndarray
    values: np.ndarray
    held: bool = False
    unseen: np.ndarray | None = None

    def latest(self, times: np.ndarray) -> np.ndarray:
        """Return the last reading at or before each time, or else the first reading."""
        return self.values[self._index(times)]

    def hidden(self, times: np.ndarray) -> np.ndarray:
        """Return at which of the times the channel's object was hidden."""
        if self.unseen is None:
            return np.zeros(len(times), bool)
        return self.unseen[self._index(times)]

    def part(self, readings: np.ndarray | slice) -> "Track":
        """Return some of the readings."""
        unseen = None if self.unseen is None else self.unseen[readings]
        return Track(self.times[readings], self.values[readings], self.held, unseen)

    def _index(self, times: np.ndarray) -> np.ndarray | slice:
        if times is self.times:
            return slice(None)
        return np.maximum(np.searchsorted(self.times, times + 1e-9, "right") - 1, 0)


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
        """The tracks that need readings throughout: all but commands and hidden objects."""
        steady = {x: each for x, each in self.tracks.items() if not each.held}
        seen = {x: each for x, each in steady.items() if each.unseen is None}
        return seen or steady or dict(self.tracks)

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
        return np.array([self.tracks[name].latest(times) for name in channels]).T

    def cut(self, first: float, last: float) -> "Recording":
        """Keep the readings from `first` to `last`, which count from the recording's start."""
        start, measured, tracks = self.start, self.measured, {}
        for name, track in self.tracks.items():
            begin, end = np.searchsorted(track.times, [start + first - 1e-6, start + last + 1e-6])
            if name not in measured:  # Its value at the cut is an earlier one.
                begin, end = max(begin - 1, 0), max(end, 1)
            elif end - begin < 2:
                unit = "s" if self.timed else "steps"
                raise EmptyRecordingError(
                    f"{self.source} holds under two readings of {name}. The whole recording "
                    f"runs from 0 to {self.end - start:.4g} {unit}: choose a range within that."
                )
            tracks[name] = track.part(slice(begin, end))
        return replace(self, tracks=tracks)

    def too_short(self) -> EmptyRecordingError:
        """Return the complaint about a recording that does not fill two steps."""
        return EmptyRecordingError(
            f"{self.source} is shorter than two steps. Record for longer, or raise --rate."
        )


def object_channels(channels: Collection[str]) -> set[str]:
    """Return the channels that are named as the pose of an object, such as CubeX or cube_qw."""
    hand = r"(^|[\W_])(ee|eef|tcp|tool\d?|hand|gripper|effector|flange|wrist)(?![a-z])|^pos[eit\W_]"
    parts = r"[xyz]|[qr][\W_]?[xyzw]|roll|pitch|yaw|distance|orientation\W?[xyzw]"
    lower = {name.lower(): name for name in channels}
    found: set[str] = set()
    for name in lower:
        if not (name[1:].endswith("x") and f"{name[:-1]}y" in lower) or re.search(hand, name):
            continue
        prefix = re.sub(r"position\W?$", "", name[:-1])
        if len(prefix) > 1:
            own = re.compile(rf"{re.escape(prefix)}(position\W?)?({parts})")
            found.update(lower[each] for each in filter(own.fullmatch, lower))
    return found


def hold_gaps(track: Track, clock: np.ndarray, longest: float) -> Track:
    """Mark an object as hidden wherever it has no reading for too long.

    Args:
        track: The readings of one of its channels.
        clock: The times of the whole recording, which it may join late and leave early.
        longest: The longest silence in which the object still counts as seen.
    """
    ends = np.append(track.times[1:], clock[-1] + longest / 2)
    before = np.flatnonzero(ends - track.times > longest)
    places, times, values = before + 1, track.times[before] + longest / 3, track.values[before]
    if track.times[0] - clock[0] > longest / 2:
        places, times = np.append(0, places), np.append(clock[0], times)
        values = np.append(track.values[0], values)
    if not len(places):
        return track
    return Track(
        np.insert(track.times, places, times),
        np.insert(track.values, places, values),
        track.held,
        np.insert(np.zeros(len(track.times), bool), places, True),
    )


def finite_tracks(
    source: object, tracks: Mapping[str, Track], *, required: bool, objects: Collection[str] = ()
) -> tuple[dict[str, Track], list[str]]:
    """Drop readings that are not numbers, and return the tracks with notes on what went.

    Args:
        source: The recording, for messages.
        tracks: Each channel's readings, of which some may be NaN or infinite.
        required: Whether a channel with no reading left is refused. Otherwise it is left out.
        objects: The channels for which a missing reading is no fault, and gets no note.
    """
    kept, blank, holed = {}, [], {}
    for name, track in tracks.items():
        finite = np.isfinite(track.values)
        if not finite.any():
            blank.append(name)
            continue
        if not finite.all():
            track = track.part(finite)
            if name not in objects:
                holed[name] = np.count_nonzero(~finite)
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


def longest_interval(period: float) -> float:
    """Return the longest silence, in seconds, that is no gap. Messages often come in bursts."""
    return max(4.5 * float(period), 0.15)


def typical_period(times: np.ndarray) -> float:
    """Return the mean interval between at least two rising times, leaving gaps out."""
    intervals = np.diff(times)
    return float(intervals[intervals <= longest_interval(np.median(intervals))].mean())


def gaps(times: np.ndarray) -> np.ndarray:
    """Return the index of each reading that is followed by an unusually long silence."""
    intervals = np.diff(times)
    if not len(intervals):
        return np.empty(0, int)
    return np.flatnonzero(intervals > longest_interval(np.median(intervals)))


def listing(names: list[str], *, most: int = 6) -> str:
    """Join names for a one-line message."""
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
