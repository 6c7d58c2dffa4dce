"""The frames that a motion is relative to: the world, the start, and each object.

The network learns one motion, in the mean of the taught scenes. In any other scene,

    x(phase) = network(phase) + sum over frames f of weight[f](phase) displacement[f](phase)

The world displaces nothing. The start displaces by how far it is from the taught one. An object at
o, turned by R from its taught pose at o0, gives two frames. One only moves with it, by o - o0. The
other turns with it too, and so takes the taught point p to R (p - o0) + o.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sctrnn_ros.motion.bodies import TURNS, in_space, rotate
from sctrnn_ros.motion.phase import Phase
from sctrnn_ros.motion.task_space import TaskSpace

WORLD, START, OBJECTS = 0, 1, 2
"""The frames' numbers. Object k moves frame OBJECTS + 2 k, and moves and turns the next one."""

NEVER = 1e9
"""The phase of contact with an object that stays free."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Frames:
    """Which of F frames each of L coordinates follows, at N phases, among O objects.

    Attributes:
        weights: Shape (N, L, F). They sum to 1 over the frames.
        path: Shape (N, L): the mean motion in the mean scene.
        offset: Shape (N, L): what corrections add to it.
        origins: Shape (O, 3): the objects' positions in that scene.
        contacts: Shape (O,): the phase from which each object's frame stays where it is.
        leads: Shape (O,): the seconds by which the teacher's hand was ahead of a moving object's
            readings. It is negative for a teacher who lagged.
        noise: Shape (O, 6): the standard deviation of those readings.
    """

    weights: np.ndarray
    path: np.ndarray
    offset: np.ndarray
    origins: np.ndarray
    contacts: np.ndarray
    leads: np.ndarray
    noise: np.ndarray

    @classmethod
    def world(cls, path: np.ndarray) -> "Frames":
        """Return the frames of a motion that is the same from any start, and has no objects."""
        return cls(
            weights=np.ones((*path.shape, 1)) * [1.0, 0.0],
            path=path,
            offset=np.zeros_like(path),
            origins=np.zeros((0, 3)),
            contacts=np.zeros(0),
            leads=np.zeros(0),
            noise=np.zeros((0, 6)),
        )

    @cached_property
    def used(self) -> list[int]:
        """The frames that displace the motion somewhere."""
        return [
            int(each) for each in np.flatnonzero(self.weights.any(axis=(0, 1))) if each != WORLD
        ]

    @cached_property
    def object_weights(self) -> np.ndarray:
        """Shape (N, O): the most that any coordinate follows each object."""
        return (self.weights[..., OBJECTS::2] + self.weights[..., OBJECTS + 1 :: 2]).max(axis=1)

    def shift(
        self,
        space: TaskSpace,
        phase: Phase,
        phases: np.ndarray | float,
        start: np.ndarray,
        scene: np.ndarray,
    ) -> np.ndarray:
        """Return what a scene adds to the motion, shape (..., L). The leading axes broadcast.

        Args:
            space: What the coordinates stand for.
            phase: Whether the motion is on a line or on a circle.
            phases: Shape (...).
            start: Shape (..., L): how far the start is from the taught one.
            scene: Shape (..., O, 6): the objects' poses.
        """
        weights, shift = phase.lookup(self.weights, phases), phase.lookup(self.offset, phases)
        for frame in self.used:
            if weights[..., frame].any():
                pivots = phase.lookup(self._pivots(space, frame), phases)
                displacement = self.displacement(space, frame, pivots, start, scene)
                shift = shift + weights[..., frame] * displacement
        return shift

    def displacement(
        self, space: TaskSpace, frame: int, path: np.ndarray, start: np.ndarray, scene: np.ndarray
    ) -> np.ndarray:
        """Return how far one frame takes the taught values `path`. See `shift`."""
        moved = np.zeros(np.broadcast_shapes(path.shape, (*scene.shape[:-2], 1)))
        if frame < OBJECTS:
            return moved + start * (frame == START)
        index, turns = divmod(frame - OBJECTS, 2)
        origin, position, turn = self.origins[index], scene[..., index, :3], scene[..., index, 3:]
        for hand in space.hands:
            arm = in_space(path[..., hand.position]) - origin
            way = position - origin + (rotate(turn, arm) - arm if turns else 0)
            moved[..., hand.position] = way[..., : len(hand.position)]
            if turns and hand.turn:
                turn, taught = np.broadcast_arrays(turn, path[..., hand.turn])
                turned = (TURNS.read(turn) * TURNS.read(taught)).as_rotvec().reshape(turn.shape)
                moved[..., hand.turn] = TURNS.nearest(turned, taught + turn) - taught
        return moved

    def _pivots(self, space: TaskSpace, frame: int) -> np.ndarray:
        """Return the points that a frame turns, shape (N, L). See `nearest_whole`."""
        if frame not in self._known_pivots:
            pivots = self._known_pivots[frame] = self.path + self.offset
            for hand in space.hands:
                points = nearest_whole(self.weights[:, hand.position, frame])
                pivots[:, hand.position] = pivots[points][:, hand.position]
        return self._known_pivots[frame]

    @cached_property
    def _known_pivots(self) -> dict[int, np.ndarray]:
        return {}

    def frozen(self, poses: np.ndarray, phases: np.ndarray) -> np.ndarray:
        """Return the objects' poses, (..., T, O, 6), each held from its contact on."""
        free = (phases[..., None] <= self.contacts).sum(axis=-2, keepdims=True)
        steps = np.minimum(np.arange(poses.shape[-3])[:, None], (free - 1).clip(0))
        return np.take_along_axis(poses, steps[..., None], axis=-3)


def nearest_whole(weights: np.ndarray) -> np.ndarray:
    """Return, for each point, the nearest at which a frame's weights, (N, D), are all but whole.

    On the way to an object or from it, its turn acts on that point. Acting on the way itself, it
    would swing a straight carry out to the side.
    """
    shares = weights[:, :2].mean(axis=1)
    whole = np.flatnonzero(shares >= 0.98 * shares.max())
    return whole[np.abs(np.arange(len(shares))[:, None] - whole).argmin(axis=1)]
