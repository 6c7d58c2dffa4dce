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

PACES = np.geomspace(0.6, 1.6, 25)
"""Where loose ends hide a rise, an even pace may fit. These are tried, as shares of the usual."""


def guess_phases(sequences: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Return each step's phase in cycles, shifted so that like poses have like phases in all.

    Each sequence is counted alone, and then again with the cycle that they have in common.
    """
    scale = np.concatenate(sequences).std(axis=0) + np.finfo(float).tiny
    centred = [(rows - rows.mean(axis=0)) / scale for rows in sequences]
    guesses = list(map(_guesses, centred))
    phases = list(map(_most_regular, centred, guesses))
    common = _common_cycle(centred, phases)
    pace = np.median([np.ptp(each) / len(each) for each in phases])

    found = []
    for rows, own, best in zip(centred, guesses, phases, strict=True):
        if len(sequences) > 2:
            own = np.vstack([own, np.outer(pace * PACES, np.arange(len(rows)))])
            errors = [_unexplained(rows, x) + _misfits(rows, x, common).min() for x in own]
            best = own[np.argmin(errors)]
        found.append(best + _misfits(rows, best, common).argmin() / BINS)
    return found


def _guesses(rows: np.ndarray) -> np.ndarray:
    """Return the phases that each channel and the principal component suggest."""
    signals = [rows @ np.linalg.eigh(rows.T @ rows)[1][:, -1], *rows.T]
    return np.array([_phases(signal, levels) for signal in signals for levels in LEVELS])


def _most_regular(rows: np.ndarray, guesses: np.ndarray) -> np.ndarray:
    errors, cycles = np.array([(_unexplained(rows, each), np.ptp(each)) for each in guesses]).T
    regular = np.array([np.diff(x).std() < REGULAR * np.diff(x).mean() for x in guesses])
    divides = regular & (cycles > 1.1 * cycles[errors.argmin()])
    return guesses[np.where(divides, CHANCE * errors, errors).argmin()]


def _unexplained(rows: np.ndarray, phases: np.ndarray) -> float:
    """Predict each cycle from the others, or fewer and longer cycles would always fit best."""
    cycles, bins = np.divmod(np.floor((phases - phases[0]) * BINS).astype(int), BINS)
    sums = np.zeros((cycles.max() + 1, BINS, rows.shape[1] + 1))
    np.add.at(sums, (cycles, bins), np.column_stack([rows, np.ones(len(rows))]))
    others = (sums.sum(axis=0) - sums)[cycles, bins]
    return float(np.square(rows - others[:, :-1] / others[:, -1:].clip(1)).sum())


def _common_cycle(sequences: Sequence[np.ndarray], phases: Sequence[np.ndarray]) -> np.ndarray:
    """Return the mean of the sequences' cycles, each turned to fit the others."""
    cycles = np.array(list(map(_mean_cycle, sequences, phases)))
    turned = np.array([np.roll(cycles, shift, axis=1) for shift in range(BINS)])
    common = cycles[np.argmax([np.ptp(each) for each in phases])]
    for _ in range(3):
        shifts = np.einsum("bsnc,nc->bs", turned, common).argmax(axis=0)
        common = turned[shifts, range(len(shifts))].mean(axis=0)
    return common


def _misfits(rows: np.ndarray, phases: np.ndarray, cycle: np.ndarray) -> np.ndarray:
    """Return the squared error from a cycle, for each shift of the phases by one bin."""
    bins = np.floor(phases * BINS).astype(int)
    return np.array([np.square(rows - cycle[(bins + shift) % BINS]).sum() for shift in range(BINS)])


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
