"""Fitting the predicted variance to the errors made on steps that were not trained on."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sctrnn_ros.network.readout import Readout
from sctrnn_ros.network.weights import Weights
from sctrnn_ros.training.lesson import Lesson
from sctrnn_ros.training.measures import Z95

CEILING_QUANTILE = 0.995
"""Off the taught path exp(u) can grow without bound, so it is capped near the most seen on it."""

LEAST_VARIANCE = 1e-8


class OpenLoop(NamedTuple):
    """Every step of a lesson, end to end, run from the learned initial states."""

    inputs: np.ndarray
    outputs: np.ndarray
    variance_units: np.ndarray
    targets: np.ndarray

    def errors_and_variances(self, readout: Readout) -> tuple[np.ndarray, np.ndarray]:
        """Return each target's error and its predicted variance, in scaled units."""
        mean, variance = readout(self.inputs, self.outputs, self.variance_units)
        return self.targets - mean, variance

    def select(self, rows: np.ndarray) -> "OpenLoop":
        """Return the steps that the mask `rows` marks."""
        return OpenLoop(*(array[rows] for array in self))


def run_open_loop(weights: Weights, lesson: Lesson) -> OpenLoop:
    """Run the network over the lesson's clean inputs."""
    states = np.concatenate(list(map(weights.unroll, weights.initial_states, lesson.inputs)))
    inputs, targets = np.concatenate(lesson.inputs), np.concatenate(lesson.targets)
    return OpenLoop(inputs, *weights.read_out(states), targets)


def ceiling(steps: OpenLoop) -> np.ndarray:
    """Return the cap on each variance unit."""
    return np.quantile(steps.variance_units, CEILING_QUANTILE, axis=0)


def calibrate(readout: Readout, steps: OpenLoop) -> Readout:
    """Return the readout with the gain and floor that fit the errors on `steps`."""
    unit = replace(readout, gain=np.ones_like(readout.gain), floor=np.zeros_like(readout.floor))
    errors, raw = steps.errors_and_variances(unit)
    squares = np.square(errors) + LEAST_VARIANCE
    typical = np.exp(np.log(raw).mean(axis=0))
    offsets = np.geomspace(1e-2, 1e2, 13)[:, None] * typical
    gains = np.array([(squares / (raw + offset)).mean(axis=0) for offset in offsets])
    costs = np.log(gains) + [np.log(raw + offset).mean(axis=0) for offset in offsets]
    best = costs.argmin(axis=0), np.arange(len(typical))
    gain, offset = gains[best], offsets[best]
    gain = gain * np.quantile(squares / (gain * (raw + offset)), 0.95) / Z95**2
    return replace(readout, gain=gain, floor=gain * offset)
