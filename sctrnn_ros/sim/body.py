"""What the bridge needs of a simulator. Positions are metres in the torso frame."""

from typing import Protocol

import numpy as np

from sctrnn_ros.robot.nao.joints import HEAD, RIGHT_ARM

ARM = RIGHT_ARM[:4]
MOVING = (*HEAD, *ARM)
"""The joints that move in the paper's reach. They come first in `JOINTS`."""


class Body(Protocol):
    """A seated NAO, its bench and the sphere. Arrays of joints are in the order of `JOINTS`."""

    def angles(self) -> np.ndarray:
        """Return the measured angles, shape (14,)."""

    def hand(self) -> np.ndarray:
        """Return the grip point of the right hand, shape (3,)."""

    def sphere(self) -> np.ndarray:
        """Return the sphere's centre, shape (3,)."""

    def touching(self) -> bool:
        """Return whether a hand and the sphere were in contact during the last step."""

    def image(self, camera: str) -> np.ndarray | None:
        """Return the "front" or "bottom" view as RGB bytes, shape (height, width, 3), if ready."""

    def drive(self, angles: np.ndarray, stiffness: np.ndarray) -> None:
        """Set where the motors should be after the next step, and their fractions of top torque."""

    def guide(self, point: np.ndarray | None) -> None:
        """Pull the right hand to where a teacher's is after the next step. None lets go."""

    def move_sphere(self, centre: np.ndarray) -> None:
        """Put the sphere somewhere else, at once."""

    def advance(self, seconds: float) -> None:
        """Take the next step. A simulator that steps itself need only apply its forces here."""
