"""The map between the data's own units and the network's ±0.8."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sctrnn_ros.data.channels import quaternions, switch_mask
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.idle import moving_channels
from sctrnn_ros.data.stillness import sensor_noise, varies

LIMIT = 0.8
"""The scaled value of a moving channel's largest reading, well inside the range of tanh."""

RESTING_NOISE = 0.01
"""The largest standard deviation, in scaled units, of the noise of a channel at rest."""

RESTING_HALF_RANGE = 0.5
"""The least half range of a channel that never changes, so that it may rest elsewhere later."""


@dataclass(frozen=True, eq=False)
class Scaling:
    """scaled = 0.8 (value - centre) / half_range, for each channel.

    Attributes:
        centre: Shape (channels,), in the data's units.
        half_range: Shape (channels,), in the data's units. It is negative where that makes the
            quaternion -q look to the network as q would.
    """

    centre: np.ndarray
    half_range: np.ndarray

    @classmethod
    def fit(cls, demonstrations: Sequence[Demonstration]) -> "Scaling":
        """Stretch each moving channel to ±0.8, and keep the noise of the others small.

        One that rests at another value in each demonstration is stretched only as far as its
        noise allows. No channel's scale depends on another's unit.
        """
        sequences = [demonstration.values for demonstration in demonstrations]
        values = np.concatenate(sequences)
        low, high = values.min(axis=0), values.max(axis=0)
        own = (high - low) / 2
        first = demonstrations[0]
        switches = switch_mask(first.channels, first.kinds)
        moving = np.isin(first.channels, moving_channels(demonstrations)) | (switches & (own > 0))
        quiet = np.maximum(own, sensor_noise(sequences) * LIMIT / RESTING_NOISE)
        resting = np.where(varies(sequences), quiet, np.maximum(quiet, RESTING_HALF_RANGE))
        centre, half_range = (low + high) / 2, np.where(moving, own, resting)
        for four in quaternions(first.channels, first.kinds):
            half_range[four] *= np.copysign(1, max(centre[four], key=abs))
        return cls(centre=centre, half_range=half_range)

    def most_central(self, rows: np.ndarray) -> int:
        """Return which of some rows is nearest their mean, in the network's units."""
        scaled = self.scale(rows)
        return int(np.linalg.norm(scaled - scaled.mean(axis=0), axis=1).argmin())

    def scale(self, values: np.ndarray) -> np.ndarray:
        """Take (..., channels) values from the data's units to the network's."""
        return (values - self.centre) * (LIMIT / self.half_range)

    def unscale(self, values: np.ndarray) -> np.ndarray:
        """Take (..., channels) values from the network's units to the data's."""
        return values * (self.half_range / LIMIT) + self.centre

    def unscale_variance(self, variance: np.ndarray) -> np.ndarray:
        """Take (..., channels) variances from the network's units to the data's, squared."""
        return variance * (self.half_range / LIMIT) ** 2
