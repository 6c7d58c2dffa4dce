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

OFFSETS = np.geomspace(1e-2, 1e2, 13)
"""The floors tried, relative to the typical predicted variance."""

LEAST_VARIANCE = 1e-10
STRETCHES = 8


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
    """Return the readout with the gain and floor that fit the errors on `steps`.

    Each target's pair is that of greatest likelihood. All are then scaled alike, to cover the
    errors as 95 % intervals should.
    """
    bare = replace(readout, gain=np.ones_like(readout.gain), floor=np.zeros_like(readout.floor))
    errors, raw = steps.errors_and_variances(bare)
    raw, squares = raw + LEAST_VARIANCE, np.square(errors) + LEAST_VARIANCE
    offsets = OFFSETS[:, None] * np.exp(np.log(raw).mean(axis=0))
    gains = np.array([(squares / (raw + offset)).mean(axis=0) for offset in offsets])
    costs = np.log(gains) + [np.log(raw + offset).mean(axis=0) for offset in offsets]
    best = costs.argmin(axis=0), np.arange(raw.shape[1])
    gain = gains[best] * _widening(squares / (gains[best] * (raw + offsets[best])))
    return replace(readout, gain=gain, floor=gain * (offsets[best] + LEAST_VARIANCE))


def _widening(squared_scores: np.ndarray) -> float:
    """Return the factor on the variance that will cover 95 % of new errors.

    A real teacher's errors come in spells, so few steps are worth less than their number. The more
    that stretches of them disagree about their coverage, the higher this aims.
    """
    missed = squared_scores > np.quantile(squared_scores, 0.95)
    stretches = np.array_split(missed, min(STRETCHES, len(missed)))
    spread = np.var([stretch.mean() for stretch in stretches]) / len(stretches)
    doubt = np.sqrt(max(0.0, spread - 0.05 * 0.95 / missed.size))
    return float(np.quantile(squared_scores, 0.95 + min(2 * doubt, 0.025)) / Z95**2)
