"""The little that is taken from a bag's metadata.yaml, which may be missing or wrong."""

from pathlib import Path
from typing import NamedTuple

from sctrnn_ros.data.formats.yaml_loader import YamlLimitError, load_yaml
from sctrnn_ros.errors import SctrnnError

METADATA_ROOT = "rosbag2_bagfile_information"
MAX_BYTES = 1_000_000


class Metadata(NamedTuple):
    """What the recorder noted, and the names of the bag's storage files."""

    custom_data: dict[str, str]
    files: list[str]


def read_metadata(path: Path) -> Metadata | None:
    """Return None if the file is damaged. One that is past the limits of YAML is refused."""
    try:
        content = load_yaml(path, max_bytes=MAX_BYTES)[METADATA_ROOT]
        custom = dict(content.get("custom_data") or {})
        files = [Path(name).name for name in content.get("relative_file_paths", ())]
    except YamlLimitError:
        raise
    except (SctrnnError, KeyError, TypeError, ValueError, AttributeError):
        return None
    return Metadata({str(key): str(value) for key, value in custom.items()}, files)
