"""The way from wherever the arm is to the start of the motion."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

from sctrnn_ros.control.guards.limiter import Limiter
from sctrnn_ros.control.guards.limits import Limits
from sctrnn_ros.control.guards.obstacles import Obstacles
from sctrnn_ros.control.source import Plan
from sctrnn_ros.robot.description import Robot
from sctrnn_ros.robot.driver import Command
from sctrnn_ros.robot.faults import Cause, Fault

NEAR = 0.05
"""In unknown surroundings, each part of the arm keeps within this (m) of a taught pose."""
MEET = 0.1
"""Two skills meet if they have poses within this (rad) of each other on every joint."""
CREEPING = 0.07
"""The speed (rad/s) onto a motion that is under way. A person's hand may still be on the arm."""
MOST_POSES = 1000
DETOURS = 100
"""Where they are known, so many other ways are tried if the straight one is blocked."""
WAYS = (("forward", "back"), ("to my left", "to my right"), ("up", "down"))


class Approach:
    """Plans slow commands that hit nothing, or says where the arm has to be put."""

    def __init__(
        self,
        plan: Plan,
        limits: Limits,
        limiter: Limiter,
        obstacles: Obstacles,
        other_skills: Callable[[], Iterable[np.ndarray]],
        robot: Robot,
    ) -> None:
        """Nothing is around a simulated robot but the obstacles that it was told of."""
        self._limits, self._limiter, self._obstacles = limits, limiter, obstacles
        self._known, self._workspace = not robot.physical, robot.workspace
        self._other_skills, self._starts = other_skills, plan.starts
        self._poses = limiter.start[None]
        self._add_poses(plan.poses)

    def plan(self, arm: np.ndarray) -> list[Command] | Fault:
        """Return the commands that take the arm from this pose to the start."""
        self._obstacles.allow_taught()
        start = self._poses[0]
        if not (self._known or self._is_near(arm)):
            self._add_other_skills()
        if not (self._known or self._is_near(arm) or self.is_in_workspace(arm)):
            return self._refusal(arm, Cause.FAR_FROM_TAUGHT, "the arm is far from any taught pose")
        for corners in self._ways(arm):
            legs = self._legs(corners)
            if not any(self._obstacles.between(*leg) for leg in legs):
                commands = [each for leg in legs for each in self._limiter.approach(*leg)]
                if not self._obstacles.in_the_way(commands):
                    return commands
        collision = self._obstacles.in_the_way(self._limiter.approach(arm, start))
        reason = (
            f"{collision.link} would meet {collision.other}" if collision else "nothing is clear"
        )
        return self._refusal(arm, Cause.COLLISION, f"{reason} on the way to the start")

    def may_start_at(self, arm: np.ndarray) -> bool:
        """Return whether the motion may begin where the arm is, if its path is clear."""
        if self._starts is None:
            return False
        if self._known or self.is_in_workspace(arm):
            return True
        points = self._points_of(arm)
        moves = (self._points_of(start) - points for start in self._starts)
        return any(np.linalg.norm(each, axis=1).max() <= NEAR for each in moves)

    def is_free(self, pose: np.ndarray, astray: Callable[[np.ndarray], float]) -> bool:
        """Return whether the motion may take a pose, given how far that is from what was taught."""
        return self._known or astray(pose) <= NEAR or self.is_in_workspace(pose)

    def is_in_workspace(self, pose: np.ndarray) -> bool:
        """Return whether each part of the arm is in the workspace, or near where it has been."""
        if self._workspace is None:
            return False
        points, half = self._points_of(pose), np.divide(self._workspace.size, 2)
        outside = (np.abs(points - self._workspace.centre) > half).any(axis=1)
        distances = np.linalg.norm(self._points[:, outside] - points[outside], axis=2)
        return bool((distances.min(axis=0) <= NEAR).all())

    def join(self, arm: np.ndarray, entry: np.ndarray) -> list[Command] | None:
        """Return the commands for the short way onto the motion, or None if it is not clear."""
        self._obstacles.allow_taught()
        commands = []
        for leg in self._legs([arm, entry]):
            commands += self._limiter.approach(*leg, speed_limit=CREEPING)
        return None if self._obstacles.in_the_way(commands) else commands

    def _legs(self, corners: list[np.ndarray]) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return a way's straight parts. Grippers move once, before the arm does."""
        first, grips = corners[0], self._limits.grips
        way = [np.where(grips, corners[-1], corner) for corner in corners]
        if self._limits.apart(first, way[0]) < 0.01:
            return list(pairwise([first, *way[1:]]))
        return list(pairwise([first, *way]))

    def _add_poses(self, poses: np.ndarray) -> None:
        stride = max(1, math.ceil(len(poses) / MOST_POSES))
        self._poses = np.vstack([self._poses, self._limiter.within_limits(poses[::stride])])
        for cached in ("_points", "_next"):
            vars(self).pop(cached, None)

    def _add_other_skills(self) -> None:
        """Take the poses of the skills that meet this one as a known way to it."""
        others, self._other_skills = self._other_skills(), tuple
        arm = ~self._limits.grips
        own, met = self._poses[:, arm], []
        for poses in others:
            some = np.random.default_rng(0).permutation(np.unique(poses.round(2), axis=0))[:100]
            if cdist(own, some[:, arm], "chebyshev").min() < MEET:
                met.append(some)
        if met:
            self._add_poses(np.vstack(met))

    def _ways(self, arm: np.ndarray) -> Iterator[list[np.ndarray]]:
        """Yield the corners of ways that lead through no unknown space."""
        if self._known:
            yield from self._detours(arm)
            return
        for corners in self._detours(arm) if self._workspace else ():
            if all(self._all_along(self.is_in_workspace, *leg) for leg in pairwise(corners)):
                yield corners
        yield from self._taught_ways(arm)

    def _detours(self, arm: np.ndarray) -> Iterator[list[np.ndarray]]:
        """Yield the straight line, then ways through one other pose, farther and farther off."""
        start, rng = self._poses[0], np.random.default_rng(0)
        yield [arm, start]
        for spread in np.linspace(0.1, 1.0, DETOURS):
            aside = rng.normal(0, spread * self._limits.radian) * ~self._limits.stalls
            yield [
                arm,
                self._limiter.within_limits(arm + rng.random() * (start - arm) + aside),
                start,
            ]

    def _taught_ways(self, arm: np.ndarray) -> Iterator[list[np.ndarray]]:
        """Yield ways that join the taught motion nearby and follow it, cut short where they may."""
        near = np.flatnonzero(self._distances(arm) <= NEAR)
        for index in near[np.argsort(self._limits.apart(self._poses[near], arm))][:3]:
            if not self._keeps_near(arm, self._poses[index]):
                continue
            way = [arm]
            while index >= 0:
                way.append(self._poses[index])
                index = self._next[index]
            corners, here = [arm], 0
            while here < len(way) - 1:
                cuts = range(len(way) - 1, here + 1, -max(1, len(way) // 16))
                here = next((at for at in cuts if self._may_cut(way[here], way[at])), here + 1)
                corners.append(way[here])
            yield corners

    def _may_cut(self, first: np.ndarray, second: np.ndarray) -> bool:
        return self._keeps_near(first, second) and not self._obstacles.between(first, second)

    def _keeps_near(self, first: np.ndarray, second: np.ndarray) -> bool:
        return self._all_along(self._is_near, first, second)

    def _all_along(
        self, holds: Callable[[np.ndarray], bool], first: np.ndarray, second: np.ndarray
    ) -> bool:
        steps = 2 + int(self._limits.apart(first, second) / 0.05)
        return all(map(holds, np.linspace(first, second, steps)))

    def _is_near(self, pose: np.ndarray) -> bool:
        return bool(self._distances(pose).min() <= NEAR)

    def _distances(self, pose: np.ndarray) -> np.ndarray:
        """Return, for each taught pose, how far the farthest point is from where it was then."""
        moves = self._points - self._points_of(pose)
        return np.sqrt(np.einsum("npc,npc->np", moves, moves).max(axis=1))

    def _points_of(self, pose: np.ndarray) -> np.ndarray:
        """How far a gripper is open makes no pose untaught."""
        points = self._obstacles.points(np.where(self._limits.grips, self._poses[0], pose))
        return points.astype(np.float32)

    @cached_property
    def _points(self) -> np.ndarray:
        return np.array([self._points_of(pose) for pose in self._poses])

    @cached_property
    def _next(self) -> np.ndarray:
        """The next pose toward the start. Squared lengths favour short hops, along the motion."""
        scaled = self._poses / self._limits.radian * ~self._limits.stalls
        costs = cdist(scaled, scaled, "sqeuclidean") + 1e-4
        return dijkstra(costs, indices=0, return_predecessors=True)[1]

    def _refusal(self, arm: np.ndarray, cause: Cause, reason: str) -> Fault:
        index = self._distances(arm).argmin() if cause is Cause.FAR_FROM_TAUGHT else 0
        moves = self._points[index] - self._points_of(arm)
        move = np.round(100 * moves[np.linalg.norm(moves, axis=1).argmax()]).astype(int)
        ways = [f"{abs(x)} centimetres {WAYS[i][int(x < 0)]}" for i, x in enumerate(move) if x]
        pairs = zip(self._limits.names, self._poses[index], strict=True)
        pose = ", ".join(f"{name} {position:.2f}" for name, position in pairs)
        return Fault(
            cause,
            f"{reason}. Guide it by hand to about {pose}, and start again.",
            f"Please put my arm where you taught it: {', '.join(ways)}. Then start me again.",
        )
