"""Telling a channel that moves from one whose sensor only flickers, whatever the units.

A gripper's metres may stand beside a hand's millimetres, so no channel's size is compared with
another's. A channel moves if it changes by much more than its own noise. Babbling is as rough as
noise, and is known by what follows from it.
"""

from collections.abc import Sequence

import numpy as np

from sctrnn_ros.data.dependence import takes_part_in_dynamics

ROUND_OFF = 1e-6
"""A range below this share of a channel's size is lost in single precision."""

FAINT_RANGE = 0.015
"""About a degree, or a finger's width, in ROS units. It settles only what the shape leaves open."""

FAINT_SHARE = 0.01
"""The same, as a share of the channel's own largest reading."""

ROUGH = 2.5
SMOOTH = 8.0
"""Ratios of a channel's standard deviation to its noise."""

NORMAL_LOWER_QUARTILE = 0.3186
"""The lower quartile of |x| for a standard normal x."""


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


def is_encoder_step(step: np.ndarray, largest: np.ndarray) -> np.ndarray:
    """Tell the last bit of an encoder from a deliberate jump, given the largest reading."""
    return step < np.maximum(FAINT_RANGE, FAINT_SHARE * largest)


def white_noise(sequences: Sequence[np.ndarray], *, robust: bool = False) -> np.ndarray:
    """Estimate the standard deviation of each channel's noise from (steps, channels) arrays.

    The robust estimate passes over sudden moves, and with them over spikes.
    """
    jitters = np.abs(np.concatenate([jitter(sequence) for sequence in sequences]))
    if robust and len(jitters):
        return np.quantile(jitters, 0.25, axis=0) / NORMAL_LOWER_QUARTILE
    return np.sqrt(np.square(jitters).sum(axis=0) / max(len(jitters), 1))


def sensor_noise(sequences: Sequence[np.ndarray], *, robust: bool = False) -> np.ndarray:
    """Return each channel's white noise, or its encoder's step if that is larger."""
    values = np.concatenate(sequences)
    white, steps = white_noise(sequences, robust=robust), quantum(values)
    return np.maximum(white, steps * is_encoder_step(steps, np.abs(values).max(axis=0)))


def varies(sequences: Sequence[np.ndarray]) -> np.ndarray:
    """Return which channels change by more than noise, within or between the sequences."""
    return _exceeds_noise(sequences, sequences)


def moves(sequences: Sequence[np.ndarray]) -> np.ndarray:
    """Return which channels change by more than noise within a sequence."""
    return _exceeds_noise([rows - np.median(rows, axis=0) for rows in sequences], sequences)


def _exceeds_noise(changes: Sequence[np.ndarray], sequences: Sequence[np.ndarray]) -> np.ndarray:
    pooled = np.concatenate(changes)
    extent, spread = np.ptp(pooled, axis=0), pooled.std(axis=0)
    size = np.maximum(np.abs(np.concatenate(sequences)).max(axis=0), 1.0)
    alive = extent > ROUND_OFF * np.minimum(size, 10.0)
    is_clean = spread > SMOOTH * sensor_noise(sequences, robust=True)
    is_large = (extent > FAINT_RANGE) & (spread > FAINT_SHARE * size)
    moving = alive & (spread > ROUGH * sensor_noise(sequences)) & (is_clean | is_large)
    if not moving.any() and 2 * is_large.sum() > alive.sum():
        return is_large
    if (alive & ~moving).any():
        moving[alive] |= takes_part_in_dynamics([rows[:, alive] for rows in changes])
    return moving
