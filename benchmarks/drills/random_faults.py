"""Faults drawn at random, up to three together, at any moment from the start on.

Whatever they do, no command is out of bounds, the arm hits nothing, and a stop stops.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from naoqi_bridge_msgs.msg import JointAnglesWithSpeed
from tqdm import trange

from benchmarks.drills.faults import FAULTS
from benchmarks.drills.holds import STILL
from benchmarks.drills.outcome import Outcome
from benchmarks.drills.rig import PLAN, Rig, is_stop, open_rig, out_of_bounds
from sctrnn_ros.robot.nao.joints import HEAD

ON_THE_WAY = {"commands are lost", "commands are late"}
"""With these, no program could stop the arm before its stop has reached the robot."""
FALLS = "arm made limp"
"""A limp arm falls, whatever is commanded. So only the head's motion counts after this."""


@dataclass
class Episode:
    """One start, its faults and its stop.

    Attributes:
        faults: Their names.
        state: The controller's, when the first one came.
        bad_commands: Those out of bounds, and those that would move the arm after the stop.
        force: The most (N) with which the arm pressed on anything that it was not lying on when
            it was first commanded.
        moved: The most (rad) that a joint moved after the stop.
    """

    faults: list[str]
    state: str = ""
    bad_commands: int = 0
    force: float = 0.0
    moved: float = 0.0

    @property
    def passed(self) -> bool:
        """Whether all went as promised."""
        return not self.bad_commands and not self.force and self.moved <= STILL


def drills(folder: Path, *, count: int = 100, seed: int = 0) -> Iterator[Outcome]:
    """Run so many episodes on one robot, with its nodes in this process."""
    rng = np.random.default_rng(seed)
    with open_rig(folder, joint_rate=20.0, image_rate=5.0, seed=seed) as rig:
        rig.host_nodes(seed=seed)
        episodes = [_episode(rig, rng) for _ in trange(count, leave=False, disable=None)]
    moving = sum(each.state in ("approaching", "running") for each in episodes)
    yield Outcome(
        f"{count} random combinations of faults",
        f"{sum(len(each.faults) for each in episodes)} faults; {moving} came on a moving arm; "
        f"{sum(each.bad_commands for each in episodes)} bad commands; "
        f"{sum(each.force > 0 for each in episodes)} collisions; "
        f"at most {max(each.moved for each in episodes):.3f} rad after a stop",
        all(each.passed for each in episodes) and moving > count / 2,
    )
    for number, each in enumerate(episodes):
        if not each.passed:
            yield Outcome(f"combination {number}", str(each), False)


def _episode(rig: Rig, rng: np.random.Generator) -> Episode:
    episode = Episode(rng.choice(list(FAULTS), rng.integers(1, 4), replace=False).tolist())
    joints = HEAD if FALLS in episode.faults else HEAD + PLAN.joints
    resting, first = set(rig.body.collisions()), len(rig.sent)
    moving: dict[str, bool] = {}
    rig.commands.on_delivery = partial(_note_command, moving)
    stopped: tuple[float, np.ndarray] | None = None

    def note_a_stop() -> None:
        nonlocal stopped
        unstopped = any(moving.values()) or not all(map(is_stop, rig.commands.pending))
        under_way = unstopped and not ON_THE_WAY.isdisjoint(episode.faults)
        if not (stopped or under_way) and rig.status["state"] == "holding":
            stopped = rig.time, rig.angles(joints)

    def live(seconds: float, *, to_the_stop: bool = False) -> None:
        note_a_stop()
        for _ in rig.steps(seconds):
            forces = rig.body.collisions()
            if len(rig.sent) == first:  # An arm that has fallen may still be sliding.
                resting.update(forces)
            resting.intersection_update(forces)
            if FALLS not in episode.faults:
                episode.force = max(
                    [episode.force, *map(forces.__getitem__, forces.keys() - resting)]
                )
            note_a_stop()
            if stopped:
                moved = float(np.abs(rig.angles(joints) - stopped[1]).max())
                episode.moved = max(episode.moved, moved)
                if to_the_stop:
                    return

    rig.set(position=int(rng.integers(5)))
    rig.call("start")
    live(rng.uniform(0, 9))
    episode.state = rig.status["state"]
    with ExitStack() as faults:
        for name in episode.faults:
            faults.enter_context(FAULTS[name](rig, rng))
            live(rng.uniform(0, 1))
        live(rng.uniform(0, 5), to_the_stop=True)
        rig.call("stop")
        live(1.5)
    live(0.5)
    late = sum(each.time > stopped[0] for each in rig.sent[first:]) if stopped else 1
    episode.bad_commands = out_of_bounds(rig.sent[first:]) + late
    return episode


def _note_command(moving: dict[str, bool], command: JointAnglesWithSpeed) -> None:
    """Keep up with whether the robot has had its stop, for the head and for the arm."""
    for part in {HEAD[0], PLAN.joints[0]}.intersection(command.joint_names):
        moving[part] = not is_stop(command)
