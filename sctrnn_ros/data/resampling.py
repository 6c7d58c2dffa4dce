"""From uneven readings to even steps, saying whatever had to be filled in or cut.

Readings are interpolated linearly and not smoothed: the controller, too, will see single readings,
and a filter would blunt the turning point at which a hand touches its target.
"""

import math

import numpy as np

from sctrnn_ros.data.channels import Kind
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.recording import Recording, Track, gaps, listing, typical_period
from sctrnn_ros.data.stillness import moves, sensor_noise
from sctrnn_ros.errors import SctrnnError

MAX_VALUES = 50_000_000
LONGEST_BRIDGE = 0.5
"""Seconds. A longer gap is bridged only if the pose is at rest, and the same, on both sides."""

REST_SHARE = 0.01
UNSHARED_SHARE = 0.1
"""The share of a recording that may be cut because some channel starts late or ends early."""

SAME_RATE = 1e-3


def own_rate(recording: Recording) -> float | None:
    """Return the rate in hertz, in the fewest digits that fit its times; None if it has none."""
    if not recording.timed:
        return None
    times = recording.times
    if len(times) < 2:
        raise recording.too_short()
    exact = (len(times) - 1) / (times[-1] - times[0])
    candidates = [float(f"{exact:.{digits}g}") for digits in range(1, 10)]
    for fits in (_is_exactly_even, _is_even):
        for rate in candidates:
            if fits(times, rate):
                return rate
    return float(f"{1 / typical_period(times):.3g}")


def resample(recording: Recording, rate: float | None) -> Demonstration:
    """Take `rate` steps a second. Rows that are untimed, or even at that rate, stay as they are."""
    notes = list(recording.notes)
    start, end = _shared_span(recording, notes)
    _check_gaps(recording, notes)
    if late := [name for name, track in recording.tracks.items() if track.times[0] > start + 1]:
        notes.append(f"Until the first value of {listing(late)}, that value stands in.")
    own = own_rate(recording)
    times = recording.times
    if own is None or rate is None:
        grid = np.arange(math.ceil(start), math.floor(end) + 1, dtype=float)
    elif math.isclose(rate, own, rel_tol=SAME_RATE) and _is_even(times, own):
        grid = times[(start <= times) & (times <= end)]
    else:
        steps = math.floor((end - start) * rate + 1e-6) + 1
        if steps * len(recording.tracks) > MAX_VALUES:
            raise SctrnnError(
                f"{recording.source} gives {steps:,} steps at {rate:g} Hz, which is over "
                f"{MAX_VALUES:,} values. Lower --rate, and check that its times are seconds."
            )
        grid = start + np.arange(steps) / rate
        if rate > 1.2 * own:
            notes.append(
                f"It was recorded at {own:g} Hz, so steps at {rate:g} Hz are interpolated."
            )
        elif not recording.raw_rate:
            spacing = f"{own:g} Hz" if _is_even(times, own) else "uneven times"
            notes.append(f"Resampled from {spacing} to {rate:g} Hz.")
    if len(grid) < 2:
        raise recording.too_short()
    kinds = recording.kinds
    columns = [_values_at(track, grid, kinds.get(name)) for name, track in recording.tracks.items()]
    return Demonstration(
        source=recording.source,
        channels=tuple(recording.tracks),
        values=np.column_stack(columns),
        rate=rate,
        setup=recording.setup,
        notes=tuple(notes),
        kinds=kinds,
    )


def _values_at(track: Track, times: np.ndarray, kind: Kind | None) -> np.ndarray:
    """Interpolate a measurement. A command or a switch stands until its next value."""
    if track.held or kind == "switch":
        return track.latest(times)
    return np.interp(times, track.times, track.values)


def _is_exactly_even(times: np.ndarray, rate: float) -> bool:
    return bool(np.abs((times - times[0]) * rate - np.arange(len(times))).max() < 0.002)


def _is_even(times: np.ndarray, rate: float) -> bool:
    """Tell whether times are even at `rate`, but for having been rounded to a few decimals."""
    elapsed = times - times[0]
    error = np.abs(elapsed - np.arange(len(times)) / rate).max()
    return _is_exactly_even(times, rate) or any(
        error < 0.99 * unit <= 0.4 / rate
        and np.allclose(elapsed / unit, np.round(elapsed / unit), rtol=0, atol=0.01)
        for unit in (1e-1, 1e-2, 1e-3, 1e-4)
    )


def _shared_span(recording: Recording, notes: list[str]) -> tuple[float, float]:
    """Return the times between which every channel has readings."""
    tracks = recording.measured
    start = max(track.times[0] for track in tracks.values())
    end = min(track.times[-1] for track in tracks.values())
    whole = recording.end - recording.start
    lost = whole - max(end - start, 0)
    slack = 2.5 * max(
        (typical_period(track.times) for track in tracks.values() if len(track.times) > 1),
        default=0,
    )
    if lost <= min(slack, whole / 2):
        return start, end
    name = min(tracks, key=lambda name: np.ptp(tracks[name].times))
    first, last = tracks[name].times[[0, -1]] - recording.start
    unit = "s" if recording.timed else "rows"
    cause = f"{name} has readings only from {first:.4g} to {last:.4g} of {whole:.4g} {unit}"
    if lost > UNSHARED_SHARE * whole:
        raise SctrnnError(
            f"{recording.source}: {cause}. Record it again, or leave that channel out of --joints."
        )
    notes.append(f"Cut {lost:.3g} {unit} from the ends: {cause}.")
    return start, end


def _rest_tolerance(signal: np.ndarray) -> float:
    """Return how far a (readings, 1) signal may stray while it still counts as at rest."""
    if not moves([signal])[0]:
        return math.inf
    return max(REST_SHARE * np.ptp(signal), 8 * sensor_noise([signal], robust=True)[0])


def _check_gaps(recording: Recording, notes: list[str]) -> None:
    """Refuse a gap in which motion may have been lost, and note the others."""
    tracks = {name: track for name, track in recording.tracks.items() if not track.held}
    unit = "s" if recording.timed else "rows"
    bridged: dict[float, float] = {}
    for name, track in tracks.items():
        silences = gaps(track.times)
        at_rest = _rest_tolerance(track.values[:, None]) if len(silences) else 0
        for index in silences:
            before, after = track.times[index : index + 2]
            when, length = before - recording.start, after - before
            first, last = np.searchsorted(
                track.times, (before - LONGEST_BRIDGE, after + LONGEST_BRIDGE)
            )
            around = track.values[max(min(first, index - 1), 0) : max(last, index + 3)]
            if length > LONGEST_BRIDGE and np.ptp(around) > at_rest:
                raise SctrnnError(
                    f"{recording.source}: {name} has a gap of {length:.3g} {unit} at {when:.4g} "
                    f"{unit} (lost or NaN readings) while it moves, which is too long to fill in. "
                    "Record it again, over a cable if you can, or leave it out."
                )
            bridged[when] = max(length, bridged.get(when, 0))
    if bridged:
        places = [f"{bridged[when]:.2g} {unit} at {when:.4g}" for when in sorted(bridged)]
        notes.append(f"Bridged {len(bridged)} gap(s) with a straight line: {listing(places)}.")
