"""What keeps recordings from being learned together, and which of them are copies."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import compress

import numpy as np

from sctrnn_ros.data.channels import Kinds
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.recording import Recording, listing
from sctrnn_ros.data.stillness import ROUND_OFF, moves, varies

SHARED_SETUP = ("robot", "camera")


def disagreements(recordings: Sequence[Recording], stated: Kinds) -> list[str]:
    """Say, with the cure, what keeps these recordings from being learned together."""
    found = []
    owners = {name: each.source for each in reversed(recordings) for name in each.tracks}
    setups: dict[str, tuple[str, str]] = {}
    for recording in recordings:
        if missing := [name for name in owners if name not in recording.tracks]:
            found.append(
                f"{recording.source} lacks {listing(missing)}, which {owners[missing[0]]} has. "
                "Leave it out, or choose shared channels with --joints."
            )
        for key, value in _shared_setup(recording).items():
            other_value, other = setups.setdefault(key, (value, recording.source))
            if value != other_value:
                found.append(
                    f"{recording.source} was recorded with {key} {value!r}, but {other} with "
                    f"{other_value!r}. Use demonstrations of one set-up at a time."
                )
    shared = [name for name in owners if all(name in each.tracks for each in recordings)]
    return [*found, *_mixed_units(recordings, [x for x in shared if stated.get(x) != "linear"])]


def find_copies(demonstrations: Sequence[Demonstration]) -> dict[int, int]:
    """Return the index of each demonstration that repeats an earlier one, with that one's index.

    Copies differ by rounding at most: by less than a thousandth of each channel's range.
    """
    sequences = [each.values for each in demonstrations]
    if len(set(map(len, sequences))) == len(sequences):
        return {}
    varying = varies(sequences)
    ignored = ~varying & varying.any()
    originals: dict[int, list[int]] = defaultdict(list)
    copies = {}
    for index, rows in enumerate(sequences):
        earlier = originals[len(rows)]
        rounding = 1e-3 * np.ptp(rows, axis=0) + ROUND_OFF * np.abs(rows).max(axis=0)
        tolerance = np.where(ignored, np.inf, rounding)
        if same := [each for each in earlier if (abs(sequences[each] - rows) <= tolerance).all()]:
            copies[index] = same[0]
        else:
            earlier.append(index)
    return copies


def _shared_setup(recording: Recording) -> dict[str, str]:
    """Return what must be the same in all recordings that state it."""
    setup = {key: recording.setup[key] for key in SHARED_SETUP if key in recording.setup}
    with suppress(ValueError, AttributeError, RecursionError):
        for name, frame in json.loads(recording.setup.get("frames", "{}")).items():
            if frame:
                setup[f"{name} in the frame"] = str(frame)
    return setup


def _mixed_units(recordings: Sequence[Recording], channels: list[str]) -> Iterator[str]:
    """One channel alone is no evidence among millimetres: there it may just have moved less."""
    suspects = defaultdict(list)
    for name in channels if len(recordings) > 1 else ():
        if large := _in_degrees([each.tracks[name].values for each in recordings]):
            suspects[large].append(name)
    for large, names in suspects.items():
        small = [each for each, is_large in zip(recordings, large, strict=True) if not is_large]
        size = max(np.abs(each.tracks[name].values).max() for each in small for name in channels)
        if len(names) > 1 or size < 1.1 * math.tau:
            yield (
                f"The demonstrations disagree on the unit of {listing(names)}: degrees in "
                f"{listing([each.source for each in compress(recordings, large)])}, but radians in "
                f"{listing([each.source for each in small])}. Convert them to one unit."
            )


def _in_degrees(signals: list[np.ndarray]) -> tuple[bool, ...]:
    """Return which signals are about 57 times the others in size and range, or nothing."""
    sizes = np.array([np.abs(signal).max() for signal in signals])
    large = sizes > min(1.1 * math.tau, sizes.max() / 10)
    if large.all() or sizes.max() < 1.1 * math.tau or sizes[large].min() < 10 * sizes[~large].max():
        return ()
    for figures in (sizes, np.array([np.ptp(signal) for signal in signals])):
        expected = math.degrees(1) * np.median(figures[~large])
        if not expected / 2 < np.median(figures[large]) < expected * 2:
            return ()
    in_radians = [signal[:, None] for signal in compress(signals, ~large)]
    return tuple(large.tolist()) if moves(in_radians)[0] else ()
