"""The pixels of a sensor_msgs/Image as an RGB array, and the tracker's marks on them."""

from collections.abc import Iterable

import numpy as np

from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.vision.sphere import Circle

_LAYOUTS = {"rgb8": "rgb", "bgr8": "bgr", "rgba8": "rgba", "bgra8": "bgra"}
GREEN, YELLOW, WHITE = (0, 255, 0), (255, 255, 0), (255, 255, 255)


def to_rgb(data: bytes, *, encoding: str, width: int, height: int, step: int) -> np.ndarray:
    """Return uint8 pixels of shape (height, width, 3). `step` is a row's length in bytes."""
    if encoding not in _LAYOUTS:
        raise UnknownNameError("image encoding", encoding, _LAYOUTS)
    layout = _LAYOUTS[encoding]
    row = width * len(layout)
    if not 0 < row <= step or not 0 < height * step <= len(data):
        raise SctrnnError(
            f"a {width}x{height} {encoding} image came with {len(data)} bytes in rows of {step}. "
            "Check the camera's driver."
        )
    rows = np.frombuffer(data, np.uint8, height * step).reshape(height, step)
    return rows[:, :row].reshape(height, width, -1)[..., [layout.index(c) for c in "rgb"]]


def annotate(rgb: np.ndarray, circles: Iterable[Circle], sphere: Circle | None) -> np.ndarray:
    """Return a copy with the sphere ringed in green, others in yellow, and a cross."""
    height, width, _ = rgb.shape
    y, x = np.ogrid[:height, :width]
    marked = rgb.copy()
    for circle in circles:
        distance = np.hypot(x + 0.5 - circle.x, y + 0.5 - circle.y)
        marked[np.abs(distance - circle.radius) < 1] = GREEN if circle == sphere else YELLOW
    across, down = np.abs(x - width // 2), np.abs(y - height // 2)
    marked[(across * down == 0) & (across + down < 5)] = WHITE
    return marked
