"""Where any frame was at a stamp: the URDF's links from joint states, and the others from TF.

Poses are homogeneous matrices of shape (4, 4), in metres. Stamps are seconds.
"""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

import numpy as np
from scipy.spatial.transform import Rotation

from sctrnn_ros.data.transforms import TransformGraph
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.robot.urdf import MOVABLE, Urdf


class UnconnectedError(SctrnnError):
    """No transforms lead from one frame to the other at that stamp."""


class NoJointsError(SctrnnError):
    """The joint states that place a link at that stamp have not come yet."""


def to_matrix(pose: Sequence[float] | np.ndarray) -> np.ndarray:
    """Return the matrix of x, y, z and a quaternion x, y, z, w."""
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat(pose[3:]).as_matrix()
    matrix[:3, 3] = pose[:3]
    return matrix


def to_pose(matrix: np.ndarray) -> list[float]:
    """Return x, y, z and the quaternion x, y, z, w of a matrix."""
    return [*matrix[:3, 3].tolist(), *Rotation.from_matrix(matrix[:3, :3]).as_quat().tolist()]


class Links:
    """A URDF's tree of links.

    Attributes:
        root: The link that has no parent.
        names: Every link.
        children: The link that each joint moves.
    """

    def __init__(self, urdf: Urdf) -> None:
        self._joints = urdf.joints
        self._above: dict[str, tuple[str, str]] = {}
        self._origins: dict[str, np.ndarray] = {}
        self.children: dict[str, str] = {}
        tree = ElementTree.fromstring(urdf.text)
        for element in tree.iterfind("joint"):
            name = element.attrib["name"]
            parent, child = (element.findall(end)[0].attrib["link"] for end in ("parent", "child"))
            self._above[child], self.children[name] = (name, parent), child
            turn = Rotation.from_euler("xyz", urdf.joints[name].rpy)
            self._origins[name] = to_matrix([*urdf.joints[name].offset, *turn.as_quat()])
        self.names = [link.attrib["name"] for link in tree.iterfind("link")]
        roots = [name for name in self.names if name not in self._above]
        if len(roots) != 1:
            raise SctrnnError(f"{urdf.source} has {len(roots)} root links. Try check_urdf.")
        self.root = roots[0]

    def movers(self, link: str) -> list[str]:
        """Return the joints whose positions place a link."""
        movers = []
        for name in self._chain(link):
            joint = self._joints[name]
            if joint.kind in MOVABLE:
                movers.append(joint.mimic.joint if joint.mimic else name)
        return movers

    def pose(self, link: str, positions: Mapping[str, float]) -> np.ndarray:
        """Return a link's pose in the root frame, given the positions of its `movers`."""
        pose = np.eye(4)
        for name in self._chain(link):
            joint, motion = self._joints[name], np.eye(4)
            if joint.kind in MOVABLE:
                leader, multiplier, offset = joint.mimic or (name, 1.0, 0.0)
                position = positions[leader] * multiplier + offset
                step = np.multiply(joint.axis, position / math.hypot(*joint.axis))
                if joint.kind == "prismatic":
                    motion[:3, 3] = step
                else:
                    motion[:3, :3] = Rotation.from_rotvec(step).as_matrix()
            pose = self._origins[name] @ motion @ pose
        return pose

    def _chain(self, link: str) -> list[str]:
        """Return the joints from a link up to the root."""
        chain: list[str] = []
        while link in self._above and len(chain) < len(self._above):
            name, link = self._above[link]
            chain.append(name)
        return chain


class Frames:
    """Remembers joint states and transforms for a few seconds.

    Args:
        history: For how many seconds.
        longest_gap: Joint states that are more seconds apart say nothing of the time between.

    Attributes:
        links: The URDF's, once it is known.
        graph: What TF has said.
    """

    def __init__(self, *, history: float = 3.0, longest_gap: float = 0.5) -> None:
        self.links: Links | None = None
        self.graph = TransformGraph(history=history)
        self._history, self._longest_gap = history, longest_gap
        self._states: deque[tuple[float, Mapping[str, float]]] = deque()

    def read_joints(self, stamp: float, positions: Mapping[str, float]) -> None:
        """Note a joint state, which may hold only some of the joints."""
        self._states.append((stamp, positions))
        while abs(stamp - self._states[0][0]) > self._history:
            self._states.popleft()

    def newest_stamp(self, frame: str) -> float | None:
        """Return when TF last placed a frame, or what it is fixed to. None if all is static."""
        for name in self.graph.lineage(frame):
            if self.links and name in self.links.names:
                break
            if stamps := self.graph.stamps(name):
                return stamps[-1]
        return None

    def pose(self, frame: str, reference: str, stamp: float, *, slack: float = 0.0) -> np.ndarray:
        """Return the pose of `frame` in `reference`, or say why it is not known.

        Args:
            frame: A link or a TF frame.
            reference: Another.
            stamp: The moment.
            slack: For how many seconds the newest joint state may stand in for later ones.
        """
        if self.links:
            return np.linalg.solve(
                self._in_root(self.links, reference, stamp, slack),
                self._in_root(self.links, frame, stamp, slack),
            )
        return self._look_up(frame, reference, stamp)

    def positions(self, names: Sequence[str], stamp: float, slack: float = 0.0) -> dict[str, float]:
        """Return the joints' positions at a stamp, interpolated. See `pose` for `slack`."""
        return {name: self._position(name, stamp, slack) for name in names}

    def _in_root(self, links: Links, frame: str, stamp: float, slack: float) -> np.ndarray:
        carriers = [name for name in self.graph.lineage(frame) if name in links.names]
        link = carriers[0] if carriers else links.root
        on_link = self._look_up(frame, link, stamp)
        return links.pose(link, self.positions(links.movers(link), stamp, slack)) @ on_link

    def _look_up(self, frame: str, reference: str, stamp: float) -> np.ndarray:
        if frame == reference:
            return np.eye(4)
        pose = self.graph.lookup(frame, reference, stamp)
        if pose is None:
            raise UnconnectedError(
                f"No transform leads from {frame} to {reference} at its stamp. Publish one on "
                "/tf_static or /tf, and have all computers' clocks agree."
            )
        return to_matrix(pose)

    def _position(self, name: str, stamp: float, slack: float) -> float:
        later: tuple[float, float] | None = None
        for time, positions in reversed(self._states):
            position = positions.get(name, math.nan)
            if not math.isfinite(position):
                continue
            if time > stamp + 1e-6:
                later = time, position
                continue
            if later and later[0] - time <= self._longest_gap:
                change = math.remainder(later[1] - position, math.tau)  # It may have wrapped.
                return position + change * (stamp - time) / (later[0] - time)
            if stamp - time <= slack + 1e-6:
                return position
            break
        raise (SctrnnError if later else NoJointsError)(
            f"No joint state gives {name} at its stamp. Start the driver, and have all computers' "
            "clocks agree."
        )
