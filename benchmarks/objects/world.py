"""What the worlds share: recording the scripted teacher, and playing an episode with a policy."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

import sctrnn_ros
from benchmarks.objects.arms import DeskArms, FreeHand
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.sim.pick_teacher import Teacher

PARTS = ("X", "Y", "Z", "Qx", "Qy", "Qz", "Qw")


@dataclass
class Thing:
    """An object with a marker. One whose `turn` is None shows only its position."""

    position: np.ndarray
    turn: Rotation | None = None
    hidden: bool = False


@dataclass
class Episode:
    """What a policy did. Lists have an entry for each step.

    Attributes:
        refusal: Why the model would not have started, or None. It is played all the same.
        times: Seconds since the start.
        hands: The points between the fingers, each of shape (hands, 3).
        surprises: The policy's surprise, of which 1 is the threshold.
        outcome: The policy's own account, or None if it had not ended in time.
        failure: What it said had last failed.
        tries: How many tries it began.
        figures: What the world measured, in metres, seconds and radians. One is "succeeded".
    """

    refusal: str | None = None
    times: list[float] = field(default_factory=list)
    hands: list[np.ndarray] = field(default_factory=list)
    surprises: list[float] = field(default_factory=list)
    outcome: str | None = None
    failure: str | None = None
    tries: int = 1
    figures: dict[str, float] = field(default_factory=dict)


class World(ABC):
    """A task. Subclasses lay it out, script the teacher, move the things and judge the result.

    Args:
        arm: What is driven. Default: the desk arm.
        seed: Chooses the demonstrations and the episodes.

    Attributes:
        rate: The demonstrations' steps a second.
        count: How many of them are taught.
        noise: A marker's standard deviation on each axis, in metres, and `wobble` that in radians.
        patience: Seconds after which an episode is ended.
    """

    rate, count, noise, wobble, patience = 20.0, 4, 0.001, np.radians(1), 90.0

    def __init__(self, arm: FreeHand | None = None, *, seed: int = 0) -> None:
        self.arm, self.seed = arm or DeskArms(), seed
        self.things: dict[str, Thing] = {}
        self._start = self.arm.row_for(self.arm.home)

    @abstractmethod
    def lay(self, taught: int | None) -> None:
        """Make the `things` for the demonstration with this index, or else for an episode."""

    @abstractmethod
    def script(self, teacher: Teacher) -> Iterator[np.ndarray]:
        """Yield the teacher's points."""

    @abstractmethod
    def act(self, seconds: float) -> None:
        """Move the things, now that the arm has moved."""

    @abstractmethod
    def judge(self, episode: Episode) -> dict[str, float]:
        """Return the figures of an episode that has just ended."""

    def demonstrations(self) -> list[Demonstration]:
        """Return the taught demonstrations. What is hidden is held, and marked as unseen."""
        return [self.demonstrate(index) for index in range(self.count)]

    def demonstrate(self, index: int) -> Demonstration:
        """Record one."""
        self._begin(index, taught=True)
        last, rows, unseen = self.readings(), [], []
        for points in self.script(Teacher(self.arm.home, rng=self.rng, step=1 / self.rate)):
            self._step(self.arm.row_for(points, self.row), 1 / self.rate)
            last |= (now := self.readings())
            rows.append(list(last.values()))
            unseen.append([name not in now for name in last])
        return Demonstration(
            source=f"demonstration {index + 1}",
            channels=tuple(last),
            values=np.array(rows),
            unseen=np.array(unseen),
            rate=self.rate,
        )

    def train(self, **settings: Any) -> Any:
        """Return the model that default settings give."""
        taught = self.demonstrations()
        sensed = [name for name in taught[0].channels if name not in self.arm.channels]
        return sctrnn_ros.train(
            taught, sensed=sensed, seed=self.seed, **self.arm.settings, **settings
        )

    def play(self, model: Any, index: int, *, noise: float = 1.0) -> Episode:
        """Play the episode with this index. Fingers squeeze 5 mm past their targets."""
        self._begin(index, taught=False)
        channels, seconds = self.arm.channels, 1 / model.rate
        start = dict(zip(channels, self.row.tolist(), strict=True))
        place = {name: x for name, x in self.readings().items() if name not in start}
        episode = Episode(refusal=model.preview(place, start).refusal)
        policy = model.policy(noise=noise, seed=index, start=start)
        while not policy.done and self.time < self.patience:
            commands = policy.step(self.readings())
            targets = np.array([commands[name] for name in channels])
            targets[-len(self.arm.bases) :] -= 0.005
            self._step(targets, seconds)
            episode.times.append(self.time)
            episode.hands.append(self.hands)
            episode.surprises.append(policy.surprise.value if policy.surprise else 0.0)
        episode.outcome, episode.failure = policy.outcome, policy.failure
        episode.tries, episode.figures = policy.attempt, self.judge(episode)
        return episode

    def rehearse(self, index: int) -> Episode:
        """Let the teacher play an episode, which shows what can be achieved."""
        self._begin(index, taught=False)
        episode = Episode(outcome="unchecked")
        for points in self.script(Teacher(self.arm.home, rng=self.rng, step=1 / self.rate)):
            self._step(self.arm.row_for(points, self.row), 1 / self.rate)
            episode.times.append(self.time)
            episode.hands.append(self.hands)
            episode.surprises.append(0.0)
        episode.figures = self.judge(episode)
        return episode

    def readings(self) -> dict[str, float]:
        """Return the measured driven channels, and a noisy reading of each thing in view."""
        readings = dict(zip(self.arm.channels, self.row.tolist(), strict=True))
        for name, thing in self.things.items():
            if thing.hidden:
                continue
            values = self._sensor.normal(thing.position, self.noise).tolist()
            if thing.turn is not None:
                wobble = Rotation.from_rotvec(self._sensor.normal(0, self.wobble, 3))
                values += (thing.turn * wobble).as_quat().tolist()
            readings |= {name + part: x for part, x in zip(PARTS, values, strict=False)}
        return readings

    @property
    def openings(self) -> np.ndarray:
        """Each finger's distance from its gripper's middle: a view of `row`."""
        return self.row[-len(self.arm.bases) :]

    def _begin(self, index: int, *, taught: bool) -> None:
        self.rng, self._sensor = np.random.default_rng([self.seed, taught, index]).spawn(2)
        self.time, self.row = 0.0, self._start.copy()
        self.hands, self.turns = self.arm.poses(self.row)
        self.lay(index if taught else None)

    def _step(self, targets: np.ndarray, seconds: float) -> None:
        before, most = self.openings.copy(), 0.1 * seconds  # Fingers move at up to 0.1 m/s.
        self.row = self.arm.follow(self.row, targets, seconds)
        self.openings[:] = np.clip(self.openings, before - most, before + most).clip(0)
        self.hands, self.turns = self.arm.poses(self.row)
        self.time += seconds
        self.act(seconds)
