"""Reading the joint positions of one bag, with the other things that the recorder sensed."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from sctrnn_ros.data.formats.bag_clock import NANOSECONDS, time_streams
from sctrnn_ros.data.formats.bag_messages import (
    JOINT_STATE,
    NAOQI_COMMAND,
    SENSED_TOPIC,
    TRAJECTORY,
    JointStream,
    decode,
)
from sctrnn_ros.data.formats.bag_metadata import read_metadata
from sctrnn_ros.data.formats.bag_storage import CutShortError, StoredMessage, stored_messages
from sctrnn_ros.data.recording import (
    COMMAND_SUFFIX,
    EmptyRecordingError,
    Recording,
    Track,
    finite_tracks,
    listing,
)
from sctrnn_ros.data.sources import METADATA, storage_files
from sctrnn_ros.errors import SctrnnError, UnknownNameError

USUAL_TOPIC = "/joint_states"
MAX_MESSAGES = 2_000_000
MAX_MESSAGE_BYTES = 1_000_000_000
SETUP_KEYS = ("robot", "camera", "joints", "sensed", "skill", "urdf", "hand", "frames")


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
        channels: The joints to read. The default is all.
        topics: The JointState topics to read. The default is /joint_states, or the only one.
        commands: Whether to add a channel `<joint>_command` for each joint that was commanded.
    """
    commands = commands or any(name.endswith(COMMAND_SUFFIX) for name in channels or ())
    files = storage_files(path) if path.is_dir() else [path]
    setup, notes = _setup(path, files)
    types = (JOINT_STATE, TRAJECTORY, NAOQI_COMMAND) if commands else (JOINT_STATE,)
    messages = _gather(path, files, types, notes)
    chosen = _choose_topics(path, {m.topic for m in messages if m.type == JOINT_STATE}, topics)
    wanted = {*chosen, SENSED_TOPIC}
    streams, skipped = decode([m for m in messages if m.type != JOINT_STATE or m.topic in wanted])
    if all(stream.held for stream in streams):
        raise SctrnnError(
            f"{path}: no message on {listing(chosen)} has one position for each joint name. "
            "Record a topic that carries positions, or choose it with --topic."
        )
    available = list(dict.fromkeys(name for stream in streams for name in stream.channels))
    held = {name for stream in streams if stream.held for name in stream.channels}
    names = list(
        channels or sorted(available, key=lambda x: (x.endswith(COMMAND_SUFFIX), x in held))
    )
    if missing := [name for name in names if name not in available]:
        raise UnknownNameError("joint", missing[0], available, where=path)

    streams = [stream for stream in streams if not set(names).isdisjoint(stream.channels)]
    times, timed, clock_notes = time_streams(path, streams)
    tracks = {name: _track(path, name, streams, times, clock_notes) for name in names}
    tracks, nan_notes = finite_tracks(path, tracks, required=channels is not None)
    notes += [*skipped, *dict.fromkeys(clock_notes), *nan_notes]
    return Recording(
        source=str(path), tracks=tracks, timed=timed, raw_rate=True, setup=setup, notes=tuple(notes)
    )


def _setup(path: Path, files: list[Path]) -> tuple[dict[str, str], list[str]]:
    """Return the set-up, and notes. Nothing else in the metadata is relied on."""
    folder = path if path.is_dir() else path.parent
    if not (folder / METADATA).is_file():
        return {}, []
    if not (metadata := read_metadata(folder / METADATA)):
        return {}, [f"{METADATA} is damaged, so the set-up is unknown."]
    custom, listed = metadata
    notes = [f"The recorder noted: {custom['note']}"] if custom.get("note") else []
    if path.is_dir() and len(files) < len(listed):
        absent = sorted(set(listed) - {file.name for file in files})
        notes.append(f"{listing(absent)} is missing, and with it part of the recording.")
    return {key: custom[key] for key in SETUP_KEYS if key in custom}, notes


def _gather(
    path: Path, files: list[Path], types: Collection[str], notes: list[str]
) -> list[StoredMessage]:
    """Collect the messages undecoded, which is quick, so that an oversized bag is refused soon."""
    messages: list[StoredMessage] = []
    size = 0
    for file in files:
        first = len(messages)
        try:
            for message in stored_messages(file, types):
                messages.append(message)
                size += len(message.data)
                if len(messages) > MAX_MESSAGES or size > MAX_MESSAGE_BYTES:
                    raise SctrnnError(
                        f"{path} has over {MAX_MESSAGES:,} joint messages, or over "
                        f"{MAX_MESSAGE_BYTES / 1e9:g} GB of them. Record shorter demonstrations."
                    )
        except CutShortError:
            notes.append(f"{file.name} is truncated. Only the part before the cut is read.")
        if 0 < first < len(messages) and not (path / METADATA).exists():
            pause = (messages[first].arrival - messages[first - 1].arrival) / NANOSECONDS
            if abs(pause) > 2.0:
                raise SctrnnError(
                    f"{path}: {file.name} is named like a part of a split bag, but does not follow "
                    f"the part before it. Give separate recordings as {path}/*{file.suffix}."
                )
    if sum(each.type == JOINT_STATE and each.topic != SENSED_TOPIC for each in messages) < 2:
        raise EmptyRecordingError(
            " ".join([f"{path} holds no run of sensor_msgs/JointState messages.", *notes])
            + f" Record it again, with {USUAL_TOPIC} being published."
        )
    return messages


def _choose_topics(path: Path, found: set[str], wanted: Sequence[str] | None) -> list[str]:
    by_name = {"/" + topic.lstrip("/"): topic for topic in sorted(found)}
    names = ["/" + topic.lstrip("/") for topic in wanted or ()]
    if missing := [name for name in names if name not in by_name]:
        raise UnknownNameError("JointState topic", missing[0], by_name, where=path)
    if not names:
        names = [USUAL_TOPIC] if USUAL_TOPIC in by_name else [*by_name]
        names = [name for name in names if name != SENSED_TOPIC]
        if len(names) > 1:
            raise SctrnnError(
                f"{path} has several JointState topics: {', '.join(names)}. "
                "Choose one or more with --topic."
            )
    return [by_name[name] for name in names]


def _track(
    path: Path, name: str, streams: list[JointStream], clocks: list[np.ndarray], notes: list[str]
) -> Track:
    """Merge one joint's readings from every stream that names it."""
    parts = [pair for pair in zip(streams, clocks, strict=True) if name in pair[0].channels]
    held = parts[0][0].held
    times = np.concatenate([clock for _, clock in parts])
    values = np.concatenate([each.positions[:, each.channels.index(name)] for each, _ in parts])
    order = np.lexsort((np.isfinite(values), times))
    order = order[np.isfinite(times[order])]
    times, values = times[order], values[order]
    if not held and _has_rival(values):
        raise SctrnnError(
            f"{path}: {name} keeps leaping to one fixed value and back, so two nodes publish it. "
            "Stop the extra one (often joint_state_publisher), and record again."
        )
    latest = np.append(np.diff(times) > 0, True)
    if not latest.all() and not held:
        notes.append("Some messages share a stamp. The last of each such group is used.")
    return Track(times[latest], values[latest], held)


def _has_rival(values: np.ndarray) -> bool:
    """Detect a second publisher of a default position: many lone spikes to the same value."""
    before, here, after = values[:-2], values[1:-1], values[2:]
    spikes = here[np.abs(here - before) > np.maximum(0.1, 5 * np.abs(after - before))]
    _, counts = np.unique(spikes, return_counts=True)
    return bool(len(counts) and counts.max() >= max(10, len(spikes) / 4))
