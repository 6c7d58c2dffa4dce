"""Training on each experiment's data, and measuring the result against its targets."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.signal import resample
from scipy.spatial import KDTree

from benchmarks.reproduce import signals
from benchmarks.reproduce.signals import PERIOD, STEPS, Signal
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.formats.yaml_file import read_yaml
from sctrnn_ros.network.generation import Trace, predict, sample
from sctrnn_ros.network.model import Model
from sctrnn_ros.resources import share_path
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.trainer import train

MEASURED_STEPS = 500
"""Amplitude and attractors are measured on every stretch of this many closed-loop steps."""

ON_THE_CURVE = 0.05
"""The mean distance within which an attractor holds, or half the noise if that is more."""


class Experiment(NamedTuple):
    """A signal, how long its closed loop must last, and the range that each figure must lie in."""

    signal: Callable[[np.random.Generator, float], Signal]
    closed_loop_steps: int
    targets: dict[str, tuple[float, float]]
    papers_error: str


EXPERIMENTS = {
    1: Experiment(
        signals.sine,
        2000,
        {"MSE / floor": (0, 1.05), "variance correlation": (0.95, 1), "amplitude error": (0, 0.05)},
        "0.000951",
    ),
    2: Experiment(
        signals.lissajous,
        10_000,
        {"attractors held": (12, 12), "variance error": (0, 0.15)},
        "0.0000482, 0.000432, 0.00126, 0.00233",
    ),
    3: Experiment(
        signals.limit_cycle,
        2000,
        {"MSE / floor": (0, 1.15), "variance correlation": (0.95, 1), "amplitude error": (0, 0.1)},
        "0.0000742",
    ),
}


@dataclass(frozen=True)
class Outcome:
    """A trained model, run over its own data and in closed loop from each sequence's start."""

    number: int
    signal: Signal
    model: Model
    open_loop: Trace
    closed_loop: Trace

    @property
    def errors(self) -> np.ndarray:
        """Each sequence's mean squared error, halved as in equation 18."""
        return np.square(self.open_loop.mean - self.open_loop.values).mean(axis=(1, 2)) / 2

    def figures(self) -> dict[str, float]:
        """Return the figures that the experiment has targets for."""
        signal, loop = self.signal, self.closed_loop
        floor = np.square(signal.mean - signal.values)[:, 1:].mean() / 2
        predicted, true = self.open_loop.variance.ravel(), signal.variance[:, 1:].ravel()
        stretches = loop.values.reshape(len(loop.values), -1, MEASURED_STEPS, loop.values.shape[-1])
        amplitude = np.abs(stretches.std(axis=2) / signal.values.std(axis=1)[:, None] - 1)
        variance = loop.variance[:, :STEPS].mean(axis=1) / signal.variance.mean(axis=1)
        measured = {
            "MSE / floor": self.errors.mean() / floor,
            "variance correlation": np.corrcoef(predicted, true)[0, 1],
            "amplitude error": amplitude.max(),
            "attractors held": np.sum(self._on_their_curves() & (amplitude.max(axis=(1, 2)) < 0.1)),
            "variance error": np.abs(variance - 1).max(),
        }
        return {name: float(measured[name]) for name in EXPERIMENTS[self.number].targets}

    def met(self) -> bool:
        """Tell whether every figure is within its target."""
        targets = EXPERIMENTS[self.number].targets
        return all(targets[name][0] <= x <= targets[name][1] for name, x in self.figures().items())

    def _on_their_curves(self) -> np.ndarray:
        """Tell for each run whether its mean keeps to its own curve in every stretch."""
        held = []
        signal = self.signal
        for means, curve, noise in zip(self.closed_loop.mean, *signal[1:3], strict=True):
            finely = KDTree(resample(curve[:PERIOD], 20 * PERIOD))
            stretches = np.split(means, len(means) // MEASURED_STEPS)
            worst = max(finely.query(stretch)[0].mean() for stretch in stretches)
            held.append(worst < max(ON_THE_CURVE, noise.mean() ** 0.5 / 2))
        return np.array(held)


def papers_settings(number: int) -> Settings:
    """Return the paper's units, time constant and initial-state variance."""
    return read_yaml(share_path("config", f"experiment_{number}.yaml"), Settings)


def run(number: int, settings: Settings, *, noise: float = 1.0) -> Outcome:
    """Draw an experiment's data from the settings' seed, and train on it."""
    experiment, rng = EXPERIMENTS[number], np.random.default_rng([number, settings.seed])
    signal = experiment.signal(rng, noise)
    channels = ("y1", "y2")[: signal.values.shape[-1]]
    demonstrations = [
        Demonstration(source=f"sequence {index + 1}", channels=channels, values=values)
        for index, values in enumerate(signal.values)
    ]
    model = train(demonstrations, settings, threads=1)
    traces = [predict(model, values, sequence=index) for index, values in enumerate(signal.values)]
    closed_loop = sample(
        model,
        steps=experiment.closed_loop_steps,
        rng=rng,
        start=model.starts,
        sequence=np.arange(len(model.starts)),
    )
    open_loop = Trace(*map(np.array, zip(*traces, strict=True)))
    return Outcome(number, signal, model, open_loop, closed_loop)
