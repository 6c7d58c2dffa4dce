"""The demo's output folder. A new run replaces what the last one left, and nothing else."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from sctrnn_ros.data.formats.bag_folder import claim_next
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.files import write_atomically

BAGS, MODEL, RESULT, REPORT = "bags", "model.safetensors", "result.json", "report.html"
ROBOT = "robot.yaml"
FILES = (MODEL, RESULT, REPORT, ROBOT, "robot.camera.yaml", "robot.camera.png")
"""What a demo may write beside its bags. Only the camera's writes the last three."""
RECEIPT = ".sctrnn_demo.json"
"""The SHA-256 of each file that the demo wrote. A file that has changed since is the user's."""


def prepare(out: Path, names: Iterable[str] = (MODEL, RESULT, REPORT)) -> None:
    """Make the folder, or refuse it if the demo would have to overwrite a file of the user's."""
    own = _own_files(out)
    for path in (out / name for name in names):
        if path.exists() and path not in own:
            raise SctrnnError(
                f"{path} is not as a demo left it, and would be replaced. "
                "Move it, or choose another --out."
            )
    (out / BAGS).mkdir(parents=True, exist_ok=True)


def publish(draft: Path, out: Path) -> None:
    """Replace the last run's files in `out` with those of the finished run in `draft`."""
    names = [name for name in FILES if (draft / name).exists()]
    prepare(out, names)
    for path in _own_files(out):
        path.unlink()
        if path.parent != out and not any(path.parent.iterdir()):
            path.parent.rmdir()
    places = {draft / name: out / name for name in names}
    for bag in sorted((draft / BAGS).iterdir()):
        folder = claim_next(out / BAGS)
        places |= {file: folder / file.name for file in bag.iterdir()}
    receipt = {str(place.relative_to(out)): _digest(file) for file, place in places.items()}
    write_atomically(out / RECEIPT, json.dumps(receipt, indent=1).encode())
    for file, place in places.items():
        shutil.move(file, place)


def _own_files(out: Path) -> list[Path]:
    try:
        receipt = dict(json.loads((out / RECEIPT).read_bytes()))
    except (FileNotFoundError, TypeError, ValueError):
        return []
    found = [*(out / name for name in FILES), *(out / BAGS).glob("*/*")]
    listed = {path: receipt.get(str(path.relative_to(out))) for path in found if path.is_file()}
    return [path for path, digest in listed.items() if digest and digest == _digest(path)]


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
