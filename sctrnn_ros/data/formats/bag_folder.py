"""Folders of numbered bags, of which none is ever overwritten, and what each bag says of itself."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from sctrnn_ros.data.formats.yaml_loader import YamlLimitError, load_yaml
from sctrnn_ros.errors import SctrnnError

METADATA_ROOT = "rosbag2_bagfile_information"
DISCARDED = ".discarded"
"""The subfolder for discarded bags. It is hidden, so training passes over it."""


class Metadata(NamedTuple):
    """What the recorder noted, the names of the storage files, and the type of each topic."""

    custom_data: dict[str, str]
    files: list[str]
    topics: dict[str, str]


def read_metadata(path: Path) -> Metadata | None:
    """Read a metadata.yaml, or return None if it is damaged. One past YAML's limits is refused."""
    try:
        content = load_yaml(path, max_bytes=1_000_000)[METADATA_ROOT]
        custom = dict(content.get("custom_data") or {})
        files = [Path(name).name for name in content.get("relative_file_paths", ())]
        entries = [each["topic_metadata"] for each in content.get("topics_with_message_count", ())]
        topics = {str(each["name"]): str(each["type"]) for each in entries}
    except YamlLimitError:
        raise
    except (SctrnnError, KeyError, TypeError, ValueError, AttributeError):
        return None
    return Metadata({str(key): str(value) for key, value in custom.items()}, files, topics)


def claim_next(folder: Path) -> Path:
    """Make and return the empty folder `demo_NNN`, numbered after every bag kept or discarded.

    Making a folder is atomic, so two recorders that share `folder` never get the same one.
    """
    folder.mkdir(parents=True, exist_ok=True)
    while True:
        taken = [*folder.iterdir(), *folder.glob(f"{DISCARDED}/*")]
        names = (re.fullmatch(r"demo_(\d+)", path.name) for path in taken)
        number = 1 + max((int(name[1]) for name in names if name), default=0)
        bag = folder / f"demo_{number:03d}"
        try:
            bag.mkdir()
        except FileExistsError:
            continue
        return bag


def discard(bag: Path) -> Path:
    """Move a bag out of training's sight, and return where it now is."""
    hidden = bag.parent / DISCARDED
    hidden.mkdir(exist_ok=True)
    return bag.rename(hidden / bag.name)


def restore(discarded: Path) -> Path:
    """Undo `discard`, and return where the bag now is."""
    return discarded.rename(discarded.parents[1] / discarded.name)


def check_setup(folder: Path, setup: Mapping[str, str]) -> None:
    """Refuse to add to a folder whose bags were taught otherwise, as they could not train together.

    Bags that are damaged or state no set-up are no obstacle: training will name them.
    """
    for path in folder.glob("demo_*/metadata.yaml"):
        metadata = read_metadata(path)
        stored = metadata.custom_data if metadata else {}
        for key, value in setup.items():
            if stored.get(key, value) != value:
                raise SctrnnError(
                    f"{path.parent} was taught with {key} {stored[key]}, and this session has "
                    f"{key} {value}. Record into another folder."
                )
