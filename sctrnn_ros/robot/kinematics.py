"""From joint angles to the poses of hands, and back. MuJoCo and mink do the arithmetic.

Positions are in metres in the URDF's root frame, and quaternions are in the order x, y, z, w.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any
from xml.etree import ElementTree

import mujoco
import numpy as np

from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.robot.urdf import MOVABLE, Urdf


class Kinematics:
    """The hands of a robot as a function of some of its joints. The others count as being at 0.

    Attributes:
        joints: Those of the given joints that move a hand. Angles are in this order.
        hands: The names of the links.
        turn_cost: The metres of position that a radian of orientation is worth.
    """

    turn_cost = 0.02

    def __init__(self, urdf: Urdf, joints: Sequence[str], hands: Sequence[str]) -> None:
        chains = [chain(urdf, hand) for hand in hands]
        for hand, links in zip(hands, chains, strict=True):
            if not set(links) & set(joints):
                raise SctrnnError(f"none of {', '.join(joints)} moves {hand}. Name another --hand.")
        self.hands = tuple(hands)
        self.joints = tuple(name for name in joints if any(name in each for each in chains))
        self._model = _compile(urdf, self.joints)
        self._data = mujoco.MjData(self._model)
        self._addresses = [self._model.joint(name).qposadr[0] for name in self.joints]
        self._bodies = [self._model.body(hand).id for hand in hands]

    def forward(self, angles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the positions, (..., hands, 3), and quaternions, (..., hands, 4), at angles."""
        rows = np.reshape(angles, (-1, len(self.joints)))
        poses = np.empty((len(rows), len(self.hands), 7))
        for row, pose in zip(rows, poses, strict=True):
            self._data.qpos[self._addresses] = row
            mujoco.mj_kinematics(self._model, self._data)
            pose[:, :3] = self._data.xpos[self._bodies]
            pose[:, 3:] = self._data.xquat[self._bodies]
        poses = poses.reshape(*np.shape(angles)[:-1], -1, 7)
        return poses[..., :3], poses[..., [4, 5, 6, 3]]

    def inverse(
        self,
        positions: np.ndarray,
        quaternions: np.ndarray,
        *,
        near: np.ndarray,
        posture: np.ndarray,
        iterations: int = 4,
        tolerance: float = 1e-3,
    ) -> np.ndarray:
        """Return the angles that bring the hands as near to these poses as the limits allow.

        The position comes first, then the orientation, and then the posture. So an arm of four
        joints is exact in position, and one of seven keeps its elbow where the teacher had it.
        The steps are damped (Levenberg-Marquardt), which keeps them small at a singularity.

        Args:
            positions: Shape (hands, 3).
            quaternions: Shape (hands, 4).
            near: The angles to search from, such as the last ones.
            posture: The angles to prefer, where the hands leave a choice.
            iterations: The most steps of the search.
            tolerance: It ends early once no joint changes by more than this.
        """
        import mink  # It loads slowly, and training needs only `forward`.

        configuration, hand_tasks, posture_task, limits = self._solver
        for task, position, quaternion in zip(hand_tasks, positions, quaternions, strict=True):
            task.set_target(mink.SE3(np.concatenate([quaternion[[3, 0, 1, 2]], position])))
        order = np.argsort(self._addresses)
        posture_task.set_target(posture[order])
        configuration.update(near[order])
        for _ in range(iterations):
            step = mink.solve_ik(
                configuration, [*hand_tasks, posture_task], 1.0, "daqp", limits=limits
            )
            configuration.integrate_inplace(step, 1.0)
            if np.abs(step).max() < tolerance:
                break
        return configuration.q[self._addresses]

    @cached_property
    def _solver(self) -> tuple[Any, list[Any], Any, list[Any]]:
        """A radian of posture costs as much as 2 mm."""
        import mink

        hands = [mink.FrameTask(x, "body", 1.0, self.turn_cost, lm_damping=0.1) for x in self.hands]
        posture = mink.PostureTask(self._model, 0.002, gain=0.05)
        limits = [mink.ConfigurationLimit(self._model, min_distance_from_limits=0.005)]
        return mink.Configuration(self._model), hands, posture, limits


def chain(urdf: Urdf, link: str) -> list[str]:
    """Return the names of the joints from the root to a link, the fixed ones too."""
    parents = _parents(urdf)
    if link not in parents:
        raise UnknownNameError("link", link, parents, where=urdf.source)
    joints: list[str] = []
    while link in parents and len(joints) < len(parents):
        joint, link = parents[link]
        joints.insert(0, joint)
    return joints


def find_hands(urdf: Urdf, joints: Sequence[str]) -> list[str]:
    """Return the link at the tip of each arm that some joints make up.

    That is the farthest link beyond an arm's last joint. Fingers do not count: they are the last
    links of an arm that slide, or that move against a palm with other links on it.
    """
    parents = _parents(urdf)
    children = Counter(parent for _, parent in parents.values())
    chains = {link: chain(urdf, link) for link in parents}
    arms = [[name for name in names if name in joints] for names in chains.values()]
    inner = {name for arm in arms for name in arm[:-1]}
    fingers = {
        joint
        for joint, parent in parents.values()
        if urdf.joints[joint].kind in MOVABLE and joint not in inner
        if children[parent] > 1 or urdf.joints[joint].kind == "prismatic"
    }
    tips: dict[tuple[str, ...], tuple[float, int, str]] = {}
    for (link, names), arm in zip(chains.items(), arms, strict=True):
        is_tip = names[-1] in joints or urdf.joints[names[-1]].kind not in MOVABLE
        if arm and is_tip and not fingers & set(names[names.index(arm[0]) + 1 :]):
            beyond = names[names.index(arm[-1]) + 1 :]
            tip = (sum(math.hypot(*urdf.joints[name].offset) for name in beyond), len(beyond), link)
            tips[tuple(arm)] = max(tips.get(tuple(arm), tip), tip)
    passed = {arm[:count] for arm in tips for count in range(len(arm))}
    return [link for arm, (_, _, link) in tips.items() if arm not in passed]


def skeleton(urdf: Urdf) -> ElementTree.Element:
    """Return the URDF with its links' names and its joints alone: no shapes, so no mesh files."""
    given, root = ElementTree.fromstring(urdf.text), ElementTree.Element("robot", name="robot")
    for link in given.iterfind("link"):
        ElementTree.SubElement(root, "link", name=link.attrib["name"])
    for joint in given.iterfind("joint"):
        joint[:] = [x for x in joint if x.tag in ("parent", "child", "origin", "axis", "limit")]
        root.append(joint)
    return root


def _parents(urdf: Urdf) -> dict[str, tuple[str, str]]:
    """Return the joint and the link that each link hangs from."""
    parents = {}
    for joint in ElementTree.fromstring(urdf.text).iterfind("joint"):
        links = {part.tag: part.get("link", "") for part in joint}
        parents[links["child"]] = (joint.attrib["name"], links["parent"])
    return parents


def _compile(urdf: Urdf, joints: Sequence[str]) -> mujoco.MjModel:
    root = skeleton(urdf)
    options = {"fusestatic": "false", "boundmass": "1e-6", "boundinertia": "1e-9"}
    ElementTree.SubElement(ElementTree.SubElement(root, "mujoco"), "compiler", options)
    for joint in root.iterfind("joint"):
        if joint.get("name") not in joints:
            joint.set("type", "fixed")
    try:
        return mujoco.MjModel.from_xml_string(ElementTree.tostring(root, "unicode"))
    except ValueError as error:
        cause = " ".join(str(error).split())
        raise SctrnnError(f"{urdf.source} cannot be loaded: {cause}. Try check_urdf.") from None
