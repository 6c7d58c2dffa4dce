"""The scripted teacher begins a motion and lets go, and the robot's answer is judged."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rclpy.client import Client
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from std_srvs.srv import SetBool

from sctrnn_ros.control.loop import State
from sctrnn_ros.experiments.skills.bench import Bench, open_bench
from sctrnn_ros.experiments.skills.exercises import Exercise, exercises
from sctrnn_ros.launching.plans import Generate
from sctrnn_ros.nodes.simulation.world import GRIP_PERIOD
from sctrnn_ros.robot.nao.kinematics import hand_position

REACTION = (2, 6)
"""The teacher goes on for so many steps, or up to one less, after the robot has spoken."""
GOING_BACK = 0.02
"""A hand that gets this much farther (m) from its next goal has not carried on."""
PATIENCE = 4.0  # Seconds beyond the teacher's own, for the robot to do the rest.


class Frame(NamedTuple):
    """One step of a trial, with the last probabilities that were published."""

    angles: np.ndarray
    state: State
    probabilities: dict[str, float]


@dataclass
class BegunMotion:
    """One begun motion.

    Attributes:
        said: The skill that the robot named, if any.
        shown: The seconds of the motion that had been shown by then.
        jump: How far (m) the hand moved between the teacher's stop and the robot's setting off, or
            how far the first command was from it, if that is more.
        moved: Whether the robot did anything but watch.
    """

    exercise: Exercise
    said: str | None = None
    shown: float | None = None
    jump: float | None = None
    finished: bool = False
    fault: str = ""
    moved: bool = False
    guided_steps: int = 0
    frames: list[Frame] = field(default_factory=list)

    def summary(self) -> dict[str, Any]:
        """Return the outcome as plain data."""
        outcome = ("said", "shown", "jump", "finished", "fault")
        return {"skill": self.exercise.skill, **{name: getattr(self, name) for name in outcome}}


def run_trials(model: Path, *, taught: int, untaught: int, seed: int) -> Iterator[BegunMotion]:
    """Yield each trial. All are made on one running controller, with a tap and a start between."""
    rng = np.random.default_rng(seed + 1)
    launch = Generate(model=str(model), take_over=True, seed=seed, headless=True)
    with open_bench(launch, seed=seed) as bench:
        examiner = _Examiner(bench, rng)
        for exercise in exercises(taught=taught, untaught=untaught, rng=rng):
            yield examiner.examine(exercise)


class _Examiner:
    def __init__(self, bench: Bench, rng: np.random.Generator) -> None:
        self._bench, self._rng, self._controller = bench, rng, bench.nodes["controller"]
        self._said: list[String] = []
        self._targets: list[JointState] = []
        self._probabilities: dict[str, float] = {}
        self._release: Client = bench.host.node.create_client(SetBool, "/stiffness/arm")
        subscribe = bench.host.node.create_subscription
        subscribe(String, "/speech", self._said.append, 10)
        subscribe(JointState, "/controller/target", self._targets.append, 10)
        subscribe(JointState, "/controller/probabilities", self._on_probabilities, 10)

    def examine(self, exercise: Exercise) -> BegunMotion:
        trial = BegunMotion(exercise)
        self._make_limp(exercise)
        reaction, steps = self._rng.integers(*REACTION), 0
        for steps, _ in enumerate(self._bench.guide(exercise.start, exercise.begun), start=1):
            self._note(trial)
            if self._said and not trial.said:
                trial.said, trial.shown = self._said[0].data, steps * GRIP_PERIOD
            if trial.said and (reaction := reaction - 1) < 0:
                break
        trial.guided_steps = steps
        if self._said and not trial.said:
            trial.said = self._said[0].data
        if trial.said and exercise.skill:
            trial.jump = self._jump(trial)
            trial.finished = trial.said == exercise.skill and self._finishes(trial)
        fault = self._controller.loop.fault
        trial.fault = fault.message if fault and not trial.finished else ""
        return trial

    def _make_limp(self, exercise: Exercise) -> None:
        """Stop the robot, bring the limp hand to where the motion begins, and start the robot."""
        bench = self._bench
        bench.nodes["bridge"].tap_head()
        bench.hold(bench.body.hand())
        bench.body.move_sphere(exercise.sphere)
        self._release.call_async(SetBool.Request(data=False))
        bench.bring(exercise.start)
        self._controller.start()
        bench.bring(exercise.start, seconds=0.2, rest=0.8)
        self._said.clear()
        self._targets.clear()

    def _jump(self, trial: BegunMotion) -> float:
        self._step(trial)
        stopped, jump = self._bench.body.hand(), 0.0
        self._targets.clear()
        for _ in range(round(PATIENCE / GRIP_PERIOD)):
            if self._controller.loop.state is not State.STIFFENING and self._targets:
                first = hand_position(np.array(self._targets[0].position))
                return max(jump, float(np.linalg.norm(first - stopped)))
            self._step(trial)
            jump = max(jump, float(np.linalg.norm(self._bench.body.hand() - stopped)))
        return jump

    def _finishes(self, trial: BegunMotion) -> bool:
        """The hand must go to each remaining goal in turn, and not turn back on the way."""
        body, exercise = self._bench.body, trial.exercise
        (before, *goals), seconds = exercise.remaining(trial.guided_steps * GRIP_PERIOD)
        steps = iter(range(round((seconds + PATIENCE) / GRIP_PERIOD)))
        for goal in goals:
            nearest = np.inf
            while not goal.is_met(body):
                distance = float(np.linalg.norm(body.hand() - goal.point))
                nearest = distance if before.is_near(body) else min(nearest, distance)
                if next(steps, None) is None or distance > nearest + GOING_BACK:
                    return False
                self._step(trial)
            before = goal
        if exercise.cyclic:
            return self._controller.loop.state is State.RUNNING
        while self._controller.loop.state is not State.FINISHED and next(steps, None) is not None:
            self._step(trial)
        return self._controller.loop.state is State.FINISHED and goals[-1].is_met(body)

    def _step(self, trial: BegunMotion) -> None:
        self._bench.host.run_for(GRIP_PERIOD)
        self._note(trial)

    def _note(self, trial: BegunMotion) -> None:
        state = self._controller.loop.state
        trial.frames.append(Frame(self._bench.body.angles(), state, self._probabilities))
        trial.moved |= state is not State.GUIDED

    def _on_probabilities(self, message: JointState) -> None:
        self._probabilities = dict(zip(message.name, message.position, strict=True))
