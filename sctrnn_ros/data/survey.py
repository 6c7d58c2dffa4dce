"""What a set of recordings holds, and what would keep it from being learned."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path

from sctrnn_ros.data.agreement import disagreements, find_copies
from sctrnn_ros.data.channels import Kinds, check_kinds
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.formats.bag_folder import read_metadata
from sctrnn_ros.data.idle import moving_channels, trim_idle
from sctrnn_ros.data.kinds import describe_kinds, unwrap_recordings
from sctrnn_ros.data.rates import own_rate
from sctrnn_ros.data.reader import read_recordings
from sctrnn_ros.data.recording import Recording, listing
from sctrnn_ros.data.resampling import resample
from sctrnn_ros.data.sources import METADATA, find_sources, split_episode
from sctrnn_ros.data.stillness import moves, varies
from sctrnn_ros.errors import SctrnnError


@dataclass
class Survey:
    """The findings on each recording and on the set.

    Attributes:
        recordings: Those that could be read, even if training would refuse them.
        rates: The rate in hertz of each of them, by source; None if it has no clock.
        varying: The channels that move in one of them, or rest in different places.
        remarks: Notes, refusals and oddities, a line each.
        unreadable: Why the others could not be read.
        skills: Each skill's demonstrations that training would take, with no copies or idle ends.
    """

    recordings: list[Recording] = field(default_factory=list)
    rates: dict[str, float | None] = field(default_factory=dict)
    varying: set[str] = field(default_factory=set)
    remarks: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    skills: list[list[Demonstration]] = field(default_factory=list)

    @property
    def channels(self) -> list[str]:
        """Those that some recording has."""
        return list(dict.fromkeys(name for each in self.recordings for name in each.tracks))

    @property
    def at_rest(self) -> list[str]:
        """The channels that never vary, if others do."""
        return [name for name in self.channels if self.varying and name not in self.varying]


def survey(
    paths: Iterable[Path],
    *,
    channels: Sequence[str] | None = None,
    topics: Sequence[str] | None = None,
    kinds: Kinds | None = None,
) -> Survey:
    """Read every recording as training would, but carry on past the ones that it would refuse."""
    found, stated = Survey(), kinds or {}
    offered: dict[str, None] = {}
    for source in find_sources(paths):
        try:
            for recording in read_recordings(source, channels=channels, topics=topics):
                found.rates[recording.source] = own_rate(recording)
                found.recordings.append(recording)
        except SctrnnError as error:
            found.unreadable.append(str(error))
        else:
            offered |= {} if topics else dict.fromkeys(_pose_topics(source))
    if offered:
        found.remarks.append(f"There are poses on {listing([*offered])}. --topic adds them.")
    if not found.recordings:
        return found
    check_kinds(stated, found.channels)
    conflicts = disagreements(found.recordings, stated)
    sets = [[each] for each in found.recordings] if conflicts else [found.recordings]
    found.recordings = [each for alike in sets for each in _unwrap(alike, stated, found)]
    kinds = {name: kind for each in found.recordings for name, kind in each.kinds.items()}
    found.remarks += describe_kinds(kinds, stated)
    usable = [each for recording in found.recordings if (each := _examine(recording, found))]
    found.remarks += conflicts
    if comparable := _on_shared_channels(usable):
        _compare(comparable, found)
    return found


def _pose_topics(source: Path) -> list[str]:
    path = split_episode(source)[0] / METADATA
    metadata = read_metadata(path) if path.is_file() else None
    types = metadata.topics if metadata else {}
    is_pose = re.compile(
        r".*/(TFMessage|(Pose|PoseWithCovariance|Point|Transform)Stamped)"
    ).fullmatch
    return [topic for topic in types if is_pose(types[topic]) and topic != "/tf_static"]


def _unwrap(alike: list[Recording], stated: Kinds, found: Survey) -> list[Recording]:
    """Recordings whose kinds must be asked for are shown as they were read."""
    try:
        return unwrap_recordings(alike, stated)
    except SctrnnError as error:
        found.remarks.append(str(error))
        return alike


def _examine(recording: Recording, found: Survey) -> Demonstration | None:
    """Note what training would do to one recording, and return it unless it would be refused."""
    source, demonstration = recording.source, None
    try:
        demonstration = trim_idle(resample(recording, found.rates[source]))
    except SctrnnError as error:
        moving = list(compress(recording.tracks, moves([recording.rows(list(recording.tracks))])))
        found.remarks += [*(f"{source}: {note}" for note in recording.notes), str(error)]
    else:
        moving = list(moving_channels([demonstration]))
        found.remarks += [f"{source}: {note}" for note in demonstration.notes]
    if not moving:
        found.remarks.append(
            f"{source}: no channel ever moves. "
            "Make the arm limp and record again, or leave this one out."
        )
    found.varying.update(moving)
    return demonstration and replace(demonstration, raw_rate=recording.raw_rate)


def _compare(demonstrations: list[Demonstration], found: Survey) -> None:
    differing = varies([each.values for each in demonstrations])
    found.varying.update(compress(demonstrations[0].channels, differing))
    copies = find_copies(demonstrations)
    found.remarks += [
        f"{demonstrations[copy].source} is a copy of {demonstrations[original].source}, "
        "so they count as one."
        for copy, original in copies.items()
    ]
    skills = defaultdict(list)
    for index, each in enumerate(demonstrations):
        if index not in copies:
            skills[each.setup.get("skill")].append(each)
    found.skills = list(skills.values())


def _on_shared_channels(demonstrations: list[Demonstration]) -> list[Demonstration]:
    shared = tuple(
        name
        for first in demonstrations[:1]
        for name in first.channels
        if all(name in each.channels for each in demonstrations)
    )
    return [each.take(shared) for each in demonstrations if shared]
