"""Telling a channel that moves from one whose sensor only flickers, whatever the units.

A gripper's metres may stand beside a hand's millimetres, so no channel's size is compared with
another's. A channel moves if it changes by much more than its own noise. A motion that is as rough
as noise is known by what noise does not do: rest, drift, repeat itself, or lead another channel.

`sequences` are arrays of shape (steps, channels), and results have the shape (channels,).
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

ROUND_OFF = 1e-6
"""A range below this share of a channel's size is lost in single precision."""

ROUGH = 2.5
"""The least ratio of a motion's standard deviation to its noise."""


def quantum(values: np.ndarray) -> np.ndarray:
    """Return each column's typical small step if its readings often repeat exactly, else 0.

    Steps that follow each other one way, over more than an encoder's range, are a motion. They
    are all that a simulated gripper has.
    """
    sizes = np.zeros(values.shape[1])
    for column, signal in enumerate(values.T if len(values) > 1 else ()):
        steps = _differences(signal, 1)
        changes = np.abs(steps[steps != 0])
        if not 0 < len(changes) < 0.9 * len(steps):
            continue
        if len(signal) > 3 and not is_encoder_step(np.ptp(signal), 0):
            before, step, after = np.diff(_sample(sliding_window_view(signal, 4))).T
            changes = np.abs(step[(step != 0) & (step * before <= 0) & (step * after <= 0)])
        sizes[column] = np.quantile(changes, 0.25) if len(changes) else 0
    return sizes


def is_encoder_step(step: np.ndarray | float, largest: np.ndarray | float) -> np.ndarray:
    """Tell the last bit of an encoder from a deliberate jump, given the largest reading.

    It is under 0.015, which in ROS units is a degree or a finger's width, or under 1 %.
    """
    return step < np.maximum(0.015, 0.01 * largest)


def white_noise(sequences: Sequence[np.ndarray], *, robust: bool = False) -> np.ndarray:
    """Estimate the standard deviation of each channel's noise.

    Smooth motion all but vanishes from third differences, while white noise has 20 times its
    variance there.

    Args:
        sequences: The readings.
        robust: Whether to go by the lower quartile, which passes over sudden moves and spikes.
    """
    jitters = np.abs(np.concatenate([_differences(rows, 3) for rows in sequences])) / np.sqrt(20)
    if robust and len(jitters):
        quartile_of_normal = 0.3186
        return np.quantile(jitters, 0.25, axis=0) / quartile_of_normal
    return np.sqrt(np.square(jitters).sum(axis=0) / max(len(jitters), 1))


def sensor_noise(sequences: Sequence[np.ndarray], *, robust: bool = False) -> np.ndarray:
    """Return each channel's white noise, or its encoder's step if that is larger."""
    values = sequences[0] if len(sequences) == 1 else np.concatenate(sequences)
    steps = quantum(values)
    counts = is_encoder_step(steps, np.abs(_sample(values)).max(axis=0))
    return np.maximum(white_noise(sequences, robust=robust), steps * counts)


def varies(sequences: Sequence[np.ndarray]) -> np.ndarray:
    """Return which channels change by more than noise, within or between the sequences."""
    return _exceeds_noise(sequences, [np.zeros(rows.shape[1]) for rows in sequences])


def moves(sequences: Sequence[np.ndarray]) -> np.ndarray:
    """Return which channels change by more than noise within a sequence."""
    return _exceeds_noise(sequences, [np.median(_sample(rows), axis=0) for rows in sequences])


def _sample(rows: np.ndarray, most: int = 30_000) -> np.ndarray:
    """Return rows from all over a sequence: enough to take statistics of."""
    return rows[:: 1 + len(rows) // most]


def _differences(rows: np.ndarray, order: int) -> np.ndarray:
    if len(rows) <= order:
        return rows[:0]
    return np.diff(_sample(sliding_window_view(rows, order + 1, axis=0)), order)[..., 0]


def _exceeds_noise(sequences: Sequence[np.ndarray], centres: list[np.ndarray]) -> np.ndarray:
    """A large signal must stand ROUGH times above its noise, and a faint one 8 times."""
    lows = np.array([[signal.min() for signal in rows.T] for rows in sequences])
    highs = np.array([[signal.max() for signal in rows.T] for rows in sequences])
    extent = (highs - centres).max(axis=0) - (lows - centres).min(axis=0)
    size = np.maximum(np.maximum(-lows, highs).max(axis=0), 1.0)
    pairs = list(zip(sequences, centres, strict=True))
    spread = np.concatenate([_sample(rows) - centre for rows, centre in pairs]).std(axis=0)

    alive = extent > ROUND_OFF * np.minimum(size, 10.0)
    is_clean = spread > 8 * sensor_noise(sequences, robust=True)
    is_large = ~is_encoder_step(extent, 0) & (spread > 0.01 * size)
    moving = alive & (spread > ROUGH * sensor_noise(sequences)) & (is_clean | is_large)
    for column in np.flatnonzero(~moving & ~is_encoder_step(extent, 0)):
        moving[column] = any(
            _rests_and_ramps(rows[:, column], extent[column]) for rows in sequences
        )
    if not moving.any() and 2 * is_large.sum() > alive.sum():
        return is_large
    for column in np.flatnonzero(~moving & ~is_encoder_step(extent, size)):
        signals = [rows[:, column] for rows in sequences]
        moving[column] = any(map(_rests_then_shakes, signals)) or (
            is_large[column] and _drifts(signals)
        )
    if (alive & ~moving).any():
        beginnings = [(rows[:4000] - centre)[:, alive] for rows, centre in pairs]
        moving[alive] |= _takes_part_in_dynamics(beginnings)
    return moving


def _rests_and_ramps(signal: np.ndarray, extent: float) -> bool:
    """Tell whether a signal mostly stands quite still, and goes far in three steps of one way."""
    steps = np.diff(signal)
    if len(steps) < 3 or np.mean(steps == 0) < 0.5:
        return False
    runs = sliding_window_view(steps, 3)
    is_ramp = np.abs(np.sign(runs).sum(axis=1)) == 3
    return bool(np.any(is_ramp & (np.abs(runs.sum(axis=1)) > extent / 4)))


def _rests_then_shakes(signal: np.ndarray) -> bool:
    """Tell whether an end is at rest and most of the remainder changes at every step."""
    tolerance = np.ptp(signal) / 50
    before = int(np.argmax(np.abs(signal - signal[0]) > tolerance))
    after = int(np.argmax(np.abs(signal[::-1] - signal[-1]) > tolerance))
    changes = np.abs(np.diff(signal[before : len(signal) - after])) > tolerance
    return max(before, after) >= 4 and changes.sum() >= max(8, 0.6 * len(changes))


def _drifts(signals: list[np.ndarray]) -> bool:
    """Tell whether readings two steps apart are alike, as those of white noise are not."""
    centred = [signal - signal.mean() for signal in signals]
    alike = sum(each[2:] @ each[:-2] for each in centred)
    least = max(0.4, 3 / np.sqrt(sum(map(len, signals))))
    return bool(alike > least * sum(each @ each for each in centred))


def _takes_part_in_dynamics(
    sequences: Sequence[np.ndarray], order: int = 4, longest_lag: int = 10
) -> np.ndarray:
    """Return which channels are periodic, or lead or follow another, as babbling does.

    Each channel is whitened by an autoregression, and the residuals are cross-correlated. Lag 0 is
    left out, since sensors on one supply share their noise. Only signs are correlated, so that
    one jolt of the whole arm links nothing.
    """
    channels = sequences[0].shape[1]
    windows = [sliding_window_view(x, order + 1, axis=0) for x in sequences if len(x) > order]
    if sum(map(len, windows)) < 40:
        return np.zeros(channels, bool)
    stacked = np.concatenate(windows)[:4000]
    stacked = stacked - stacked.mean(axis=0)
    residuals = np.column_stack([_residual(stacked[:, column]) for column in range(channels)])
    steps = np.diff(stacked[..., -1], axis=0)
    lively = (steps != 0).mean(axis=0) > 0.5
    periodic = residuals.std(axis=0) < 0.1 * steps.std(axis=0)

    signs = np.sign(residuals - np.median(residuals, axis=0)) * lively
    lagged = [signs[:-lag].T @ signs[lag:] / len(signs) for lag in range(1, longest_lag + 1)]
    standard_error = 1 / np.sqrt(len(signs))
    linked = np.abs(lagged).max(axis=0) > max(0.4, 6 * standard_error)
    np.fill_diagonal(linked, False)
    return (periodic & lively) | linked.any(axis=0) | linked.any(axis=1)


def _residual(windows: np.ndarray) -> np.ndarray:
    past, present = windows[:, :-1], windows[:, -1]
    return present - past @ np.linalg.lstsq(past, present, rcond=None)[0]
