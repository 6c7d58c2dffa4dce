"""Fitting a network to pieces by maximum likelihood, with the means to resume."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

import numpy as np
from scipy.ndimage import gaussian_filter1d
from tqdm import tqdm

from sctrnn_ros.data.motion import leaky_sum
from sctrnn_ros.data.scaling import LIMIT
from sctrnn_ros.network.fused.batch import TrainingSequence
from sctrnn_ros.network.fused.objective import Objective
from sctrnn_ros.network.network import Network, supervised_rows
from sctrnn_ros.tapping.tapping import Tapping
from sctrnn_ros.training.augmentation import Piece
from sctrnn_ros.training.checkpoint import Snapshot
from sctrnn_ros.training.descent import Descent
from sctrnn_ros.training.recipe import Recipe
from sctrnn_ros.training.settings import Settings

ABREAST = 12
"""The pieces in a batch. Each of two threads works on six at once, which fills its registers."""

VARIANCE_FLOOR = {"likelihood": 1e-5, "squared_error": 0.03}
"""Added to the variance units while training. Under squared error it is the whole variance."""


@dataclass(kw_only=True)
class Fitter:
    """Runs the rounds of one training, in order.

    Attributes:
        time_scale: The steps in which the motion covers its own extent.
        snapshots: The latest of each round. A round that is found here carries on from there.
        curve: The `step` and the `loss` so far.
    """

    settings: Settings
    recipe: Recipe
    time_scale: float
    threads: int = 1
    progress: tqdm = field(default_factory=partial(tqdm, disable=True))
    snapshots: dict[int, Snapshot] = field(default_factory=dict)
    curve: dict[str, list[float]] = field(default_factory=lambda: {"step": [], "loss": []})
    _rounds: int = 0

    def fit(self, network: Network, pieces: Sequence[Piece], steps: int) -> Network:
        """Return the network after one more round of `steps`."""
        number, self._rounds = self._rounds, self._rounds + 1
        descent = self.descent(
            network, pieces, steps, np.random.default_rng([self.settings.seed, number])
        )
        curve, done = np.empty((0, 2)), 0
        if number in self.snapshots:
            curve, memory = self.snapshots[number]
            for array, stored in zip(descent.memory, memory, strict=True):
                array[:] = stored
            done = int(curve[-1, 0])
            self.progress.update(done)

        stride = max(50, steps // 400)
        for first in range(done, steps, stride):
            last = min(first + stride, steps)
            loss = np.mean([descent.step(step) for step in range(first + 1, last + 1)])
            curve = np.vstack([curve, np.array([last, loss])])
            self.snapshots[number] = Snapshot(curve, [array.copy() for array in descent.memory])
            self.progress.set_postfix_str(f"loss {loss:.3f}", refresh=False)
            self.progress.update(last - first)
        self.curve["step"] += (curve[:, 0] + max(self.curve["step"], default=0)).tolist()
        self.curve["loss"] += (curve[:, 1] + np.log(network.readout.span).mean()).tolist()
        return replace(network, weights=descent.objective.weights())

    def descent(
        self, network: Network, pieces: Sequence[Piece], steps: int, rng: np.random.Generator
    ) -> Descent:
        """Return a round's optimiser, at the network's weights."""
        readout, sequences = network.readout, []
        for piece in pieces:
            inputs, targets = tapped(network, piece)
            own_targets = (targets - inputs @ readout.carry) / readout.span
            counted = np.arange(len(inputs)) >= min(piece.run_up, len(inputs) - 1)
            sequences.append(TrainingSequence(inputs, own_targets, counted, piece.sequence))
        size = ABREAST if self.recipe.pieces else len(sequences)
        objective = Objective(
            network.weights,
            [sequences[first : first + size] for first in range(0, len(sequences), size)],
            initial_variance=self.settings.initial_variance,
            variance_floor=VARIANCE_FLOOR[self.settings.loss],
            noise=partial(self._input_noise, network, rng),
            rng=rng,
            threads=self.threads,
            learn_tau=self.settings.learn_tau,
        )
        return Descent(objective, self.settings, steps, self.recipe.weight_decay)

    def _input_noise(self, network: Network, rng: np.random.Generator, steps: int) -> np.ndarray:
        """Return noise for the inputs of one sequence, shape (steps, I).

        Its strength drifts, so that the network is precise while it is low and still learns to
        recover from far away. Only channels that will be fed back get any: noise on a sensed one
        would teach the network to ignore it.
        """
        tapping, channels = network.tapping, network.channels
        fed_back = np.isin(channels, [tap.channel for tap in tapping.targets]) & ~network.is_sensed
        length = steps + len(tapping.window) - 1
        drift = gaussian_filter1d(rng.standard_normal((length, 1)), 2 * self.time_scale, axis=0)
        kicks = np.exp(0.5 * drift / drift.std()) * rng.standard_normal((length, fed_back.sum()))
        fading = leaky_sum(kicks, self.recipe.carry)
        offsets = np.zeros((length, len(channels)))
        offsets[:, fed_back] = (
            fading * self.recipe.input_noise / (fading.std() if fading.size else 1)
        )
        return tapping.apply(offsets, channels)[0]


def tapped(network: Network, piece: Piece) -> tuple[np.ndarray, np.ndarray]:
    """Return a piece's scaled inputs and targets. Their row n is about step n + 1."""
    phases = np.append(piece.phases[1:], piece.phases[-1]) if network.reads_phase else piece.phases
    rows = network.scaling.scale(network.with_phase(piece.values, phases))
    inputs, targets = _taps(network.tapping, network.channels, len(rows))
    return rows.ravel()[inputs], rows.ravel()[targets]


@lru_cache(maxsize=4)
def _taps(tapping: Tapping, channels: tuple[str, ...], steps: int) -> list[np.ndarray]:
    """Return where the inputs and the targets are in the flattened rows of any piece this long."""
    positions = np.arange(steps * len(channels)).reshape(steps, -1)
    return [each.astype(int) for each in supervised_rows(tapping, positions, channels)]


def with_span(network: Network, pieces: Sequence[Piece]) -> Network:
    """Return the network with the span that fits what its carry leaves of the targets into ±0.8."""
    carry = network.readout.carry
    rests = [targets - inputs @ carry for inputs, targets in (tapped(network, x) for x in pieces)]
    is_sensed = [tap.channel in network.sensed for tap in network.tapping.targets]
    least = np.where(is_sensed, 1, 1 - carry.sum(axis=0))
    span = np.maximum(np.abs(np.concatenate(rests)).max(axis=0) / LIMIT, least)
    return replace(network, readout=replace(network.readout, span=span))
