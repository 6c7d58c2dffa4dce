"""Which pixels have a colour. It is judged by ratios, which dim light leaves alone."""

import math

import numpy as np

from sctrnn_ros.robot.sensor import hue_range


def has_colour(planes: np.ndarray, colour: str | float) -> np.ndarray:
    """Mark the pixels whose hue is within the colour's range, and whose saturation is over 0.5.

    At the ends of the range it must be 0.67. The hue keeps out wood and skin, which warm light
    makes as saturated as a red ball.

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
