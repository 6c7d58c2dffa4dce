"""Reading HDF5: robomimic's layout, ALOHA's, MATLAB's from version 7.3 on, or any arrays."""

import json
import re
from pathlib import Path

import h5py
import numpy as np

from sctrnn_ros.data.formats.array_files import damaged
from sctrnn_ros.data.formats.arrays import DERIVED, check_size, stated_rate, tables_of
from sctrnn_ros.data.formats.table import Table
from sctrnn_ros.data.recording import COMMAND_SUFFIX


def read_hdf5(path: Path, *, everything: bool = False, commands: bool = False) -> list[Table]:
    """Read each demonstration. Images are passed over.

    Args:
        path: The file.
        everything: Whether to read velocities, objects and the like beside the robot's pose.
        commands: Whether to add ALOHA's `action`, as channels named `<joint>_command`.
    """
    with damaged(path, "HDF5"), h5py.File(path, "r") as file:
        if isinstance(qpos := file.get("observations/qpos"), h5py.Dataset):
            tables = _aloha(path, file, qpos, everything, commands)
        elif "data" in file and "env_args" in (data := file["data"]).attrs:
            tables = _robomimic(path, data, everything)
        else:
            tables = _any_arrays(path, file, everything)
        for name in file.attrs:
            if stated_rate(name, 1) and (rate := stated_rate(name, file.attrs[name])):
                for table in tables:
                    table.rate = table.rate or rate
    return tables


def _aloha(
    path: Path, file: h5py.File, qpos: h5py.Dataset, everything: bool, commands: bool
) -> list[Table]:
    """One episode, with the joints in `observations/qpos`. ALOHA stores no times."""
    arrays = {"qpos": qpos}
    if everything:
        arrays |= _low_dimensional(file["observations"], ".*")
    table = _table(path, arrays)
    if (everything or commands) and (action := file.get("action")) and action.shape == qpos.shape:
        for name, values in _table(path, {"qpos": action}).columns.items():
            table.columns[name + COMMAND_SUFFIX] = values
    table.layout = "ALOHA's layout"
    table.notes = ["Read as ALOHA's layout. If it states no rate, give --rate: ALOHA's own is 50."]
    return [table]


def _robomimic(path: Path, data: h5py.Group, everything: bool) -> list[Table]:
    """A group for each demonstration. Its hand is what robomimic's own policies observe."""
    settings = json.loads(data.attrs["env_args"]).get("env_kwargs", {})
    hand = r"robot\d_(eef_pos|eef_quat|gripper_qpos)|ee_pos|ee_ori|gripper_states"
    tables, size = [], 0
    for label in sorted(data, key=lambda label: (len(label), label)):
        demo = data[label]
        observed = demo.get("obs") or demo
        arrays = _low_dimensional(observed, ".*" if everything else hand)
        if not arrays:
            arrays = _low_dimensional(observed, f"(?!.*{DERIVED.pattern}).*")
        table = _table(path, arrays)
        check_size(path, size := size + table.length * len(table.columns))
        table.label, table.layout, table.raw_rate = label, "robomimic's layout", True
        table.rate = stated_rate("rate", settings.get("control_freq"))
        tables.append(table)
    tables[0].notes.append("Read as robomimic's layout.")
    return tables


def _any_arrays(path: Path, file: h5py.File, everything: bool) -> list[Table]:
    arrays, skipped = {}, []

    def collect(name: str) -> None:
        if not everything and DERIVED.search(name):
            skipped.append(name)
        elif isinstance(item := file[name], h5py.Dataset) and _is_stored_here(item):
            is_text = h5py.check_string_dtype(item.dtype) and item.ndim == 1 and item.size < 1000
            arrays[name] = np.array(item.asstr()[()], str) if is_text else item

    file.visit(collect)
    return tables_of(path, arrays, skipped)


def _low_dimensional(group: h5py.Group, pattern: str) -> dict[str, h5py.Dataset]:
    items = {name: group[name] for name in group if re.fullmatch(pattern, name)}
    return {
        x: item for x, item in items.items() if len(getattr(item, "shape", None) or ()) in (1, 2)
    }


def _table(path: Path, arrays: dict[str, h5py.Dataset]) -> Table:
    """Name the columns `<array>_<index>`, but a hand's `<hand>_x` and so on."""
    columns: dict[str, np.ndarray] = {}
    for name, array in arrays.items():
        check_size(path, array.size)
        if not _is_stored_here(array) or array.dtype.kind not in "fiub" or not array.size:
            continue
        signals = array[()].reshape(len(array), -1).T
        if len(signals) > 1000:
            continue
        names = [f"{name}_{index}" for index in range(len(signals))]
        if pose := re.fullmatch(r"(robot\d_eef_)(pos|quat)", name):
            names = [pose[1] + x for x in ("xyz" if pose[2] == "pos" else ("qx", "qy", "qz", "qw"))]
        columns.update(zip(names, signals, strict=True))
    lengths = set(map(len, columns.values()))
    if len(lengths) != 1:
        raise ValueError("an episode has no poses, or arrays of different lengths")
    return Table(columns=columns, length=lengths.pop())


def _is_stored_here(array: h5py.Dataset) -> bool:
    """A data set may name any other file on the computer as its storage."""
    return array.shape is not None and not array.external
