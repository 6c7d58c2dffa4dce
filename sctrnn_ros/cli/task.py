"""What `train` is asked to learn: the demonstrations and the settings, from its arguments."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import NamedTuple

from sctrnn_ros.cli.tables import print_notes
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.formats.yaml_file import read_yaml
from sctrnn_ros.data.labels import DEFAULT_SKILL, label_for, sources_by_label
from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.tapping.tapping import Tapping
from sctrnn_ros.training.correction import split_corrections
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.task import MAX_BAG_RATE, choose_settings, validated


class Task(NamedTuple):
    """One skill to be learned."""

    demonstrations: list[Demonstration]
    settings: Settings


def read_tasks(args: Namespace, tapping: Tapping | None) -> dict[str, Task]:
    """Return the task of --skill, or else one for each label in the data."""
    sources = sources_by_label(args.data)
    labels = {args.skill: label_for(args.skill, sources)} if args.skill else {x: x for x in sources}
    if others := [label for label in sources if label not in labels.values()]:
        print(f"Left out the demonstrations of {', '.join(others)}.", file=sys.stderr)
    return {name: _read_task(args, tapping, sources[x], x) for name, x in labels.items()}


def _read_task(args: Namespace, tapping: Tapping | None, sources: list[Path], label: str) -> Task:
    """With no config, joints or tapping, the data suggests the settings."""
    given = read_yaml(args.config, Settings).model_dump(exclude_unset=True) if args.config else {}
    if args.joints and "sensed" in given:
        given["sensed"] = [name for name in given["sensed"] if name in args.joints]
    options = {key: vars(args).get(key) for key in Settings.model_fields}
    given |= {key: value for key, value in options.items() if value is not None}
    settings = validated(given)
    channels = settings.joints or (tapping.channels if tapping else None)
    demonstrations = read_demonstrations(
        sources,
        skill=label,
        channels=channels,
        rate=settings.rate,
        max_rate=MAX_BAG_RATE,
        topics=args.topic,
        kinds=settings.kinds,
        sensed=settings.sensed,
    )
    if not (channels or args.config):
        settings = choose_settings(split_corrections(demonstrations)[0] or demonstrations, given)
    _describe(demonstrations, settings, label)
    return Task(demonstrations, settings)


def _describe(demonstrations: list[Demonstration], settings: Settings, label: str) -> None:
    print_notes(demonstrations)
    first = demonstrations[0]
    demonstrations, corrections = split_corrections(demonstrations)
    channels = settings.joints or first.channels
    roles = [f"{name} (sensed)" if name in settings.sensed else name for name in channels]
    hertz = settings.rate or first.rate
    share = settings.rate / first.rate if settings.rate and first.rate else 1
    steps = sum(1 + int((len(each.values) - 1) * share) for each in demonstrations)
    rate = f" at {hertz:g} Hz" if hertz else ""
    count = f"{len(demonstrations)} demonstration(s){f' of {label}' * (label != DEFAULT_SKILL)}"
    count += f" and {len(corrections)} correction(s)" * bool(corrections)
    print(f"Read {count}, {steps} steps{rate}: {', '.join(roles)}.", file=sys.stderr)
