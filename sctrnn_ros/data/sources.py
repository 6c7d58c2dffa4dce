"""Finding the demonstrations among the paths that a user gives."""

import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from sctrnn_ros.errors import SctrnnError

METADATA = "metadata.yaml"
ROS2_SUFFIXES = (".db3", ".mcap", ".db3.zstd", ".mcap.zstd")
BAG_SUFFIXES = (*ROS2_SUFFIXES, ".bag", ".bag.active")
TABLE_SUFFIXES = (".csv", ".tsv")
LEROBOT_INFO = "meta/info.json"

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]


def find_sources(paths: Paths) -> list[Path]:
    """Return each bag, table and data set: in the order given, and by name within a folder."""
    sources = []
    for given in paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]:
        if not isinstance(given, str | PathLike):
            raise SctrnnError(f"expected a path, but got a {type(given).__name__}. Name files.")
        if not given:
            raise SctrnnError("A path is empty. Give bags, CSV files or folders of them.")
        source = Path(given).expanduser()
        path, _ = split_range(source)
        suffix = str(source).removeprefix(str(path))
        if not split_episode(path)[0].exists():
            raise SctrnnError(f"{path} does not exist. Give bags, CSV files or folders of them.")
        if path.name == METADATA:
            path = path.parent
        found = search(path) if path.is_dir() else [path]
        if not found:
            raise SctrnnError(
                f"{path} holds no bag and no CSV file, nor arrays or a timeline. "
                "Record one there, or give another folder."
            )
        sources += [Path(f"{each}{suffix}") for each in found]
    return sources


def episode_source(path: Path, label: object) -> str:
    """Return the name of one episode of a source. It can be given wherever a path can."""
    return f"{path}#{label}"


def split_episode(source: Path) -> tuple[Path, str]:
    """Undo `episode_source`, and drop any range. The label is empty if a whole source is meant."""
    source, _ = split_range(source)
    path, _, label = str(source).rpartition("#")
    return (Path(path), label) if path and not source.exists() else (source, "")


def split_range(source: Path) -> tuple[Path, tuple[float, float] | None]:
    """Part `take.csv@1.5:8` into the source and the seconds. Either end may be left out."""
    match = re.fullmatch(r"(.+)@(\d*\.?\d+)?:(\d*\.?\d+)?", str(source), re.DOTALL)
    if not match or source.exists():
        return source, None
    first, last = float(match[2] or 0), float(match[3] or "inf")
    if first >= last:
        raise SctrnnError(f"{source} ends before it starts. Write the range as @START:END.")
    return Path(match[1]), (first, last)


def is_lerobot(source: Path) -> bool:
    """Tell whether a source is a LeRobot data set, or an episode of one."""
    return (split_episode(source)[0] / LEROBOT_INFO).is_file()


def is_bag(source: Path) -> bool:
    """Tell a bag from a table."""
    return source.is_dir() or source.name.lower().endswith(BAG_SUFFIXES)


def is_part_of_bag(path: Path) -> bool:
    """Tell whether a file, which need not exist, would be taken for a part of a bag."""
    name = path.resolve().name.lower()
    return name == METADATA or re.sub("-(wal|shm|journal)$", "", name).endswith(BAG_SUFFIXES)


def storage_files(folder: Path) -> list[Path]:
    """Return a rosbag2 folder's storage files in recorded order, whatever its metadata says."""
    files = [path for path in _entries(folder) if _is_file_of(path, ROS2_SUFFIXES)]
    return [
        path for path in files if not (path.suffix == ".zstd" and path.with_suffix("") in files)
    ]


def search(folder: Path) -> list[Path]:
    """Return the recordings in a folder and below it.

    Arrays and timelines count only where there is no bag and no CSV file, since a folder of
    recordings may also hold a calibration or a result.
    """
    found = _search(folder, (*BAG_SUFFIXES, *TABLE_SUFFIXES))
    if not all(map(_is_table_as_text, found)):
        return found
    others = _search(folder, (".npy", ".npz", ".mat", ".h5", ".hdf5", ".hdf", ".xar", ".qianim"))
    return [path for path in others if path not in found] or found


def _search(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    if is_lerobot(folder) or _is_one_bag(folder):
        return [folder]
    found = []
    for path in _entries(folder):
        if path.is_dir() and not folder.resolve().is_relative_to(path.resolve()):
            found += _search(path, suffixes)
        elif _is_file_of(path, suffixes):
            found.append(path)
    return found or [path for path in _entries(folder) if _is_table_as_text(path)]


def _is_table_as_text(path: Path) -> bool:
    """Excel's "Unicode text" ends in .txt, but so do notes, which have more letters than digits."""
    if not _is_file_of(path, (".txt", ".dat")):
        return False
    with path.open("rb") as file:
        head = file.read(100_000)
    return len(re.findall(rb"\d", head)) > len(re.findall(rb"[A-Za-z]", head))


def _is_one_bag(folder: Path) -> bool:
    """Without metadata, a bag is known by rosbag2's names for its parts: NAME_0, NAME_1, ..."""
    names = [path.name for path in storage_files(folder)]
    if (folder / METADATA).is_file():
        return bool(names) or not any(
            path.is_dir() or _is_file_of(path, (*BAG_SUFFIXES, *TABLE_SUFFIXES))
            for path in _entries(folder)
        )
    stems = {re.sub(r"_\d+\.", "_0.", name).removesuffix(".zstd") for name in names}
    return len(names) > 1 and stems == {names[0].removesuffix(".zstd")}


def _is_file_of(path: Path, suffixes: tuple[str, ...]) -> bool:
    return path.is_file() and path.name.lower().endswith(suffixes)


def _entries(folder: Path) -> list[Path]:
    """List what is not hidden, with demo_2 before demo_10."""
    return sorted(
        (path for path in folder.iterdir() if not path.name.startswith(".")),
        key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name),
    )
