"""All that is done with one image: find each object, and see that the camera has not moved."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from sctrnn_ros.robot.sensor import Sensor
from sctrnn_ros.vision.board import BoardView
from sctrnn_ros.vision.following import CoverWatch, PoseChooser
from sctrnn_ros.vision.image import GREEN, YELLOW
from sctrnn_ros.vision.landmarks import Landmarks
from sctrnn_ros.vision.lens import Lens
from sctrnn_ros.vision.markers import MarkerFinder
from sctrnn_ros.vision.patches import PatchFinder, colour_planes


@dataclass
class Detections:
    """What one image shows, by the objects' names.

    Attributes:
        poses: Each one's pose (4, 4) in the camera's frame.
        outlines: The outline (N, 2) of everything that could be it. If there are several, it has
            no pose.
    """

    poses: dict[str, np.ndarray] = field(default_factory=dict)
    outlines: dict[str, list[np.ndarray]] = field(default_factory=dict)


class Detector:
    """Finds the markers and the colours of a robot file in one image after another.

    Args:
        sensors: The entries to look for.
        reference: The view, in grey, when the camera was calibrated.
        check_period: Seconds between comparisons with that view.
        tolerance: The share of its width by which the view may have moved.

    Attributes:
        has_moved: Whether the last comparison that showed anything found the camera moved.
    """

    def __init__(
        self,
        sensors: Mapping[str, Sensor],
        *,
        reference: np.ndarray | None = None,
        check_period: float = 1.0,
        tolerance: float = 0.003,
    ) -> None:
        self._markers = {name: each for name, each in sensors.items() if each.marker is not None}
        self._choosers = {name: PoseChooser() for name in self._markers}
        self._watches = {name: CoverWatch() for name in self._markers}
        numbers: dict[str, set[int]] = {}
        self._patches: dict[str, PatchFinder] = {}
        for name, sensor in sensors.items():
            if sensor.marker is not None:
                numbers.setdefault(sensor.family, set()).add(sensor.marker)
            elif sensor.colour is not None:
                self._patches[name] = PatchFinder(sensor.colour, sensor.height)
        self._finders = {family: MarkerFinder(family, each) for family, each in numbers.items()}
        self._landmarks = None if reference is None else Landmarks(reference)
        self._check_period, self._tolerance = check_period, tolerance
        self._checked_at = -math.inf
        self.has_moved = False

    def look(
        self, rgb: np.ndarray, *, stamp: float, lens: Lens | None, camera: np.ndarray | None
    ) -> Detections:
        """Return what an image shows.

        Args:
            rgb: The image, shape (height, width, 3).
            stamp: When it was taken, in seconds.
            lens: The camera's. Without it there are outlines, but no poses.
            camera: Its pose (4, 4) in the root frame. Without it, colours have no poses.
        """
        grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        if self._landmarks and abs(stamp - self._checked_at) >= self._check_period:
            self._checked_at = stamp
            if (shift := self._landmarks.shift(grey)) is not None:
                self.has_moved = shift > self._tolerance
        seen = Detections()
        found = {family: finder.find(grey) for family, finder in self._finders.items()}
        for name, sensor in self._markers.items():
            matches = found[sensor.family].get(sensor.marker or 0, [])
            seen.outlines[name] = [each.corners for each in matches]
            if lens and len(matches) == 1 and self._watches[name].is_clear(matches[0]):
                fits = matches[0].poses(lens, sensor.size)
                if fits:
                    seen.poses[name] = self._choosers[name].choose(fits, camera)
        if self._patches:
            self._look_for_colours(rgb, seen, lens, camera)
        return seen

    def _look_for_colours(
        self, rgb: np.ndarray, seen: Detections, lens: Lens | None, camera: np.ndarray | None
    ) -> None:
        planes, size = colour_planes(rgb), (rgb.shape[1], rgb.shape[0])
        for name, finder in self._patches.items():
            outlines = seen.outlines[name] = finder.find(planes, size)
            if lens and camera is not None and len(outlines) == 1:
                place = finder.locate(outlines[0], lens, camera)
                if place is not None:
                    pose = np.eye(4)
                    pose[:3, 3] = place
                    seen.poses[name] = np.linalg.solve(camera, pose)


def draw(rgb: np.ndarray, seen: Detections, caption: str = "") -> np.ndarray:
    """Return a copy with each object named and outlined: in green, or in yellow with no pose."""
    marked = rgb.copy()
    scale = rgb.shape[1] / 640
    for name, outlines in seen.outlines.items():
        colour, label = YELLOW, f"{name}?"
        if name in seen.poses:
            colour, label = GREEN, f"{name} {np.linalg.norm(seen.poses[name][:3, 3]):.2f} m"
        for outline in outlines:
            points = np.round(outline).astype(np.int32)
            cv2.polylines(marked, [points], True, colour, math.ceil(scale))
            place = (points[:, 0].min(), points[:, 1].min() - 10 * scale)
            _write(marked, label, place, colour)
    _write(marked, caption, (8 * scale, rgb.shape[0] - 10 * scale), YELLOW)
    return marked


def draw_board(
    rgb: np.ndarray, view: BoardView | None, kept: Sequence[BoardView], caption: str
) -> np.ndarray:
    """Return a copy with the board's corners in green, and those of earlier poses in yellow."""
    marked = draw(rgb, Detections(), caption)
    for views, colour, radius in ((kept, YELLOW, 1), ([view] if view else [], GREEN, 3)):
        for each in views:
            for pixel in np.round(each.pixels).astype(int).tolist():
                cv2.circle(marked, pixel, radius, colour, -1, cv2.LINE_AA)
    return marked


def _write(rgb: np.ndarray, text: str, place: tuple[float, float], colour: tuple) -> None:
    """Write on a dark ground, which shows on any table."""
    if not text:
        return
    font, scale = cv2.FONT_HERSHEY_SIMPLEX, 0.45 * rgb.shape[1] / 640
    (width, height), below = cv2.getTextSize(text, font, scale, 1)
    x = max(min(round(place[0]), rgb.shape[1] - width - 2), 2)
    y = max(round(place[1]), height + 2)
    cv2.rectangle(rgb, (x - 2, y - height - 2), (x + width + 2, y + below), (30, 30, 30), -1)
    cv2.putText(rgb, text, (x, y), font, scale, colour, 1, cv2.LINE_AA)
