"""A robot's joints, as its URDF gives them. urdfdom_py does the parsing."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
from urdf_parser_py import urdf as urdfdom
from urdf_parser_py.xml_reflection import core

from sctrnn_ros.errors import SctrnnError, UnknownNameError

Vector = tuple[float, float, float]
MOVABLE = ("revolute", "continuous", "prismatic")

core.on_error = lambda message: None  # It would print a line for each vendor's own attribute.


class Mimic(NamedTuple):
    """A joint's position as `multiplier` times that of another `joint`, plus `offset`."""

    joint: str
    multiplier: float
    offset: float


class Joint(NamedTuple):
    """One joint, in radians or, if it is prismatic, in metres.

    Attributes:
        kind: The URDF's type, such as "revolute", "continuous", "prismatic" or "fixed".
        low: The least position; -inf for a continuous joint.
        high: The greatest.
        top_speed: The speed limit; inf where the URDF states none.
        effort: The top torque (N m) or force (N).
        offset: The joint's origin in its parent link's frame.
        rpy: That origin's roll, pitch and yaw.
        axis: What it turns about or slides along.
        mimic: The joint that it follows, if any.
    """

    kind: str
    low: float
    high: float
    top_speed: float
    effort: float
    offset: Vector
    rpy: Vector
    axis: Vector
    mimic: Mimic | None

    @property
    def unit(self) -> str:
        """The unit of its position: "m" or "rad"."""
        return "m" if self.kind == "prismatic" else "rad"


class Urdf:
    """A parsed URDF.

    Attributes:
        text: The XML.
        source: The file or the topic that it came from.
        joints: Every joint by name, the fixed ones too.
    """

    def __init__(self, text: str | bytes, *, source: Path | str) -> None:
        self.source = source
        try:
            root = ElementTree.fromstring(text)
            self.text = ElementTree.tostring(root, "unicode")
            if any("xacro" in element.tag for element in root.iter()):
                raise SctrnnError(f"{source} is a xacro file. Expand it: xacro FILE > robot.urdf")
            self.joints = {each.attrib["name"]: _joint(each) for each in root.iterfind("joint")}
        except (ElementTree.ParseError, core.ParseError, KeyError) as error:
            cause = " ".join(str(error).split())
            raise SctrnnError(f"{source} is no valid URDF: {cause}. Try check_urdf.") from None

    @property
    def movable(self) -> list[str]:
        """The names of the joints that have a position."""
        return [name for name, joint in self.joints.items() if joint.kind in MOVABLE]

    def check(self, names: Sequence[str]) -> None:
        """Refuse a joint that cannot be driven."""
        for name in names:
            if name not in self.movable:
                raise UnknownNameError("joint", name, self.movable, where=self.source)
            if not self.joints[name].low < self.joints[name].high:
                raise SctrnnError(f"{self.source}: {name} has no range. Give it a <limit>.")

    def limits(self, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return the least and the greatest position of each joint, both of shape (joints,)."""
        joints = [self.joints[name] for name in names]
        return np.array([each.low for each in joints]), np.array([each.high for each in joints])

    def top_speeds(self, names: Sequence[str]) -> np.ndarray:
        """Return each joint's speed limit, shape (joints,)."""
        return np.array([self.joints[name].top_speed for name in names])


def read_urdf(path: Path) -> Urdf:
    """Return the URDF in a file."""
    return Urdf(path.read_bytes(), source=path)


def _joint(element: ElementTree.Element) -> Joint:
    for unread in element.findall("dynamics") + element.findall("calibration"):
        element.remove(unread)
    joint = urdfdom.Joint.from_xml_string(ElementTree.tostring(element))
    limit = joint.limit or urdfdom.JointLimit(0.0, 0.0, 0.0, 0.0)
    origin = joint.origin or urdfdom.Pose([0.0] * 3, [0.0] * 3)
    low, high = (-math.inf, math.inf) if joint.type == "continuous" else (limit.lower, limit.upper)
    if mimic := joint.mimic:
        multiplier = 1.0 if mimic.multiplier is None else mimic.multiplier
        mimic = Mimic(mimic.joint, multiplier, mimic.offset or 0.0)
    x, y, z = joint.axis or (1.0, 0.0, 0.0)
    return Joint(
        kind=joint.type,
        low=low,
        high=high,
        top_speed=limit.velocity if limit.velocity > 0 else math.inf,
        effort=limit.effort,
        offset=tuple(origin.xyz),
        rpy=tuple(origin.rpy),
        axis=(x, y, z),
        mimic=mimic,
    )
