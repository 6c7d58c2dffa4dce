"""The training data of the paper's section 3. Arrays are (sequence, step, channel)."""

from typing import NamedTuple

import numpy as np

PERIOD = 25
STEPS = 1000


class Signal(NamedTuple):
    """Noisy sequences, with each step's true mean and variance given the steps before it."""

    values: np.ndarray
    mean: np.ndarray
    variance: np.ndarray
    hidden: np.ndarray | None = None


def _with_noise(mean: np.ndarray, deviation: np.ndarray, rng: np.random.Generator) -> Signal:
    deviation = np.broadcast_to(deviation, mean.shape)
    return Signal(rng.normal(mean, deviation), mean, deviation**2)


def sine(rng: np.random.Generator, noise: float = 1.0) -> Signal:
    """Experiment 1 (equations 21 and 22): the noise rises and falls once in each period."""
    phase = (np.arange(STEPS + 1) / PERIOD % 1).reshape(1, -1, 1)
    deviation = 0.12 * np.minimum(phase, 1 - phase) + 0.01
    return _with_noise(0.8 * np.sin(2 * np.pi * phase), noise * deviation, rng)


def lissajous(rng: np.random.Generator, noise: float = 1.0) -> Signal:
    """Experiment 2 (equations 23, 24 and 33 to 44): twelve curves, four levels of noise."""
    angle = 2 * np.pi * np.arange(STEPS + 1) / PERIOD
    y1, y3 = (0.4 * (1 - np.cos(turns * angle)) for turns in (1, 2))
    y2, y4 = (0.8 * np.sin(turns * angle) for turns in (1, 2))
    curves = [
        curve
        for a, b in ((y1, y2), (y1, y4), (y3, y2))
        for curve in ((a, b), (-a, b), (b, a), (b, -a))
    ]
    deviation = np.tile([0.01, 0.03, 0.05, 0.07], 3).reshape(-1, 1, 1)
    return _with_noise(np.array(curves).transpose(0, 2, 1), noise * deviation, rng)


def limit_cycle(rng: np.random.Generator, noise: float = 1.0) -> Signal:
    """Experiment 3 (equations 29 to 31). The paper gives no start, so each is on the cycle."""
    settling = 300
    y, z = rng.uniform(-1, 1, (2, 10))
    rows = []
    for _ in range(settling + STEPS + 1):
        mean, deviation = y + 0.1 * z, noise * cycle_deviation(y)
        y, z = rng.normal(mean, deviation), next_hidden(y, z)
        rows.append((y, mean, deviation**2, z))
    return Signal(*np.array(rows[settling:]).transpose(1, 2, 0)[..., None])


def cycle_deviation(y: np.ndarray) -> np.ndarray:
    """Return the standard deviation of the step after `y` in Experiment 3 (equation 31)."""
    return 0.03 * np.maximum(y, 0)


def next_hidden(y: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Return the next value of Experiment 3's hidden variable (equations 29 and 30)."""
    friction = 2 * (2 * z.clip(-0.25, 0.25) - z)
    return z + 0.1 * (friction - y)
