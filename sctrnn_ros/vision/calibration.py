"""A camera's calibration, and its file. The view that it had then is a picture beside that file."""

from pathlib import Path

import cv2
import numpy as np
import yaml
from pydantic import BaseModel, field_validator

from sctrnn_ros.data.formats.yaml_file import read_yaml
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.files import write_atomically
from sctrnn_ros.outputs import FileKind, check_output
from sctrnn_ros.vision.lens import Lens


class Calibration(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """Where a camera is, and its lens.

    Attributes:
        link: The link of the URDF that it is fixed to: the root, or one of the wrist.
        pose: That of its optical frame in that link: x, y, z in metres, and a quaternion.
        lens: The lens with which that pose was found.
        error: How far off an object in view is expected to be, in metres.
    """

    link: str
    pose: tuple[float, float, float, float, float, float, float]
    lens: Lens
    error: float = 0.0

    @field_validator("pose")
    @classmethod
    def _has_a_rotation(cls, pose: tuple[float, ...]) -> tuple[float, ...]:
        if abs(np.linalg.norm(pose[3:]) - 1) > 0.01:
            raise ValueError("its last four numbers are no unit quaternion. Run sctrnn calibrate")
        return pose


def check_replaceable(path: Path) -> None:
    """Refuse a place for a calibration if writing one there would lose another kind of file."""
    check_output(path, FileKind("a calibration", rb"(?ms)(?=.*^link:)(?=.*^lens:)"))
    if not path.exists() and path.with_suffix(".png").exists():
        check_output(path.with_suffix(".png"), FileKind("a grey view", rb"(?s)\x89PNG.{21}\x00"))


def write_calibration(path: Path, calibration: Calibration, view: np.ndarray) -> None:
    """Write the file, and the grey view beside it."""
    write_atomically(path.with_suffix(".png"), cv2.imencode(".png", view)[1].tobytes())
    content = calibration.model_dump(mode="json")
    text = yaml.safe_dump(content, sort_keys=False, default_flow_style=None)
    write_atomically(path, f"# Written by sctrnn calibrate. Lengths are metres.\n{text}".encode())


def read_calibration(path: Path) -> tuple[Calibration, np.ndarray | None]:
    """Return a file's calibration, and its view unless that has been deleted."""
    calibration, picture = read_yaml(path, Calibration), path.with_suffix(".png")
    if not picture.is_file():
        return calibration, None
    content = np.fromfile(picture, np.uint8)
    view = cv2.imdecode(content, cv2.IMREAD_GRAYSCALE) if content.size else None
    if view is None or view.shape[::-1] != calibration.lens.size:
        raise SctrnnError(f"{picture} is not the camera's view. Run sctrnn calibrate again.")
    return calibration, view
