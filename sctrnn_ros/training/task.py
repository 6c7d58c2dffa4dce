"""The settings that the data itself suggests: what the recorder noted, and the NAO's reach."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import ValidationError

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.formats.yaml_file import explain, read_yaml
from sctrnn_ros.resources import share_path
from sctrnn_ros.training.settings import Settings

DISTANCE = "SphereDistance"

MAX_BAG_RATE = 10.0
"""Bags hold raw joint states, far faster than a hand-guided motion needs."""

INCIDENTAL = 0.25
"""A joint that covers less than this share of the task's widest range was not meant to move."""

OTHER_DEPTH = 0.008
"""Metres by which a place must lie off the plane of the others: more than the tracker errs by."""

SAME_GAZE = 0.03
"""Radians within which two directions count as one."""


def choose_settings(demonstrations: Sequence[Demonstration], given: Mapping[str, Any]) -> Settings:
    """Return the `given` settings over those that the data suggests, unless they name joints."""
    settings = validated(given)
    is_raw = any(each.raw_rate for each in demonstrations)
    is_fast = is_raw and all((each.rate or 0) > MAX_BAG_RATE for each in demonstrations)
    capped = {"rate": MAX_BAG_RATE} if is_fast else {}
    if settings.joints or not (suggested := _suggested(demonstrations)):
        return validated({**capped, **given})
    sensed = settings.sensed if "sensed" in given else suggested["sensed"]
    driven = [name for name in suggested["joints"] if name not in (*suggested["sensed"], *sensed)]
    channels = {"joints": [*sensed, *driven], "sensed": sensed}
    return validated({**capped, **suggested, **given, **channels})


def validated(given: Mapping[str, Any]) -> Settings:
    """Return settings by their keys. A mistake is answered in one line."""
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        raise explain(error, Settings, where="settings") from None


def noted(demonstrations: Sequence[Demonstration], key: str) -> list[str]:
    """Return the channels that the recorder lists under `key` for every demonstration."""
    lists = [each.setup.get(key, "").split(",") for each in demonstrations]
    return [name for name in demonstrations[0].channels if all(name in each for each in lists)]


def _suggested(demonstrations: Sequence[Demonstration]) -> dict[str, Any]:
    reach = read_yaml(share_path("config", "nao_reach.yaml"), Settings)
    guided, sensed = noted(demonstrations, "joints"), noted(demonstrations, "sensed")
    watched = [name for name in sensed if name != DISTANCE]
    is_reach = (
        {*guided, *watched} == {*(reach.joints or ())} if guided else _shows(reach, demonstrations)
    )
    if DISTANCE in sensed and _differ_in_depth(demonstrations, reach.sensed):
        watched = sensed
    if is_reach:
        return reach.model_dump(exclude_unset=True) | {"sensed": watched or reach.sensed}
    return {"joints": guided, "sensed": watched} if guided else {}


def _shows(task: Settings, demonstrations: Sequence[Demonstration]) -> bool:
    """Tell whether the data has the task's joints, and is the recorder's or moves little else."""
    first, joints = demonstrations[0], task.joints or ()
    if not set(joints) <= set(first.channels):
        return False
    ranges = np.max([np.ptp(each.values, axis=0) for each in demonstrations], axis=0)
    inside = np.isin(first.channels, joints)
    return "robot" in first.setup or (ranges[~inside] < INCIDENTAL * ranges[inside].max()).all()


def _differ_in_depth(demonstrations: Sequence[Demonstration], gaze: Sequence[str]) -> bool:
    """Tell whether the distance says more than the direction does, as it would not on a table."""
    columns = [demonstrations[0].channels.index(name) for name in (*gaze, DISTANCE)]
    places = np.array([np.median(each.values[:, columns], axis=0) for each in demonstrations])
    directions, depths = np.split(places - places.mean(axis=0), [len(gaze)], axis=1)
    ridge = SAME_GAZE**2 * len(places) * np.eye(len(gaze))
    slopes = np.linalg.solve(directions.T @ directions + ridge, directions.T @ depths)
    return bool(np.abs(depths - directions @ slopes).max() > OTHER_DEPTH)
