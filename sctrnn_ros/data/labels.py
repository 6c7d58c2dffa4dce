"""Sorting demonstrations by the skill that they are labelled with."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

from sctrnn_ros.data.sources import (
    METADATA,
    Paths,
    find_sources,
    is_bag,
    is_lerobot,
    split_episode,
    split_range,
)
from sctrnn_ros.errors import UnknownNameError

DEFAULT_SKILL = "default"
"""The label of a demonstration that has none."""


def label(setup: Mapping[str, str]) -> str:
    """Return the skill that a set-up names."""
    return setup.get("skill", "").strip() or DEFAULT_SKILL


def sources_by_label(paths: Paths) -> dict[str, list[Path]]:
    """Return the bags, tables and data sets that hold each label. Skills may differ in channels."""
    found = defaultdict(list)
    for source in find_sources(paths):
        for name in dict.fromkeys(map(label, _setups(source))):
            found[name].append(source)
    return dict(found)


def label_for(skill: str, labels: Collection[str]) -> str:
    """Return the label that stands for a skill: its name, or else none, or else the only one."""
    if len(labels) == 1:
        return next(iter(labels))
    if not (found := [name for name in (skill, DEFAULT_SKILL) if name in labels]):
        raise UnknownNameError("skill", skill, labels, where="the data")
    return found[0]


def _setups(source: Path) -> list[Mapping[str, str]]:
    """The readers load slowly, so only the one that is needed is imported."""
    whole, _ = split_episode(source)
    if is_lerobot(whole) or whole.suffix.lower() in (".xar", ".py"):
        from sctrnn_ros.data.reader import read_recordings

        return [each.setup for each in read_recordings(split_range(source)[0])]
    path = (whole if whole.is_dir() else whole.parent) / METADATA
    if is_bag(whole) and path.is_file():
        from sctrnn_ros.data.formats.bag_folder import read_metadata

        if metadata := read_metadata(path):
            return [metadata.custom_data]
    return [{}]
