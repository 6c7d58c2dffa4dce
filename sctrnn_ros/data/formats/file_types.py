"""Telling what a file is from its first bytes, whatever it is called."""

import re
from pathlib import Path

from sctrnn_ros.errors import SctrnnError

_READABLE = {
    "npy": rb"\x93NUMPY",
    "npz": rb"PK(\x03\x04|\x05\x06)",
    "hdf5": rb"\x89HDF|MATLAB 7\.3",
    "mat": rb"MATLAB \d\.\d MAT-file",
    "timeline": rb".{0,200}<(ChoregrapheProject|Animation)\b",
}
_UNREADABLE = {
    rb"version https://git-lfs": "a pointer of Git LFS. Run 'git lfs pull' to get the file",
    rb"\x80[\x02-\x05]": "a pickle, which is never loaded as it can run any code. Use np.savez",
    rb"\x89MCAP": "an MCAP bag. Let its name end in .mcap",
    rb"SQLite format": "an SQLite database. If it is a bag, let its name end in .db3",
    rb"#ROSBAG": "a ROS 1 bag. Let its name end in .bag",
    rb"PAR1": "a Parquet file. Give the whole LeRobot data set, or save it as CSV",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|.{257}ustar": "packed. Unpack it",
    rb"\xd0\xcf\x11\xe0": "a spreadsheet. Save its sheet as CSV",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|%PDF-|.{4}ftyp": "a picture or a video. Give a recording",
    rb".{4}\x00{4}\{\"": "a model. Give a recording",
    rb"(\xef\xbb\xbf)?\s*(\{\s*\"|\[\s*[\[{])": "JSON. Save its numbers as CSV or with np.save",
    rb"(\xef\xbb\xbf)?\s*<(\?xml|!DOCTYPE|html)": "XML, but no timeline. Save it as CSV",
    rb"(?!\xff\xfe|\xfe\xff).*\x00[^\x00]": "binary. Save it as CSV or .npy",
}


def file_type(path: Path) -> str:
    """Return npy, npz, mat, hdf5, timeline, script or text, or refuse the file as what it is."""
    if not path.is_file():  # What is read from a pipe cannot be read again.
        return "text"
    with path.open("rb") as file:
        head = file.read(512)
    for name, beginning in _READABLE.items():
        if re.match(beginning, head, re.DOTALL):
            return name
    by_suffix = {".py": "script", ".xar": "timeline", ".qianim": "timeline"}
    for beginning, what in _UNREADABLE.items():
        if not re.match(beginning, head, re.DOTALL):
            continue
        if what.startswith("binary") and path.suffix.lower() in (".mat", ".npy", ".h5", ".hdf5"):
            return {".mat": "mat", ".npy": "npy"}.get(path.suffix.lower(), "hdf5")
        if path.suffix.lower() not in by_suffix or not what.startswith("XML"):
            raise SctrnnError(f"{path} is {what}.")
    return by_suffix.get(path.suffix.lower(), "text")
