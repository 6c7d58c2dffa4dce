"""Two experiments with a babbling arm: the paper's NAO example, and a recording for its delay."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from sctrnn_ros.experiments.babbling.curve import METHODS
from sctrnn_ros.experiments.babbling.poses import JOINTS, MIDDLE, random_poses
from sctrnn_ros.experiments.babbling.robot import BabblingRobot
from sctrnn_ros.launching.hosting import host_nodes
from sctrnn_ros.launching.plans import Record
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.tapping.internal_models import InternalModels

VISION = ("u", "v")
GOAL_AREA = ((0.33, 0.2), (0.67, 0.55))
"""Two corners of the part of the image from which goals are drawn, in image widths."""

IMAGINED_POSES = 10_000
TWITCH_RATE = 10.0
"""Commands a second while a delay is measured. Each change of command is a chance to see it."""


def start_robot(host: Host, *, seed: int) -> BabblingRobot:
    """Return a robot that watches its own hand."""
    robot = BabblingRobot(
        host, rate=2.0, joint_rate=10.0, image_rate=5.0, image_width=160, seed=seed
    )
    robot.watch_hand()
    return robot


def babble(robot: BabblingRobot, poses: Iterable[np.ndarray]) -> np.ndarray:
    """Return the paper's episode, shape (babbles + 1, JOINTS + VISION).

    A row holds a command and the hand's position just before it, which the previous command caused.
    """
    rows = []
    seen = robot.move(MIDDLE)
    for pose in poses:
        rows.append([*pose, *seen])
        seen = robot.move(pose)
    return np.array([*rows, [*MIDDLE, *seen]])


def reach(
    robot: BabblingRobot, episode: np.ndarray, goals: np.ndarray, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """Learn from an episode, reach for each goal by each method, and say where the hand went."""
    models = InternalModels(episode, motor=JOINTS, sensor=VISION)
    commands = (
        models.by_best_match(goals, candidates=random_poses(IMAGINED_POSES, rng)),
        models.by_inverse(goals),
    )
    return {
        method: np.array([robot.move(pose) for pose in poses])
        for method, poses in zip(METHODS, commands, strict=True)
    }


def record_babbling(
    host: Host, out: Path, *, delay: float, seconds: float, rng: np.random.Generator
) -> Path:
    """Record commands beside joint states, from a robot that obeys `delay` seconds late."""
    robot = BabblingRobot(
        host, rate=TWITCH_RATE, command_delay=delay, seed=int(rng.integers(2**31))
    )
    others = dict.fromkeys(("bridge", "tracker", "teacher"))
    recorder = host_nodes(host, Record(out=str(out)), **others)["recorder"]
    host.run_for(0.5)
    recorder.start()
    for pose in random_poses(round(seconds * TWITCH_RATE), rng):
        robot.step_toward(pose)
    recorder.stop()
    return recorder.kept[-1]
