"""A pinhole camera with OpenCV's lens distortion. Its frame has x right, y down and z ahead."""

import cv2
import numpy as np
from pydantic import BaseModel, PositiveFloat, PositiveInt, field_validator


class Lens(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """What a CameraInfo says. Pixels count from the middle of the top left one.

    Attributes:
        size: The image's width and height.
        focal: The focal length along x and along y, in pixels.
        centre: The principal point.
        distortion: k1, k2, p1, p2, k3, and perhaps k4 to k6.
    """

    size: tuple[PositiveInt, PositiveInt]
    focal: tuple[PositiveFloat, PositiveFloat]
    centre: tuple[float, float]
    distortion: tuple[float, ...] = ()

    @field_validator("distortion")
    @classmethod
    def _is_opencvs(cls, given: tuple[float, ...]) -> tuple[float, ...]:
        if len(given) not in (0, 4, 5, 8):
            raise ValueError("give 4, 5 or 8 coefficients")
        return given

    @property
    def matrix(self) -> np.ndarray:
        """The camera matrix, shape (3, 3)."""
        (fx, fy), (cx, cy) = self.focal, self.centre
        return np.array([[fx, 0.0, cx], [0.0, fy, cy], [0.0, 0.0, 1.0]])

    @property
    def coefficients(self) -> np.ndarray:
        """The distortion, as OpenCV takes it."""
        return np.array(self.distortion or (0.0,) * 4)

    def project(self, points: np.ndarray) -> np.ndarray:
        """Return the pixels (N, 2) of points (N, 3) in the camera's frame."""
        still = np.zeros(3)
        pixels, _ = cv2.projectPoints(points, still, still, self.matrix, self.coefficients)
        return pixels.reshape(-1, 2)

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """Return the points (N, 3) at z = 1 that pixels (N, 2) show."""
        given = np.asarray(pixels, float).reshape(-1, 1, 2)
        flat = cv2.undistortPoints(given, self.matrix, self.coefficients).reshape(-1, 2)
        return np.column_stack([flat, np.ones(len(flat))])

    def flat_poses(self, points: np.ndarray, pixels: np.ndarray) -> list[tuple[np.ndarray, float]]:
        """Return both poses of a flat thing that fit its image, the better first.

        Args:
            points: Points of the thing in its own frame, shape (N, 3), with z = 0.
            pixels: Where the image shows them, shape (N, 2).

        Returns:
            Each pose (4, 4) in the camera's frame, with its mean squared error in pixels.
        """
        given = points, np.asarray(pixels, float), self.matrix, self.coefficients
        _, turns, shifts, _ = cv2.solvePnPGeneric(*given, flags=cv2.SOLVEPNP_IPPE)
        fits = []
        for turn, shift in zip(turns, shifts, strict=True):
            if np.isfinite(turn).all():
                pose = from_vector(np.ravel(cv2.solvePnPRefineLM(*given, turn, shift)))
                errors = self.project(points @ pose[:3, :3].T + pose[:3, 3]) - pixels
                fits.append((pose, float(np.mean(errors**2))))
        return sorted(fits, key=lambda fit: fit[1])


def from_vector(vector: np.ndarray) -> np.ndarray:
    """Return the pose (4, 4) of a rotation vector followed by a position."""
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = cv2.Rodrigues(vector[:3])[0], vector[3:]
    return pose


def angle_between(first: np.ndarray, second: np.ndarray) -> float:
    """Return the angle in radians by which two poses (4, 4) are turned against each other."""
    cosine = (np.vdot(first[:3, :3], second[:3, :3]) - 1) / 2
    return float(np.arccos(min(max(cosine, -1.0), 1.0)))
