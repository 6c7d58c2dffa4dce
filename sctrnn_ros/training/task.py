"""The settings that the data itself suggests: what the recorder noted, or a robot's usual task."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.formats.yaml_file import explain, read_yaml
from sctrnn_ros.resources import share_path
from sctrnn_ros.robot.nao.reach import is_reach, sensed_in_reach
from sctrnn_ros.training.settings import Settings

MAX_BAG_RATE = 10.0
"""Bags hold raw joint states, far faster than a hand-guided motion needs."""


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
    watched = sensed_in_reach(demonstrations, sensed, gaze=reach.sensed)
    if is_reach(demonstrations, reach.joints or (), noted=[*guided, *sensed] if guided else []):
        arm = [name for name in reach.joints or () if name not in reach.sensed]
        return reach.model_dump(exclude_unset=True) | {
            "joints": arm,
            "sensed": watched or reach.sensed,
        }
    return {"joints": guided, "sensed": watched} if guided else {}
