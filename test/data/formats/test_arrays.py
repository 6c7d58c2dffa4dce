"""One motion reads the same from bare numbers, NumPy's files, MATLAB's and HDF5."""

import gzip
import json
import pickle
import zipfile

import h5py
import numpy as np
import pytest
from scipy.io import savemat

from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.errors import SctrnnError

TIMES = np.arange(60) / 20
MOTION = np.column_stack([np.sin(TIMES), np.cos(2 * TIMES), np.sin(3 * TIMES)])
TAKES = [MOTION, MOTION[:50] + 1]
TIMED = np.column_stack([TIMES, MOTION])
NUMBERED, Q = ("column_1", "column_2", "column_3"), ("q_0", "q_1", "q_2")


def save_hdf5(path, arrays, **attributes):
    with h5py.File(path, "w") as file:
        file.update(arrays)
        file.attrs.update(attributes)


def save(path, content):
    if path.suffix == ".npy":
        np.save(path, content)
    elif path.suffix == ".npz":
        np.savez(path, **content)
    else:
        {".mat": savemat, ".h5": save_hdf5}[path.suffix](path, content)
    return path


@pytest.mark.parametrize("delimiter", [" ", ",", ";", "\t", ", "])
@pytest.mark.parametrize("mark", [".", ","])
def test_numbers_with_no_header_are_numbered(tmp_path, delimiter, mark):
    delimiter = delimiter.replace(mark, "|")
    lines = (delimiter.join(str(x).replace(".", mark) for x in row) for row in MOTION)
    (tmp_path / "take.txt").write_text("\n".join(lines))
    (found,) = read_demonstrations(tmp_path)
    assert (found.channels, found.rate) == (NUMBERED, None)
    assert "numbered" in found.notes[0]
    np.testing.assert_array_equal(found.values, MOTION)


@pytest.mark.parametrize("above", ["Reach,,", "Reach", "sep=,", "0,1,2"])
def test_a_title_or_a_numbering_above_bare_numbers_is_skipped(tmp_path, above):
    np.savetxt(tmp_path / "take.csv", MOTION, delimiter=",", header=above, comments="")
    (found,) = read_demonstrations(tmp_path)
    assert (found.channels, found.values.tolist()) == (NUMBERED, MOTION.tolist())


def test_a_damaged_first_row_is_no_header(tmp_path):
    (tmp_path / "take.csv").write_text("#DIV/0!,2343,3957\n1,2344,3950\n5,2349,3944\n")
    with pytest.raises(SctrnnError, match="line 1: '#DIV/0!' is not a number"):
        read_demonstrations(tmp_path)


@pytest.mark.parametrize(
    ("first", "is_clock"),
    [
        (TIMES, True),
        (1.7e9 + TIMES, True),
        (TIMES * 1000, True),
        (TIMES * 1.013 + np.random.default_rng(0).uniform(0, 0.005, 60), True),
        (np.arange(60), True),
        (np.linspace(0, 1, 60) * 0.93, False),
        (1 - np.cos(TIMES), False),
    ],
)
def test_a_first_column_with_no_name_is_a_clock_only_if_it_ticks(tmp_path, first, is_clock):
    path = save(tmp_path / "take.npy", np.column_stack([first, MOTION]))
    assert ("column_1" not in read_demonstrations(path)[0].channels) == is_clock
    assert read_demonstrations(path, channels=["column_1"])[0].values[:, 0].tolist() == [*first]


@pytest.mark.parametrize("suffix", [".npz", ".mat", ".h5"])
@pytest.mark.parametrize(
    ("arrays", "channels", "rate"),
    [
        ({"q": MOTION}, Q, None),
        ({"q": MOTION.T, "dt": 0.05}, Q, 20),
        ({"q": MOTION, "qvel": MOTION, "t": TIMES, "gains": np.ones(3)}, Q, 20),
        ({"a": MOTION[:, 0], "b": MOTION[:, 1], "c": MOTION[:, 2], "fps": 20}, tuple("abc"), 20),
        ({"data": TIMED}, ("column_2", "column_3", "column_4"), 20),
        ({"q": MOTION, "names": np.array([b"a", b"b", b"c"])}, tuple("abc"), None),
    ],
    ids=["plain", "turned", "timed", "columns", "one table", "named"],
)
def test_arrays_are_set_side_by_side(tmp_path, suffix, arrays, channels, rate):
    save(tmp_path / f"take{suffix}", arrays)
    (found,) = read_demonstrations(tmp_path)
    assert (found.channels, found.rate) == (channels, rate)
    np.testing.assert_array_equal(found.values, MOTION)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("set.npz", {"demo_9": TAKES[0], "demo_10": TAKES[1]}),
        ("set.npz", {"arr_0": TAKES[0], "arr_1": TAKES[1]}),
        ("set.h5", {f"episode_{n}/joints": each for n, each in enumerate(TAKES)}),
        ("set.mat", {"demos": np.array([{"pos": x.T, "vel": x.T} for x in TAKES], object)}),
    ],
    ids=["numbered", "positional", "groups", "cells"],
)
def test_numbered_arrays_are_demonstrations(tmp_path, name, content):
    found = read_demonstrations(save(tmp_path / name, content))
    assert [each.values.tolist() for each in found] == [each.tolist() for each in TAKES]
    assert read_demonstrations(found[1].source)[0].values.tolist() == TAKES[1].tolist()


def test_a_stack_of_arrays_is_several_demonstrations(tmp_path):
    stack = np.array([MOTION, MOTION + 1])
    pages = save(tmp_path / "set.mat", {"q": np.moveaxis(stack, 0, 2)})
    nested = save(tmp_path / "nested.npy", stack[None])
    for path in (save(tmp_path / "set.npy", stack), pages, nested):
        np.testing.assert_array_equal([each.values for each in read_demonstrations(path)], stack)


def test_aloha_gives_its_joints_and_on_request_its_actions(tmp_path):
    arrays = {"observations/qpos": MOTION, "observations/qvel": -MOTION, "action": MOTION + 1}
    arrays["observations/images/top"] = np.zeros((60, 4, 4, 3), np.uint8)
    save_hdf5(tmp_path / "episode_0.hdf5", arrays, sim=True)
    np.testing.assert_array_equal(read_demonstrations(tmp_path)[0].values, MOTION)
    (found,) = read_demonstrations(tmp_path, channels=["qvel_1", "qpos_2_command"])
    np.testing.assert_array_equal(found.values.T, [-MOTION[:, 1], MOTION[:, 2] + 1])


def test_robomimic_gives_the_hand_of_each_demonstration(tmp_path):
    with h5py.File(tmp_path / "low_dim.hdf5", "w") as file:
        for number, take in zip((2, 10), TAKES, strict=True):
            demo = file.create_group(f"data/demo_{number}")
            demo.update({"actions": take, "obs/object": 2 * take, "obs/robot0_eef_pos": take})
            demo["obs/robot0_eef_quat"] = np.tile([1.0, 0, 0, 0], (len(take), 1))
        file["data"].attrs["env_args"] = json.dumps({"env_kwargs": {"control_freq": 20}})
    for found, take in zip(read_demonstrations(tmp_path, sensed=["object_0"]), TAKES, strict=True):
        hand = [f"robot0_eef_{part}" for part in ("x", "y", "z", "qx", "qy", "qz", "qw")]
        assert (found.channels, found.rate) == ((*hand, "object_0"), 20)
        np.testing.assert_array_equal(found.values[:, [0, 1, 2, 7]], np.c_[take, 2 * take[:, 0]])


def test_arrays_beside_recordings_are_no_demonstrations(tmp_path):
    (tmp_path / "take.csv").write_text("a\n1\n2\n")
    (tmp_path / "camera").mkdir()
    save(tmp_path / "camera/matrix.npy", np.eye(3))
    assert len(read_demonstrations(tmp_path)) == 1


@pytest.mark.parametrize(("offset", "byte"), [(176, 14), (176, 200), (145, 8)])
def test_a_mat_file_that_would_crash_scipy_is_refused(tmp_path, offset, byte):
    content = bytearray(save(tmp_path / "take.mat", {"q": MOTION, "t": TIMES}).read_bytes())
    content[offset] = byte
    (tmp_path / "take.mat").write_bytes(content)
    with pytest.raises(SctrnnError, match=r"damaged.*impossible"):
        read_demonstrations(tmp_path)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize("name", ["take.npy", "take.npz", "take.pkl"])
def test_no_pickle_is_loaded(tmp_path, name):
    objects = np.array([Trap(tmp_path / "sprung")])
    if name == "take.pkl":
        (tmp_path / name).write_bytes(pickle.dumps(objects))
    else:
        save(tmp_path / name, objects if name == "take.npy" else {"q": objects})
    with pytest.raises(SctrnnError, match=r"pickle.*never loaded"):
        read_demonstrations(tmp_path / name)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("suffix", [".npy", ".npz", ".mat", ".h5"])
def test_a_file_is_read_by_its_content_and_refused_if_that_is_cut(tmp_path, suffix):
    path = save(tmp_path / f"take{suffix}", MOTION if suffix == ".npy" else {"q": MOTION})
    path = path.rename(tmp_path / "take.csv")
    np.testing.assert_array_equal(read_demonstrations(path)[0].values, MOTION)
    path.write_bytes(path.read_bytes()[:-300])
    with pytest.raises(SctrnnError, match="is a damaged or truncated"):
        read_demonstrations(path)


@pytest.mark.parametrize(
    "what", ["packed", "a picture", "JSON", "a pointer of Git LFS", "binary", "a spreadsheet"]
)
def test_a_file_that_cannot_be_read_is_called_what_it_is(tmp_path, what):
    content = {
        "packed": gzip.compress(b"a\n1\n2\n"),
        "a picture": b"\x89PNG\r\n\x1a\n",
        "JSON": b'{"a": [1, 2]}',
        "a pointer of Git LFS": b"version https://git-lfs.github.com/spec/v1\nsize 12\n",
        "binary": MOTION.tobytes(),
    }
    (path := tmp_path / "take.csv").write_bytes(content.get(what, b""))
    if what == "a spreadsheet":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("xl/workbook.xml", "")
    with pytest.raises(SctrnnError, match=f"take.csv is {what}"):
        read_demonstrations(path)
