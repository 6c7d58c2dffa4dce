"""Telling from its readings after how much a channel wraps: an angle, or a servo's counts."""

import math
from collections.abc import Sequence

import numpy as np

from sctrnn_ros.data.channels import Kind, period_of
from sctrnn_ros.errors import SctrnnError


def detect_period(name: str, signals: Sequence[np.ndarray]) -> Kind | None:
    """Return the kind of a channel that wraps, or None.

    A jump is a wrap if it becomes an ordinary step once a period is taken off. For an angle that
    is evidence enough. Other periods are also what grippers jump by, as from 0 to 100, so such a
    channel must be seen to cross its seam.

    Args:
        name: The channel, for the message.
        signals: Its readings in each demonstration, each of shape (steps,).

    Raises:
        SctrnnError: It plainly wraps, but after no round number.
    """
    low, high = min(map(np.min, signals)), max(map(np.max, signals))
    for kind in ("degrees", "radians", "period_4096"):
        if _rests_on_seam(signals, low, high, period_of(kind) or 0):
            return kind
    leaping = [each for each in signals if np.ptp(each) < 2 * _largest_step(each)]
    if not leaping or not 1e-3 < high - low < 1e12:
        return None
    if all(((each == low) | (each == high)).all() for each in signals):
        return None
    for kind in ("degrees", "radians"):
        if wraps_after(leaping, period_of(kind) or 0):
            return kind
    span = max(map(np.ptp, leaping))
    sizes = np.abs(np.concatenate([np.diff(each) for each in leaping])) / span
    if np.mean((sizes > 0.25) & (sizes < 0.7)) > 0.02:  # Among so many long steps, one is no jump.
        return None
    crossings = np.concatenate([_crossings(each, span) for each in leaping])
    if not len(crossings) and not _lingers_at_seam(leaping, span):
        return None
    estimate = float(np.median(crossings)) if len(crossings) else span
    tolerance = max(estimate - span, 0.01 * span)
    period = min(_round_numbers(estimate), key=lambda each: abs(each - estimate))
    if abs(period - estimate) <= tolerance and wraps_after(leaping, period):
        return f"period_{np.format_float_positional(period, trim='-')}"
    if len(crossings):
        raise SctrnnError(
            f"{name} jumps across its range, from {low:.4g} to {high:.4g}, and moves on as if it "
            f"wraps. Say after how much in a config, as in 'kinds: {{{name}: "
            f"period_{estimate:.0f}}}', or call it linear there if the jump is a motion."
        )
    return None


def _largest_step(signal: np.ndarray) -> float:
    steps = np.diff(signal)
    return float(max(steps.max(initial=0), -steps.min(initial=0)))


def _round_numbers(near: float) -> list[float]:
    """Return the periods that encoders and their drivers use: 4096, 200, 3600 and the like."""
    decade = 10.0 ** math.floor(math.log10(near))
    decimal = [round(factor * decade, 9) for factor in (1, 2, 3.6, 4, 5, 10)]
    return [2.0 ** round(math.log2(near)), *decimal]


def _rests_on_seam(signals: Sequence[np.ndarray], low: float, high: float, period: float) -> bool:
    """Tell whether the readings touch both ends of a period, and leave most of it empty."""
    touches = any(
        abs(low / period - first) <= 0.005 and abs(high / period - first - 1) <= 0.005
        for first in (-0.5, 0)
    )
    if not touches:
        return False
    levels = np.unique(np.concatenate(signals))
    is_switch = len(levels) == 2 and period > 360 and not _flickers(signals, period)
    return not is_switch and np.diff(levels).max() > 0.75 * period


def wraps_after(signals: Sequence[np.ndarray], period: float) -> bool:
    """Tell whether most jumps of over half a period are, less a period, like the steps nearby."""
    ordinary: list[bool] = []
    for signal in signals:
        steps = np.abs(np.diff(signal))
        steps = steps[steps > 0]
        jumps = np.flatnonzero(steps > period / 2)
        if np.ptp(signal) > 1.02 * period or not len(jumps):
            continue
        steps[jumps] = np.abs(period - steps[jumps])
        is_gentle = np.mean(steps > period / 4) < 0.05  # Key poses may well be a turn apart.
        around = np.pad(steps, 3)[np.add.outer(jumps, [0, 1, 2, 4, 5, 6])].max(axis=1)
        ordinary += list(
            is_gentle & (steps[jumps] < np.clip(3 * around, 0.01 * period, period / 4))
        )
    return sum(ordinary) > 0.7 * len(ordinary)


def _crossings(signal: np.ndarray, span: float) -> np.ndarray:
    """Return the period implied by each jump that the motion runs through at a steady speed.

    In a quick recording that speed shows above the noise only over several steps at a time.
    """
    noise = np.median(np.abs(np.diff(signal, 2))) if len(signal) > 2 else 0
    for stride in (1, 4, 16, 64):
        steps = np.diff(signal[::stride])
        jumps = np.flatnonzero(np.abs(steps[3:-3]) > 0.75 * span) + 3
        forward = -np.sign(steps[jumps])[:, None]
        around = steps[np.add.outer(jumps, [-3, -2, -1, 1, 2, 3])] * forward
        speed = around.mean(axis=1)
        is_clear = (speed > max(0.001 * span, 2 * noise)) & (speed < span / 4)
        if (steady := is_clear & (around.min(axis=1) > speed / 3)).any():
            return (np.abs(steps[jumps]) + around[:, 2:4].mean(axis=1))[steady]
    return np.empty(0)


def _lingers_at_seam(signals: Sequence[np.ndarray], span: float) -> bool:
    """Tell a slow crossing: the middle is never visited, though the channel moves by degrees."""
    levels = np.unique(np.concatenate(signals))
    hole = np.diff(levels).max()
    steps = np.abs(np.concatenate([np.diff(each) for each in signals]))
    jumps, small = steps[steps > span / 2], steps[(steps > 0) & (steps <= span / 2)]
    if not len(jumps) or not len(small) or hole < 4 * small.max():
        return False
    travels = span - hole > max(0.02 * span, 3 * small.max())
    return bool(jumps.min() > span - 2 * small.max() and (travels or _flickers(signals, span)))


def _flickers(signals: Sequence[np.ndarray], span: float) -> bool:
    """Tell whether a jump is soon undone, as when noise carries a reading over the seam."""
    jumps = (np.flatnonzero(np.abs(np.diff(each)) > span / 2) for each in signals)
    return any((np.diff(each) < 3).any() for each in jumps)
