"""Telling a channel that moves from one whose sensor only flickers, in any unit.

Size alone cannot tell them apart, since a gripper's metres may stand beside a hand's millimetres.
Nor can roughness alone, since babbling is as rough as noise. A still channel is small and rough.
"""

from collections.abc import Sequence

import numpy as np

ROUND_OFF = 1e-6
"""A range below this share of the largest reading is lost in single precision."""

FAINT_RANGE = 0.015
"""Under this range, about a degree or a finger's width in ROS units, motion must be smooth."""

FAINT_SIGNAL_TO_NOISE = 8.0
SMALL_SHARE = 0.01
"""With a standard deviation under this share of the widest range, motion must exceed noise."""

SMALL_SIGNAL_TO_NOISE = 2.5
QUANTUM_SHARE = 0.005
"""A jump above this share of the widest range is a switch, not the last bit of an encoder."""


def jitter(values: np.ndarray) -> np.ndarray:
    """Return third differences along time, scaled so that white noise keeps its variance.

    Smooth motion all but vanishes from them. Shape (steps, ...) becomes (steps - 3, ...).
    """
    return np.diff(values, n=3, axis=0) / np.sqrt(20)


def quantum(values: np.ndarray) -> np.ndarray:
    """Return each column's typical small step if its readings often repeat exactly, else 0."""
    sizes = np.zeros(values.shape[1])
    for column, steps in enumerate(np.abs(np.diff(values, axis=0)).T):
        changes = steps[steps > 0]
        if 0 < len(changes) < 0.9 * len(steps):
            sizes[column] = np.quantile(changes, 0.25)
    return sizes


def sensor_noise(sequences: Sequence[np.ndarray]) -> np.ndarray:
    """Estimate the standard deviation of each channel's noise from (steps, channels) arrays."""
    values = np.concatenate(sequences)
    jitters = np.concatenate([jitter(sequence) for sequence in sequences])
    white = np.sqrt(np.square(jitters).sum(axis=0) / max(len(jitters), 1))
    steps = quantum(values)
    return np.maximum(white, np.where(steps < QUANTUM_SHARE * _widest_range(values), steps, 0))


def varies(sequences: Sequence[np.ndarray]) -> np.ndarray:
    """Return which channels change by more than noise, within or between the sequences."""
    return _exceeds_noise(np.concatenate(sequences), sequences)


def moves(sequences: Sequence[np.ndarray]) -> np.ndarray:
    """Return which channels change by more than noise within a sequence."""
    centred = [sequence - np.median(sequence, axis=0) for sequence in sequences]
    return _exceeds_noise(np.concatenate(centred), sequences)


def _exceeds_noise(changes: np.ndarray, sequences: Sequence[np.ndarray]) -> np.ndarray:
    values = np.concatenate(sequences)
    extent, spread, noise = np.ptp(changes, axis=0), changes.std(axis=0), sensor_noise(sequences)
    largest = float(np.abs(values).max())
    constant = extent <= ROUND_OFF * min(largest, 10.0)
    faint = (extent < FAINT_RANGE) & (spread < FAINT_SIGNAL_TO_NOISE * noise)
    small = spread < SMALL_SHARE * max(_widest_range(values), largest)
    return ~(constant | faint | (small & (spread < SMALL_SIGNAL_TO_NOISE * noise)))


def _widest_range(values: np.ndarray) -> float:
    """Return the widest channel's range, or one unit if nothing moves that far."""
    return max(float(np.ptp(values, axis=0).max()), 1.0)
