"""What `train` is asked to learn: the demonstrations and the settings, from its arguments."""

import sys
from argparse import Namespace
from functools import partial

from sctrnn_ros.cli.tables import print_notes
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.formats.yaml_file import read_yaml
from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.tapping.tapping import Tapping
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.task import MAX_BAG_RATE, choose_settings, noted, validated


def read_task(args: Namespace, tapping: Tapping | None) -> tuple[list[Demonstration], Settings]:
    """Read the data. With no config, joints or tapping, the data suggests the settings."""
    given = read_yaml(args.config, Settings).model_dump(exclude_unset=True) if args.config else {}
    if args.joints and "sensed" in given:
        given["sensed"] = [name for name in given["sensed"] if name in args.joints]
    options = {key: vars(args).get(key) for key in Settings.model_fields}
    given |= {key: value for key, value in options.items() if value is not None}
    settings = validated(given)
    read = partial(
        read_demonstrations,
        args.data,
        max_rate=MAX_BAG_RATE,
        topics=args.topic,
        kinds=settings.kinds,
    )
    channels = settings.joints or (tapping.channels if tapping else None)
    demonstrations = read(channels=channels, rate=settings.rate)
    if (
        not (channels or args.config)
        and (settings := choose_settings(demonstrations, given)).joints
    ):
        channels = tuple(dict.fromkeys([*settings.joints, *noted(demonstrations, "sensed")]))
        demonstrations = read(channels=channels, rate=settings.rate)
    _describe(demonstrations, settings)
    return demonstrations, settings


def _describe(demonstrations: list[Demonstration], settings: Settings) -> None:
    print_notes(demonstrations)
    first = demonstrations[0]
    channels = settings.joints or first.channels
    roles = [f"{name} (sensed)" if name in settings.sensed else name for name in channels]
    steps = sum(len(each.values) for each in demonstrations)
    rate = f" at {first.rate:g} Hz" if first.rate else ""
    print(
        f"Read {len(demonstrations)} demonstration(s), {steps} steps{rate}: {', '.join(roles)}.",
        file=sys.stderr,
    )
