"""The one reader behind every verb: bags, tables and data sets in, like demonstrations out."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from sctrnn_ros.data.channels import Kinds
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.formats import array_files, choregraphe
from sctrnn_ros.data.formats.csv_reader import read_csv
from sctrnn_ros.data.formats.file_types import file_type
from sctrnn_ros.data.formats.table import Table
from sctrnn_ros.data.formats.table_recordings import recordings_of
from sctrnn_ros.data.labels import label
from sctrnn_ros.data.recording import EmptyRecordingError, Recording, listing
from sctrnn_ros.data.selection import make_alike
from sctrnn_ros.data.sources import (
    Paths,
    episode_source,
    find_sources,
    is_bag,
    is_lerobot,
    split_episode,
    split_range,
)
from sctrnn_ros.errors import SctrnnError


def read_demonstrations(
    paths: Paths,
    *,
    channels: Sequence[str] | None = None,
    rate: float | None = None,
    max_rate: float | None = None,
    topics: Sequence[str] | None = None,
    commands: bool = False,
    kinds: Kinds | None = None,
    skill: str | None = None,
    sensed: Sequence[str] = (),
) -> list[Demonstration]:
    """Read demonstrations with the same channels, rate and set-up. Show the user their notes.

    Args:
        paths: One or more recordings or folders of them. `log.csv#2` is one episode of a file,
            and `log.csv@1.5:8` is the part from 1.5 to 8 seconds.
        channels: The joints or columns to read, in this order. The default is all.
        rate: Steps a second. The default is the slowest recording's own. Data with no clock is
            taken to be at this rate already.
        max_rate: A cap on the default rate of bags and LeRobot data sets.
        topics: A bag's JointState topics, by default /joint_states or the only one; and any pose
            topics, `/tf` or `/tf:FRAME`, which add objects.
        commands: Whether to add a channel `<joint>_command` for each commanded joint.
        kinds: The kinds of some channels. Those of the others are told from their readings.
        skill: The only label to keep. The default is all.
        sensed: Channels to add to the default ones if these lack them, such as a frame of TF.
    """
    channels, topics = (
        [names] if isinstance(names, str) else names for names in (channels, topics)
    )
    recordings, empty = [], []
    for source in find_sources(paths):
        try:
            found = read_recordings(source, channels=channels, topics=topics, commands=commands)
            if not channels and not set(sensed) <= set(found[0].tracks):
                wanted = list(dict.fromkeys([*found[0].tracks, *sensed]))
                found = read_recordings(source, channels=wanted, topics=topics)
            recordings += found
        except EmptyRecordingError as error:
            empty.append(error)
    recordings = [each for each in recordings if skill in (None, label(each.setup))]
    return make_alike(recordings, rate=rate, max_rate=max_rate, kinds=kinds or {}, empty=empty)


def read_recordings(
    source: Path,
    *,
    channels: Sequence[str] | None = None,
    topics: Sequence[str] | None = None,
    commands: bool = False,
) -> list[Recording]:
    """Read each demonstration of one source, without resampling it."""
    if channels and len(set(channels)) < len(channels):
        raise SctrnnError(f"A channel is named twice in {', '.join(channels)}. Name each once.")
    path, episode = split_episode(source)
    if is_bag(path) and not is_lerobot(path):
        from sctrnn_ros.data.formats.bag_reader import read_bag  # Its libraries load slowly.

        found = [read_bag(path, channels=channels, topics=topics, commands=commands)]
    else:
        tables = list(read_tables(path, channels=channels, commands=commands))
        tables = [table for table in tables if episode and table.label == episode] or tables
        found = [each for table in tables for each in recordings_of(path, table, channels)]
    if episode:
        sources = listing([each.source for each in found])
        if not (found := [each for each in found if each.source == episode_source(path, episode)]):
            raise SctrnnError(f"{path} has no episode {episode!r}. Choose from: {sources}.")
    whole, span = split_range(source)
    suffix = str(source).removeprefix(str(whole))
    return [replace(x, source=x.source + suffix).cut(*span) for x in found] if span else found


def read_tables(
    path: Path, *, channels: Sequence[str] | None = None, commands: bool = False
) -> Iterable[Table]:
    """Read anything but a bag, with the reader that its content calls for."""
    if is_lerobot(path):
        from sctrnn_ros.data.formats.lerobot_reader import read_lerobot  # It needs an extra.

        return read_lerobot(path, channels=channels, commands=commands)
    match file_type(path):
        case "npy":
            return array_files.read_npy(path)
        case "npz":
            return array_files.read_npz(path, everything=bool(channels))
        case "mat":
            return array_files.read_mat(path, everything=bool(channels))
        case "hdf5":
            from sctrnn_ros.data.formats.hdf5 import read_hdf5  # It needs an extra.

            return read_hdf5(path, everything=bool(channels), commands=commands)
        case "timeline":
            return choregraphe.play(path, choregraphe.read_timelines(path))
        case "script":
            return choregraphe.play(path, choregraphe.read_script(path))
    return [read_csv(path, channels=channels)]
