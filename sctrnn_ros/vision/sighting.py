"""A circle in an image, taken as the sphere: where it would be, and where the head should turn."""

import math
from dataclasses import dataclass

import numpy as np

from sctrnn_ros.robot.nao.joints import clip_head
from sctrnn_ros.vision.sphere import Circle

SAME_PLACE = 0.15
"""How far (rad) a sighting may be from an earlier one and still be the same thing, unmoved."""
SAME_SIZE = 1.3
"""The same for its apparent size, as a ratio."""
WITHIN_REACH = (0.14, 0.32)
"""The distances (m) from the camera at which a sphere is usually put for the hand to reach."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Sighting:
    """A circle, on the assumption that it has the sphere's diameter.

    Attributes:
        circle: What the image shows.
        point: Its centre (m) in the camera's optical frame.
        eye: The camera's position in the torso frame.
        ray: From the camera to the centre, in the torso frame.
        low: The least head angles (rad) that may centre it.
        high: The greatest.
        doubt: How much (rad) of that range, at either end, is there because its rim is incomplete.
    """

    circle: Circle
    point: np.ndarray
    eye: np.ndarray
    ray: np.ndarray
    low: np.ndarray
    high: np.ndarray
    doubt: float

    @property
    def distance(self) -> float:
        """Metres from the camera."""
        return float(np.linalg.norm(self.point))

    @property
    def head(self) -> np.ndarray:
        """The likeliest head angles that centre it."""
        return (self.low + self.high) / 2

    @property
    def misfit(self) -> float:
        """0 in the middle of the usual distances, and 1 at either end, on a logarithmic scale."""
        near, far = WITHIN_REACH
        return abs(math.log(self.distance**2 / (near * far)) / math.log(far / near))

    def turn_from(self, head: np.ndarray) -> float:
        """Return the least turn (rad) from these head angles that may centre it."""
        return math.dist(clip_head(*np.clip(head, self.low, self.high)), clip_head(*head))

    def is_as_far_as(self, distance: float) -> bool:
        """Return whether it has the apparent size of a sphere at that distance."""
        return 1 / SAME_SIZE < self.distance / distance < SAME_SIZE

    def is_at(self, head: np.ndarray, distance: float) -> bool:
        """Return whether it may be what these head angles centred at that distance."""
        return self.turn_from(head) < SAME_PLACE and self.is_as_far_as(distance)
