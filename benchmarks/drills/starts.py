"""Starts from random poses. The simulator's own shapes judge each way that the guards plan."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from tqdm import trange

from benchmarks.drills.outcome import Outcome
from benchmarks.drills.rig import PLAN
from sctrnn_ros.control.guards.assembly import Guards, Thresholds
from sctrnn_ros.robot.description import read_robot
from sctrnn_ros.robot.driver import Command, Driver
from sctrnn_ros.robot.faults import Fault
from sctrnn_ros.robot.nao.joints import URDF, limits
from sctrnn_ros.robot.nao.set_points import corners
from sctrnn_ros.sim.mujoco_body import MujocoBody
from sctrnn_ros.sim.scene import read_scene

HANGING = np.array([1.47, -0.185, 1.19, 0.41])  # An ordinary pose, with the hand under the bench.
STRIDE = 0.02  # Radians between the poses that are judged, which is 4 mm at the hand.


class Unplugged(Driver):
    """A NAO's driver that only says which way the arm would go."""

    def send(self, command: Command) -> None:
        """Do nothing."""

    def hold(self, measured: np.ndarray) -> np.ndarray:
        """Do nothing."""
        return measured

    def path(self, command: Command) -> list[np.ndarray]:
        """See `Driver`."""
        return corners(command, PLAN.joints)


def guards_for(name: str) -> Guards:
    """Return the guards of the shipped model on a shipped NAO, in the shipped scene."""
    scene = read_scene()
    robot = scene.around(read_robot(name))
    guards = Guards(PLAN, robot, URDF, Unplugged(), Thresholds(max_speed=robot.max_speed))
    guards.obstacles.others = scene.posture
    return guards


def drills(folder: Path, *, count: int = 300, seed: int = 0) -> Iterator[Outcome]:
    """Start a simulated NAO, which knows its bench, and a physical one, which does not.

    Most poses are far from what was taught, so every second one is drawn near it.
    """
    body, rng = MujocoBody(read_scene()), np.random.default_rng(seed)
    low, high = limits(PLAN.joints)
    for name in ("sim", "nao"):
        guards, tally = guards_for(name), Counter[str]()
        for number in trange(count, leave=False, disable=None):
            pose = HANGING if number == 0 else None
            while pose is None or (number and _touches(body, pose)):
                near = rng.normal(rng.choice(PLAN.poses), 0.3).clip(low, high)
                pose = near if number % 2 else rng.uniform(low, high)
            route = guards.approach.plan(pose)
            if isinstance(route, Fault):
                tally["refused"] += 1
            else:
                way = [corner for each in route for corner in corners(each, PLAN.joints)]
                tally["collide" if _collides(body, way) else "arrive"] += 1
            if not number % 10:
                straight = corners(Command(pose, PLAN.start, 1.0), PLAN.joints)
                tally["unguarded"] += _collides(body, straight)
        yield Outcome(
            f"{count} random starts, robot {name}",
            f"{tally['arrive']} arrive, {tally['refused']} are refused, {tally['collide']} "
            f"collide; unguarded, {tally['unguarded']} of every tenth would",
            not tally["collide"] and tally["arrive"] > 0 and tally["unguarded"] > 0,
        )


def _collides(body: MujocoBody, way: Sequence[np.ndarray]) -> bool:
    return any(
        _touches(body, pose)
        for first, second in pairwise(way)
        for pose in np.linspace(first, second, 2 + int(np.abs(second - first).max() / STRIDE))[1:]
    )


def _touches(body: MujocoBody, pose: np.ndarray) -> bool:
    body.place(dict(zip(PLAN.joints, pose, strict=True)))
    return bool(body.collisions())
