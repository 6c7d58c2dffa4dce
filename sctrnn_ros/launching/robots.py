"""The little that launching needs to know of a robot file. The nodes check the whole of it."""

from pathlib import Path
from typing import Any, NamedTuple

from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.resources import share_path


class Outline(NamedTuple):
    """What decides which nodes a robot needs.

    Attributes:
        simulator: The node that simulates it, or nothing for a robot that runs by itself.
        naoqi: Whether it is a NAO.
        tracked: Whether a tracker keeps its head on the sphere.
        target: That tracker's parameters, if the sphere is not red or is a marker.
        detected: Whether the detector looks for any of its objects.
    """

    simulator: str
    naoqi: bool
    tracked: bool
    target: dict[str, Any]
    detected: bool


def outline(robot: str) -> Outline:
    """Read a shipped robot, or a file, with no library that `ros2 launch` might lack."""
    import yaml

    shipped = {path.stem: path for path in sorted(share_path("config", "robots").glob("*.yaml"))}
    path = shipped.get(robot, Path(robot).expanduser())
    if not path.is_file():
        raise UnknownNameError("robot", robot, [*shipped, "YOUR_ROBOT.yaml"])
    try:
        given = yaml.safe_load(path.read_bytes())
        sensed = given.get("sensed", {}).values()
        gazes = [each for each in sensed if each.get("gaze")]
        others = [each for each in sensed if not each.get("gaze")]
        return Outline(
            simulator=given.get("simulator") or "",
            naoqi=given["driver"] == "naoqi",
            tracked=bool(gazes),
            target=_target(gazes[0]) if gazes else {},
            detected=any("marker" in each or "colour" in each for each in others),
        )
    except (yaml.YAMLError, RecursionError, AttributeError, KeyError, TypeError, ValueError):
        raise SctrnnError(
            f"{path} is no robot file. 'sctrnn record --robot {path}' says what is wrong with it."
        ) from None


def _target(entry: dict[str, Any]) -> dict[str, Any]:
    kinds = {"colour": str, "marker": int, "family": str, "size": float}
    return {key: kind(entry[key]) for key, kind in kinds.items() if key in entry}
