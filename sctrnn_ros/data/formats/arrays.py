"""Finding the demonstrations among named arrays, whichever kind of file held them.

An array's name is its path in the file, such as `demo_3/obs/joint_pos`.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sctrnn_ros.data.formats.table import Table, numbered_names
from sctrnn_ros.data.recording import MAX_VALUES, listing
from sctrnn_ros.errors import SctrnnError

DERIVED = re.compile(
    r"(?:^|[\W_])(?:q?vel(?:ocit(?:y|ies)|s)?|q?acc(?:el\w*)?|dd?q|q_?d(?:d|ot|dot)?|efforts?|torques?"
    r"|tau|actions?|rewards?|dones?|terminals?|next_obs|masks?|images?|rgb|depth)(?:[\W_]|$)",
    re.IGNORECASE,
)
"""Arrays that are no pose, and are read only on request."""

_EPISODE = re.compile(
    r"(?:^|/)((?:demo(?:nstration)?|ep(?:isode)?|traj(?:ectory)?|trial|take|run)?_?\d+)(?:/|$)",
    re.IGNORECASE,
)


def tables_of(path: Path, arrays: Mapping[str, Any], skipped: list[str]) -> list[Table]:
    """Return a table for each demonstration.

    Args:
        path: The file, for messages.
        arrays: NumPy arrays or HDF5 data sets. Only those that are used are loaded.
        skipped: The names of the arrays that the reader passed over, for a note.
    """
    numbers: dict[str, Any] = {}
    names, rate = [], None
    for name, array in arrays.items():
        if array.dtype.names and array.ndim == 1:
            fields = np.asarray(array)
            numbers |= {
                f"{name}/{x}": fields[x]
                for x in array.dtype.names
                if fields[x].dtype.kind in "fiub"
            }
        elif array.dtype.kind in "US" and array.ndim == 1:
            names.append([str(each).strip() for each in np.asarray(array).astype(str)])
        elif array.ndim == 4 and array.dtype.kind == "f" and (shape := _three_axes(array.shape)):
            check_size(path, array.size)
            numbers[name] = np.reshape(array, shape)
        elif array.dtype.kind not in "fiub" or not array.size > 0 or array.ndim > 3:
            skipped.append(name or f"one of {array.dtype} in the shape {array.shape}")
        elif array.size > 1:
            numbers[name] = array
        else:
            rate = rate or stated_rate(name, np.asarray(array).item())
    if not numbers:
        found = f", only {listing(skipped)}" if skipped else ""
        raise SctrnnError(
            f"{path} holds no array of poses{found}. Save one of shape (steps, channels), "
            "or name its channels with --joints."
        )
    check_size(path, sum(array.size for array in numbers.values()))

    tables = []
    for label, own in _episodes(numbers).items():
        parts = _unstack(own, by_page=path.suffix.lower() == ".mat")
        for number, part in enumerate(parts):
            table = _table(path, part, names, skipped)
            table.label = "_".join([label] * bool(label) + [str(number)] * (len(parts) > 1))
            table.rate = rate
            tables.append(table)
    if len(tables) > 1:
        tables[0].notes.append(f"The file holds {len(tables)} demonstrations.")
    if skipped:
        unused = listing(list(dict.fromkeys(name.rpartition("/")[2] for name in skipped)))
        tables[0].notes.append(f"Left out the array(s) {unused}.")
    return tables


def stated_rate(name: str, value: object) -> float | None:
    """Return the rate that a single number gives, if it is named as a rate or a time step."""
    name = name.rpartition("/")[2].lower()
    if not isinstance(value, int | float | np.integer | np.floating) or not 1e-6 < value < 1e6:
        return None
    if name in ("dt", "timestep", "time_step"):
        return 1 / float(value)
    is_rate = re.fullmatch(r"fps|fs|hz|(sampl\w+|frame_?|control_)?(rate|freq|frequency)", name)
    return float(value) if is_rate else None


def check_size(path: Path, values: int) -> None:
    """Refuse a file that would fill the memory, before it is loaded."""
    if values > MAX_VALUES:
        raise SctrnnError(f"{path} holds over {MAX_VALUES:,} values. Save it in parts.")


def _three_axes(shape: tuple[int, ...]) -> tuple[int, int, int] | None:
    """Return four axes as (demonstrations, steps, channels), unless they are those of a film."""
    if 0 < shape[2] == shape[3] <= 4 < shape[1] and shape[0]:
        return shape[0], shape[1], shape[2] ** 2
    if 0 < shape[0] * shape[1] <= shape[2] > shape[3] > 0:
        return shape[0] * shape[1], shape[2], shape[3]
    return None


def _episodes(arrays: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Group arrays by a numbered part of their names, as in `demo_3/pos`."""
    shapes = {array.shape[1:] for array in arrays.values()}
    if len(arrays) > 1 and len(shapes) == 1 and () not in shapes:
        arrays = {re.sub(r"^arr_(?=\d)", "", name): array for name, array in arrays.items()}
    episodes: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, array in arrays.items():
        if match := _EPISODE.search(name):
            episodes[match[1]][name[match.end() :]] = array
    if len(episodes) < 2:
        return {"": arrays}
    return dict(sorted(episodes.items(), key=lambda item: (len(item[0]), item[0])))


def _unstack(arrays: dict[str, Any], *, by_page: bool) -> list[dict[str, Any]]:
    """Part an array of (demonstrations, steps, channels). MATLAB has demonstrations last."""
    shape = max(arrays.values(), key=lambda array: array.size).shape
    if len(shape) < 3 or shape[1] == shape[2] <= 4:
        return [arrays]
    if any(
        x.ndim < 3 and len(x) == shape[0] > shape[1] and x.shape != shape[:2]
        for x in arrays.values()
    ):
        return [arrays]
    axis = 2 if by_page and shape[0] == max(shape) else 0
    parts: list[dict[str, Any]] = [{} for _ in range(shape[axis])]
    for name, array in arrays.items():
        loaded = np.asarray(array)
        is_stacked = loaded.ndim > max(axis, 1) and loaded.shape[axis] == len(parts)
        for number, part in enumerate(parts):
            part[name] = np.moveaxis(loaded, axis, 0)[number] if is_stacked else loaded
    return parts


def _table(path: Path, arrays: dict[str, Any], names: list[list[str]], skipped: list[str]) -> Table:
    """Set side by side the arrays that have as many steps as the largest."""
    shape = max(arrays.values(), key=lambda array: array.size).shape
    vectors = {array.size for array in arrays.values() if array.size == max(array.shape)}
    is_wide = len(shape) == 2 and (shape[1] in vectors or shape[1] > max(2 * shape[0], 16))
    steps = shape[1] if is_wide and shape[0] not in vectors else shape[0]
    leaves = Counter(name.rpartition("/")[2] for name in arrays)
    numbered = all(re.fullmatch(r"|arr_\d+|data", leaf) for leaf in leaves) and not names
    titles, signals = [], []
    for name, array in arrays.items():
        is_turned = array.ndim == 2 and array.shape[0] != steps
        if array.shape[is_turned] != steps or array.size > 1000 * steps:
            skipped.append(name)
            continue
        rows = np.asarray(array).T if is_turned else np.asarray(array)
        width = math.prod(rows.shape[1:])
        signals += list(rows.reshape(steps, width).T)
        leaf = name.rpartition("/")[2]
        stem = (leaf if leaves[leaf] == 1 else name.replace("/", "_")) or "column"
        listed = [each for each in names if len(set(each)) == len(each) == width > 1]
        if listed and listed[0][0] not in titles:
            titles += listed[0]
        else:
            titles += [stem] if width == 1 else [f"{stem}_{index}" for index in range(width)]
    if not signals:
        raise SctrnnError(f"{path} has over 1000 channels. Save arrays of shape (steps, channels).")
    if numbered or len(set(titles)) < len(titles):
        titles, numbered = numbered_names(len(signals)), True
    notes = [f"Took the {steps} columns for steps."] if steps != shape[0] > 1 else []
    columns = dict(zip(titles, signals, strict=True))
    return Table(columns=columns, length=steps, numbered=numbered, notes=notes)
