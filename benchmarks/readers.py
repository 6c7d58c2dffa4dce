"""Time each reader against the library that it is built on: `python -m benchmarks.readers`.

Both sides open the file and end with its numbers in NumPy arrays. They run in turn, and the least
CPU time of each counts. The last column is all of `sctrnn_ros.read`, which goes on to find clocks,
gaps and kinds, and to resample.
"""

import argparse
import json
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from xml.etree import ElementTree

import h5py
import numpy as np
import pyarrow.parquet as pq
from rosbags import rosbag2
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore
from scipy.io import loadmat, savemat

import sctrnn_ros
from sctrnn_ros.data.export import export_lerobot
from sctrnn_ros.data.formats import array_files, choregraphe
from sctrnn_ros.data.formats.bag_reader import read_bag
from sctrnn_ros.data.formats.csv_reader import read_csv
from sctrnn_ros.data.formats.hdf5 import read_hdf5
from sctrnn_ros.data.formats.lerobot_reader import read_lerobot

JOINTS = [f"joint_{letter}" for letter in "abcdefg"]
STORE = get_typestore(Stores.ROS2_HUMBLE)


class Format(NamedTuple):
    """A file's name, about how many bytes a row takes, its writer, and the two sides."""

    name: str
    row_bytes: int
    write: Callable[[Path, np.ndarray], object]
    library: Callable[[Path], object]
    reader: Callable[[Path], object]


def write_text(path: Path, rows: np.ndarray) -> None:
    """A CSV file has a clock and a header, and any other is bare numbers."""
    if path.suffix == ".csv":
        timed, header = np.column_stack([np.arange(len(rows)) / 50, rows]), ["time", *JOINTS]
        np.savetxt(path, timed, "%.9f", ",", header=",".join(header), comments="")
    else:
        np.savetxt(path, rows, "%.9f")


def write_hdf5(path: Path, rows: np.ndarray) -> None:
    """Lay the rows out as the file's name says."""
    with h5py.File(path, "w") as file:
        if path.stem != "robomimic":
            file["observations/qpos" if path.stem == "aloha" else "q"] = rows
            return
        for number, take in enumerate(np.array_split(rows, 3 + len(rows) // 5000)):
            file[f"data/demo_{number}/obs/robot0_eef_pos"] = take[:, :3]
            file[f"data/demo_{number}/obs/robot0_gripper_qpos"] = take[:, 3:]
        file["data"].attrs["env_args"] = json.dumps({"env_kwargs": {"control_freq": 20}})


def load_hdf5(path: Path) -> object:
    """Go straight to the data sets of a known layout, and list those of any other."""
    with h5py.File(path) as file:
        if path.stem == "aloha":
            return file["observations/qpos"][()]
        if path.stem == "robomimic":
            return [each[()] for demo in file["data"].values() for each in demo["obs"].values()]
        names: list[str] = []
        file.visit(names.append)
        return [file[name][()] for name in names]


def load_npz(path: Path) -> object:
    """Load every array."""
    with np.load(path) as archive:
        return dict(archive)


def write_timeline(path: Path, rows: np.ndarray) -> None:
    """Make each row a key of every joint."""
    with path.open("w") as file:
        file.write('<ChoregrapheProject><Box name="a"><Timeline fps="25"><ActuatorList>\n')
        for name, values in zip(JOINTS, rows.T.tolist(), strict=True):
            file.write(f'<ActuatorCurve actuator="{name}" unit="0">\n')
            file.writelines(f'<Key frame="{n}" value="{x:.6g}" />\n' for n, x in enumerate(values))
            file.write("</ActuatorCurve>\n")
        file.write("</ActuatorList></Timeline></Box></ChoregrapheProject>")


def load_timeline(path: Path) -> object:
    """Parse the XML, and turn the keys' frames and values into numbers."""
    curves = ElementTree.parse(path).iter("ActuatorCurve")
    fields = ("frame", "value")
    return [np.array([key.get(x) for key in each], float) for each in curves for x in fields]


def write_lerobot(path: Path, rows: np.ndarray) -> None:
    """Write version 3.0, in a few episodes."""
    takes = [
        sctrnn_ros.Demonstration(source="", channels=tuple(JOINTS), values=take, rate=30)
        for take in np.array_split(rows, 3 + len(rows) // 5000)
    ]
    export_lerobot(path, takes, version="v3.0")


def load_lerobot(path: Path) -> object:
    """Read the description, the tasks, the state and the three indices."""
    indices = ["episode_index", "frame_index", "task_index"]
    table = pq.ParquetFile(next(path.glob("data/*/*"))).read(["observation.state", *indices])
    return (
        json.loads((path / "meta/info.json").read_bytes()),
        pq.ParquetFile(path / "meta/tasks.parquet").read(),
        table["observation.state"].combine_chunks().flatten().to_numpy(),
        [table[name].to_numpy() for name in indices],
    )


def write_bag(path: Path, rows: np.ndarray) -> None:
    """Write joint states at 50 Hz, in the storage that the bag is named after."""
    kind, types = "sensor_msgs/msg/JointState", STORE.types
    plugin = rosbag2.StoragePlugin[path.name.upper()]
    with rosbag2.Writer(path, version=9, storage_plugin=plugin) as writer:
        connection = writer.add_connection("/joint_states", kind, typestore=STORE)
        for number, row in enumerate(rows):
            stamp = 10**18 + number * 20_000_000
            moment = types["builtin_interfaces/msg/Time"](*divmod(stamp, 10**9))
            state = types[kind](types["std_msgs/msg/Header"](moment, ""), JOINTS, row, row, row)
            writer.write(connection, stamp, STORE.serialize_cdr(state, kind))


def load_bag(path: Path) -> object:
    """Decode every message, and keep its stamp and positions."""
    stamps, positions = [], []
    with AnyReader([path], default_typestore=STORE) as bag:
        for connection, _, data in bag.messages():
            state: Any = STORE.deserialize_cdr(data, connection.msgtype)
            stamps.append(state.header.stamp.sec * 10**9 + state.header.stamp.nanosec)
            positions.append(state.position)
    return np.array(stamps), np.array(positions)


FORMATS = [
    Format(
        "table.csv", 103, write_text, lambda x: np.loadtxt(x, delimiter=",", skiprows=1), read_csv
    ),
    Format("numbers.txt", 87, write_text, np.loadtxt, read_csv),
    Format("array.npy", 56, np.save, np.load, array_files.read_npy),
    Format("arrays.npz", 56, lambda x, rows: np.savez(x, q=rows), load_npz, array_files.read_npz),
    Format(
        "arrays.mat", 56, lambda x, rows: savemat(x, {"q": rows}), loadmat, array_files.read_mat
    ),
    Format("arrays.h5", 56, write_hdf5, load_hdf5, read_hdf5),
    Format("aloha.hdf5", 56, write_hdf5, load_hdf5, read_hdf5),
    Format("robomimic.hdf5", 56, write_hdf5, load_hdf5, read_hdf5),
    Format("behavior.xar", 280, write_timeline, load_timeline, choregraphe.read_timelines),
    Format("lerobot", 70, write_lerobot, load_lerobot, read_lerobot),
    Format("sqlite3", 370, write_bag, load_bag, read_bag),
    Format("mcap", 360, write_bag, load_bag, read_bag),
]


def in_turn(path: Path, sides: list[Callable[[Path], object]], seconds: float) -> list[float]:
    """Return the least CPU time of each side, over as many turns as fit in so many seconds."""
    least = [np.inf] * len(sides)
    end = time.process_time() + seconds
    while time.process_time() < end:
        for index, side in enumerate(sides):
            start = time.process_time()
            side(path)
            least[index] = min(least[index], time.process_time() - start)
    return least


def measure(form: Format, steps: int) -> Iterator[str]:
    """Yield the cells of one line of the table."""
    phases = np.arange(steps)[:, None] / (20 + 3 * np.arange(len(JOINTS)))
    rows = np.sin(phases) + np.random.default_rng(0).normal(0, 1e-3, phases.shape)
    with TemporaryDirectory() as folder:
        form.write(path := Path(folder, form.name), rows)
        size = sum(each.stat().st_size for each in Path(folder).rglob("*") if each.is_file())
        library, reader = in_turn(path, [form.library, form.reader], 0.5)
        (whole,) = in_turn(path, [sctrnn_ros.read], 0.1)
    yield from (form.name, f"{size / 1e6:.3g}", f"{1e3 * library:.4g}", f"{1e3 * reader:.4g}")
    yield from (f"{reader / library:.2f}", f"{1e3 * whole:.4g}")


def main() -> None:
    """Print a table for a file of 100 rows, and one for a large file."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these files")
    parser.add_argument("--megabytes", type=float, default=100, help="0 for small files only")
    args = parser.parse_args()
    print("| File | MB | Library, ms | Reader, ms | Ratio | `read`, ms |\n" + "|---" * 6 + "|")
    for form in FORMATS:
        for steps in (100, int(args.megabytes * 1e6 / form.row_bytes)):
            if steps and form.name in (args.names or [form.name]):
                print("|", " | ".join(measure(form, steps)), "|", flush=True)


if __name__ == "__main__":
    main()
