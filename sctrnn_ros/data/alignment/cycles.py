"""A first guess at the phase of a cyclic motion, from the moments at which it rises."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import make_interp_spline

BINS = 12
LEVELS = ((1 / 3, 2 / 3), (0.2, 0.45), (0.55, 0.8))
"""A rise passes both levels of a pair, as shares of the range. A motion may be loose at one end."""

CHANCE, REGULAR = 0.6, 0.25
"""Loose ends can alternate by chance. So longer cycles must err that much less than shorter ones
whose pace varies by under this share."""


def guess_phases(sequences: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Return each step's phase in cycles, shifted so that like poses have like phases in all."""
    scale = np.concatenate(sequences).std(axis=0)
    centred = [(rows - rows.mean(axis=0)) / scale for rows in sequences]
    phases = [_best_phases(rows) for rows in centred]
    cycles = np.array([_mean_cycle(*each) for each in zip(centred, phases, strict=True)])
    turned = np.array([np.roll(cycles, shift, axis=1) for shift in range(BINS)])
    reference = cycles[np.argmax([np.ptp(each) for each in phases])]
    for _ in range(3):
        shifts = np.einsum("bsnc,nc->bs", turned, reference).argmax(axis=0)
        reference = turned[shifts, range(len(shifts))].mean(axis=0)
    return [each + shift / BINS for each, shift in zip(phases, shifts, strict=True)]


def _best_phases(rows: np.ndarray) -> np.ndarray:
    """Try each channel and the principal component. The phases that predict the most win."""

    def unexplained(phases: np.ndarray) -> float:
        """Predict each cycle from the others, or fewer and longer cycles would always fit best."""
        cycles, bins = np.divmod(np.floor((phases - phases[0]) * BINS).astype(int), BINS)
        sums = np.zeros((cycles.max() + 1, BINS, rows.shape[1] + 1))
        np.add.at(sums, (cycles, bins), np.column_stack([rows, np.ones(len(rows))]))
        others = (sums.sum(axis=0) - sums)[cycles, bins]
        return float(np.square(rows - others[:, :-1] / others[:, -1:].clip(1)).sum())

    signals = [rows @ np.linalg.eigh(rows.T @ rows)[1][:, -1], *rows.T]
    guesses = [_phases(signal, levels) for signal in signals for levels in LEVELS]
    errors, cycles = np.array([(unexplained(each), np.ptp(each)) for each in guesses]).T
    regular = np.array([np.diff(x).std() < REGULAR * np.diff(x).mean() for x in guesses])
    divides = regular & (cycles > 1.1 * cycles[errors.argmin()])
    return guesses[np.where(divides, CHANCE * errors, errors).argmin()]


def _mean_cycle(rows: np.ndarray, phases: np.ndarray) -> np.ndarray:
    members = np.eye(BINS)[np.floor(phases * BINS).astype(int) % BINS]
    return members.T @ rows / members.sum(axis=0).clip(1)[:, None]


def _phases(signal: np.ndarray, levels: tuple[float, float]) -> np.ndarray:
    """Count the rises. With under two, the whole is one cycle."""
    side = np.digitize(signal, np.interp(levels, (0, 1), np.quantile(signal, (0.02, 0.98)))) - 1
    decided = np.flatnonzero(side)
    rises = np.flatnonzero(np.diff(side[decided]) > 0)
    if len(rises) < 2:
        return np.linspace(0, 1, len(signal))
    moments = (decided[rises] + decided[rises + 1]) / 2
    return make_interp_spline(moments, np.arange(len(moments)), k=1)(np.arange(len(signal)))
