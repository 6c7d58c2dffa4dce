"""Finding spheres of one colour in an image.

Each patch of that colour gets a circle fitted to its outline, because the centroid of a
half-covered sphere is not the sphere's centre, and because the fit tells it from other things.
"""

from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull

from sctrnn_ros.vision.image import GREEN, WHITE, YELLOW, has_colour

WORKING_WIDTH = 160
"""Wider images are averaged down to about this many pixels."""

MIN_AREA = 12
MAX_PATCHES = 6
_CORNERS = 10


class Circle(NamedTuple):
    """A circle in pixels from the image's top left corner.

    `rim` is the fraction of its circumference along which the patch really ends.
    """

    x: float
    y: float
    radius: float
    rim: float


def find_circles(rgb: np.ndarray, colour: str | float = "red") -> list[Circle]:
    """Return the patches that could be a sphere, whole or partly covered, largest first."""
    shrink = max(1, rgb.shape[1] // WORKING_WIDTH)
    labels, _ = ndimage.label(has_colour(_average(rgb, shrink), colour))
    areas = np.bincount(labels.ravel())[1:]
    boxes = ndimage.find_objects(labels)
    circles = []
    for index in np.argsort(-areas)[:MAX_PATCHES]:
        if areas[index] < MIN_AREA:
            break
        rows, columns = boxes[index]
        circle = _fit(_outline(labels[rows, columns] == index + 1))
        if circle:
            x, y = columns.start + circle.x, rows.start + circle.y
            circles.append(Circle(shrink * x, shrink * y, shrink * circle.radius, circle.rim))
    return circles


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


def _average(rgb: np.ndarray, shrink: int) -> np.ndarray:
    """Return colour planes (3, height, width), shrunk and then blurred against sensor noise."""
    height, width = rgb.shape[0] // shrink, rgb.shape[1] // shrink
    planes = np.zeros((3, height, width), np.float32)
    for row, column in np.ndindex(shrink, shrink):
        planes += rgb[row::shrink, column::shrink][:height, :width].transpose(2, 0, 1)
    return ndimage.uniform_filter(planes, (1, 3, 3)) / shrink**2


def _outline(patch: np.ndarray) -> np.ndarray:
    """Return the midpoints (x, y) of the pixel edges around a patch, shape (points, 2)."""
    padded = np.pad(ndimage.binary_fill_holes(patch), 1)
    upright = np.argwhere(padded[:, 1:] != padded[:, :-1]) - np.array([0.5, 0.0])
    level = np.argwhere(padded[1:] != padded[:-1]) - np.array([0.0, 0.5])
    return np.concatenate([upright, level])[:, ::-1]


def _fit(outline: np.ndarray) -> Circle | None:
    """Return the circle that encloses an outline and follows most of it, if there is one.

    Whatever covers a sphere takes bites out of it, so the corners of the outline's convex hull
    still lie on the rim. Triples of them propose circles, and the whole outline votes.
    """
    hull = outline[ConvexHull(outline).vertices]
    corners = hull[np.unique(np.linspace(0, len(hull) - 1, _CORNERS).astype(int))]
    centres, radii = _circles_through(corners[list(combinations(range(len(corners)), 3))])
    beyond = np.linalg.norm(outline - centres[:, None], axis=2) - radii[:, None]
    tolerance = max(0.7, 0.03 * np.ptp(outline, axis=0).max())
    on_rim, outside = np.abs(beyond) <= tolerance, beyond > tolerance
    best = np.argmax(on_rim.sum(axis=1) - 2 * outside.sum(axis=1))
    if outside[best].mean() > 0.1:
        return None
    rim = outline[on_rim[best]]
    (centre,), (radius,) = _circles_through(rim[None])
    # An outline has 8 r pixel edges for each full turn of a circle of radius r.
    return Circle(float(centre[0]), float(centre[1]), float(radius), min(1, len(rim) / 8 / radius))


def _circles_through(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Solve |p|^2 = 2 c.p + k by least squares for each set of points (sets, points, 2).

    Returns the centres c (sets, 2) and the radii sqrt(k + |c|^2).
    """
    design = np.concatenate([2 * points, np.ones_like(points[..., :1])], axis=2)
    squares = (points**2).sum(axis=2, keepdims=True)
    solution = np.linalg.solve(
        design.swapaxes(1, 2) @ design + 1e-9 * np.eye(3), design.swapaxes(1, 2) @ squares
    )[..., 0]
    centres = solution[:, :2]
    return centres, np.sqrt(solution[:, 2] + (centres**2).sum(axis=1))
