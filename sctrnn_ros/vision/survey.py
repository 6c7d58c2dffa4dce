"""Gathering the poses of a calibration: which to keep, which are needed, and when to refuse."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.vision.board import Board, BoardView
from sctrnn_ros.vision.hand_eye import Fit, fit_camera
from sctrnn_ros.vision.lens import Lens, angle_between


class Survey:
    """Views of the board, each with the pose in which the hand rested.

    Args:
        board: The board.
        poses: How many are needed at least. At three times as many it gives up.
        tolerance: The largest expected error that is accepted, in metres. The arm and the camera
            may disagree by twice that.

    Attributes:
        lens: The camera's, if a CameraInfo gives it.
        views: Those that were kept.
    """

    def __init__(self, board: Board, *, poses: int = 15, tolerance: float = 0.005) -> None:
        self._board, self._poses, self._tolerance = board, poses, tolerance
        self.lens: Lens | None = None
        self.views: list[BoardView] = []
        self._hands: list[np.ndarray] = []
        self._images: list[np.ndarray] = []
        self._doubt = ""

    def is_new(self, hand: np.ndarray) -> bool:
        """Return whether a pose (4, 4) is 3 cm or 10 degrees from each that was kept."""
        for other in self._hands:
            is_near = np.linalg.norm(hand[:3, 3] - other[:3, 3]) < 0.03
            if is_near and angle_between(hand, other) < np.radians(10):
                return False
        return True

    def add(self, grey: np.ndarray, view: BoardView, hand: np.ndarray) -> None:
        """Keep a pose, with its image and the board in that."""
        if self._images and grey.shape != self._images[0].shape:
            raise SctrnnError("the images have changed their size. Calibrate again, at one size.")
        self.views.append(view)
        self._hands.append(hand)
        self._images.append(grey)

    def needs(self) -> list[str]:
        """Return what the user has still to show."""
        needs = []
        if (missing := self._poses - len(self.views)) > 0:
            needs.append(f"{missing} more pose{'s' * (missing > 1)}")
        if not self.views:
            return needs
        turns = Rotation.from_matrix(np.array(self._hands)[:, :3, :3])
        deviations = (turns.mean().inv() * turns).as_rotvec(degrees=True)
        variances = np.linalg.eigvalsh(deviations.T @ deviations / len(deviations))
        if variances[1] < 7**2:
            axes = "another axis" if variances[2] >= 7**2 else "two axes"
            needs.append(f"the hand tilted by 20 degrees or more about {axes}")
        if not self.lens:
            size = self._images[0].shape[::-1]
            shares = np.concatenate([view.pixels for view in self.views]) / size
            gaps = np.r_[shares.min(axis=0), 1 - shares.max(axis=0)]
            edges = np.array(["left", "top", "right", "bottom"])[gaps > 0.2]
            if len(edges):
                needs.append(f"the board at the {' and the '.join(edges)} of the image")
        return needs or ([self._doubt] if self._doubt else [])

    def solve(self) -> Fit | None:
        """Return a good calibration, or None while more poses could give one. Else refuse."""
        self._doubt = ""
        if not self.needs():
            fit = self._fit()
            if fit.error <= self._tolerance:
                return fit
            self._doubt = (
                "more poses, nearer, farther and more tilted, as the error would still be "
                f"{1000 * fit.error:.1f} mm"
            )
        if len(self.views) >= 3 * self._poses:
            raise SctrnnError(
                f"{len(self.views)} poses do not fix the camera. It needs {self.needs()[0]}."
            )
        return None

    def background(self) -> np.ndarray:
        """Return the median of the images, which lacks whatever moved through them."""
        return np.median(self._images, axis=0).astype(np.uint8)

    def _fit(self) -> Fit:
        height, width = self._images[0].shape
        cure = (
            "See that neither board nor camera can slip, that the board is flat, and that the "
            "URDF and the joints' zeros are right. Then calibrate again."
        )
        try:
            fit = fit_camera(
                self.views, np.array(self._hands), size=(width, height), lens=self.lens
            )
        except (cv2.error, ValueError, IndexError):
            raise SctrnnError(f"no camera explains these views. {cure}") from None
        if abs(fit.scale - 1) > max(0.015, 4 * fit.scale_error):
            raise SctrnnError(
                f"the board's squares seem to be {1000 * fit.scale * self._board.square:.1f} mm, "
                f"not {1000 * self._board.square:g}. Print the sheet at 100 %, markers and all, or "
                "give their size with --square."
            )
        if not fit.mismatch <= 2 * self._tolerance:
            raise SctrnnError(
                f"the arm and the camera disagree by {1000 * fit.mismatch:.1f} mm. {cure}"
            )
        return fit
