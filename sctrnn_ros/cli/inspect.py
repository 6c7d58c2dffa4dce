"""`sctrnn inspect`: show what recordings hold, and which of them is unlike the rest."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from sctrnn_ros.cli.arguments import add_topic, names
from sctrnn_ros.errors import SctrnnError

if TYPE_CHECKING:
    from sctrnn_ros.data.recording import Recording
    from sctrnn_ros.data.survey import Survey

CHANNELS_ACROSS = 4
SHOWN_SETUP = ("robot", "camera", "skill")


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's arguments."""
    parser.add_argument(
        "data", type=Path, nargs="+", metavar="DATA", help="bags, CSV files or folders of them"
    )
    parser.add_argument("--joints", type=names, metavar="A,B", help="default: all")
    add_topic(parser)


def run(args: Namespace) -> None:
    """Print the tables and remarks. Fail, after that, only if a recording cannot be read."""
    from sctrnn_ros.data.survey import survey

    found = survey(args.data, channels=args.joints, topics=args.topic)
    if found.recordings:
        _print_tables(found)
    for remark in (*found.remarks, *found.unreadable[1:]):
        print(remark)
    if found.unreadable:
        raise SctrnnError(found.unreadable[0])


def _print_tables(found: Survey) -> None:
    from sctrnn_ros.cli.tables import print_table
    from sctrnn_ros.data.recording import listing

    paths = [Path(recording.source).absolute() for recording in found.recordings]
    folder = os.path.commonpath([path.parent for path in paths])
    labels = [str(path.relative_to(folder)) for path in paths]
    rows = list(zip(labels, found.recordings, strict=True))
    print_table(
        ("demonstration", "duration", "rate", "readings", "gaps", "set-up"),
        ([label, *_summary(each, found.rates[each.source])] for label, each in rows),
    )
    channels = list(dict.fromkeys(name for each in found.recordings for name in each.tracks))
    shown = [name for name in channels if name in found.varying] or channels
    for first in range(0, len(shown), CHANNELS_ACROSS):
        group = shown[first : first + CHANNELS_ACROSS]
        print_table(
            ("range", *group),
            ([label, *(_range(each, name) for name in group)] for label, each in rows),
        )
    if still := [name for name in channels if name not in shown]:
        print(f"At rest throughout: {listing(still, most=len(still))}.")


def _summary(recording: Recording, rate: float | None) -> list[str]:
    from sctrnn_ros.data.recording import gaps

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
