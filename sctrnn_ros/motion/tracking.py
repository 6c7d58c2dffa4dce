"""Where an object is, from noisy readings with gaps.

A line is fitted to the newest readings: as many of the last second's as it explains. So a resting
marker's noise is averaged away, a belt is followed with no lag, and a jump is believed at once.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

WINDOW = 1.0
"""The seconds of readings that count."""

EXACT = 1e-3
"""No reading counts as more exact than this share of the motion's size, or of a radian."""


def is_noisy(noise: np.ndarray, size: float) -> np.ndarray:
    """Tell from each object's noise, (O, 6), whether a reading that repeats is an old one."""
    return noise[:, :3].max(axis=1) > 1.5 * EXACT * size


def window_length(rate: float) -> int:
    """Return how many readings `estimate` can use at this rate."""
    return max(4, round(WINDOW * rate))


def estimate(
    times: np.ndarray, readings: np.ndarray, noise: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the value at the newest reading, its velocity and its drift, each (..., D).

    The drift is a velocity that was clear and steady all through the window, as on a belt. Only
    that is believed to go on while the object is hidden.

    Args:
        times: Shape (..., W), in seconds, the newest last.
        readings: Shape (..., W, D).
        noise: Shape (D,): the standard deviation of a reading.
    """
    value = readings[..., -1, :]
    velocity = drift = np.zeros_like(value)
    most = times.shape[-1]
    for count in sorted({min(most, max(3, most // share)) for share in (4, 2, 1)} - {1}):
        recent, ages = readings[..., -count:, :], times[..., -count:, None]
        ages = ages - ages.mean(axis=-2, keepdims=True)
        mean, leverage = recent.mean(axis=-2), np.square(ages).sum(axis=-2) + 1e-12
        slope = (ages * recent).sum(axis=-2) / leverage
        slope *= (slope**2 * leverage > (4 * noise) ** 2) & (count > 2)
        errors = recent - mean[..., None, :] - ages * slope[..., None, :]
        bend = 0.15 * slope * np.ptp(ages, axis=-2) / count  # No real path is quite straight.
        fits = np.square(errors).max(axis=-2) <= 3.3**2 * (noise**2 + bend**2)
        value = np.where(fits, mean + slope * ages[..., -1, :], value)
        velocity = np.where(fits, slope, velocity)
        drift = np.where(fits & (np.abs(slope) * np.ptp(ages, axis=-2) > 12 * noise), slope, 0)
    return value, velocity, drift


def coast(value: np.ndarray, drift: np.ndarray, age: np.ndarray | float) -> np.ndarray:
    """Return where an object is, `age` seconds after it was last seen."""
    return value + drift * np.minimum(age, 3 * WINDOW)


def track(
    readings: np.ndarray, seen: np.ndarray, noise: np.ndarray, rate: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the estimate and the velocity at each step of a recording, each (T, D).

    Args:
        readings: Shape (T, D).
        seen: Shape (T,): which of them are new.
        noise: Shape (D,): their standard deviation.
        rate: Steps a second.
    """
    steps = np.flatnonzero(seen) if seen.any() else np.array([0])
    length = window_length(rate)
    windows = sliding_window_view(np.pad(steps, (length - 1, 0), "edge"), length)
    values, velocities, drifts = estimate(windows / rate, readings[windows], noise)
    newest = (steps.searchsorted(np.arange(len(readings)), "right") - 1).clip(0)
    ages = (np.arange(len(readings)) - steps[newest]).clip(0)[:, None] / rate
    return coast(values[newest], drifts[newest], ages), velocities[newest]
