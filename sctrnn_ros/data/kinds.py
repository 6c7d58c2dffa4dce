"""Giving recordings their kinds, and the one representation in which they have no jumps."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from sctrnn_ros.data.channels import Kind, Kinds, kinds_of, period_of, project, unwrap
from sctrnn_ros.data.recording import Recording, listing
from sctrnn_ros.data.rotation_detection import detect_rotations
from sctrnn_ros.data.rotations import Quaternion, find_rotations
from sctrnn_ros.data.stillness import is_encoder_step
from sctrnn_ros.data.wrapping import detect_period
from sctrnn_ros.errors import SctrnnError


def detect_kinds(
    sequences: Sequence[np.ndarray], channels: Sequence[str], stated: Kinds
) -> dict[str, Kind]:
    """Return the stated kinds of these channels, and that of each other one that is not linear.

    Args:
        sequences: The readings of each demonstration, of shape (steps, channels).
        channels: The name of each column.
        stated: Kinds that hold whatever the readings show.
    """
    kinds = kinds_of(channels, stated)
    kinds |= detect_rotations(sequences, channels, kinds)
    for column, name in enumerate(channels):
        if name in kinds:
            continue
        signals = [rows[:, column] for rows in sequences]
        if kind := detect_period(name, signals) or _detect_switch(signals):
            kinds[name] = kind
    return kinds


def describe_kinds(kinds: Kinds, stated: Kinds) -> list[str]:
    """Return a note on the kinds that were detected, if there are any."""
    found = defaultdict(list)
    for name, kind in kinds.items():
        if name not in stated:
            found[_wording(kind)].append(name)
    parts = [f"{listing(names, most=9)} for {wording}" for wording, names in found.items()]
    return [f"Took {'; '.join(parts)}. 'kinds' in a config can say otherwise."] if parts else []


def unwrap_recordings(recordings: Sequence[Recording], stated: Kinds) -> list[Recording]:
    """Set the `kinds` of recordings with the same channels, and take out their jumps."""
    channels = tuple(recordings[0].tracks)
    kinds = detect_kinds([each.rows(channels) for each in recordings], channels, stated)
    groups = [[name] for name, kind in kinds.items() if period_of(kind)]
    for rotation in find_rotations(channels, kinds):
        groups.append([channels[column] for column in rotation.columns])
    tracks = [dict(each.tracks) for each in recordings]
    for names in groups:
        times, sequences = zip(*(_whole_readings(each, names) for each in recordings), strict=True)
        for own, when, rows in zip(
            tracks, times, _on_one_turn(sequences, names, kinds), strict=True
        ):
            for name, values in zip(names, rows.T, strict=True):
                unseen = None if own[name].unseen is None else own[name].hidden(when)
                own[name] = replace(own[name], times=when, values=values, unseen=unseen)
    return [replace(x, tracks=own, kinds=kinds) for x, own in zip(recordings, tracks, strict=True)]


def _wording(kind: Kind) -> str:
    if kind.startswith("period_"):
        return f"a channel that wraps after {kind.removeprefix('period_')}"
    if period_of(kind):
        return f"an angle in {kind} that wraps"
    if kind.startswith("euler"):
        return f"Euler angles ({kind})"
    return "a " + kind.replace("_degrees", " in degrees").replace("_", " ")


def _detect_switch(signals: list[np.ndarray]) -> Kind | None:
    """Tell a switch from an encoder's last bit, which flickers between two levels.

    A switch keeps a level for three steps on average. If its levels are as close as an encoder's,
    they are a round number apart, and every demonstration changes between them as often.
    """
    low, high = min(map(np.min, signals)), max(map(np.max, signals))
    if low == high or not all(((each == low) | (each == high)).all() for each in signals):
        return None
    changes = [np.count_nonzero(np.diff(signal)) for signal in signals]
    size = high - low
    if not any(changes) or 3 * (sum(changes) + len(signals)) > sum(map(len, signals)):
        return "switch" if (low, high) == (0, 1) else None
    is_round = 0 in (low, high) and np.isclose(size, float(f"{size:.1g}"), atol=0)
    is_regular = len(signals) > 1 and min(changes) == max(changes)
    is_large = not is_encoder_step(size, max(-low, high))
    return "switch" if is_large or (is_round and is_regular) else None


def _whole_readings(recording: Recording, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the times and rows at which all were read, but for the zeros of an unset rotation."""
    times = reduce(_shared_times, (recording.tracks[name].times for name in names))
    rows = np.column_stack([recording.tracks[name].latest(times) for name in names])
    valid = rows.any(axis=1) | (len(names) < Quaternion.size)
    if not valid.any():
        raise SctrnnError(
            f"{recording.source}: {listing(names)} never form a rotation. "
            "Record it again, or choose other channels with --joints."
        )
    return (times, rows) if valid.all() else (times[valid], rows[valid])


def _on_one_turn(
    sequences: Sequence[np.ndarray], names: list[str], kinds: Kinds
) -> list[np.ndarray]:
    """Count all from the first one's start. A quaternion keeps the sign of most of its rows."""
    unwrapped = [unwrap(rows, names, kinds, start=sequences[0][0]) for rows in sequences]
    if len(names) == Quaternion.size and sum(map(np.vdot, sequences, unwrapped)) < 0:
        unwrapped = [-rows for rows in unwrapped]
    return [project(rows, names, kinds) for rows in unwrapped]


def _shared_times(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first if first is second else np.intersect1d(first, second)
