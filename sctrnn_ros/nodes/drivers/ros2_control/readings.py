"""Where an arm is, from its joint states and its controller, and how far to believe that."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sctrnn_ros.control.guards.freshness import Freshness
from sctrnn_ros.nodes.drivers.ros2_control.controller import Controller
from sctrnn_ros.robot.urdf import Urdf

FRESH = 0.25
"""Seconds for which a reading says where the arm is."""
SLACK = 0.03
"""Radians by which a sound arm may be off its set point."""


class Sighting(NamedTuple):
    """A pose, its age in seconds, and whether it is the controller's own measurement."""

    pose: np.ndarray
    age: float
    is_certain: bool


class Readings:
    """The positions of one controller's joints. Times are seconds on the node's clock.

    Attributes:
        read_at: When the last joint state was made.
        changed_at: When one last differed from the one before.
        jumped_at: When one was last farther from the one before than the arm can move.
        unseen: How far each joint was told to go between that change and the last joint state.
            Either the arm is blocked, or it has gone so far and its readings are frozen.
    """

    def __init__(self, joints: Sequence[str], urdf: Urdf) -> None:
        self._joints = joints
        self._top_speeds = np.minimum(urdf.top_speeds(joints), 2 * np.pi)
        self._wraps = np.array([urdf.joints[name].kind == "continuous" for name in joints])
        self._pose = np.full(len(joints), np.nan)
        self.read_at = -math.inf
        self.watch_from(-math.inf, self._pose)
        self.believe_again()

    def believe_again(self) -> None:
        """Forget the jumps, and accept the sender's clock anew."""
        self.jumped_at, self._freshness = -math.inf, Freshness()

    def watch_from(self, now: float, set_point: np.ndarray) -> None:
        """Note that the readings have had no reason to change until now."""
        self.changed_at, self._anchor, self.unseen = now, set_point, np.zeros(len(set_point))

    def read(
        self, now: float, positions: Mapping[str, float], *, stamp: float, set_point: np.ndarray
    ) -> None:
        """Take a joint state, which may be about other joints, and where they are told to be."""
        values = np.array([positions.get(name, np.nan) for name in self._joints])
        if not np.isfinite(values).any():
            return
        pose = np.where(np.isfinite(values), values, self._pose)
        made_at = self._freshness.date(now, stamp)
        steps = np.abs(self.nearest(pose, self._pose) - self._pose)
        if (steps > 0).any():
            self.watch_from(now, set_point)
        self.unseen = np.nan_to_num(np.abs(set_point - self._anchor))
        if (steps > SLACK + self._top_speeds * min(abs(made_at - self.read_at), 1e3)).any():
            self.jumped_at = now
        self._pose, self.read_at = pose, made_at

    def latest(self, now: float, controller: Controller) -> Sighting:
        """Return the controller's measurement if it is fresh, and else the last joint state."""
        if state := controller.state(max_age=FRESH):
            return Sighting(state.feedback, state.age, is_certain=True)
        return Sighting(self._pose.copy(), now - self.read_at, is_certain=False)

    def believed(
        self, now: float, seen: Sighting, reckoned: np.ndarray, *, paused: bool, reach: np.ndarray
    ) -> np.ndarray | None:
        """Return where the arm is, or None if nobody can tell.

        Args:
            now: The time.
            seen: What `latest` gave.
            reckoned: Where the commands have put the arm. It is the answer if joint states are
                stale or have jumped. A paused arm may truly be moved, so they soon count again.
            paused: Whether the controller's time stands still.
            reach: How far each joint can be brought back, should its readings be frozen.
        """
        if seen.is_certain:
            return seen.pose
        has_jumped = now - self.jumped_at < (FRESH if paused else math.inf)
        if has_jumped or not 0 <= seen.age <= FRESH:
            return reckoned
        is_alive = paused or now - self.changed_at < FRESH
        if is_alive or (np.abs(self.nearest(seen.pose, reckoned) - reckoned) < SLACK + reach).all():
            return seen.pose
        return None  # Either the arm is blocked, or its readings are frozen.

    def nearest(self, pose: np.ndarray, to: np.ndarray) -> np.ndarray:
        """Return a pose with each continuous joint turned to within pi of another's."""
        turns = np.where(self._wraps, np.round((pose - to) / (2 * np.pi)), 0.0)
        return pose - 2 * np.pi * turns

    def apart(self, first: np.ndarray, second: np.ndarray) -> float:
        """Return the largest difference of a joint between two poses."""
        return float(np.abs(self.nearest(first, second) - second).max())
