"""Reading the files of NumPy and MATLAB. No pickle is ever loaded, since one can run any code."""

import struct
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from sctrnn_ros.data.formats.arrays import DERIVED, check_size, tables_of
from sctrnn_ros.data.formats.table import Table
from sctrnn_ros.errors import SctrnnError


def read_npy(path: Path) -> list[Table]:
    """Read one array: (steps,), (steps, channels) or (demonstrations, steps, channels)."""
    with damaged(path, "NumPy"), path.open("rb") as file:
        check_size(path, path.stat().st_size // 8)
        array = np.lib.format.read_array(file, allow_pickle=False)
    return tables_of(path, {"": array}, [])


def read_npz(path: Path, *, everything: bool = False) -> list[Table]:
    """Read the arrays that may be poses or, with `everything`, velocities and the like too."""
    arrays, skipped, pickled, size = {}, [], None, 0
    with damaged(path, "NumPy"), zipfile.ZipFile(path) as archive:
        members = [each for each in archive.infolist() if each.filename.endswith(".npy")]
        if not members:
            raise SctrnnError(f"{path} is {_what_is_zipped(archive.namelist())}")
        for member in members:
            name = member.filename.removesuffix(".npy")
            if DERIVED.search(name) and (not everything or member.file_size > 1e8):
                skipped.append(name)
                continue
            check_size(path, (size := size + member.file_size) // 8)
            try:
                with archive.open(member) as file:
                    arrays[name] = np.lib.format.read_array(file, allow_pickle=False)
            except ValueError as error:
                if "allow_pickle" not in str(error):
                    raise
                pickled = error
                skipped.append(f"{name} (pickled)")
        if pickled and not any(array.ndim > 1 for array in arrays.values()):
            raise pickled
    return tables_of(path, arrays, skipped)


def read_mat(path: Path, *, everything: bool = False) -> list[Table]:
    """Read a MAT-file up to version 7, with the arrays inside its structs and cells."""
    from scipy.io.matlab import loadmat

    with damaged(path, "MATLAB"), path.open("rb") as file:
        header = file.read(128)
        if order := {b"IM": "<", b"MI": ">"}.get(header[126:]):
            _check_elements(file, order, path.stat().st_size)
        arrays = dict(_leaves("", loadmat(file)))
    skipped = [] if everything else list(filter(DERIVED.search, arrays))
    return tables_of(path, {x: arrays[x] for x in arrays if x not in skipped}, skipped)


@contextmanager
def damaged(path: Path, program: str) -> Iterator[None]:
    """Turn what a library raises on a damaged file, which may be anything, into one line."""
    try:
        yield
    except (SctrnnError, PermissionError, FileNotFoundError):
        raise
    except Exception as error:
        if "allow_pickle" in str(error):
            raise SctrnnError(
                f"{path} holds pickled objects, which are never loaded as they can run any code. "
                "Save plain arrays instead, as in np.savez(path, demo_0=first, demo_1=second)."
            ) from None
        cause = " ".join(str(error).split()).rstrip(".")[:80]
        raise SctrnnError(
            f"{path} is a damaged or truncated {program} file ({cause}). Copy or save it again."
        ) from None


def _what_is_zipped(names: list[str]) -> str:
    if any(name.startswith("xl/") or name == "content.xml" for name in names):
        return "a spreadsheet. Save its sheet as CSV."
    if any(name.endswith("data.pkl") for name in names):
        return "a PyTorch file, which is a pickle. Save its tensors with np.savez."
    return "a ZIP archive. Unpack it, and give the folder."


def _check_elements(file: IO[bytes], order: str, end: int) -> list[int]:
    """Return the types of a MAT-file's elements up to `end`, and refuse any that is impossible.

    SciPy trusts them, and a damaged one can end the whole process. A compressed element, as
    MATLAB writes them, has a checksum instead.
    """
    matrix, compressed, types = 14, 15, []
    while file.tell() < end:
        kind, size = struct.unpack(f"{order}II", file.read(8))
        kind, size = (kind & 0xFFFF, 0) if kind >> 16 else (kind, size)  # Data may fit in the tag.
        start = file.tell()
        is_sound = 0 < kind <= 18 and kind not in (8, 10, 11) and start + size <= end
        if is_sound and kind == matrix and size:
            (flags,) = struct.unpack(f"{order}8xI", file.read(12))
            file.seek(start + 16)
            parts = _check_elements(file, order, start + size)[2:]
            if 4 <= (category := flags & 0xFF) <= 15:  # Text, a sparse matrix or numbers.
                needed = (3 if category == 5 else 1) + bool(flags & 0x800)
                is_sound = len(parts) >= needed and {matrix, compressed}.isdisjoint(parts)
        if not is_sound:
            raise ValueError(f"the element before byte {start} is impossible")
        file.seek(start + size + (0 if kind == compressed else -size % 8))
        types.append(kind)
    return types


def _leaves(name: str, value: Any) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the arrays below a variable. The members of a cell or a struct array are numbered."""
    if isinstance(value, dict):
        for key in value:
            yield from _leaves(key, value[key])
    elif not isinstance(value, np.ndarray) or name.startswith("__"):
        return
    elif not value.dtype.hasobject:
        yield name, value
    elif not value.dtype.names and all(_is_word(cell) for cell in value.flat):
        yield name, np.array([cell[0] for cell in value.flat])
    else:
        for number, member in enumerate(value.flat):
            place = f"{name}/{number}" if value.size > 1 else name
            for field in value.dtype.names or ():
                yield from _leaves(f"{place}/{field}", member[field])
            if not value.dtype.names:
                yield from _leaves(place, member)


def _is_word(cell: Any) -> bool:
    return isinstance(cell, np.ndarray) and cell.dtype.kind == "U" and cell.shape == (1,)
