"""The pixels of a sensor_msgs/Image as an RGB array, and their colours, with no OpenCV."""

import math

import numpy as np

from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.robot.sensor import hue_range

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


def has_colour(planes: np.ndarray, colour: str | float) -> np.ndarray:
    """Mark the pixels whose hue is within the colour's range, and whose saturation is over 0.5.

    At the ends of the range it must be 0.67. These are ratios, which dim light leaves alone. The
    hue keeps out wood and skin, which warm light makes as saturated as a red ball.

    Args:
        planes: Red, green and blue from 0 to 255, as floats of shape (3, height, width).
        colour: A colour's name, or a hue in degrees.
    """
    hue, reach = map(math.radians, hue_range(colour))
    primaries = np.radians([0, 120, 240]) - hue
    axes = np.array([np.cos(primaries), np.sin(primaries)], planes.dtype)
    along, across = np.tensordot(axes, planes, 1)
    offset = np.abs(across) / np.maximum(math.tan(reach) * along, 1e-3)  # 1 at the range's ends.
    value = planes.max(axis=0)
    chroma = (value - planes.min(axis=0)) * (1 - offset / 4)
    return (along > 0) & (offset < 1) & (chroma > np.maximum(value / 2, 12))
