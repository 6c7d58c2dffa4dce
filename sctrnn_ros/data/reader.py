"""The one reader behind every verb: bags, tables and data sets in, like demonstrations out."""

from collections.abc import Sequence
from pathlib import Path

from sctrnn_ros.data.channels import Kinds
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.formats.csv_reader import read_csv
from sctrnn_ros.data.labels import label
from sctrnn_ros.data.recording import EmptyRecordingError, Recording, listing
from sctrnn_ros.data.selection import make_alike
from sctrnn_ros.data.sources import Paths, find_sources, is_bag, is_lerobot, split_episode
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
) -> list[Demonstration]:
    """Read demonstrations with the same channels, rate and set-up. Show the user their notes.

    Args:
        paths: One or more bags, CSV files, LeRobot data sets or folders of them.
        channels: The joints or columns to read, in this order. The default is all.
        rate: Steps a second. The default is the slowest recording's own. Data with no clock is
            taken to be at this rate already.
        max_rate: A cap on the default rate of bags and LeRobot data sets.
        topics: The JointState topics of a bag. The default is /joint_states, or the only one.
        commands: Whether to add a channel `<joint>_command` for each commanded joint.
        kinds: The kinds of some channels. Those of the others are told from their readings.
        skill: The only label to keep. The default is all.
    """
    channels, topics = (
        [names] if isinstance(names, str) else names for names in (channels, topics)
    )
    recordings, empty = [], []
    for source in find_sources(paths):
        try:
            recordings += read_recordings(
                source, channels=channels, topics=topics, commands=commands
            )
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
    if is_lerobot(path):
        from sctrnn_ros.data.formats.lerobot_reader import read_lerobot  # It needs an extra.

        found = read_lerobot(path, channels=channels, commands=commands)
    elif is_bag(path):
        from sctrnn_ros.data.formats.bag_reader import read_bag  # Its libraries load slowly.

        found = [read_bag(path, channels=channels, topics=topics, commands=commands)]
    else:
        found = read_csv(path, channels=channels)
    if not episode:
        return found
    if not (chosen := [each for each in found if each.source == str(source)]):
        sources = listing([each.source for each in found])
        raise SctrnnError(f"{path} has no episode {episode!r}. Choose from: {sources}.")
    return chosen
