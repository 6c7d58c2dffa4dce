"""Where the bench and the sphere are: config/scene.yaml, in metres in the torso frame."""

from itertools import pairwise

import numpy as np
from pydantic import BaseModel

from sctrnn_ros.data.formats.yaml_file import read_yaml
from sctrnn_ros.resources import share_path
from sctrnn_ros.robot.nao.kinematics import Vector


class Box(BaseModel, extra="forbid", frozen=True):
    """A box by its centre and the full length of its edges."""

    centre: Vector
    size: Vector


class Scene(BaseModel, extra="forbid", frozen=True):
    """The simulated workplace.

    Attributes:
        floor: The height of the floor.
        bench: The bench's top.
        sphere_radius: The sphere's radius.
        taught: The sphere's centre at each position where the teacher demonstrates.
        camera: The camera that can centre the sphere at all of them.
        posture: The joints' angles at the start, in radians. Those left out are 0.
    """

    floor: float
    bench: Box
    sphere_radius: float
    taught: tuple[Vector, ...]
    camera: str
    posture: dict[str, float]

    @property
    def untaught(self) -> tuple[Vector, ...]:
        """The points halfway between neighbouring taught positions."""
        return tuple(tuple(np.mean(pair, axis=0).tolist()) for pair in pairwise(self.taught))

    @property
    def positions(self) -> tuple[Vector, ...]:
        """The taught and the untaught positions, from the robot's right to its left."""
        return tuple(sorted(self.taught + self.untaught, key=lambda centre: centre[1]))


def read_scene() -> Scene:
    """Return the package's scene."""
    return read_yaml(share_path("config", "scene.yaml"), Scene)
