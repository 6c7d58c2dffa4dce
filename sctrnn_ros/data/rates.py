"""Choosing the rate at which recordings are resampled, so that none of their motion is lost."""

import math
from collections.abc import Sequence

import numpy as np

from sctrnn_ros.data.recording import Recording, typical_period
from sctrnn_ros.data.stillness import white_noise
from sctrnn_ros.errors import SctrnnError


def own_rate(recording: Recording) -> float | None:
    """Return the rate in hertz, in the fewest digits that fit its times; None if it has none."""
    if not recording.timed:
        return None
    times = recording.times
    if len(times) < 2:
        raise recording.too_short()
    exact = (len(times) - 1) / (times[-1] - times[0])
    candidates = [float(f"{exact:.{digits}g}") for digits in range(1, 10)]
    candidates = [rate for rate in candidates if abs(rate / exact - 1) * (len(times) - 1) < 0.5]
    for fits in (_is_exactly_even, is_even):
        for rate in dict.fromkeys(candidates):
            if fits(times, rate):
                return rate
    usual = float(f"{1 / typical_period(times):.3g}")
    return _rate_for_keys([recording], usual) if _may_lose_keys(recording) else usual


def shared_rate(recordings: Sequence[Recording], max_rate: float | None) -> float | None:
    """Return the slowest recording's rate, or as much more as key frames need.

    Args:
        recordings: All with a clock, or all without, which gives None.
        max_rate: A cap on the result if a driver or a camera set the rate of some recording.
    """
    timed = {each.source: rate for each in recordings if (rate := own_rate(each))}
    untimed = [each.source for each in recordings if not each.timed]
    if not timed:
        return None
    if untimed:
        raise SctrnnError(
            f"{untimed[0]} has no clock, but {next(iter(timed))} has. Add a 'time' column, or give "
            "the rate of its rows with --rate."
        )
    rate = min(timed.values())
    if max_rate and any(each.raw_rate for each in recordings):
        rate = min(rate, max_rate)
    if len(recordings) > 1 and (keyed := list(filter(is_key_frames, recordings))):
        return _rate_for_keys(keyed, rate)
    return rate


def is_even(times: np.ndarray, rate: float) -> bool:
    """Tell whether times are even at `rate`, but for having been rounded to a few decimals."""
    if (error := _largest_offset(times, rate)) * rate < 0.002:
        return True
    elapsed = times - times[0]
    return any(
        error < 0.99 * unit <= 0.4 / rate
        and np.allclose(elapsed / unit, np.round(elapsed / unit), rtol=0, atol=0.01)
        for unit in (1e-1, 1e-2, 1e-3, 1e-4)
    )


def is_key_frames(recording: Recording) -> bool:
    """Tell poses that someone placed in time, few and uneven, from a log that may have gaps."""
    times = recording.times
    is_sparse = len(times) > 2 and times[-1] - times[0] > 0.15 * len(times)
    if recording.raw_rate or not recording.timed or not is_sparse:
        return False
    return np.median(np.diff(times)) > 0.1 and _is_irregular(times)


def _is_exactly_even(times: np.ndarray, rate: float) -> bool:
    return _largest_offset(times, rate) * rate < 0.002


def _largest_offset(times: np.ndarray, rate: float) -> float:
    """Return the most seconds by which a time differs from even steps."""
    offsets = np.arange(len(times), dtype=float)
    offsets /= rate
    offsets -= times
    return float(max(offsets.max() - offsets[0], offsets[0] - offsets.min()))


def _is_irregular(times: np.ndarray) -> bool:
    intervals = np.diff(times)
    return bool(np.mean(np.abs(intervals / np.median(intervals) - 1) < 0.25) < 0.75)


def _may_lose_keys(recording: Recording) -> bool:
    """A quick log's jitter is no reason to raise its rate."""
    times = recording.times
    is_slow = times[-1] - times[0] > 0.1 * len(times)
    return not recording.raw_rate and (is_slow or _is_irregular(times))


def _rate_for_keys(recordings: Sequence[Recording], usual: float, highest: int = 100) -> float:
    """Return the usual rate if it keeps every pose; else one that has a step at every pose.

    If there is none up to `highest` hertz, the rate is doubled until it misses no pose by much.
    """
    if usual >= highest or all(_keeps_poses(each, usual) for each in recordings):
        return usual
    elapsed = np.concatenate([each.times - each.times[0] for each in recordings])
    shortest = min(np.diff(each.times).min() for each in recordings)
    for rate in sorted({float(f"{1 / shortest:.6g}"), *range(1, highest + 1)}):
        steps = elapsed * rate
        if usual <= rate <= highest and np.abs(steps - steps.round()).max() < 0.02:
            return float(rate)
    rate = usual
    if any(_is_irregular(each.times) for each in recordings):
        while rate < highest and not all(_keeps_poses(each, rate) for each in recordings):
            rate = min(2.0 * math.ceil(rate), highest)
    return float(rate)


def _keeps_poses(recording: Recording, rate: float) -> bool:
    """Tell whether lines between steps pass each reading within 0.5 % of its range, or noise."""
    is_log = not is_key_frames(recording) and len(recording.times) > 50
    for track in recording.measured.values():
        position = (track.times - recording.start) * rate
        last = math.floor(position[-1] + 1e-6)
        steps = np.unique(np.minimum([np.floor(position), np.ceil(position)], last))
        resampled = np.interp(steps, position, track.values)
        miss = np.abs(np.interp(position, steps, resampled) - track.values).max()
        noise = white_noise([track.values[:, None]])[0] if is_log else 0
        if miss > max(0.005 * np.ptp(track.values), 6 * noise):
            return False
    return True
