"""What `train` is asked to learn: the demonstrations and the settings, from its arguments."""

import sys
from argparse import Namespace
from functools import partial

import numpy as np
from pydantic import ValidationError

from sctrnn_ros.cli.tables import print_notes
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.formats.yaml_file import explain, read_yaml
from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.resources import share_path
from sctrnn_ros.tapping.tapping import Tapping
from sctrnn_ros.training.settings import Settings

MAX_BAG_RATE = 10.0
"""Bags hold raw joint states, far faster than a hand-guided motion needs."""

INCIDENTAL = 0.25
"""A joint that covers less than this share of the task's widest range was not meant to move."""


def read_task(args: Namespace, tapping: Tapping | None) -> tuple[list[Demonstration], Settings]:
    """Read the data. With no config, joints or tapping, the NAO's reach is recognised."""
    read = partial(read_demonstrations, args.data, max_rate=MAX_BAG_RATE, topics=args.topic)
    settings = _override(read_yaml(args.config, Settings) if args.config else Settings(), args)
    channels = settings.joints or (tapping.channels if tapping else None)
    demonstrations = read(channels=channels, rate=settings.rate)
    if not (args.config or channels):
        reach = read_yaml(share_path("config", "nao_reach.yaml"), Settings)
        if _shows(reach, demonstrations):
            print("This is a NAO's reach: using config/nao_reach.yaml.", file=sys.stderr)
            settings = _override(reach, args)
            demonstrations = read(channels=settings.joints, rate=settings.rate)
    _describe(demonstrations, settings)
    return demonstrations, settings


def _override(settings: Settings, args: Namespace) -> Settings:
    given = {
        key: x for key, x in vars(args).items() if key in Settings.model_fields and x is not None
    }
    if args.joints and args.sensed is None:
        given["sensed"] = [name for name in settings.sensed if name in args.joints]
    try:
        return Settings.model_validate(settings.model_dump() | given)
    except ValidationError as error:
        raise explain(error, Settings, where="options") from None


def _shows(task: Settings, demonstrations: list[Demonstration]) -> bool:
    """Tell whether the data has the task's joints, and is the recorder's or moves little else."""
    first, joints = demonstrations[0], task.joints or ()
    if not set(joints) <= set(first.channels):
        return False
    ranges = np.max([np.ptp(each.values, axis=0) for each in demonstrations], axis=0)
    inside = np.isin(first.channels, joints)
    return "robot" in first.setup or (ranges[~inside] < INCIDENTAL * ranges[inside].max()).all()


def _describe(demonstrations: list[Demonstration], settings: Settings) -> None:
    print_notes(demonstrations)
    first = demonstrations[0]
    roles = [f"{name} (sensed)" if name in settings.sensed else name for name in first.channels]
    steps = sum(len(each.values) for each in demonstrations)
    rate = f" at {first.rate:g} Hz" if first.rate else ""
    print(
        f"Read {len(demonstrations)} demonstration(s), {steps} steps{rate}: {', '.join(roles)}.",
        file=sys.stderr,
    )
