"""Reading the joint positions of one bag, with the other things that the recorder sensed."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from sctrnn_ros.data.formats.bag_clock import NANOSECONDS, time_streams
from sctrnn_ros.data.formats.bag_folder import read_metadata
from sctrnn_ros.data.formats.bag_messages import (
    JOINT_STATE,
    NAOQI_COMMAND,
    SENSED_TOPIC,
    TRAJECTORY,
    JointStream,
    decode,
)
from sctrnn_ros.data.formats.bag_storage import CutShortError, StoredMessage, stored_messages
from sctrnn_ros.data.recording import (
    COMMAND_SUFFIX,
    EmptyRecordingError,
    Recording,
    Track,
    finite_tracks,
    hold_gaps,
    listing,
    longest_interval,
    object_channels,
)
from sctrnn_ros.data.sources import METADATA, storage_files
from sctrnn_ros.errors import SctrnnError, UnknownNameError

USUAL_TOPIC = "/joint_states"
MAX_MESSAGES = 2_000_000


def read_bag(
    path: Path,
    *,
    channels: Sequence[str] | None = None,
    topics: Sequence[str] | None = None,
    commands: bool = False,
) -> Recording:
    """Read a rosbag2 folder, a bare storage file or a ROS 1 bag.

    Args:
        path: The bag.
        channels: The joints to read, and parts of poses such as `cube_x`. The default is all.
        topics: The JointState topics to read; the default is /joint_states, or the only one. Any
            other adds objects: a pose topic, `/tf:FRAME`, or `/tf` for all frames but the robot's.
        commands: Whether to add a channel `<joint>_command` for each joint that was commanded.
    """
    commands = commands or any(name.endswith(COMMAND_SUFFIX) for name in channels or ())
    files = storage_files(path) if path.is_dir() else [path]
    setup, notes = _setup(path, files)
    types = (JOINT_STATE, TRAJECTORY, NAOQI_COMMAND) if commands else (JOINT_STATE,)
    streams, skipped = decode(_messages(path, files, types, notes))
    found = {_rooted(each.topic) for each in streams if not each.held}
    found |= {_rooted(topic) for topic in skipped if not commands} - {SENSED_TOPIC}
    asked = [_rooted(topic) for topic in topics or ()]
    chosen = [topic for topic in asked if topic in found] or _default_topic(path, found)
    streams = [each for each in streams if each.held or _rooted(each.topic) in chosen]
    if lost := sum(
        n for x, n in skipped.items() if _rooted(x) in chosen or _rooted(x) not in found
    ):
        notes.append(
            f"Skipped {lost} message(s) that are damaged or lack one position for each name."
        )

    known = {name for each in streams for name in each.channels}
    requests = [topic for topic in asked if topic not in found and topic != SENSED_TOPIC]
    static: set[str] = set()
    if requests or not chosen or not known.issuperset(channels or ()):
        from sctrnn_ros.data.formats.bag_poses import POSE_TYPES, add_poses  # It loads slowly.

        poses = _messages(path, files, POSE_TYPES, notes)
        streams, static = add_poses(path, poses, streams, requests, channels or (), setup, notes)
    if chosen and all(each.held for each in streams):
        raise SctrnnError(
            f"{path}: no message on {listing(chosen)} has one position for each joint name. "
            "Record a topic that carries positions, or choose it with --topic."
        )
    if sum(len(each.stamps) for each in streams if not each.held) < 2:
        raise EmptyRecordingError(
            " ".join(
                [f"{path} holds no run of sensor_msgs/JointState messages.", *dict.fromkeys(notes)]
            )
            + f" Record it again, with {USUAL_TOPIC} being published."
        )
    tracks, timed = _tracks(path, streams, channels, notes)
    objects = {name for name in object_channels(tracks) - static if tracks[name].held}
    tracks, dropped = finite_tracks(path, tracks, required=bool(channels), objects=objects)
    recording = Recording(source=str(path), tracks=tracks, timed=timed, raw_rate=True, setup=setup)
    clock = recording.times
    for name in objects.intersection(tracks):
        intervals = np.diff(tracks[name].times)
        period = min(np.median(intervals), 0.5) if len(intervals) else 0
        tracks[name] = hold_gaps(tracks[name], clock, longest_interval(period))
    return replace(recording, notes=tuple(dict.fromkeys([*notes, *dropped])))


def _setup(path: Path, files: list[Path]) -> tuple[dict[str, str], list[str]]:
    """Return the set-up, and notes. Nothing else in the metadata is relied on."""
    folder = path if path.is_dir() else path.parent
    if not (folder / METADATA).is_file():
        return {}, []
    if not (metadata := read_metadata(folder / METADATA)):
        return {}, [f"{METADATA} is damaged, so the set-up is unknown."]
    custom, listed, _ = metadata
    notes = [f"The recorder noted: {custom['note']}"] if custom.get("note") else []
    if path.is_dir() and len(files) < len(listed):
        absent = sorted(set(listed) - {file.name for file in files})
        notes.append(f"{listing(absent)} is missing, and with it part of the recording.")
    keys = ("robot", "camera", "joints", "sensed", "skill", "urdf", "hand", "frames", "correction")
    return {key: custom[key] for key in keys if key in custom}, notes


def _messages(
    path: Path, files: list[Path], types: Collection[str], notes: list[str]
) -> Iterator[StoredMessage]:
    """Yield the messages of all the parts, up to the limits."""
    count, size, last = 0, 0, None
    for file in files:
        must_follow = last is not None and JOINT_STATE in types and not (path / METADATA).exists()
        try:
            for message in stored_messages(file, types):
                count, size = count + 1, size + len(message.data)
                if count > MAX_MESSAGES or size > 1e9:
                    raise SctrnnError(
                        f"{path} has over {MAX_MESSAGES:,} joint messages, or over "
                        "1 GB of them. Record shorter demonstrations."
                    )
                if must_follow and abs(message.arrival - (last or 0)) > 2 * NANOSECONDS:
                    raise SctrnnError(
                        f"{path}: {file.name} is named like a part of a split bag, but does not "
                        f"follow the one before. Give separate recordings as {path}/*{file.suffix}."
                    )
                must_follow, last = False, message.arrival
                yield message
        except CutShortError:
            notes.append(f"{file.name} is truncated. Only the part before the cut is read.")


def _rooted(topic: str) -> str:
    return "/" + topic.lstrip("/")


def _default_topic(path: Path, found: set[str]) -> list[str]:
    if len(found) > 1 and USUAL_TOPIC not in found:
        raise SctrnnError(
            f"{path} has several JointState topics: {', '.join(sorted(found))}. "
            "Choose one or more with --topic."
        )
    return [USUAL_TOPIC] if USUAL_TOPIC in found else [*found]


def _tracks(
    path: Path, streams: list[JointStream], channels: Sequence[str] | None, notes: list[str]
) -> tuple[dict[str, Track], bool]:
    """Return the channels on one clock, and whether that counts seconds."""
    available = list(dict.fromkeys(name for stream in streams for name in stream.channels))
    held = {name for stream in streams if stream.held for name in stream.channels}
    names = channels or sorted(available, key=lambda x: (x.endswith(COMMAND_SUFFIX), x in held))
    if missing := [name for name in names if name not in available]:
        raise UnknownNameError("joint", missing[0], available, where=path)
    streams = [stream for stream in streams if not set(names).isdisjoint(stream.channels)]
    times, timed, clock_notes = time_streams(path, streams)
    notes += clock_notes
    return {name: _track(path, name, streams, times, notes) for name in names}, timed


def _track(
    path: Path, name: str, streams: list[JointStream], clocks: list[np.ndarray], notes: list[str]
) -> Track:
    """Merge one joint's readings from every stream that names it."""
    parts = [pair for pair in zip(streams, clocks, strict=True) if name in pair[0].channels]
    held = parts[0][0].held
    signals = [each.positions[:, each.channels.index(name)] for each, _ in parts]
    times, values = parts[0][1], signals[0]
    if len(parts) > 1 or not (np.diff(times, prepend=-np.inf) > 0).all():
        times, values = np.concatenate([clock for _, clock in parts]), np.concatenate(signals)
        order = np.lexsort((np.isfinite(values), times))
        order = order[np.isfinite(times[order])]
        latest = np.diff(times[order], append=np.inf) > 0
        if not latest.all() and not held:
            notes.append("Some messages share a stamp. The last of each such group is used.")
        times, values, readings = times[order[latest]], values[order[latest]], values[order]
    else:
        readings = values
    if not held and _has_rival(readings):
        raise SctrnnError(
            f"{path}: {name} keeps leaping to one fixed value and back, so two nodes publish it. "
            "Stop the extra one (often joint_state_publisher), and record again."
        )
    return Track(times, values, held)


def _has_rival(values: np.ndarray) -> bool:
    """Detect a second publisher of a default position: many lone spikes to the same value."""
    before, here, after = values[:-2], values[1:-1], values[2:]
    spikes = here[np.abs(here - before) > np.maximum(0.1, 5 * np.abs(after - before))]
    _, counts = np.unique(spikes, return_counts=True)
    return bool(len(counts) and counts.max() >= max(10, len(spikes) / 4))
