"""Temporal registration: fit a template, warp each demonstration onto it, and fit it again."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from sctrnn_ros.data.alignment.cycles import guess_phases
from sctrnn_ros.data.alignment.regression import Fit, regress
from sctrnn_ros.data.alignment.template import Template, features, mean_cycle, place_of, repetitions
from sctrnn_ros.data.motion import time_scale
from sctrnn_ros.data.stillness import ROUND_OFF, sensor_noise

ROUNDS = 3
POINTS_PER_TIME_SCALE = 12
"""A sine gets 75 points a period, between which interpolation errs by a ten-thousandth."""

POINTS = (24, 1000)
LEAST_RESIDUAL = 0.1
"""No feature counts as more exact than this share of its variation, or it alone would decide."""


class Alignment(NamedTuple):
    """Demonstrations on the time base of their template. The lists have an entry for each.

    Attributes:
        phases: The phase of each step.
        repetitions: Shape (R, N, C): each cycle, or the one-shot motion, at the template's phases.
        fit: The regression of their means on the places.
    """

    template: Template
    phases: list[np.ndarray]
    repetitions: list[np.ndarray]
    fit: Fit


def align(
    sequences: Sequence[np.ndarray],
    *,
    cyclic: bool,
    sensed: np.ndarray,
    moving: np.ndarray,
    is_switch: np.ndarray | bool = False,
) -> Alignment:
    """Align sequences of shape (steps, C) by the driven channels that are `moving`."""
    poses = [rows[:, moving] for rows in sequences]
    phases = guess_phases(poses) if cyclic else [np.linspace(0, 1, len(rows)) for rows in poses]
    steps = _duration(phases)
    points = min(POINTS_PER_TIME_SCALE * steps / time_scale(poses), 3 * steps)

    on_places = partial(regress, varied=_varied(sequences, sensed), is_switch=is_switch)

    def fit(phases: list[np.ndarray]) -> Alignment:
        return _fit(
            sequences, phases, int(np.clip(points, *POINTS)), cyclic, sensed, moving, on_places
        )

    alignment = fit(phases)
    for _ in range(ROUNDS if cyclic or len(sequences) > 1 else 0):
        alignment = fit(_centred(alignment.template.phases(sequences), cyclic=cyclic))
    return alignment


def _varied(sequences: Sequence[np.ndarray], sensed: np.ndarray) -> np.ndarray:
    """Return which coordinates of the place differ between the sequences by more than noise."""
    readings = [rows[:, sensed] for rows in sequences]
    places = np.array([rows.mean(axis=0) for rows in readings])
    noise = sensor_noise(readings, robust=True) + ROUND_OFF * np.abs(places).max(axis=0)
    return places.std(axis=0) > 2 * noise


def _duration(phases: list[np.ndarray]) -> float:
    return sum(len(each) - 1 for each in phases) / max(sum(map(np.ptp, phases)), 1)


def _centred(phases: list[np.ndarray], *, cyclic: bool) -> list[np.ndarray]:
    """Make phase proportional to the mean time, so that the template keeps the teacher's pace."""
    if cyclic:
        return phases
    even = np.linspace(0, 1, POINTS[-1])
    mean = np.mean([np.interp(even, each, np.linspace(0, 1, len(each))) for each in phases], axis=0)
    return [np.interp(each, even, mean) for each in phases]


def _fit(
    sequences: Sequence[np.ndarray],
    phases: list[np.ndarray],
    points: int,
    cyclic: bool,
    sensed: np.ndarray,
    moving: np.ndarray,
    on_places: Callable[[np.ndarray, np.ndarray], Fit],
) -> Alignment:
    aligned = [
        repetitions(rows, each, points=points, cyclic=cyclic)
        for rows, each in zip(sequences, phases, strict=True)
    ]
    places = np.array([place_of(rows[:, sensed], cyclic=cyclic) for rows in sequences])
    pairs = zip(sequences, phases, aligned, strict=True)
    means = np.array(
        [mean_cycle(x, at, points=points) if cyclic else one[0] for x, at, one in pairs]
    )
    means[..., sensed] -= places[:, None]
    fit = on_places(places, means)

    # Scatter within demonstrations is the better measure: one that disagrees cannot widen it.
    within = [
        (each - each.mean(axis=0)) * np.sqrt(len(each) / (len(each) - 1))
        for each in aligned
        if len(each) > 1
    ]
    scatter = np.concatenate(within) if within else fit.residuals
    noise = np.square(features(scatter, cyclic=cyclic)).mean(axis=(0, 1))
    signal = features(means, cyclic=cyclic).var(axis=1).mean(axis=0)
    variance = noise + LEAST_RESIDUAL**2 * signal + np.finfo(float).tiny
    template = Template(
        cyclic=cyclic,
        steps=_duration(phases),
        sensed=sensed,
        regression=fit.regression,
        spread=_robust_deviation(scatter),
        weights=np.tile(moving, 2) / np.sqrt(variance),
    )
    return Alignment(template, phases, aligned, fit)


def _robust_deviation(scatter: np.ndarray) -> np.ndarray:
    """Return the root mean square, but at most twice what the median makes of it (1.48 of it)."""
    return np.minimum(np.sqrt(np.square(scatter).mean(axis=0)), 3 * np.median(abs(scatter), axis=0))
