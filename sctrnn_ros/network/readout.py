"""From the output and variance units to a prediction."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

MOST_SHARED = 0.95
"""The largest share of a channel's standard deviation that timing may account for."""

WARY_STEPS = 12
WARY_ABOVE = 1.8


@dataclass(frozen=True, kw_only=True, eq=False)
class Readout:
    """The mean and variance of D targets, in scaled units, from I inputs x and the units y and v.

        mean = x carry + span y
        variance = gain span^2 min(v, ceiling) + floor

    With no carry and a span of 1, the mean is the paper's. A motion that takes many steps hardly
    changes in one, and a network that must rebuild the pose through two layers of tanh errs by more
    than the step itself. So most of each input may be carried over, leaving the network the rest.
    """

    carry: np.ndarray  # (I, D)
    span: np.ndarray  # (D,), as are the others
    ceiling: np.ndarray
    gain: np.ndarray
    floor: np.ndarray

    def __call__(
        self, inputs: np.ndarray, outputs: np.ndarray, variance_units: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean and the variance."""
        capped = np.minimum(variance_units, self.ceiling)
        return (
            inputs @ self.carry + self.span * outputs,
            self.gain * self.span**2 * capped + self.floor,
        )


def shared_deviation(tempo: float, step: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Return the part of each standard deviation that comes from being early or late.

    A teacher's timing varies more than their path, and that error moves all channels at once, along
    the predicted `step`. Drawn for each channel apart, it would throw a rollout off the path.
    """
    limit = MOST_SHARED * np.sqrt(variance)
    return np.clip(tempo * step, -limit, limit)


def wariness(errors: np.ndarray, variances: np.ndarray, delay: int = 0) -> np.ndarray:
    """Return a factor on each step's variance, from the errors known `delay` steps before it.

    It is 1 until their running mean square passes WARY_ABOVE variances. Data that has drifted from
    what was taught, such as an idle joint that sagged, then gets intervals that hold it.
    """
    known = np.concatenate([np.ones((1 + delay, *errors.shape[1:])), errors**2 / variances])
    recent = accumulate(known, lambda mean, new: mean + (new - mean) / WARY_STEPS)
    return np.maximum(1, np.array(list(recent))[: len(errors)] + 1 - WARY_ABOVE)
