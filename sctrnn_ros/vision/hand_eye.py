"""Finding a camera's lens and its place from views of a board, by bundle adjustment.

With the hand's pose H in the root frame, the camera sees the board at

    inv(C) H B       if it is fixed at C, and the hand holds the board at B,
    inv(C) inv(H) B  if the hand carries it at C, and the board lies at B.

OpenCV gives a first C, B and lens, which show which of the two cases it is. All are then fitted to
the corners' pixels at once. Each H may be corrected too, at a cost that is set by how well the arm
and the camera agree, because a cheap arm is less exact than its camera.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from sctrnn_ros.vision.board import BoardView
from sctrnn_ros.vision.lens import Lens, from_vector
from sctrnn_ros.vision.markers import corner_points


class Fit(NamedTuple):
    """The result. Lengths are metres.

    Attributes:
        on_hand: Whether the hand carries the camera.
        camera: Its pose (4, 4) in the hand's frame or the root's.
        lens: The one that was given, or else the one that was found.
        mismatch: How far apart the camera and the arm put the board's corners (root mean square).
        error: The same for a marker in view and the truth, as far as the fit's covariance shows.
        scale: How large the arm's motion shows the board to be, as a share of its stated size.
        scale_error: The standard deviation of that share.
    """

    on_hand: bool
    camera: np.ndarray
    lens: Lens
    mismatch: float
    error: float
    scale: float
    scale_error: float


def fit_camera(
    views: Sequence[BoardView], hands: np.ndarray, *, size: tuple[int, int], lens: Lens | None
) -> Fit:
    """Return the camera that explains the views best.

    Args:
        views: The board's corners in each image.
        hands: The hand's pose in the root frame for each, shape (views, 4, 4).
        size: The images' width and height.
        lens: The camera's, if it is known.
    """
    first_lens = lens or _first_lens(views, size)
    cases = [_Bundle(views, hands, first_lens, on_hand=each) for each in (False, True)]
    bundle = min(cases, key=lambda each: each.mismatch(first_lens, each.camera, each.board))
    return bundle.adjust(with_lens=lens is None)


def _first_lens(views: Sequence[BoardView], size: tuple[int, int]) -> Lens:
    points = [view.points.astype(np.float32) for view in views]
    pixels = [view.pixels.astype(np.float32) for view in views]
    flags = cv2.CALIB_ZERO_TANGENT_DIST | cv2.CALIB_FIX_K3
    _, matrix, distortion, _, _ = cv2.calibrateCamera(points, pixels, size, None, None, flags=flags)  # type: ignore[call-overload]
    focal, centre = matrix.diagonal()[:2], matrix[:2, 2]
    return Lens(
        size=size,
        focal=tuple(focal),
        centre=tuple(centre),
        distortion=tuple(map(float, distortion.ravel())),
    )


def _board_pose(view: BoardView, lens: Lens) -> tuple[np.ndarray, np.ndarray]:
    """Return the board's pose in the camera's frame from one view, and the errors in pixels."""
    optics = lens.matrix, lens.coefficients
    _, turn, shift = cv2.solvePnP(view.points, view.pixels, *optics)
    pose = from_vector(np.r_[turn.ravel(), shift.ravel()])
    return pose, lens.project(view.points @ pose[:3, :3].T + pose[:3, 3]) - view.pixels


class _Bundle:
    """One of the two cases. The unknowns are changes of the board's scale, C, B, lens and Hs."""

    def __init__(
        self, views: Sequence[BoardView], hands: np.ndarray, lens: Lens, *, on_hand: bool
    ) -> None:
        self._views, self._hands, self._lens, self._on_hand = views, hands, lens, on_hand
        self._owner = np.repeat(np.arange(len(views)), [len(view.points) for view in views])
        self._points = np.concatenate([view.points for view in views])
        self._pixels = np.concatenate([view.pixels for view in views])
        poses, errors = zip(*(_board_pose(view, lens) for view in views), strict=True)
        self._seen = seen = np.array(poses)
        self._pixel_noise = max(float(np.concatenate(errors).std()), 0.02)
        back = np.linalg.inv(self._carriers(hands))
        parts = [list(each) for x in (back, seen) for each in (x[:, :3, :3], x[:, :3, 3:])]
        turn, shift = cv2.calibrateHandEye(*parts, method=cv2.CALIB_HAND_EYE_PARK)  # type: ignore[call-overload]
        self.camera, self.board = np.eye(4), np.eye(4)
        if np.isfinite(turn).all() and np.linalg.det(turn) > 0:
            self.camera[:3, :3], self.camera[:3, 3] = turn, shift.ravel()
        boards = back @ self.camera @ seen
        self.board[:3, :3] = Rotation.from_matrix(boards[:, :3, :3]).mean().as_matrix()
        self.board[:3, 3] = boards[:, :3, 3].mean(axis=0)

    def mismatch(self, lens: Lens, camera: np.ndarray, board: np.ndarray) -> float:
        """Return how far apart the camera and the arm put the corners."""
        seen = np.array([_board_pose(view, lens)[0] for view in self._views])
        apart = self._corners(camera @ seen) - self._corners(self._carriers(self._hands) @ board)
        return float(np.sqrt(np.mean(np.sum(apart**2, axis=1))))

    def adjust(self, *, with_lens: bool) -> Fit:
        """Fit everything, and find the errors that are left."""
        self._lens_count = 6 * with_lens
        first_hand = 13 + self._lens_count
        unknowns = np.zeros(first_hand + 6 * len(self._views))
        carriers = self.camera @ self._seen @ np.linalg.inv(self.board)
        slips = np.linalg.solve(self._hands, self._carriers(carriers))
        turns = Rotation.from_matrix(slips[:, :3, :3]).as_rotvec()
        arm_noise = np.array([np.sqrt(np.mean(x**2)) for x in (turns, slips[:, :3, 3])]) + 1e-5
        for _ in range(3):  # The arm's noise is found by expectation-maximisation.
            spreads = np.repeat(arm_noise, 3)
            solution = least_squares(
                lambda x, spreads: self._residuals(np.r_[0, x], spreads),
                unknowns[1:],
                args=(spreads,),
                method="lm",
                x_scale="jac",
                ftol=1e-4,
            )
            unknowns[1:] = solution.x
            covariance = np.linalg.pinv(solution.jac.T @ solution.jac, 1e-15, hermitian=True)
            squares = solution.x**2 + covariance.diagonal()
            arm_noise = np.sqrt(squares[first_hand - 1 :].reshape(-1, 2, 3).mean(axis=(0, 2)))

        larger = np.r_[1e-5, unknowns[1:]]
        by_scale = (self._residuals(larger, spreads) - solution.fun) / 1e-5
        by_scale -= solution.jac @ np.linalg.lstsq(solution.jac, by_scale, rcond=None)[0]
        scale_error = 1 / np.linalg.norm(by_scale)
        camera, board, lens = self._unpack(unknowns)
        shared = slice(first_hand - 1)
        return Fit(
            on_hand=self._on_hand,
            camera=camera,
            lens=lens,
            mismatch=self.mismatch(lens, camera, board),
            error=self._expected_error(unknowns[:first_hand], covariance[shared, shared]),
            scale=float(1 - by_scale @ solution.fun * scale_error**2),
            scale_error=float(scale_error),
        )

    def _carriers(self, hands: np.ndarray) -> np.ndarray:
        """Return the pose of what carries the board, in the frame of what carries the camera."""
        return np.linalg.inv(hands) if self._on_hand else hands

    def _corners(self, boards: np.ndarray, scale: float = 1.0) -> np.ndarray:
        poses = boards[self._owner]
        return np.einsum("nij,nj->ni", poses[:, :3, :3], scale * self._points) + poses[:, :3, 3]

    def _unpack(self, unknowns: np.ndarray) -> tuple[np.ndarray, np.ndarray, Lens]:
        lens = self._lens
        if self._lens_count:
            focal, centre, radial = unknowns[13:19].reshape(3, 2)
            lens = Lens.model_construct(
                size=lens.size,
                focal=tuple((lens.focal * np.exp(focal)).tolist()),
                centre=tuple((lens.centre + lens.size[0] * centre).tolist()),
                distortion=(*(lens.distortion[:2] + radial).tolist(), 0.0, 0.0),
            )
        camera = self.camera @ from_vector(unknowns[1:7])
        return camera, self.board @ from_vector(unknowns[7:13]), lens

    def _residuals(self, unknowns: np.ndarray, spreads: np.ndarray) -> np.ndarray:
        camera, board, lens = self._unpack(unknowns)
        slips = unknowns[13 + self._lens_count :].reshape(-1, 6)
        hands = self._hands @ np.array([from_vector(slip) for slip in slips])
        boards = np.linalg.inv(camera) @ self._carriers(hands) @ board
        errors = lens.project(self._corners(boards, 1 + unknowns[0])) - self._pixels
        return np.r_[errors.ravel() / self._pixel_noise, (slips / spreads).ravel()]

    def _expected_error(self, unknowns: np.ndarray, covariance: np.ndarray) -> float:
        """Locate nine markers across the view, as far off as the board was, with likely cameras."""
        camera, _, lens = self._unpack(unknowns)
        shares = np.array(np.meshgrid(*2 * [(0.2, 0.5, 0.8)])).reshape(2, -1).T
        places = lens.rays(shares * lens.size) * self._seen[:, 2, 3].max()
        marker = corner_points(0.04)
        tilted = marker @ Rotation.from_euler("x", 140, degrees=True).as_matrix().T
        images = [lens.project(place + tilted) for place in places]
        variances, directions = np.linalg.eigh(covariance)
        squares = 0.0
        for change in (directions * np.sqrt(np.abs(variances))).T:
            other_camera, _, other_lens = self._unpack(unknowns + 0.1 * np.r_[0, change])
            for place, image in zip(places, images, strict=True):
                found = other_camera @ other_lens.flat_poses(marker, image)[0][0][:, 3]
                squares += np.sum((found - camera @ np.r_[place, 1]) ** 2) / 0.1**2
        return float(np.sqrt(squares / len(places)))
