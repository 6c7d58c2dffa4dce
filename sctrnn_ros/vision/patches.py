"""Finding a thing of one colour that lies on a table."""

import cv2
import numpy as np

from sctrnn_ros.vision.image import has_colour
from sctrnn_ros.vision.lens import Lens


def colour_planes(rgb: np.ndarray, *, width: int = 320) -> np.ndarray:
    """Return an image averaged down to about `width` pixels, shape (3, height, width)."""
    scale = 1 / max(rgb.shape[1] // width, 1)
    small = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return np.array(cv2.split(cv2.blur(small, (3, 3))), np.float32)


class PatchFinder:
    """Follows the one patch of a colour. Its middle is where its ray meets a level plane.

    Args:
        colour: A colour's name, or a hue in degrees.
        height: That plane's z in the root frame, in metres.
        whole: A patch that has shrunk to less than this share where it lay is partly hidden,
            and its middle is no longer the thing's.
    """

    def __init__(self, colour: str | float, height: float, *, whole: float = 0.8) -> None:
        self._colour, self._height, self._whole = colour, height, whole
        self._place, self._area = np.zeros(3), 0.0

    def find(self, planes: np.ndarray, size: tuple[int, int]) -> list[np.ndarray]:
        """Return the outline (N, 2) of the largest patch, and of any that rivals it.

        Args:
            planes: What `colour_planes` gives.
            size: The width and height of the image, in whose pixels the outlines are.
        """
        mask = has_colour(planes, self._colour).view(np.uint8)
        contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        areas = [cv2.contourArea(contour) for contour in contours]
        least = max(max(areas, default=0) / 2, 12)
        scale = np.divide(size, mask.shape[::-1])
        outlines = []
        for contour, area in zip(contours, areas, strict=True):
            points = contour.reshape(-1, 2)
            is_inside = points.min() > 0 and (points.max(axis=0) + 1 < mask.shape[::-1]).all()
            if area >= least and is_inside:
                outlines.append((points + 0.5) * scale - 0.5)
        return outlines

    def locate(self, outline: np.ndarray, lens: Lens, camera: np.ndarray) -> np.ndarray | None:
        """Return a patch's middle in the root frame, or None if it is partly hidden.

        Args:
            outline: One of those that `find` gives.
            lens: The camera's.
            camera: Its pose (4, 4) in the root frame.
        """
        rays = lens.rays(outline) @ camera[:3, :3].T
        drop = self._height - camera[2, 3]
        if (rays[:, 2] * drop <= 0).any():
            return None
        shadow = camera[:2, 3] + rays[:, :2] * drop / rays[:, 2:]
        moments = cv2.moments((1000 * shadow).astype(np.float32))
        area = moments["m00"] / 1e6
        place = np.array([moments["m10"], moments["m01"], 0]) / moments["m00"] / 1000
        place[2] = self._height
        is_where_it_lay = np.linalg.norm(place - self._place) < 0.7 * np.sqrt(self._area)
        if is_where_it_lay and area < self._whole * self._area:
            return None
        if not is_where_it_lay or area > self._area:
            self._place, self._area = place, area
        return place
