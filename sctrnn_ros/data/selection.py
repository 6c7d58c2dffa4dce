"""Bringing recordings, or a user's own demonstrations, to the same channels and rate."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Real

import numpy as np

from sctrnn_ros.data.agreement import disagreements
from sctrnn_ros.data.channels import Kinds, check_kinds, kinds_of
from sctrnn_ros.data.continuity import describe_kinds, make_continuous, unwrap_recordings
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.recording import COMMAND_SUFFIX, EmptyRecordingError, Recording, Track
from sctrnn_ros.data.resampling import own_rate, resample
from sctrnn_ros.errors import SctrnnError, UnknownNameError


def select(
    demonstrations: Iterable[Demonstration] | Demonstration,
    *,
    channels: Sequence[str] | None = None,
    rate: float | None = None,
    max_rate: float | None = None,
    kinds: Kinds | None = None,
) -> list[Demonstration]:
    """Do to demonstrations in memory what `read_demonstrations` does to files."""
    given = as_list(demonstrations)
    recordings = [_as_recording(each, channels or each.channels) for each in given]
    known = {name: kind for each in given for name, kind in each.kinds.items()}
    known = kinds_of(list(recordings[0].tracks), known)
    return make_alike(recordings, rate=rate, max_rate=max_rate, kinds={**known, **(kinds or {})})


def as_list(demonstrations: Iterable[Demonstration] | Demonstration) -> list[Demonstration]:
    """Return one demonstration or several as a list, and refuse anything else."""
    given = list(demonstrations) if isinstance(demonstrations, Iterable) else [demonstrations]
    if not given or not all(isinstance(each, Demonstration) for each in given):
        raise SctrnnError(
            f"expected demonstrations, but got {' '.join(repr(demonstrations)[:60].split())}. "
            "Read files with sctrnn_ros.read(path), or wrap each array in a Demonstration."
        )
    return given


def make_alike(
    recordings: Sequence[Recording],
    *,
    rate: float | None,
    max_rate: float | None,
    kinds: Kinds,
    empty: Sequence[EmptyRecordingError] = (),
) -> list[Demonstration]:
    """Resample recordings to one rate. `empty` is what has been skipped on the way here."""
    if rate is not None and not (isinstance(rate, Real) and 0 < rate < math.inf):
        raise SctrnnError(f"The rate is {rate!r}. Give a positive number of steps a second.")
    empty = [*empty, *(each.too_short() for each in recordings if len(each.times) < 2)]
    recordings = [each for each in recordings if len(each.times) >= 2]
    if not recordings:
        raise empty[0] if empty else SctrnnError("No data was given. Name a bag or a CSV file.")
    order = list(recordings[0].tracks)
    check_kinds(kinds, order)
    if disagreement := disagreements(recordings, kinds):
        raise SctrnnError(disagreement[0])
    shared_rate = rate or _shared_rate(recordings, max_rate)

    demonstrations = []
    for recording in unwrap_recordings(recordings, kinds):
        tracks = {name: recording.tracks[name] for name in order}
        try:
            resampled = resample(replace(recording, tracks=tracks), shared_rate)
        except EmptyRecordingError as error:
            empty.append(error)
        else:
            demonstrations.append(replace(resampled, raw_rate=recording.raw_rate and not rate))
    if not demonstrations:
        raise empty[0]
    first, *others = make_continuous(demonstrations)
    skipped = [f"This one is read, but another is skipped: {error}" for error in empty]
    notes = (*first.notes, *describe_kinds(first.kinds, kinds), *skipped)
    return [replace(first, notes=notes), *others]


def _as_recording(demonstration: Demonstration, channels: Sequence[str]) -> Recording:
    signals = dict(zip(demonstration.channels, demonstration.values.T, strict=True))
    if missing := [name for name in channels if name not in signals]:
        raise UnknownNameError("channel", missing[0], signals, where=demonstration.source)
    times = np.arange(len(demonstration.values)) / (demonstration.rate or 1)
    return Recording(
        source=demonstration.source,
        tracks={x: Track(times, signals[x], held=x.endswith(COMMAND_SUFFIX)) for x in channels},
        timed=demonstration.rate is not None,
        raw_rate=demonstration.raw_rate,
        setup=demonstration.setup,
        notes=demonstration.notes,
    )


def _shared_rate(recordings: Sequence[Recording], max_rate: float | None) -> float | None:
    timed = {each.source: rate for each in recordings if (rate := own_rate(each))}
    untimed = [each.source for each in recordings if not each.timed]
    if not timed:
        return None
    if untimed:
        raise SctrnnError(
            f"{untimed[0]} has no clock, but {next(iter(timed))} has. Add a 'time' column, or give "
            "the rate of its rows with --rate."
        )
    capped = max_rate is not None and any(each.raw_rate for each in recordings)
    return min(*timed.values(), max_rate if capped and max_rate else math.inf)
