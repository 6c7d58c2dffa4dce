"""Tasks in which time matters: waiting for a hand, following one, and stirring."""

from collections.abc import Iterator

import numpy as np

from benchmarks.objects.arms import FreeHand
from benchmarks.objects.world import Episode, Thing, World
from sctrnn_ros.sim.pick_teacher import Teacher


def smooth_step(share: float) -> float:
    """Return the minimum-jerk profile, which is 0 before 0 and 1 after 1."""
    s = min(max(share, 0), 1)
    return s**3 * (10 - 15 * s + 6 * s**2)


class Handover(World):
    """A person's palm rests far off, and comes forward. The arm waits, and then goes to it.

    The teacher waits 1 to 6 s. In an episode the wait is 0.5 to 30 s, evenly on a log scale.
    """

    over = 0.04

    def lay(self, taught: int | None) -> None:
        """See `World`."""
        rng, reach = self.rng, self.arm.reach
        if taught is None:
            self._wait, place = 0.5 * 60 ** rng.random(), reach.place(rng)
        else:
            self._wait = rng.uniform(1, 6)
            place = reach.patch(0, self.count, np.random.default_rng(self.seed))[taught]
        self._offered = np.array([*place[:2], rng.uniform(0.03, 0.09)])
        self._resting = rng.normal((0.65, 0, 0.02), (0.03, 0.05, 0.002))
        self.things = {"Palm": Thing(self._resting)}

    def script(self, teacher: Teacher) -> Iterator[np.ndarray]:
        """Set off 0.2 s after the palm has arrived."""
        while self.time < self._wait + 1.4:
            yield teacher.point
        place = np.array([[*self._offered[:2], 0]])
        yield from teacher.move(teacher.aim(place, self._offered[2] + self.over, 0.001), 2.0)
        yield from teacher.rest(0.7)

    def act(self, seconds: float) -> None:
        """See `World`."""
        share = smooth_step((self.time - self._wait) / 1.2)
        self.things["Palm"].position = self._resting + share * (self._offered - self._resting)

    def judge(self, episode: Episode) -> dict[str, float]:
        """Give the motion before the palm stirred, and the miss at the end."""
        hands = np.array(episode.hands)[:, 0]
        before = hands[np.array(episode.times) <= self._wait] - self.arm.home[0, :3]
        early = np.linalg.norm(before, axis=1).max(initial=0)
        miss = float(np.linalg.norm(hands[-1] - self._offered - (0, 0, self.over)))
        succeeded = early < 0.01 and miss <= 0.005 and episode.outcome is not None
        return {"succeeded": succeeded, "early": early, "miss": miss, "wait": self._wait}


class Following(World):
    """A palm wanders at about 5 cm/s. The hand comes to 8 cm above it, and stays there for 10 s.

    The teacher lags by 0.15 s.
    """

    over, lag, patience = 0.08, 0.15, 20.0

    def lay(self, taught: int | None) -> None:
        """See `World`."""
        self._frequencies = self.rng.uniform(0.4, 1.5, (3, 3))
        self._phases = self.rng.uniform(0, 2 * np.pi, (3, 3))
        self.things = {"Palm": Thing(self._palm(0))}

    def script(self, teacher: Teacher) -> Iterator[np.ndarray]:
        """See `World`."""
        error = self.rng.normal(0, 0.001, 3)

        def goal() -> np.ndarray:
            return np.array([[*self._aim(self.time) + error, *teacher.home[0, 3:]]])

        yield from teacher.move(goal, 1.5)
        yield from teacher.move(goal, 10)

    def act(self, seconds: float) -> None:
        """See `World`."""
        self.things["Palm"].position = self._palm(self.time)

    def judge(self, episode: Episode) -> dict[str, float]:
        """Give the median distance from where the teacher would be, from 3 s to 8 s."""
        times, hands = np.arange(3, 8, 0.05), np.array(episode.hands)[:, 0]
        played = np.column_stack([np.interp(times, episode.times, axis) for axis in hands.T])
        wanted = np.array([self._aim(time - 1 / self.rate) for time in times])
        miss = float(np.median(np.linalg.norm(played - wanted, axis=1)))
        return {"succeeded": miss <= 0.006, "miss": miss}

    def _palm(self, time: float) -> np.ndarray:
        waves = np.sin(self._frequencies * time + self._phases).sum(axis=0)
        return waves * (0.022, 0.045, 0.012) + np.array([0.27, 0, 0.05])

    def _aim(self, time: float) -> np.ndarray:
        return np.add(self._palm(time - self.lag), (0, 0, self.over))


class Stirring(World):
    """The hand goes into a pot, makes some `turns` of 3 cm radius, and goes home."""

    radius, depth = 0.03, 0.04

    def __init__(self, arm: FreeHand | None = None, *, seed: int = 0, turns: int = 4) -> None:
        super().__init__(arm, seed=seed)
        self._count = turns

    def lay(self, taught: int | None) -> None:
        """See `World`."""
        places = self.arm.reach.patch(0, self.count, np.random.default_rng(self.seed))
        place = self.arm.reach.place(self.rng) if taught is None else places[taught]
        self.things = {"Pot": Thing(np.array([*place[:2], 0.0]))}

    def script(self, teacher: Teacher) -> Iterator[np.ndarray]:
        """A turn takes about 1.5 s. Its pace and its radius drift, by 10 % and by 3 %."""
        rim = np.array([[*self.things["Pot"].position[:2], 0]]) - (self.radius, 0, 0)
        yield from teacher.rest(0.3)
        yield from teacher.move(teacher.aim(rim, 0.11, teacher.loose / 2), 1.5)
        yield from teacher.move(teacher.aim(rim, self.depth, teacher.precise), 1.0)
        start, angle, end = teacher.point, 0.0, 2 * np.pi * self._count
        knots = np.linspace(0, end, 2 * self._count + 1)
        paces, sizes = self.rng.normal(1, [[0.1], [0.03]], (2, len(knots)))
        while angle < end:
            ramp = np.clip(np.sqrt(min(angle, end - angle)), 0.2, 1)
            speed = 2 * np.pi / 1.5 * teacher.pace * np.interp(angle, knots, paces) * ramp
            angle = min(angle + speed / self.rate, end)
            turned = self.radius * np.interp(angle, knots, sizes) * np.exp(1j * angle)
            teacher.point = np.add(start, (self.radius - turned.real, -turned.imag, 0, 0, 0))
            yield teacher.point
        yield from teacher.move(teacher.aim(rim, 0.11, teacher.loose / 2), 1.0)
        yield from teacher.move(teacher.home, 1.5)
        yield from teacher.rest(0.4)

    def act(self, seconds: float) -> None:
        """The pot stays where it is."""

    def judge(self, episode: Episode) -> dict[str, float]:
        """Give the turns about the pot's middle while the hand was down, and the radius's error."""
        hands = np.array(episode.hands)[:, 0] - self.things["Pot"].position
        inside = hands[hands[:, 2] < self.depth + 0.015, :2] @ (1, 1j)
        if len(inside) < 2:
            return {"succeeded": False, "turns": 0, "radius error": 1.0}
        angles = np.unwrap(np.angle(inside))
        turns = (angles[-1] - angles[0]) / (2 * np.pi)
        radius = np.average(np.abs(inside[1:]), weights=np.abs(np.diff(angles)) + 1e-9)
        error = abs(radius / self.radius - 1)
        succeeded = round(turns) == self._count and error <= 0.1 and episode.outcome is not None
        return {"succeeded": succeeded, "turns": turns, "radius error": error}
