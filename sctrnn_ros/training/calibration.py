"""Fitting the predicted variance to the errors made on steps that were not trained on."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sctrnn_ros.evaluation.measures import Z95, coverage, negative_log_likelihood
from sctrnn_ros.network.readout import Readout, shared_deviation, wariness
from sctrnn_ros.network.weights import Weights
from sctrnn_ros.training.lesson import Lesson

CEILING_QUANTILE = 0.995
"""Off the taught path exp(u) can grow without bound, so it is capped near the most seen on it."""

OFFSETS = np.geomspace(1e-2, 1e2, 13)
"""The floors tried, relative to the typical predicted variance."""

FREEDOM = 5
"""The degrees of freedom of Student's t."""

TEMPOS = (0.0, *np.geomspace(0.02, 2, 13).tolist())
OUTLIER = 4.0
"""An error counts as at most this many standard deviations when models are compared."""

LEAST_VARIANCE = 1e-10
FAINT_UNIT = 1e-5
"""A variance unit below this is lost in the floor of training."""

STRETCHES = 8
NEARLY = 0.015
"""A coverage this close to its aim may be chance."""


class OpenLoop(NamedTuple):
    """Every step of a lesson, end to end, run from the learned initial states."""

    inputs: np.ndarray
    outputs: np.ndarray
    variance_units: np.ndarray
    targets: np.ndarray
    previous: np.ndarray  # The targets of the step before.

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
    previous = np.concatenate([np.vstack([rows[:1], rows[:-1]]) for rows in lesson.targets])
    return OpenLoop(inputs, *weights.read_out(states), targets, previous)


def ceiling(steps: OpenLoop) -> np.ndarray:
    """Return the cap on each variance unit."""
    return np.quantile(steps.variance_units, CEILING_QUANTILE, axis=0)


def calibrate(readout: Readout, steps: OpenLoop, *, aim: float | None = None) -> Readout:
    """Return the readout with the gain and floor that fit the errors on `steps`.

    Each target's pair is that of greatest likelihood under Student's t, so that a few jerks do not
    set the noise of every step. All are then scaled alike, until the 95 % intervals cover the share
    `aim` of these errors. The default is what should cover 95 % of new ones.

    The fit has an error of its own. So a readout that covers them nearly right stays as it is,
    unless the fit is the better by the Bayesian information criterion.
    """
    bare = replace(readout, gain=np.ones_like(readout.gain), floor=np.zeros_like(readout.floor))
    errors, raw = steps.errors_and_variances(bare)
    raw, squares = raw + LEAST_VARIANCE, np.square(errors) + LEAST_VARIANCE
    offsets = OFFSETS[:, None] * np.exp(np.log(raw).mean(axis=0))
    gains, costs = np.stack([_student(squares, raw + offset) for offset in offsets], axis=1)
    best = costs.argmin(axis=0), np.arange(raw.shape[1])
    scores = squares / (gains[best] * (raw + offsets[best]))
    aim = aim or _safe_coverage(scores)
    gain = gains[best] * np.quantile(scores, aim) / Z95**2
    fitted = replace(readout, gain=gain, floor=gain * (offsets[best] + LEAST_VARIANCE))
    nats = len(errors) * (held_out_loss(readout, steps) - held_out_loss(fitted, steps))
    off = abs(coverage(*steps.errors_and_variances(readout)) - aim)
    return readout if off < NEARLY and nats < np.log(len(errors)) else fitted


def keep_level(readout: Readout, before: OpenLoop, after: OpenLoop) -> Readout:
    """Carry a fitted gain across more training, which makes the network surer but no more right."""
    if (readout.gain == 1).all():
        return readout
    old, new = (np.log(each.variance_units + FAINT_UNIT).mean(axis=0) for each in (before, after))
    return replace(readout, gain=readout.gain * np.exp(old - new))


def held_out_loss(readout: Readout, steps: OpenLoop) -> float:
    """Return the negative log-likelihood of `steps`, with outliers pulled in."""
    errors, variance = steps.errors_and_variances(readout)
    limit = OUTLIER * np.sqrt(variance)
    return negative_log_likelihood(errors.clip(-limit, limit), variance)


def wary_coverage(readout: Readout, steps: OpenLoop) -> float:
    """Return the share of `steps` that the 95 % intervals of `predict` would hold."""
    errors, variance = steps.errors_and_variances(readout)
    return coverage(errors, variance * wariness(errors, variance))


def fit_tempo(readout: Readout, steps: OpenLoop) -> float:
    """Return the tempo under which the errors on `steps` are most likely.

    In standard deviations, they have the covariance diag(1 - s^2) + s s^T, with s the shared part.
    """
    errors, variance = steps.errors_and_variances(readout)
    scores = np.clip(errors / np.sqrt(variance), -OUTLIER, OUTLIER)
    predicted_step = steps.targets - errors - steps.previous

    def cost(tempo: float) -> float:
        shared = shared_deviation(tempo, predicted_step, variance) / np.sqrt(variance)
        own = 1 - shared**2
        along = 1 + np.sum(shared**2 / own, axis=1)
        explained = np.sum(shared * scores / own, axis=1) ** 2 / along
        return np.sum(np.log(own) + scores**2 / own) + np.sum(np.log(along) - explained)

    return min(TEMPOS, key=cost)


def _student(squares: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Return the most likely factor on each column of variances, and then its cost."""
    ratios = squares / variances
    gain = np.median(ratios, axis=0)
    for _ in range(10):
        gain = np.mean(ratios * (FREEDOM + 1) / (FREEDOM + ratios / gain), axis=0)
    costs = np.log(gain * variances) + (FREEDOM + 1) * np.log1p(ratios / (FREEDOM * gain))
    return np.array([gain, costs.mean(axis=0)])


def _safe_coverage(squared_scores: np.ndarray) -> float:
    """Return the share of these errors to cover, so that 95 % of new ones will be.

    A real teacher's errors come in spells, so few steps are worth less than their number. The more
    that stretches of them disagree about their coverage, beyond twice chance, the higher this aims.
    It aims higher on few steps too, since the model was chosen for doing well on these.
    """
    missed = squared_scores > np.quantile(squared_scores, 0.95)
    stretches = np.array_split(missed, min(STRETCHES, len(missed)))
    spread = np.var([stretch.mean() for stretch in stretches]) / len(stretches)
    doubt = np.sqrt(max(0.0, spread - 2 * 0.05 * 0.95 / missed.size))
    return 0.95 + min(2 * doubt + 3 / len(missed), 0.025)
