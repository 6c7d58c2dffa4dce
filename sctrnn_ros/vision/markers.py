"""Finding printed markers, to a small fraction of a pixel.

OpenCV finds a marker's corners to about a pixel, and blur draws them inwards. For a marker that is
25 pixels wide, a pixel is 4 % of its distance. So the marker's whole pattern is then aligned with
the image, by the inverse compositional Lucas-Kanade method.
"""

import math
from collections.abc import Collection
from functools import cache, lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from sctrnn_ros.robot.sensor import FAMILIES
from sctrnn_ros.vision.lens import Lens
from sctrnn_ros.vision.sphere import Circle

CELL = 6
"""Samples along each cell of a marker's template."""


@cache
def dictionary(family: str) -> cv2.aruco.Dictionary:
    """Return OpenCV's dictionary of a family of `FAMILIES`."""
    name = family.upper()
    if family.startswith("tag"):
        name = f"APRILTAG_{name[3:]}"
    elif family[0].isdecimal():
        name = f"{name}_{FAMILIES[family]}"
    return cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, f"DICT_{name}"))


def pattern(family: str, number: int) -> np.ndarray:
    """Return a marker's cells, 0 for black and 1 for white, with a white margin of one cell."""
    cells = dictionary(family).markerSize + 2
    black = cv2.aruco.generateImageMarker(dictionary(family), number, cells)
    return np.pad(black // 255, 1, constant_values=1)


def corner_points(size: float) -> np.ndarray:
    """Return a marker's corners (4, 3), clockwise from the top left. Its z points at the viewer."""
    return size / 2 * np.array([[-1.0, 1, 0], [1, 1, 0], [1, -1, 0], [-1, -1, 0]])


class Match(NamedTuple):
    """A marker's corners (4, 2) in an image, as in `corner_points`, and its worst cell's misfit."""

    corners: np.ndarray
    misfit: float

    def poses(self, lens: Lens, size: float) -> list[tuple[np.ndarray, float]]:
        """Return `Lens.flat_poses` for a marker with this side, in metres.

        It goes by points all over the marker, as the corners alone miss how the lens bends it.
        """
        steps = size * np.linspace(-0.45, 0.45, 4)
        grid = np.array([(x, y) for x in steps for y in steps])
        square = corner_points(size)[:, :2].astype(np.float32)
        warp = cv2.getPerspectiveTransform(square, self.corners.astype(np.float32))
        pixels = cv2.perspectiveTransform(grid[None], warp)[0]
        return lens.flat_poses(np.column_stack([grid, np.zeros(len(grid))]), pixels)


class MarkerFinder:
    """Looks for some markers of one family.

    OpenCV proposes the outlines. Its own reading of their bits fails on a quarter of small markers,
    so each outline is instead compared with the few patterns that matter.

    Args:
        family: One of `FAMILIES`.
        numbers: The markers that matter.
        misfit: If any cell differs from its pattern by more than this share of the contrast, the
            marker is partly hidden.
    """

    def __init__(self, family: str, numbers: Collection[int], *, misfit: float = 0.2) -> None:
        self._family, self._numbers, self._misfit = family, list(numbers), misfit
        parameters = cv2.aruco.DetectorParameters()
        parameters.adaptiveThreshWinSizeMin = parameters.adaptiveThreshWinSizeMax = 13
        parameters.minMarkerDistanceRate = 0.03  # Or a narrow white margin hides what it is round.
        self._detector = cv2.aruco.ArucoDetector(dictionary(family), parameters)
        turned = [np.rot90(pattern(family, x)[1:-1, 1:-1], -k) for x in numbers for k in range(4)]
        self._cells = len(turned[0])
        self._patterns = _standardise(np.reshape(turned, (len(turned), -1)))

    def find(self, grey: np.ndarray) -> dict[int, list[Match]]:
        """Return every whole copy of each marker in a grey image."""
        read, _, unread = self._detector.detectMarkers(grey)
        outlines = [each.reshape(4, 2) for each in (*read, *unread)]
        if not outlines:
            return {}
        cells = _standardise(np.array([self._read_cells(grey, each) for each in outlines]))
        likeness = cells @ self._patterns.T
        found: dict[int, list[Match]] = {}
        for index in np.argsort(-likeness.max(axis=1)):
            if likeness[index].max() < 0.7:
                break
            which, quarters = divmod(int(likeness[index].argmax()), 4)
            number, outline = self._numbers[which], np.roll(outlines[index], -quarters, axis=0)
            middle = outline.mean(axis=0).tolist()
            copies = (each.corners.astype(np.float32) for each in found.get(number, ()))
            if not any(cv2.pointPolygonTest(each, middle, False) > 0 for each in copies):
                corners, misfit = align(grey, outline, self._family, number)
                if misfit <= self._misfit and self._has_bits(grey, corners, 4 * which):
                    found.setdefault(number, []).append(Match(corners, misfit))
        return found

    def circles(
        self, rgb: np.ndarray, *, size: float, focal: float, diameter: float
    ) -> list[Circle]:
        """Return each marker as the circle that a sphere in its place would show, for a `Gaze`.

        Args:
            rgb: The image of a camera with no distortion.
            size: The markers' side, in metres.
            focal: The camera's focal length, in pixels.
            diameter: The sphere's, in metres.
        """
        height, width, _ = rgb.shape
        centre = ((width - 1) / 2, (height - 1) / 2)
        lens = Lens(size=(width, height), focal=(focal, focal), centre=centre)
        circles = []
        for copies in self.find(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)).values():
            for match in copies:
                for pose, _ in match.poses(lens, size)[:1]:
                    x, y, radius = focal * np.array([*pose[:2, 3], diameter / 2]) / pose[2, 3]
                    circles.append(Circle(width / 2 + x, height / 2 + y, radius, rim=1.0))
        return circles

    def _has_bits(self, grey: np.ndarray, corners: np.ndarray, row: int) -> bool:
        """Return whether each white cell of a pattern is clearly brighter than each black one."""
        cells = self._read_cells(grey, corners.astype(np.float32)).astype(float)
        white, black = cells[self._patterns[row] > 0], cells[self._patterns[row] < 0]
        return bool(white.min() - black.max() > 0.2 * (white.mean() - black.mean()))

    def _read_cells(self, grey: np.ndarray, outline: np.ndarray) -> np.ndarray:
        """Return the brightness in the middle of each cell."""
        low, high = -0.5, self._cells - 0.5
        square = np.array([[low, low], [high, low], [high, high], [low, high]], np.float32)
        warp = cv2.getPerspectiveTransform(outline, square)
        return cv2.warpPerspective(grey, warp, (self._cells, self._cells)).ravel()


def _standardise(rows: np.ndarray) -> np.ndarray:
    """Return rows whose products are correlations."""
    centred = rows - rows.mean(axis=1, keepdims=True)
    return centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9)


def align(
    grey: np.ndarray, corners: np.ndarray, family: str, number: int
) -> tuple[np.ndarray, float]:
    """Return the corners at which a marker's pattern fits an image best, and the misfit there.

    The fit has up to three stages: a coarse one, a fine one, and if some part still fits badly,
    one that gives such parts less weight. That keeps a finger at the edge from bending it.
    """
    cells = dictionary(family).markerSize + 2
    if np.linalg.norm(corners - corners[[1, 2, 3, 0]], axis=1).min() < 1.5 * cells:
        return corners, np.inf  # Its cells run into each other.
    pixels_per_sample = np.sqrt(cv2.contourArea(corners)) / (cells * CELL)
    smoothing = max(0.7, pixels_per_sample)  # It adds to the blur of the optics, about 0.8 pixels.
    blur = round(4 * np.hypot(0.8, smoothing) / pixels_per_sample) / 4
    basis, coarse, fine = _template(family, number, blur)
    fit = _Fit(grey, corners, basis, smoothing=smoothing)
    if not (fit.settle(coarse, 0.02) and fit.settle(fine, 0.001)):
        return corners, np.inf
    misfit = np.abs(fit.residuals(CELL)).max()
    for _ in range(4 if 0.06 < misfit < 0.5 else 0):
        trust = 1 / (1 + (fit.residuals(CELL // 2).reshape(-1, 1) / 0.025) ** 2) ** 2
        weighted = (trust * basis).T.astype(float)
        fit.settle(np.linalg.inv(weighted @ basis) @ weighted, 0.001)
    return fit.corners(), float(misfit)


class _Fit:
    """A homography from the square between -1 and 1 to a marker in an image, being improved."""

    def __init__(
        self, grey: np.ndarray, corners: np.ndarray, basis: np.ndarray, *, smoothing: float
    ) -> None:
        self._basis, self._side = basis, math.isqrt(len(basis))
        left, top, width, height = cv2.boundingRect(corners)
        self._origin = x, y = np.maximum([left - width // 4, top - height // 4], 0)
        patch = grey[y : top + height * 5 // 4 + 1, x : left + width * 5 // 4 + 1]
        light = (patch / np.float32(255)) ** 2.2  # Blur acts on light, before the gamma curve.
        self._patch = cv2.GaussianBlur(light, (0, 0), smoothing)
        self._square = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]], np.float32)
        inside = (corners - self._origin).astype(np.float32)
        self._warp = cv2.getPerspectiveTransform(self._square, inside)

    def settle(self, solver: np.ndarray, tolerance: float) -> bool:
        """Take steps with an inverse of the basis, and return whether they became that small."""
        side, spread = self._side, self._basis[:, 8].var()
        from_samples = np.array([[2, 0, 1 - side], [0, 2, 1 - side], [0, 0, side - CELL]], float)
        for _ in range(8):
            samples = cv2.warpPerspective(
                self._patch,
                self._warp @ from_samples,
                (side, side),
                flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                borderMode=cv2.BORDER_REPLICATE,
            ).ravel()
            weights = solver @ samples
            contrast = max(weights[8], np.sqrt(samples.var() / spread), 1e-6)
            step = np.append(weights[:8] / contrast, 0).reshape(3, 3)
            self._warp = self._warp @ np.linalg.inv(np.eye(3) + step)
            if is_settled := bool(np.abs(step).max() < tolerance):
                break
        fitted = self._basis[:, : len(weights)] @ weights
        self._residuals = (samples - fitted).reshape(side, side) / contrast
        return is_settled

    def residuals(self, window: int) -> np.ndarray:
        """Return what the fit leaves, as a share of the contrast, averaged over some samples."""
        return cv2.blur(self._residuals, (window, window), borderType=cv2.BORDER_CONSTANT)

    def corners(self) -> np.ndarray:
        """Return the marker's corners in the image, shape (4, 2)."""
        square = self._square[None].astype(float)
        return cv2.perspectiveTransform(square, self._warp)[0] + self._origin


@lru_cache(maxsize=256)
def _template(family: str, number: int, blur: float) -> list[np.ndarray]:
    """Return the images of which a view of the marker is a sum, as columns, and two inverses.

    The first eight are the changes that a homography makes, and the ninth is the pattern. The
    others take up what must not move the corners: uneven light, more or less blur, and white
    that bleeds into black. The first inverse leaves out those of the optics, and converges from
    farther off.
    """
    sharp = np.kron(pattern(family, number) - 0.5, np.ones((CELL, CELL)))
    smooth = cv2.GaussianBlur(sharp, (0, 0), blur, borderType=cv2.BORDER_REPLICATE)
    half = len(sharp) / 2 - CELL
    y, x = (np.indices(sharp.shape) - (len(sharp) - 1) / 2) / half
    down, across = np.gradient(smooth, 1 / half)
    outward = across * x + down * y
    moves = [across * x, across * y, across, down * x, down * y, down, -outward * x, -outward * y]
    light = [smooth, smooth * x, smooth * y, np.ones_like(x), x, y]
    light += [(smooth + 0.5) * curve for curve in (x * x, x * y, y * y)]  # A shadow's edge.
    optics = [*np.gradient(across), np.gradient(down, axis=0), smooth**2, np.hypot(across, down)]
    inside = slice(CELL // 2, -CELL // 2)
    basis = np.column_stack([each[inside, inside].ravel() for each in moves + light + optics])
    inverses = np.linalg.pinv(basis[:, : -len(optics)]), np.linalg.pinv(basis)
    return [each.astype(np.float32) for each in (basis, *inverses)]
