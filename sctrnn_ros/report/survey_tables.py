"""A survey of recordings as tables of text."""

import os
from collections.abc import Iterator
from pathlib import Path

from sctrnn_ros.data.recording import Recording, gaps
from sctrnn_ros.data.survey import Survey

CHANNELS_ACROSS = 4
SHOWN_SETUP = ("robot", "camera", "skill")


def tables(found: Survey) -> Iterator[tuple[list[str], list[list[str]]]]:
    """Yield a header and rows: an overview, then the range of each channel that is not at rest."""
    if not found.recordings:
        return
    paths = [Path(recording.source).absolute() for recording in found.recordings]
    folder = os.path.commonpath([path.parent for path in paths])
    labels = [str(path.relative_to(folder)) for path in paths]
    rows = list(zip(labels, found.recordings, strict=True))
    yield (
        ["demonstration", "duration", "rate", "readings", "gaps", "set-up"],
        [[label, *_summary(each, found.rates[each.source])] for label, each in rows],
    )
    shown = [name for name in found.channels if name not in found.at_rest]
    for first in range(0, len(shown), CHANNELS_ACROSS):
        group = shown[first : first + CHANNELS_ACROSS]
        yield (
            ["range", *group],
            [[label, *(_range(each, name) for name in group)] for label, each in rows],
        )


def _summary(recording: Recording, rate: float | None) -> list[str]:
    unit = "s" if recording.timed else "steps"
    silences = {
        track.times[index]: track.times[index + 1] - track.times[index]
        for track in recording.measured.values()
        for index in gaps(track.times)
    }
    return [
        f"{recording.end - recording.start:.1f} s" if rate else f"{len(recording.times)} steps",
        f"{rate:g} Hz" if rate else "no clock",
        str(len(recording.times)),
        f"{len(silences)}, longest {max(silences.values()):.3g} {unit}" if silences else "none",
        ", ".join(filter(None, map(recording.setup.get, SHOWN_SETUP))) or "unknown",
    ]


def _range(recording: Recording, name: str) -> str:
    if name not in recording.tracks:
        return "missing"
    values = recording.tracks[name].values
    return f"{values.min():.4g} to {values.max():.4g}"
