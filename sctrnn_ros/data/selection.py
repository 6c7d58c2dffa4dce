"""Bringing recordings, or a user's own demonstrations, to the same channels and rate."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Real

import numpy as np

from sctrnn_ros.data.agreement import disagreements
from sctrnn_ros.data.channels import Kinds, check_kinds, kinds_of
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.kinds import describe_kinds, unwrap_recordings
from sctrnn_ros.data.rates import shared_rate
from sctrnn_ros.data.recording import COMMAND_SUFFIX, EmptyRecordingError, Recording, Track
from sctrnn_ros.data.resampling import resample
from sctrnn_ros.data.rotation_detection import ask_for_convention, named_rx_ry_rz
from sctrnn_ros.data.rotations import find_rotations, form_of
from sctrnn_ros.errors import SctrnnError


def select(
    demonstrations: Iterable[Demonstration] | Demonstration,
    *,
    channels: Sequence[str] | None = None,
    rate: float | None = None,
    max_rate: float | None = None,
    kinds: Kinds | None = None,
    sensed: Sequence[str] | None = None,
) -> list[Demonstration]:
    """Do to demonstrations in memory what `read_demonstrations` does to files.

    Args:
        demonstrations: One or several.
        channels: Those to keep, in this order. The default is all.
        rate: Steps a second. The default is the slowest demonstration's own.
        max_rate: A cap on that default, for rates that a driver or a camera set.
        kinds: Kinds that override those that the demonstrations carry.
        sensed: The sensed channels, if they are known. Only they may be unseen: the missing
            readings of any other are a gap, which is bridged or refused.
    """
    given = [each.take(channels) if channels else each for each in as_list(demonstrations)]
    stated = dict(kinds or {})
    unstated = [name for name in given[0].channels if name not in stated]
    carried = {name: kind for each in given for name, kind in each.kinds.items()}
    recordings = [_as_recording(each, sensed) for each in given]
    known = kinds_of(unstated, carried) | stated
    alike = make_alike(recordings, rate=rate, max_rate=max_rate, kinds=known)
    if sensed:
        _check_conventions(alike, sensed, unstated)
    return alike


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
    steps_a_second = rate or shared_rate(recordings, max_rate)

    demonstrations = []
    for recording in unwrap_recordings(recordings, kinds):
        tracks = {name: recording.tracks[name] for name in order}
        try:
            resampled = resample(replace(recording, tracks=tracks), steps_a_second)
        except EmptyRecordingError as error:
            empty.append(error)
        else:
            demonstrations.append(replace(resampled, raw_rate=recording.raw_rate and not rate))
    if not demonstrations:
        raise empty[0]
    first, *others = demonstrations
    skipped = [f"This one is read, but another is skipped: {error}" for error in empty]
    notes = (*first.notes, *describe_kinds(first.kinds, kinds), *skipped)
    return [replace(first, notes=notes), *others]


def _as_recording(demonstration: Demonstration, sensed: Sequence[str] | None) -> Recording:
    times = np.arange(len(demonstration.values)) / (demonstration.rate or 1)
    tracks = {}
    for column, name in enumerate(demonstration.channels):
        track = Track(times, demonstration.values[:, column], name.endswith(COMMAND_SUFFIX))
        if demonstration.unseen is not None and (unseen := demonstration.unseen[:, column]).any():
            may_hide = sensed is None or name in sensed or unseen.all()
            track = replace(track, unseen=unseen) if may_hide else track.part(~unseen)
        tracks[name] = track
    return Recording(
        source=demonstration.source,
        tracks=tracks,
        timed=demonstration.rate is not None,
        raw_rate=demonstration.raw_rate,
        setup=demonstration.setup,
        notes=demonstration.notes,
    )


def _check_conventions(
    demonstrations: list[Demonstration], sensed: Sequence[str], unstated: list[str]
) -> None:
    """Any convention will do to repeat a motion, but not to turn it with an object."""
    channels, kinds = demonstrations[0].channels, demonstrations[0].kinds
    guessed = [
        names
        for names in named_rx_ry_rz(unstated)
        if (kind := kinds.get(names[0], "")) == "rotation_vector" or not form_of(kind)
        if kind != "linear" and not re.search("vec|axis", names[0], re.IGNORECASE)
    ]
    if not guessed:
        return
    groups = [[channels.index(name) for name in names] for names in guessed]
    groups += [rotation.columns for rotation in find_rotations(channels, kinds)]
    starts = np.array([each.values[0] for each in demonstrations])
    for columns in groups:
        if channels[columns[0]] in sensed and np.ptp(starts[:, columns], axis=0).max() > 0.05:
            degrees = kinds.get(guessed[0][0]) != "rotation_vector"
            raise ask_for_convention(guessed[0], "turn with an object", degrees=degrees)
