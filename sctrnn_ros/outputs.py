"""What an output may replace: only a file of its own kind, and never an input or part of a bag."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from sctrnn_ros.data.sources import is_part_of_bag, search, split_episode
from sctrnn_ros.errors import SctrnnError

HEAD_BYTES = 200_000


class FileKind(NamedTuple):
    """A kind of file that is written, and a regular expression for how such a file begins."""

    name: str
    beginning: bytes


MODEL = FileKind("a model", rb'(?s).{8}\{.*"sctrnn')
DEMONSTRATION = FileKind(
    "an exported demonstration", rb"(?!run,|demonstration,)[^\n\0]*\n[-+.,\de]+\n"
)
TRACE = FileKind("a result of predict or sample", rb"run,step,")
SUPERVISED_SET = FileKind("a supervised set", rb"demonstration,step,")
SWEEP = FileKind("the results of a sweep", rb"(\xef\xbb\xbf)?id,seed,.*,passed,")
REPORT = FileKind("an HTML report", rb"(?i)\s*<!doctype html")
PICTURE = FileKind("a picture", rb"(?s)\x89PNG|%PDF|(<\?xml.*)?<svg")
TAPPING = FileKind("a tapping", rb"(?ms)(?=.*^inputs:)(?=.*^targets:)")


def is_a(path: Path, kind: FileKind) -> bool:
    """Tell whether there is a file at `path` that begins as this kind does."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.match(kind.beginning, file.read(HEAD_BYTES)))


def check_output(out: Path, kind: FileKind, *, inputs: Iterable[Path] = ()) -> None:
    """Refuse to write `out` if that would lose anything but an earlier output of this kind.

    Args:
        out: The file to be written.
        kind: What will be written there.
        inputs: The files, and the folders of demonstrations, that are being read.
    """
    if is_part_of_bag(out):
        raise SctrnnError(f"{out} is named like a part of a bag. Write to another file.")
    if not out.exists():
        return
    if not out.is_file():
        what = "a folder" if out.is_dir() else "not an ordinary file"
        raise SctrnnError(f"{out} is {what}. Name the file to write.")
    paths = (split_episode(path)[0] for path in inputs)
    read = (file for path in paths for file in (search(path) if path.is_dir() else [path]))
    if any(file.exists() and out.samefile(file) for file in read):
        raise SctrnnError(f"{out} is being read. Write to another file.")
    if out.stat().st_size and not is_a(out, kind):
        raise SctrnnError(
            f"{out} exists and is not {kind.name}, so it is not replaced. "
            "Write to another file, or delete it first."
        )
