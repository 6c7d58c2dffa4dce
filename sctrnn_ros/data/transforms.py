"""A tree of coordinate frames that move, as ROS's TF keeps one, for bags and for live use alike.

A pose is seven numbers: x, y, z in metres, and a quaternion x, y, z, w. Stamps are seconds.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from sctrnn_ros.data.rotations import turn_between

Pose = Sequence[float] | np.ndarray


@dataclass
class _History:
    """Where one frame was in its parent, by rising stamp. A static frame has no stamps."""

    stamps: list[float] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    poses: list[Pose] = field(default_factory=list)


class TransformGraph:
    """Frames, each placed in a parent, which may change. A leading slash in a name is ignored.

    Args:
        history: For how many seconds before its newest pose a frame's poses are kept.
        timeout: Poses at most so many seconds apart are interpolated. Otherwise the nearest pose
            stands in, if it is at most so far from the stamp that is asked for.
    """

    def __init__(self, *, history: float = math.inf, timeout: float = 0.25) -> None:
        self.history, self.timeout = history, timeout
        self._frames: dict[str, _History] = {}

    def add(self, parent: str, child: str, pose: Pose, stamp: float | None = None) -> None:
        """Place `child` in `parent` at a stamp, or for all time. What is no pose is ignored."""
        if not (math.hypot(*pose) < 1e30 and math.hypot(*pose[3:]) > 1e-6):
            return
        parent, child = parent.lstrip("/"), child.lstrip("/")
        if stamp is None:
            self._frames[child] = _History([], [parent], [pose])
            return
        past = self._frames.get(child)
        if not past or not past.stamps or stamp < past.stamps[-1] - self.history:
            past = self._frames[child] = _History()  # It is new, or the clock was reset.
        index = bisect_right(past.stamps, stamp)
        past.stamps.insert(index, stamp)
        past.parents.insert(index, parent)
        past.poses.insert(index, pose)
        expired = bisect_left(past.stamps, past.stamps[-1] - self.history)
        del past.stamps[:expired], past.parents[:expired], past.poses[:expired]

    @property
    def frames(self) -> list[str]:
        """The frames that have a parent."""
        return list(self._frames)

    def parent(self, frame: str) -> str | None:
        """Return a frame's newest parent, or None if it has none."""
        past = self._frames.get(frame.lstrip("/"))
        return past.parents[-1] if past else None

    def lineage(self, frame: str) -> list[str]:
        """Return a frame, its parent, and so on up to the root."""
        names = [frame.lstrip("/")]
        while (parent := self.parent(names[-1])) is not None and parent not in names:
            names.append(parent)
        return names

    def stamps(self, frame: str) -> list[float]:
        """Return when a frame was placed in its parent: never, if it is static or unknown."""
        return self._frames.get(frame.lstrip("/"), _History()).stamps

    def lookup(self, frame: str, reference: str, stamp: float) -> np.ndarray | None:
        """Return the pose of `frame` in `reference`, or None if nothing links them at the stamp."""
        (pose,) = self.trace(frame, reference, np.array([stamp]))
        return None if np.isnan(pose[0]) else pose

    def trace(self, frame: str, reference: str, stamps: np.ndarray) -> np.ndarray:
        """Do `lookup` for (N,) stamps. The result has the shape (N, 7), with NaN for None."""
        frame, reference = frame.lstrip("/"), reference.lstrip("/")
        found = np.full((len(stamps), 7), np.nan)
        bases = list(self._ancestors(reference, stamps, until=frame))
        for ancestor, rows, poses in self._ancestors(frame, stamps, until=reference):
            for name, base_rows, base_poses in bases:
                if name != ancestor:
                    continue
                shared, own, base = np.intersect1d(rows, base_rows, return_indices=True)
                if (new := np.isnan(found[shared, 0])).any():
                    found[shared[new]] = compose(invert(base_poses[base[new]]), poses[own[new]])
        return found

    def _ancestors(
        self, frame: str, stamps: np.ndarray, *, until: str
    ) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """Yield each ancestor, at which of the stamps it is one, and the frame's poses in it."""
        identity = np.tile([0.0, 0, 0, 0, 0, 0, 1], (len(stamps), 1))
        pending = [([frame], np.arange(len(stamps)), identity)]
        while pending:
            (*below, name), rows, poses = pending.pop()
            yield name, rows, poses
            if name == until or name in below or name not in self._frames or not len(rows):
                continue
            parents, placed = self._place(self._frames[name], stamps[rows])
            known = np.isfinite(placed[:, 0])
            for parent in np.unique(parents[known]).tolist():
                under = known & (parents == parent)
                above = compose(placed[under], poses[under])
                pending.append(([*below, name, parent], rows[under], above))

    def _place(self, past: _History, stamps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return a frame's parent at each stamp, and its pose there: NaN if that is unknown."""
        if not past.stamps:
            return np.repeat(past.parents, len(stamps)), np.tile(past.poses[0], (len(stamps), 1))
        first = max(bisect_left(past.stamps, stamps.min()) - 1, 0)
        window = slice(first, bisect_right(past.stamps, stamps.max()) + 1)
        times, parents = np.array(past.stamps[window]), np.array(past.parents[window])
        poses = np.array(past.poses[window], float)
        later = np.searchsorted(times, stamps, "right")
        before, after = np.maximum(later - 1, 0), np.minimum(later, len(times) - 1)
        nearest = np.where(stamps - times[before] <= times[after] - stamps, before, after)
        interval = times[after] - times[before]
        joined = (interval > 0) & (interval <= self.timeout) & (parents[before] == parents[after])
        share = np.where(joined, stamps - times[before], 0) / np.where(joined, interval, 1)
        placed = _between(poses[np.where(joined, before, nearest)], poses[after], share)
        placed[np.abs(times[nearest] - stamps) > self.timeout] = np.nan
        return parents[nearest], placed


def compose(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    """Return the (..., 7) poses of C in A, given `outer`, of B in A, and `inner`, of C in B."""
    turn = Rotation.from_quat(outer[..., 3:])
    position = outer[..., :3] + turn.apply(np.array(inner[..., :3]))
    return np.concatenate([position, (turn * Rotation.from_quat(inner[..., 3:])).as_quat()], -1)


def invert(poses: np.ndarray) -> np.ndarray:
    """Return the (..., 7) poses of A in B, given those of B in A."""
    back = Rotation.from_quat(poses[..., 3:]).inv()
    return np.concatenate([back.apply(-poses[..., :3]), back.as_quat()], -1)


def _between(start: np.ndarray, end: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Move along the straight line, and turn the shortest way, by a share of each."""
    turned = turn_between(Rotation.from_quat(start[:, 3:]), Rotation.from_quat(end[:, 3:]), share)
    position = start[:, :3] + share[:, None] * (end[:, :3] - start[:, :3])
    return np.hstack([position, turned.as_quat()])
