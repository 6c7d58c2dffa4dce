"""The motions that the scripted teacher begins, and where each should go on to."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sctrnn_ros.experiments.skills.teaching import REACH
from sctrnn_ros.sim import gestures, teacher
from sctrnn_ros.sim.body import Body
from sctrnn_ros.sim.gestures import GESTURES, SCATTER
from sctrnn_ros.sim.scene import read_scene
from sctrnn_ros.sim.teacher import Move

PACES = (0.7, 1.4)
ARRIVED, BACK_HOME = 0.02, 0.06
"""Metres from a gesture's goal, and from the middle of where the reach retreats to."""
CYCLES = 2
"""The teacher gives up after so many of a cyclic motion, or at the end of a one-shot one."""


class Goal(NamedTuple):
    """Somewhere that the hand must come `within` so many metres of. With 0, it must touch."""

    point: np.ndarray
    within: float

    def is_met(self, body: Body) -> bool:
        """Return whether the hand is there."""
        return self.is_near(body) if self.within else body.touching()

    def is_near(self, body: Body) -> bool:
        """Return whether the hand is there, or about to touch."""
        return bool(np.linalg.norm(body.hand() - self.point) < (self.within or ARRIVED))


class Exercise(NamedTuple):
    """A motion at some pace. `skill` is None if it was never taught.

    Attributes:
        moves: The motion, at the teacher's usual pace.
        goals: Where each of the moves leads, without the teacher's scatter.
        most: How many of the moves the teacher shows at most.
    """

    skill: str | None
    cyclic: bool
    sphere: np.ndarray
    start: np.ndarray
    moves: list[Move]
    goals: list[Goal]
    most: int
    pace: float

    @property
    def begun(self) -> list[Move]:
        """What the teacher shows, unless the robot speaks."""
        return [Move(goal, seconds / self.pace) for goal, seconds in self.moves[: self.most]]

    def remaining(self, shown: float) -> tuple[list[Goal], float]:
        """Return the last goal and those to come, for one more cycle at most, and their seconds."""
        ends = np.cumsum([move.seconds for move in self.moves])
        # A move that is four-fifths through is within a twentieth of its goal.
        done = ends - [move.seconds / 5 for move in self.moves] < shown * self.pace
        first = min(int(done.sum()), len(ends) - 1)
        last = first + self.most // CYCLES if self.cyclic else len(ends)
        before = self.goals[first - 1] if first else Goal(self.start, ARRIVED)
        return [before, *self.goals[first:last]], float(ends[last - 1] - shown * self.pace)


def exercises(*, taught: int, untaught: int, rng: np.random.Generator) -> Iterator[Exercise]:
    """Yield each skill in turn, and then untaught motions. The sphere is at any of its places."""
    names, spheres = [REACH, *GESTURES], np.array(read_scene().positions)
    for number in range(taught + untaught):
        name = names[number % len(names)] if number < taught else None
        sphere = rng.uniform() * (spheres[-1] - spheres[0]) + spheres[0]
        if name == REACH:
            start, moves = teacher.lift(rng)[0].goal, teacher.reaching(sphere, reaches=5, rng=rng)
            touch, home = Goal(teacher.touch_point(sphere), 0), Goal(teacher.HOME, BACK_HOME)
            goals, cyclic = [touch, touch, home, home], True
        else:
            gesture = GESTURES[name] if name else gestures.untaught(number, rng)
            start, cyclic = rng.normal(gesture.start, 2 * SCATTER), gesture.cyclic
            moves = gesture.perform(rng, cycles=5 if cyclic else 1)
            goals = [Goal(move.goal, ARRIVED) for move in gesture.moves]
        most = len(goals) * (CYCLES if cyclic else 1)
        goals *= len(moves) // len(goals)
        if cyclic:
            start, moves, goals = _joined_anywhere(start, moves, goals, rng)
        yield Exercise(name, cyclic, sphere, start, moves, goals, most, rng.uniform(*PACES))


def _joined_anywhere(
    start: np.ndarray, moves: list[Move], goals: list[Goal], rng: np.random.Generator
) -> tuple[np.ndarray, list[Move], list[Goal]]:
    """Begin part of the way along any move of the first cycle."""
    first, share = rng.integers(len(moves) // 5), rng.uniform(0, 0.9)
    origin, (goal, seconds) = moves[first - 1].goal if first else start, moves[first]
    *_, start = (
        origin,
        *list(teacher.path(origin, [Move(goal, 1.0)], step=0.01))[: int(100 * share)],
    )
    return start, [Move(goal, seconds * (1 - share)), *moves[first + 1 :]], goals[first:]
