"""Giving recordings and demonstrations their kinds, and one representation with no jumps."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from sctrnn_ros.data.channels import (
    Kind,
    Kinds,
    check_kinds,
    period_of,
    project,
    quaternions,
    unwrap,
)
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.kind_detection import detect_kinds
from sctrnn_ros.data.recording import Recording, listing
from sctrnn_ros.data.rotations import find_rotations
from sctrnn_ros.errors import SctrnnError

WORDING: dict[Kind, str] = {
    "radians": "an angle in radians that wraps",
    "degrees": "an angle in degrees that wraps",
    "quaternion": "a quaternion",
    "switch": "a switch",
}


def make_continuous(
    demonstrations: Sequence[Demonstration], stated: Kinds | None = None
) -> list[Demonstration]:
    """Return like demonstrations with their `kinds` set, unwrapped, and all on the same turn.

    Angles are counted from the first demonstration's start, and a quaternion keeps the sign that
    most of its rows had. What the reader returns is so already, and stays as it is.

    Args:
        demonstrations: With the same channels.
        stated: Kinds that override what the demonstrations carry, or what their values show.
    """
    channels, sequences = demonstrations[0].channels, [each.values for each in demonstrations]
    check_kinds(stated or {}, channels)
    known = {name: kind for each in demonstrations for name, kind in each.kinds.items()}
    kinds = detect_kinds(sequences, channels, {**known, **(stated or {})})
    unwrapped = [unwrap(rows, channels, kinds, start=sequences[0][0]) for rows in sequences]
    for columns in quaternions(channels, kinds):
        pairs = zip(sequences, unwrapped, strict=True)
        if sum((before[:, columns] * after[:, columns]).sum() for before, after in pairs) < 0:
            for rows in unwrapped:
                rows[:, columns] *= -1
    return [
        replace(each, values=project(rows, channels, kinds), kinds=kinds)
        for each, rows in zip(demonstrations, unwrapped, strict=True)
    ]


def unwrap_recordings(recordings: Sequence[Recording], stated: Kinds) -> list[Recording]:
    """Set the `kinds` of recordings with the same channels, so that they can be interpolated."""
    channels = tuple(recordings[0].tracks)
    kinds = detect_kinds([each.rows(channels) for each in recordings], channels, stated)
    groups = [[channels[x] for x in each.columns] for each in find_rotations(channels, kinds)]
    groups += [[name] for name, kind in kinds.items() if period_of(kind)]
    return [_unwrap_tracks(replace(each, kinds=kinds), groups) for each in recordings]


def describe_kinds(kinds: Kinds, stated: Kinds) -> list[str]:
    """Return a note on the kinds that were detected, if there are any."""
    found = {
        wording: [name for name in kinds if kinds[name] == kind and name not in stated]
        for kind, wording in WORDING.items()
    }
    parts = [f"{listing(names, most=8)} for {wording}" for wording, names in found.items() if names]
    return [f"Took {'; '.join(parts)}. 'kinds' in a config can say otherwise."] if parts else []


def _unwrap_tracks(recording: Recording, groups: list[list[str]]) -> Recording:
    """A reading of a quaternion counts only if it is whole, and not the zero of an unset one."""
    tracks = dict(recording.tracks)
    for names in groups:
        times = reduce(np.intersect1d, (tracks[name].times for name in names))
        rows = np.column_stack([tracks[name].latest(times) for name in names])
        valid = rows.any(axis=1) | (len(names) < 4)
        if not valid.any():
            raise SctrnnError(
                f"{recording.source}: {listing(names)} never form a quaternion. "
                "Record it again, or choose other channels with --joints."
            )
        for name, values in zip(names, unwrap(rows[valid], names, recording.kinds).T, strict=True):
            tracks[name] = replace(tracks[name], times=times[valid], values=values)
    return replace(recording, tracks=tracks)
