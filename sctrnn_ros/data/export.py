"""Writing demonstrations out again: as one CSV file, a folder of them, or a LeRobot data set."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.data.sources import search, split_episode
from sctrnn_ros.errors import SctrnnError


def export_csv(
    out: Path,
    demonstrations: Sequence[Demonstration],
    *,
    check: Callable[[Path], None] = lambda file: None,
) -> None:
    """Write demonstrations as CSV.

    Args:
        out: The file for one demonstration, or the folder for several, with a file for each.
        demonstrations: What to write.
        check: Is called with each file before any is written, and may refuse it by raising.
    """
    files = [out]
    if len(demonstrations) > 1:
        files = [out / name for name in _file_names(demonstrations)]
        _check_folder(out, files)
    for file in files:
        check(file)
    for file, each in zip(files, demonstrations, strict=True):
        header = each.channels if each.rate is None else ("time", *each.channels)
        write_csv(file, header, _rows(each))


def export_lerobot(out: Path, demonstrations: Sequence[Demonstration], *, version: str) -> None:
    """Make the folder `out`, whole or not at all. No data set is replaced: it may hold videos."""
    from sctrnn_ros.data.formats.lerobot_writer import write_lerobot  # It needs an extra.

    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise SctrnnError(f"{out} exists. Write the data set to a new folder, or delete it first.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out.parent, prefix=".") as scratch:
        write_lerobot(Path(scratch, "draft"), demonstrations, version=version)
        Path(scratch, "draft").replace(out)


def _rows(demonstration: Demonstration) -> Iterator[list[object]]:
    """Yield each step, after its time if it has one. What was not seen is an empty cell."""
    for step, values in enumerate(demonstration.values):
        cells = values.tolist()
        if demonstration.unseen is not None:
            cells = ["" if x else y for x, y in zip(demonstration.unseen[step], cells, strict=True)]
        yield [step / demonstration.rate, *cells] if demonstration.rate else cells


def _check_folder(folder: Path, files: list[Path]) -> None:
    """Other demonstrations in the folder would later be read as part of this set."""
    if folder.is_file():
        raise SctrnnError(
            f"{folder} is a file, but the data holds {len(files)} demonstrations. Name a folder."
        )
    if others := [
        path for path in (search(folder) if folder.exists() else ()) if path not in files
    ]:
        raise SctrnnError(
            f"{folder} holds other recordings, such as {others[0]}. Name a new folder."
        )


def _file_names(demonstrations: Sequence[Demonstration]) -> list[str]:
    """Name each file after its source, or number them all if two sources share a name."""
    parts = (split_episode(Path(each.source)) for each in demonstrations)
    stems = [path.resolve().stem + (f"_{label}" if label else "") for path, label in parts]
    stems = [re.sub(r"[^\w-]+", "_", stem) for stem in stems]
    if max(Counter(map(str.lower, stems)).values()) > 1:
        stems = [f"{number:03d}_{stem}" for number, stem in enumerate(stems)]
    return [f"{stem}.csv" for stem in stems]
