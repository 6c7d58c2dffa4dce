"""One demonstration in task space."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.motion.bodies import TURNS
from sctrnn_ros.motion.task_space import TaskSpace


@dataclass(frozen=True, kw_only=True, eq=False)
class Trajectory:
    """T steps of C channels, L coordinates and O objects.

    Attributes:
        index: Which of the given demonstrations it is.
        source: Where that was read from.
        rows: Shape (T, C): the channels.
        values: Shape (T, L): the coordinates.
        poses: Shape (T, O, 6): each object's last reading.
        seen: Shape (T, O): whether that reading is new.
        waits: The step at which the teacher waited for each cue. Empty if they did not.
        lead_in: The steps before a cyclic motion is on its cycle.
    """

    index: int
    source: str
    rows: np.ndarray
    values: np.ndarray
    poses: np.ndarray
    seen: np.ndarray
    waits: tuple[int, ...] = ()
    lead_in: int = 0

    @classmethod
    def of(cls, demonstration: Demonstration, space: TaskSpace, index: int) -> "Trajectory":
        """Return a demonstration that has the space's channels."""
        rows = demonstration.values
        poses = space.poses(rows)
        seen = np.ones(poses.shape[:2], bool)
        for number, body in enumerate(space.objects):
            poses[:, number, 3:] = TURNS.unwrap(poses[:, number, 3:])
            if demonstration.unseen is not None:
                seen[:, number] = ~demonstration.unseen[:, space.columns(body.position)].any(axis=1)
        values = space.encode_path(rows)
        return cls(
            index=index,
            source=demonstration.source,
            rows=rows,
            values=values,
            poses=poses,
            seen=seen,
        )

    def __len__(self) -> int:
        return len(self.rows)

    def at(self, steps: np.ndarray) -> "Trajectory":
        """Return some of its steps, which are in order."""
        return replace(
            self,
            rows=self.rows[steps],
            values=self.values[steps],
            poses=self.poses[steps],
            seen=self.seen[steps],
            waits=tuple(steps.searchsorted(self.waits).clip(max=len(steps) - 1).tolist()),
            lead_in=int(steps.searchsorted(self.lead_in)),
        )

    def switchings(self, space: TaskSpace) -> np.ndarray:
        """Return the steps at which a gripper has just closed or opened."""
        return 1 + np.flatnonzero(switch_changes(self.values[:, space.is_switch]).any(axis=1))


def switch_changes(states: np.ndarray) -> np.ndarray:
    """Return where each column of two-valued `states`, (T, G), changes: shape (T - 1, G)."""
    return np.diff(states > (states.min(axis=0) + states.max(axis=0)) / 2, axis=0)


def hand_size(trajectories: Sequence[Trajectory], space: TaskSpace) -> float:
    """Return the size of the motion: the diagonal of the box round the busiest hand's path."""
    sizes = [np.finfo(float).eps]
    for hand in space.hands:
        boxes = [np.ptp(each.values[:, hand.position], axis=0) for each in trajectories]
        sizes.append(np.linalg.norm(boxes, axis=1).mean())
    return float(max(sizes))


def rests(points: np.ndarray, tolerance: float) -> list[tuple[int, int]]:
    """Cut a path, shape (T, D), into stretches that stay within `tolerance` of their first point.

    Returns:
        The first step of each stretch, and the step after its last.
    """
    stretches, first = [], 0
    while first < len(points):
        away = np.linalg.norm(points[first:] - points[first], axis=1) > tolerance
        end = first + int(away.argmax()) if away.any() else len(points)
        stretches.append((first, end))
        first = end
    return stretches
