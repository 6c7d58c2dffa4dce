"""The calibration board: a chessboard whose white squares hold markers, known as ChArUco."""

from typing import NamedTuple

import cv2
import numpy as np


class BoardView(NamedTuple):
    """The corners that one image shows: `points` (N, 3) on the board, at `pixels` (N, 2)."""

    points: np.ndarray
    pixels: np.ndarray


class Board:
    """Seven by five squares. Its markers are 4x4 ones from 50 up, which no object can have.

    Args:
        square: The side of a square, in metres.

    Attributes:
        size: Its width and height, in metres.
    """

    def __init__(self, square: float = 0.026) -> None:
        self.square, self.size = square, (7 * square, 5 * square)
        markers = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_100)
        self._board = cv2.aruco.CharucoBoard(
            (7, 5), square, 0.75 * square, markers, np.arange(50, 67)
        )
        self._detector = cv2.aruco.CharucoDetector(self._board)

    def pattern(self) -> np.ndarray:
        """Return its cells, eight along each square, as 0 for black and 1 for white."""
        return self._board.generateImage((7 * 64, 5 * 64))[4::8, 4::8] // 255

    def find(self, grey: np.ndarray, *, least: int = 10) -> BoardView | None:
        """Return the corners in an image, if there are so many and they span three rows."""
        pixels, numbers, _, _ = self._detector.detectBoard(grey)
        if numbers is None or len(numbers) < least:
            return None
        points = np.array(self._board.getChessboardCorners(), float)[numbers.ravel().astype(int)]
        if min(len(np.unique(points[:, axis])) for axis in (0, 1)) < 3:
            return None
        middle = np.array([*self.size, 0]) / 2
        return BoardView(points - middle, pixels.reshape(-1, 2).astype(float))
