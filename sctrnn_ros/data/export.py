"""Writing demonstrations out again: as one CSV file, a folder of them, or a LeRobot data set."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.data.outputs import DEMONSTRATION, check_output
from sctrnn_ros.data.sources import search, split_episode
from sctrnn_ros.errors import SctrnnError


def export_csv(out: Path, demonstrations: Sequence[Demonstration]) -> None:
    """Write one demonstration to the file `out`, or several to a file each in the folder `out`."""
    inputs = {split_episode(Path(each.source))[0] for each in demonstrations}
    files = [out]
    if len(demonstrations) > 1:
        files = [out / name for name in _file_names(demonstrations)]
        _check_folder(out, files)
    for file in files:
        check_output(file, DEMONSTRATION, inputs=inputs)
    for file, each in zip(files, demonstrations, strict=True):
        if each.rate is None:
            write_csv(file, each.channels, (row.tolist() for row in each.values))
        else:
            rows = ([step / each.rate, *row.tolist()] for step, row in enumerate(each.values))
            write_csv(file, ("time", *each.channels), rows)


def export_lerobot(out: Path, demonstrations: Sequence[Demonstration], *, version: str) -> None:
    """Make the folder `out`, whole or not at all. No data set is replaced: it may hold videos."""
    from sctrnn_ros.data.formats.lerobot_writer import write_lerobot  # It needs an extra.

    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise SctrnnError(f"{out} exists. Write the data set to a new folder, or delete it first.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out.parent, prefix=".") as scratch:
        write_lerobot(Path(scratch, "draft"), demonstrations, version=version)
        Path(scratch, "draft").replace(out)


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
