"""From uneven readings to even steps, saying whatever had to be filled in or cut.

Readings are interpolated linearly, and rotations along the shortest turn. Nothing is smoothed: the
controller, too, will see single readings, and a filter would blunt the turning point at which a
hand touches its target.
"""

import math
from collections.abc import Sequence

import numpy as np

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.rates import is_even, is_key_frames, own_rate
from sctrnn_ros.data.recording import MAX_VALUES, Recording, gaps, listing, typical_period
from sctrnn_ros.data.rotations import find_rotations, turn_between
from sctrnn_ros.data.stillness import moves, sensor_noise
from sctrnn_ros.errors import SctrnnError


def resample(recording: Recording, rate: float | None) -> Demonstration:
    """Take `rate` steps a second. Rows that are untimed, or even at that rate, stay as they are."""
    notes = list(recording.notes)
    start, end = _shared_span(recording, notes)
    if not is_key_frames(recording):
        _check_gaps(recording, notes)
    if late := [name for name, track in recording.tracks.items() if track.times[0] > start + 1]:
        notes.append(f"Until the first value of {listing(late)}, that value stands in.")
    own = own_rate(recording)
    times = recording.times
    if own is None or rate is None:
        grid = np.arange(math.ceil(start), math.floor(end) + 1, dtype=float)
    elif math.isclose(rate, own, rel_tol=1e-3) and is_even(times, own):
        shared = (start <= times) & (times <= end)
        grid = times if shared.all() else times[shared]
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
            spacing = f"{own:g} Hz" if is_even(times, own) else "uneven times"
            notes.append(f"Resampled from {spacing} to {rate:g} Hz.")
    if len(grid) < 2:
        raise recording.too_short()
    unseen = None
    if any(track.unseen is not None for track in recording.tracks.values()):
        unseen = np.column_stack([track.hidden(grid) for track in recording.tracks.values()])
        if unseen.any() and not any("so the last one is held" in note for note in notes):
            notes.append(_hidden_note(list(recording.tracks), unseen))
    return Demonstration(
        source=recording.source,
        channels=tuple(recording.tracks),
        values=_values_at(recording, grid, unseen),
        rate=rate,
        setup=recording.setup,
        notes=tuple(notes),
        kinds=recording.kinds,
        unseen=unseen,
    )


def _values_at(recording: Recording, grid: np.ndarray, unseen: np.ndarray | None) -> np.ndarray:
    """Interpolate measurements. A command, a switch or a hidden object keeps its last value."""
    tracks = list(recording.tracks.values())
    values = np.empty((len(grid), len(tracks)))
    for column, (name, track) in enumerate(recording.tracks.items()):
        if track.held or recording.kinds.get(name) == "switch" or grid is track.times:
            values[:, column] = track.latest(grid)
            continue
        values[:, column] = np.interp(grid, track.times, track.values)
        if unseen is not None:
            values[unseen[:, column], column] = track.latest(grid[unseen[:, column]])
    for rotation in find_rotations(list(recording.tracks), recording.kinds):
        track = tracks[rotation.columns[0]]
        after = np.searchsorted(track.times, grid).clip(max=len(track.times) - 1)
        between = (after > 0) & (track.times[after] > grid) & ~track.hidden(grid)
        if track.held or not between.any():
            continue
        times = track.times[after[between] - 1], track.times[after[between]]
        first, second = (rotation.read(_rows_at(recording, each)) for each in times)
        turned = turn_between(first, second, (grid[between] - times[0]) / (times[1] - times[0]))
        values[np.ix_(between, rotation.columns)] = rotation.write(turned, like=values[between])
    return values


def _rows_at(recording: Recording, times: np.ndarray) -> np.ndarray:
    return np.column_stack([track.latest(times) for track in recording.tracks.values()])


def _hidden_note(channels: Sequence[str], unseen: np.ndarray) -> str:
    names = np.array(channels)[unseen.any(axis=0)].tolist()
    return (
        f"In {unseen.any(axis=1).sum()} of {len(unseen)} steps there is no reading of "
        f"{listing(names, most=3)}, so the last one is held."
    )


def _shared_span(recording: Recording, notes: list[str]) -> tuple[float, float]:
    """Return the times between which every channel has readings. A tenth may be cut for that."""
    tracks = recording.measured
    start = max(track.times[0] for track in tracks.values())
    end = min(track.times[-1] for track in tracks.values())
    whole = recording.end - recording.start
    if not (lost := whole - max(end - start, 0)):
        return start, end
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
    if lost > 0.1 * whole:
        raise SctrnnError(
            f"{recording.source}: {cause}. Record it again, or leave that channel out of --joints."
        )
    notes.append(f"Cut {lost:.3g} {unit} from the ends: {cause}.")
    return start, end


def _rest_tolerance(signal: np.ndarray) -> float:
    """Return how far a (readings, 1) signal may stray while it still counts as at rest."""
    if not moves([signal])[0]:
        return math.inf
    return max(0.01 * np.ptp(signal), 8 * sensor_noise([signal], robust=True)[0])


def _check_gaps(recording: Recording, notes: list[str], longest_bridge: float = 0.5) -> None:
    """Note each gap. One over `longest_bridge` seconds is refused, unless the pose rests."""
    unit = "s" if recording.timed else "rows"
    bridged: dict[float, float] = {}
    for name, track in recording.tracks.items():
        if track.held or track.unseen is not None:
            continue
        silences = gaps(track.times)
        at_rest = _rest_tolerance(track.values[:, None]) if len(silences) else 0
        for index in silences:
            before, after = track.times[index : index + 2]
            when, length = before - recording.start, after - before
            first, last = np.searchsorted(
                track.times, (before - longest_bridge, after + longest_bridge)
            )
            around = track.values[max(min(first, index - 1), 0) : max(last, index + 3)]
            if length > longest_bridge and np.ptp(around) > at_rest:
                raise SctrnnError(
                    f"{recording.source}: {name} has a gap of {length:.3g} {unit} at {when:.4g} "
                    f"{unit} (lost or NaN readings) while it moves, which is too long to fill in. "
                    "Record it again, over a cable if you can, or leave it out."
                )
            bridged[when] = max(length, bridged.get(when, 0))
    if bridged:
        places = [f"{bridged[when]:.2g} {unit} at {when:.4g}" for when in sorted(bridged)]
        notes.append(f"Bridged {len(bridged)} gap(s) with a straight line: {listing(places)}.")
