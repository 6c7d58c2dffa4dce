"""The one reader behind every verb: bags and CSV files in, like demonstrations out."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.formats.csv_reader import read_csv
from sctrnn_ros.data.recording import EmptyRecordingError, Recording, listing
from sctrnn_ros.data.resampling import own_rate, resample
from sctrnn_ros.data.sources import find_sources, is_bag
from sctrnn_ros.errors import SctrnnError


def read_demonstrations(
    paths: Iterable[Path | str],
    *,
    channels: Sequence[str] | None = None,
    rate: float | None = None,
    max_rate: float | None = None,
    topics: Sequence[str] | None = None,
    commands: bool = False,
) -> list[Demonstration]:
    """Read demonstrations with the same channels, rate and set-up. Show the user their notes.

    Args:
        paths: Bags, CSV files or folders of them. One bag or file is one demonstration.
        channels: The joints or columns to read, in this order. The default is all.
        rate: Steps a second. The default is the slowest recording's own. Data with no clock is
            taken to be at this rate already.
        max_rate: A cap on the default rate of bags.
        topics: The JointState topics of a bag. The default is /joint_states, or the only one.
        commands: Whether bags also give a channel `<joint>_command` for each commanded joint.
    """
    if rate is not None and not 0 < rate < math.inf:
        raise SctrnnError(f"The rate is {rate:g}. Give a positive number of steps a second.")
    recordings, empty = [], []
    for source in find_sources(paths):
        try:
            recording = read_recording(source, channels=channels, topics=topics, commands=commands)
            recordings.append((recording, own_rate(recording)))
        except EmptyRecordingError as error:
            empty.append(error)
    if disagreement := disagreements([recording for recording, _ in recordings]):
        raise SctrnnError(disagreement[0])
    rate = rate or _shared_rate(recordings, max_rate)

    demonstrations = []
    for recording, _ in recordings:
        tracks = {name: recording.tracks[name] for name in recordings[0][0].tracks}
        try:
            demonstrations.append(resample(replace(recording, tracks=tracks), rate))
        except EmptyRecordingError as error:
            empty.append(error)
    if not demonstrations:
        raise empty[0] if empty else SctrnnError("No data was given. Name a bag or a CSV file.")
    first, *others = demonstrations
    skipped = [f"This one is read, but another is skipped: {error}" for error in empty]
    return [replace(first, notes=(*first.notes, *skipped)), *others]


def read_recording(
    source: Path,
    *,
    channels: Sequence[str] | None = None,
    topics: Sequence[str] | None = None,
    commands: bool = False,
) -> Recording:
    """Read one bag or CSV file without resampling it."""
    if channels and len(set(channels)) < len(channels):
        raise SctrnnError(f"A channel is named twice in {', '.join(channels)}. Name each once.")
    if not is_bag(source):
        return read_csv(source, channels=channels)
    from sctrnn_ros.data.formats.bag_reader import read_bag  # Its libraries are slow to import.

    return read_bag(source, channels=channels, topics=topics, commands=commands)


def disagreements(recordings: Sequence[Recording]) -> list[str]:
    """Say, with the cure, what keeps these recordings from being learned together."""
    found = []
    owners = {name: each.source for each in reversed(recordings) for name in each.tracks}
    setups: dict[str, tuple[str, str]] = {}
    for recording in recordings:
        if missing := [name for name in owners if name not in recording.tracks]:
            found.append(
                f"{recording.source} lacks {listing(missing)}, which {owners[missing[0]]} has. "
                "Leave it out, or choose shared channels with --joints."
            )
        for key, value in recording.setup.items():
            other_value, other = setups.setdefault(key, (value, recording.source))
            if value != other_value:
                found.append(
                    f"{recording.source} was recorded with {key} {value!r}, but {other} with "
                    f"{other_value!r}. Use demonstrations of one set-up at a time."
                )
    return found


def _shared_rate(
    recordings: Sequence[tuple[Recording, float | None]], max_rate: float | None
) -> float | None:
    timed = {each.source: rate for each, rate in recordings if rate is not None}
    untimed = [each.source for each, rate in recordings if rate is None]
    if not timed:
        return None
    if untimed:
        raise SctrnnError(
            f"{untimed[0]} has no clock, but {next(iter(timed))} has. Add a 'time' column, or give "
            "the rate of its rows with --rate."
        )
    capped = max_rate is not None and any(each.is_bag for each, _ in recordings)
    return min(*timed.values(), max_rate if capped and max_rate else math.inf)
