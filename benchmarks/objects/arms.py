"""What is driven in a world: a free hand, or the arms of a URDF. Each hand has a gripper.

The teacher gives each hand a point, as in `sctrnn_ros.sim.pick_teacher`. A row holds the driven
channels, with the grippers last.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from scipy.spatial.transform import Rotation

from sctrnn_ros.robot.kinematics import Kinematics, chain
from sctrnn_ros.robot.urdf import Urdf, read_urdf
from sctrnn_ros.sim import desk_arm
from sctrnn_ros.sim.layout import Reach
from sctrnn_ros.sim.pick_teacher import HOME, pose_for


class FreeHand:
    """A hand whose channels are its position and its quaternion. It goes at up to 1 m/s.

    Attributes:
        channels: The names in a row.
        settings: What `train` is told of it.
        reach: Where each hand can pick, from its base.
        bases: Each base's x and y, and a 0 for the yaw, shape (hands, 3).
        home: The points at which a task begins, shape (hands, 5).
    """

    def __init__(self) -> None:
        self.channels: tuple[str, ...] = ("x", "y", "z", "qx", "qy", "qz", "qw", "gripper")
        self.settings: dict[str, Any] = {}
        self.reach, self.bases, self.home = Reach(), np.zeros((1, 3)), HOME[None]
        self._down = Rotation.from_euler("x", np.pi)

    def row_for(self, points: np.ndarray, near: np.ndarray | None = None) -> np.ndarray:
        """Return the row that puts the hands at these points."""
        turn = Rotation.from_euler("z", points[0, 3]) * self._down
        return np.concatenate([points[0, :3], turn.as_quat(), points[0, 4:]])

    def poses(self, row: np.ndarray) -> tuple[np.ndarray, Rotation]:
        """Return the points between the fingers, and each hand's turn from pointing down."""
        return row[None, :3], Rotation.from_quat(row[None, 3:7]) * self._down.inv()

    def follow(self, row: np.ndarray, targets: np.ndarray, seconds: float) -> np.ndarray:
        """Return the row after some seconds of moving towards targets. Grippers go at once."""
        position = row[:3] + np.clip(targets[:3] - row[:3], -seconds, seconds)
        return np.concatenate([position, targets[3:7] / np.linalg.norm(targets[3:7]), targets[7:]])


class Arms(FreeHand):
    """The joints that move some links of a URDF, within their limits of position and speed.

    Args:
        urdf: The robot, which stands on the plane z = 0 and faces along x.
        hands: The links.
        posture: Angles at which each hand points roughly down, in front of its base.
        reach: Where a hand can pick.
        grippers: The channel of each hand's gripper.
        length: From a link to the point between its fingers, in metres.
        height: That of the point at home.
        bases: Each base's y.
    """

    def __init__(
        self,
        urdf: Urdf,
        hands: Sequence[str],
        posture: Sequence[float],
        reach: Reach,
        *,
        grippers: Sequence[str] = ("gripper",),
        length: float = 0.0,
        height: float = HOME[2],
        bases: Sequence[float] = (0.0,),
    ) -> None:
        joints = [name for hand in hands for name in chain(urdf, hand) if name in urdf.movable]
        self.channels = (*joints, *grippers)
        self.settings = {"urdf": urdf.text, "hand": ",".join(hands)}
        self.reach, self.bases = reach, np.outer(bases, (0, 1, 0))
        self.home = np.array([[reach.nearest + 0.02, y, height, *HOME[3:]] for y in bases])
        self._kinematics = Kinematics(urdf, joints, hands)
        self._limits, self._speeds = urdf.limits(joints), urdf.top_speeds(joints)
        self._posture, self._fingers = np.array(posture, float), np.array([0, 0, -length])
        rough = Rotation.from_quat(self._kinematics.forward(self._posture)[1][0])
        axes = np.vstack([rough.as_matrix().T, -rough.as_matrix().T])
        self._down = Rotation.align_vectors([0, 0, -1], axes[axes[:, 2].argmin()])[0] * rough

    def row_for(self, points: np.ndarray, near: np.ndarray | None = None) -> np.ndarray:
        """Return the row that puts the hands at these points, searching from the row `near`."""
        turns = Rotation.from_euler("z", points[:, 3:4]) * self._down
        angles = self._kinematics.inverse(
            points[:, :3] - self._fingers,
            turns.as_quat(),
            near=self._posture if near is None else near[: len(self._posture)],
            posture=self._posture,
            iterations=100 if near is None else 10,
        )
        return np.concatenate([angles, points[:, 4]])

    def poses(self, row: np.ndarray) -> tuple[np.ndarray, Rotation]:
        """See `FreeHand`."""
        positions, quaternions = self._kinematics.forward(row[: len(self._posture)])
        turns = Rotation.from_quat(quaternions) * self._down.inv()
        return positions + turns.apply(self._fingers), turns

    def follow(self, row: np.ndarray, targets: np.ndarray, seconds: float) -> np.ndarray:
        """See `FreeHand`."""
        count, most = len(self._posture), self._speeds * seconds
        angles = row[:count] + np.clip(targets[:count] - row[:count], -most, most)
        return np.concatenate([np.clip(angles, *self._limits), targets[count:]])


class DeskArms(Arms):
    """One desk arm, or two side by side, 90 cm apart."""

    def __init__(self, count: int = 1) -> None:
        sides = {"": 0.0} if count == 1 else {"left_": 0.45, "right_": -0.45}
        super().__init__(
            desk_arm.URDF if count == 1 else _side_by_side(desk_arm.URDF, sides),
            [f"{side}grip" for side in sides],
            list(pose_for(HOME)[:-1]) * count,
            Reach(),
            grippers=[f"{side}finger" for side in sides],
            bases=list(sides.values()),
        )

    def row_for(self, points: np.ndarray, near: np.ndarray | None = None) -> np.ndarray:
        """Solve in closed form, which is quicker."""
        poses = np.array([pose_for(x) for x in points - np.pad(self.bases, ((0, 0), (0, 2)))])
        return np.concatenate([poses[:, :-1].ravel(), poses[:, -1]])


def known_arms(folder: Path) -> dict[str, Arms]:
    """Return three arms whose URDFs are somewhere in a folder, as example-robot-data has them."""

    def find(name: str) -> Urdf:
        return read_urdf(next(folder.rglob(name)))

    large = Reach(nearest=0.35, farthest=0.7)
    small = Reach(nearest=0.15, farthest=0.26, yaw=np.radians(75))
    return {
        "UR5": Arms(
            find("ur5_robot.urdf"), ["tool0"], [0, -1.6, 1.9, -1.9, -1.57, 0], large, length=0.12
        ),
        "Panda": Arms(
            find("panda.urdf"),
            ["panda_hand_tcp"],
            [0, 0.2, 0, -2.3, 0, 2.5, 0],
            large,
            grippers=["panda_finger_joint1"],
        ),
        "SO-101": Arms(
            find("so101.urdf"), ["gripper_frame_link"], [0, 0, 0.2, 1.37, 0], small, height=0.08
        ),
    }


def _side_by_side(urdf: Urdf, sides: dict[str, float]) -> Urdf:
    robot = ElementTree.fromstring('<robot name="two" version="1.1"><link name="table"/></robot>')
    for side, y in sides.items():
        arm = ElementTree.fromstring(urdf.text)
        for element in arm.iter():
            for key in element.attrib.keys() & {"name", "link", "joint"}:
                element.set(key, side + element.attrib[key])
        mount = (
            f'<joint name="{side}mount" type="fixed"><parent link="table"/>'
            f'<child link="{side}base"/><origin xyz="0 {y} 0"/></joint>'
        )
        robot.extend([*arm, ElementTree.fromstring(mount)])
    return Urdf(ElementTree.tostring(robot, "unicode"), source="two desk arms")
