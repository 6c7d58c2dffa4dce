"""Noticing that a camera has moved, from the corners that its view had when it was calibrated."""

import cv2
import numpy as np


class Landmarks:
    """Matches ORB features between a reference picture and later images.

    Args:
        reference: The view in grey, without whatever moved through it.
        least: How many features must agree.
        spread: The share of the image that they must span. A book that is moved spans less.
    """

    def __init__(self, reference: np.ndarray, *, least: int = 15, spread: float = 0.15) -> None:
        self._least, self._spread = least, spread
        self._orb = cv2.ORB.create(nfeatures=600, nlevels=1, edgeThreshold=19, fastThreshold=12)
        self._matcher = cv2.BFMatcher(cv2.NORM_HAMMING)
        self._points, self._descriptors = self._features(reference)

    @property
    def suffice(self) -> bool:
        """Whether the reference shows enough for a move to be noticed."""
        return len(self._points) >= 2 * self._least and self._span(self._points) >= self._spread

    def shift(self, grey: np.ndarray) -> float | None:
        """Return by what share of its width the view has moved, or None if nothing shows it."""
        points, descriptors = self._features(grey)
        if min(len(points), len(self._points)) < self._least:
            return None
        pairs = []
        for best, second in self._matcher.knnMatch(self._descriptors, descriptors, k=2):
            if best.distance < 0.8 * second.distance:
                pairs.append((self._points[best.queryIdx], points[best.trainIdx]))
        if len(pairs) < self._least:
            return None
        before, now = np.array(pairs).swapaxes(0, 1)
        stayed = np.linalg.norm(now - before, axis=1) < 1.2
        if stayed.sum() >= max(self._least, len(pairs) / 3):
            return 0.0
        warp, agree = cv2.findHomography(before, now, cv2.RANSAC, 2.0)
        if warp is None or agree.sum() < self._least:
            return None
        before = before[agree.ravel() > 0]
        if self._span(before) < self._spread:
            return None
        moves = cv2.perspectiveTransform(before[None], warp)[0] - before
        return float(np.linalg.norm(moves, axis=1).mean()) / 640

    def _features(self, grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the corners (N, 2) of an image at a width of 640 pixels, and their descriptors."""
        size = (640, round(640 * grey.shape[0] / grey.shape[1]))
        self._area = size[0] * size[1]
        small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
        keypoints, descriptors = self._orb.detectAndCompute(small, None)
        return np.array([each.pt for each in keypoints], np.float32), descriptors

    def _span(self, points: np.ndarray) -> float:
        return cv2.contourArea(cv2.convexHull(points)) / self._area
