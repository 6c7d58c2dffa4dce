"""Where the bench and the sphere are, in metres in the torso frame. See config/scene.yaml."""

from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import yaml
from pydantic import Field, field_validator, model_validator
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from sctrnn_ros.data.formats.yaml_file import read_yaml
from sctrnn_ros.errors import UnknownNameError
from sctrnn_ros.resources import share_path
from sctrnn_ros.robot.description import Box, Robot, Section
from sctrnn_ros.robot.nao.joints import NAMES
from sctrnn_ros.robot.urdf import Vector

FARTHEST = 1.0  # Metres from the torso. A NAO's arm is 0.22 m long.
MOST_PLACES = 200


class Scene(Section):
    """The simulated workplace. What a file leaves out is as in the package's own scene.

    Attributes:
        floor: The height of the floor.
        bench: The bench's top.
        sphere_radius: The sphere's radius.
        taught: The sphere's centre at each position where the teacher demonstrates.
        camera: The camera that can centre the sphere at all of them.
        posture: The joints' angles at the start, in radians.
    """

    floor: float
    bench: Box
    sphere_radius: float = Field(gt=0, le=0.2)
    taught: tuple[Vector, ...] = Field(min_length=1, max_length=MOST_PLACES)
    camera: Literal["front", "bottom"]
    posture: dict[str, float]

    @model_validator(mode="before")
    @classmethod
    def _over_the_shipped_scene(cls, given: dict[str, Any]) -> dict[str, Any]:
        shipped = yaml.safe_load(share_path("config", "scene.yaml").read_bytes())
        for key, value in given.items():
            nested = isinstance(value, dict) and isinstance(shipped.get(key), dict)
            shipped[key] = shipped[key] | value if nested else value
        return shipped

    @field_validator("taught")
    @classmethod
    def _near_the_robot(cls, taught: tuple[Vector, ...]) -> tuple[Vector, ...]:
        for centre in taught:
            if np.linalg.norm(centre) > FARTHEST:
                raise ValueError(f"{list(centre)} is far beyond the arm's reach. Give metres")
        return taught

    @field_validator("posture")
    @classmethod
    def _of_a_nao(cls, posture: dict[str, float]) -> dict[str, float]:
        for name in posture.keys() - NAMES:
            raise ValueError(str(UnknownNameError("joint", name, NAMES)))
        return posture

    @cached_property
    def untaught(self) -> tuple[Vector, ...]:
        """The points halfway along each edge of the taught positions' minimum spanning tree."""
        places = np.unique(self.taught, axis=0)
        ends, other_ends = minimum_spanning_tree(cdist(places, places)).nonzero()
        return _from_right_to_left(((places[ends] + places[other_ends]) / 2).tolist())

    @property
    def positions(self) -> tuple[Vector, ...]:
        """The taught and the untaught positions, from the robot's right to its left."""
        return _from_right_to_left(self.taught + self.untaught)

    def around(self, robot: Robot) -> Robot:
        """Return a simulated NAO with the bench among its obstacles, and another robot as it is."""
        if not (robot.simulator and robot.driver == "naoqi"):
            return robot
        obstacles = {"bench": self.bench, **(robot.obstacles or {})}
        return robot.model_copy(update={"obstacles": obstacles})


def read_scene(path: Path | str | None = None) -> Scene:
    """Return a user's scene, or without a path the package's own."""
    return read_yaml(path, Scene) if path else Scene.model_validate({})


def _from_right_to_left(centres: Any) -> tuple[Vector, ...]:
    return tuple(sorted(set(map(tuple, centres)), key=lambda centre: (centre[1], *centre)))
