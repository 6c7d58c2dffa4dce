"""Whether a pose or a path is clear of the robot's own body and of the known obstacles.

A pose gives joints' positions by name. Give all that were measured, as the other arm and the legs
may be in the way. A joint that is left out is taken to be at 0.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import mujoco
import numpy as np

from sctrnn_ros.robot.description import Box
from sctrnn_ros.robot.shapes import build_spec, moving_joints
from sctrnn_ros.robot.urdf import Urdf

Pose = Mapping[str, float]
MARGIN = 0.005  # Metres that a path keeps from everything.
ROUNDING = 2e-4  # Metres by which a gap may seem to narrow while a link slides along a surface.


class Collision(NamedTuple):
    """A moving link, the link or obstacle that it meets, and their gap (m), negative inside."""

    link: str
    other: str
    gap: float


class Clearance:
    """Checks the links that `joints` move. A mesh counts as its convex hull.

    Attributes:
        links: The moving links, such as an arm's elbow and hand.
        shapeless: The links whose meshes could not be read, and which therefore hit nothing.
        has_shapes: Whether any moving link has a shape.
    """

    def __init__(
        self, urdf: Urdf, joints: Sequence[str], obstacles: Mapping[str, Box] | None = None
    ) -> None:
        spec, self.shapeless = build_spec(urdf)
        names = [body.name for body in spec.bodies] + list(obstacles or ())
        for box in (obstacles or {}).values():
            shape = {"type": mujoco.mjtGeom.mjGEOM_BOX, "size": np.divide(box.size, 2)}
            spec.worldbody.add_body(pos=box.centre).add_geom(**shape)
        for geom in spec.geoms:
            geom.margin = MARGIN
        self._model = model = spec.compile()
        self._data, self._names = mujoco.MjData(model), names
        self._moves = np.array([bool(each & set(joints)) for each in moving_joints(model, urdf)])
        model.geom_contype[:] = self._moves[model.geom_bodyid]
        self.links = tuple(np.array(names)[self._moves].tolist())
        self.has_shapes = bool(model.geom_contype.any())
        self._bodies, self._offsets = _outline(model, self._moves)
        order = [model.joint(index).name for index in range(model.njnt)]
        self._leaders = [urdf.joints[name].mimic or (name, 1.0, 0.0) for name in order]
        self._levers = _levers(model)
        self._allowed: dict[tuple[int, int], float] = {}

    def positions(self, pose: Pose) -> np.ndarray:
        """Return where each of `links` is in the frame of the URDF's root, shape (links, 3)."""
        self._data.qpos = self._coordinates(pose)
        mujoco.mj_kinematics(self._model, self._data)
        return self._data.xpos[self._moves]

    def points(self, pose: Pose) -> np.ndarray:
        """Return points that span the moving links, out to their tips, shape (points, 3)."""
        self.positions(pose)
        turns = self._data.xmat[self._bodies].reshape(-1, 3, 3)
        return self._data.xpos[self._bodies] + np.einsum("pij,pj->pi", turns, self._offsets)

    def collision(self, pose: Pose) -> Collision | None:
        """Return the deepest overlap in a pose, or None if it is clear."""
        return self._worst(self._gaps(self._coordinates(pose)), self._allowed, 0.0)

    def obstruction(self, start: Pose, goal: Pose) -> Collision | None:
        """Return the first thing in the way of the straight line in joint space, or None.

        Whatever is within MARGIN at the start, as a bench is of a hand that lies on it, may stay
        so, but must come no nearer. Joints that `goal` leaves out stay as at the start.
        """
        first, last = self._coordinates(start), self._coordinates({**start, **goal})
        allowed = _least(self._allowed, self._gaps(first))
        steps = math.ceil(np.abs(last - first) @ self._levers / (2 * MARGIN))
        for coordinates in np.linspace(first, last, steps + 1)[1:]:
            if collision := self._worst(self._gaps(coordinates), allowed, MARGIN):
                return collision
        return None

    def allow(self, poses: Iterable[Pose]) -> None:
        """Accept links as near to each other as in these poses, in which the robot really was.

        Shapes are rough, and a taught motion may mean to touch. Obstacles stay forbidden.
        """
        for pose in poses:
            gaps = self._gaps(self._coordinates(pose)).items()
            own = {pair: gap - MARGIN for pair, gap in gaps if self._model.body(pair[1]).name}
            self._allowed = _least(self._allowed, own)

    def _coordinates(self, pose: Pose) -> np.ndarray:
        values = [pose.get(name, 0.0) * times + plus for name, times, plus in self._leaders]
        return np.nan_to_num(values, posinf=0.0, neginf=0.0)

    def _gaps(self, coordinates: np.ndarray) -> dict[tuple[int, int], float]:
        self._data.qpos = coordinates
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_collision(self._model, self._data)
        if not self._data.ncon:
            return {}
        pairs = np.sort(self._model.geom_bodyid[self._data.contact.geom]).tolist()
        gaps = sorted(zip(self._data.contact.dist.tolist(), pairs, strict=True), reverse=True)
        return {tuple(pair): gap for gap, pair in gaps if gap < MARGIN}

    def _worst(self, gaps: Mapping, allowed: Mapping, margin: float) -> Collision | None:
        for pair in sorted(gaps, key=gaps.__getitem__):
            if gaps[pair] < min(allowed.get(pair, math.inf) - ROUNDING, margin):
                link, other = sorted(pair, key=lambda body: (not self._moves[body], -body))
                return Collision(self._names[link], self._names[other], gaps[pair])
        return None


def _least(gaps: Mapping, others: Mapping) -> dict:
    return {**gaps, **{pair: min(gap, gaps.get(pair, gap)) for pair, gap in others.items()}}


def _outline(
    model: mujoco.MjModel, moves: np.ndarray, *, unknown: float = 0.2
) -> tuple[np.ndarray, np.ndarray]:
    """Return the body and the offset of each point: origins, and corners of boxes round shapes.

    A last link that turns and has no shape may reach `unknown` metres in any direction.
    """
    corners = np.array(list(product((-1, 1), repeat=3)))
    has_shape = model.body_geomnum > 0
    is_last = np.ones(model.nbody, bool)
    for body in range(model.nbody - 1, 0, -1):
        parent = model.body_parentid[body]
        has_shape[parent] |= has_shape[body]
        is_last[parent] &= is_last[body] and not _turns(model, body)
    bodies, offsets = [], []
    for body in np.flatnonzero(moves).tolist():
        points, shapes = [np.zeros(3)], []
        for geom in np.flatnonzero(model.geom_bodyid == body):
            turn = np.empty(9)
            mujoco.mju_quat2Mat(turn, model.geom_quat[geom])
            box = model.geom_aabb[geom, :3] + corners * model.geom_aabb[geom, 3:]
            shapes.append(model.geom_pos[geom] + box @ turn.reshape(3, 3).T)
        if shapes:
            low, high = np.vstack(shapes).min(axis=0), np.vstack(shapes).max(axis=0)
            points += list(np.where(corners < 0, low, high))
        elif is_last[body] and _turns(model, body) and not has_shape[body]:
            points += [*unknown * np.eye(3), *-unknown * np.eye(3)]
        bodies += [body] * len(points)
        offsets += points
    return np.array(bodies, int), np.reshape(offsets, (-1, 3))


def _turns(model: mujoco.MjModel, body: int) -> bool:
    return bool((model.jnt_type[model.jnt_bodyid == body] == mujoco.mjtJoint.mjJNT_HINGE).any())


def _levers(model: mujoco.MjModel) -> np.ndarray:
    """Return the most that any point of the robot moves for a unit step of each joint."""
    reach = np.zeros(model.nbody)
    np.maximum.at(
        reach, model.geom_bodyid, np.linalg.norm(model.geom_pos, axis=1) + model.geom_rbound
    )
    slides = model.jnt_type == mujoco.mjtJoint.mjJNT_SLIDE
    lengths = np.linalg.norm(model.body_pos, axis=1)
    lengths[model.jnt_bodyid[slides]] += np.abs(model.jnt_range[slides]).max(axis=1)
    for body in range(model.nbody - 1, 0, -1):
        parent = model.body_parentid[body]
        reach[parent] = max(reach[parent], lengths[body] + reach[body])
    return np.where(slides, 1.0, reach[model.jnt_bodyid])
