"""The little that launching needs to know of a robot file. The nodes check the whole of it."""

from pathlib import Path
from typing import NamedTuple

from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.resources import share_path


class Outline(NamedTuple):
    """What decides which nodes a robot needs.

    Attributes:
        simulator: The node that simulates it, or nothing for a robot that runs by itself.
        naoqi: Whether it is a NAO.
        tracked: Whether a tracker keeps its head on the sphere.
    """

    simulator: str
    naoqi: bool
    tracked: bool


def outline(robot: str) -> Outline:
    """Read a shipped robot, or a file, with no library that `ros2 launch` might lack."""
    import yaml

    shipped = {path.stem: path for path in sorted(share_path("config", "robots").glob("*.yaml"))}
    path = shipped.get(robot, Path(robot).expanduser())
    if not path.is_file():
        raise UnknownNameError("robot", robot, [*shipped, "YOUR_ROBOT.yaml"])
    try:
        given = yaml.safe_load(path.read_bytes())
        tracked = any(each.get("gaze") for each in given.get("sensed", {}).values())
        return Outline(given.get("simulator") or "", given["driver"] == "naoqi", tracked)
    except (yaml.YAMLError, RecursionError, AttributeError, KeyError):
        raise SctrnnError(
            f"{path} is no robot file. 'sctrnn record --robot {path}' says what is wrong with it."
        ) from None
