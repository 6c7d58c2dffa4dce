"""What recognition can be tuned by."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Loss:
    """What an error e costs, as under Student's t: weight log(1 + e^2 / scale^2)."""

    weight: float
    scale: float

    def __call__(self, squares: np.ndarray) -> np.ndarray:
        """Return the loss of squared errors, in nats."""
        return self.weight * np.log1p(squares / self.scale**2)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A step is the arm's move by the distance between two points of a path.

    Attributes:
        pose: The loss of a step's pose, in the teacher's standard deviations. Its scale is wide,
            because one offset is charged again at every step.
        direction: That of its direction, in the same unit.
        pace: That of the log of its pace.
        limit: The misfit at which a skill has even odds. A repetition's is about 0.4.
        steepness: The log of those odds falls by so much for each unit of misfit.
        sharpness: How much the better of two skills that fit is preferred.
        named: A skill is named once it is this likely that some skill fits.
        sure: A robot may act on a skill that is this likely,
        followed: once this share of its path is followed, plus its width and the mean loss.
    """

    pose: Loss = Loss(3.0, 5.5)
    direction: Loss = Loss(1.5, 2.0)
    pace: Loss = Loss(2.0, 1.2)
    limit: float = 1.2
    steepness: float = 12.0
    sharpness: float = 8.0
    named: float = 0.7
    sure: float = 0.98
    followed: float = 0.12
