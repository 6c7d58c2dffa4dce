"""The noisy closed loop (equations 19b, 20 and 32), in a network's own coordinates and steps."""

import numpy as np

from sctrnn_ros.data.channels import project, switch_mask
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.motion.phase import Line
from sctrnn_ros.network.error_model import shared_deviation
from sctrnn_ros.network.network import Network
from sctrnn_ros.network.stepper import Stepper

RANGE_MARGIN = 0.03
"""How far past the taught range a drawn value may go, as a share of that range's width."""

TRUNCATION = 2.0
"""A one-shot motion's variation is cut off at so many standard deviations. It has one chance."""

AT_REST = 1.1
"""The phase that a one-shot network which keeps its own time has come to when it is done."""

MAX_NOISE = 10.0


class ClosedLoop:
    """Draws each next step from the network's prediction. Values may have leading axes.

    A switch gets no noise, and keeps the network's own soft value. Fed a rounded one, the network
    would wait for ever for the switch to begin to move.

    Attributes:
        mean: Shape (..., L): of what the last step was drawn from.
        variance: The same shape.
        phase: That step's, if the network knows it, and else 0.
        done: Whether a one-shot motion has ended, for each run. It then stays as it is.
    """

    mean: np.ndarray
    variance: np.ndarray

    def __init__(
        self,
        network: Network,
        *,
        rng: np.random.Generator,
        noise: float = 1.0,
        sequence: int | np.ndarray | None = None,
    ) -> None:
        """`noise` scales the variation: 1 is as learned, and 0 feeds back the mean."""
        check_noise(noise)
        self._network, self._rng = network, rng
        self.stepper = Stepper(network, sequence=sequence)
        is_noisy = ~switch_mask(network.channels, network.kinds)
        self._noise = noise * (is_noisy & (np.arange(len(is_noisy)) < network.coordinates))
        self._ends = isinstance(network.phase, Line) and network.knows_phase
        self._truncation = TRUNCATION * max(1, noise)
        self._range = allowed_range(network)
        self._drawn: np.ndarray | None = None
        self._count = 0
        self.phase, self.done = np.zeros(()), np.array(False)

    def step(self, values: np.ndarray, *, guided: bool = False) -> np.ndarray:
        """Take the newest values, shape (..., L), and return the next. Sensed ones are kept.

        Args:
            values: The sensed coordinates as they are read, and the driven ones as they were sent.
            guided: Whether a teacher made them rather than the loop.
        """
        network, own = self._network, slice(self._network.coordinates)
        self._count += 1
        clock = self._count / max(round(network.steps), 1)
        row = network.with_phase(values, clock)
        is_given = network.is_sensed | guided
        drawn = row if self._drawn is None else np.where(is_given, row, self._drawn)
        mean, variance = self.stepper.step(row, drawn=drawn)
        self.phase = np.broadcast_to(
            min(clock, 1) if network.reads_phase else self.phase, mean.shape[:-1]
        )
        self.done = np.broadcast_to(
            clock > 1 if network.reads_phase else self.done, mean.shape[:-1]
        )
        if network.knows_phase and not network.reads_phase:
            self.phase = network.phase.decode(mean[..., own.stop :], near=self.phase)
            self.done = self.done | (self._ends & (self.phase >= AT_REST))

        shared = shared_deviation(network.timing_noise, mean - row, variance)
        noise = np.sqrt(variance - shared**2) * self._rng.standard_normal(mean.shape)
        noise += shared * self._rng.standard_normal((*mean.shape[:-1], 1))
        variation = self.stepper.trend + self._noise * noise
        if self._ends:
            bound = self._truncation * self.stepper.spread
            variation = variation.clip(-bound, bound)
        self._drawn = mean - self.stepper.trend + variation
        share = network.phase.lookup(network.variation, self.phase)[..., None]
        following = self._drawn - (1 - share) * variation

        is_kept = self.done[..., None] | network.is_sensed
        self.mean, self.variance = (
            np.where(self.done[..., None], row, mean)[..., own],
            variance[..., own],
        )
        valid = project(following.clip(*self._range), network.channels, network.kinds)
        return np.where(is_kept, row, valid)[..., own]


def check_noise(noise: float) -> None:
    """Refuse a scale of the variation that makes no sense."""
    if not 0 <= noise <= MAX_NOISE:
        raise SctrnnError(f"the noise is {noise:g}. Give 0 to {MAX_NOISE:g}; 1 is as learned.")


def allowed_range(network: Network) -> tuple[np.ndarray, np.ndarray]:
    """Return the taught range of each channel, widened by RANGE_MARGIN."""
    margin = RANGE_MARGIN * (network.high - network.low)
    return network.low - margin, network.high + margin
