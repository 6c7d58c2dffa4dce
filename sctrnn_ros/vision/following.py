"""What earlier images say of a marker: which of its poses is true, and if it is being hidden."""

from collections import deque
from statistics import median

import numpy as np

from sctrnn_ros.vision.lens import angle_between
from sctrnn_ros.vision.markers import Match


class CoverWatch:
    """Notices a hand that begins to cover a marker, as the fit then suddenly gets worse.

    The last reading before a marker is hidden is the one that the robot goes by.

    Args:
        worse: By what factor the misfit must exceed its median.
        memory: The number of images in that median.
    """

    def __init__(self, *, worse: float = 1.6, memory: int = 15) -> None:
        self._worse = worse
        self._misfits: deque[float] = deque(maxlen=memory)
        self._middle = np.full(2, np.inf)

    def is_clear(self, match: Match) -> bool:
        """Take the next image's match, and return whether nothing seems to cover it."""
        middle = match.corners.mean(axis=0)
        if np.linalg.norm(middle - self._middle) > np.ptp(match.corners, axis=0).max():
            usual = [median(self._misfits)] * 2 if self._misfits else []
            self._misfits.clear()  # It is somewhere else, where the light may be worse.
            self._misfits.extend(usual)
        self._middle = middle
        self._misfits.append(match.misfit)
        return match.misfit <= self._worse * median(self._misfits) + 0.003


class PoseChooser:
    """Chooses between the two poses of a flat marker.

    A small marker that leans towards the camera looks almost like one that leans away. Only
    perspective tells them apart, and noise or a flaw in the print may outweigh that. So each image
    gives evidence, the logarithm of the odds, from both the fit and how upright each pose is. That
    goes into a sum which fades, and the choice changes only once the sum has clearly turned.

    Args:
        noise: The standard deviation of a corner, in pixels.
        upright: The evidence for a pose that faces straight up, against one that faces sideways.
            Most markers lie on top of things.
        certain: How far the sum must go against the choice.
        same: A marker that has turned by more radians than this is judged anew.
    """

    def __init__(
        self, *, noise: float = 0.1, upright: float = 10.0, certain: float = 10.0, same: float = 0.3
    ) -> None:
        self._noise, self._upright, self._certain, self._same = noise, upright, certain, same
        self._last: np.ndarray | None = None
        self._sum = 0.0

    def choose(self, fits: list[tuple[np.ndarray, float]], camera: np.ndarray | None) -> np.ndarray:
        """Return one of the poses of `Lens.flat_poses`.

        Args:
            fits: One or two poses in the camera's frame, each with its mean squared error.
            camera: The camera's pose in the root frame, whose z is up, if that is known.
        """
        fits = [fits[0], fits[-1]]
        placed = [pose if camera is None else camera @ pose for pose, _ in fits]
        evidence = 4 * (fits[1][1] - fits[0][1]) / self._noise**2  # For the first, from 4 corners.
        if camera is not None:
            evidence += self._upright * (placed[0][2, 2] - placed[1][2, 2])
        turns = [np.inf, np.inf]
        if self._last is not None:
            turns = [angle_between(self._last, pose) for pose in placed]
        if min(turns) > self._same:
            chosen, self._sum = int(evidence < 0), abs(evidence)
        else:
            chosen = int(np.argmin(turns))
            self._sum = 0.9 * self._sum + (-evidence if chosen else evidence)
            if self._sum < -self._certain:
                chosen, self._sum = 1 - chosen, -self._sum
        self._last = placed[chosen]
        return fits[chosen][0]
