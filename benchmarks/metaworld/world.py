"""One Meta-World task as named channels, stepped at 40 Hz.

`x`, `y` and `z` are the target that the hand is pulled towards, which moves by at most 1 cm along
each axis in one of Meta-World's 80 Hz steps. `gripper` is a switch: 1 opens it, and 0 closes it,
each with the effort that the task's expert uses. What is measured of those four is the hand's
position, and the opening as a share of 10 cm.
"""

import inspect
import pickle
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

import metaworld
import numpy as np
from metaworld.policies import ENV_POLICY_MAP

from sctrnn_ros.data.demonstration import Demonstration

DRIVEN = ("x", "y", "z", "gripper")
MEASURED = tuple(f"measured {name}" for name in DRIVEN)
RATE = 40.0


class Player(Protocol):
    """What an episode needs of a policy."""

    @property
    def done(self) -> bool:
        """Whether nothing more will be tried."""

    def step(self, readings: Mapping[str, float], /) -> Mapping[str, float]:
        """Return a target for each driven channel."""


def task_names() -> list[str]:
    """Return all the tasks, sorted."""
    return [name.removesuffix("-v3") for name in sorted(metaworld.ALL_V3_ENVIRONMENTS)]


class World:
    """A task with its goal visible. An episode's seed sets where its objects and goal are."""

    def __init__(self, task: str) -> None:
        self.task = task
        self._expert = ENV_POLICY_MAP[f"{task}-v3"]()
        env = self._env = metaworld.ALL_V3_ENVIRONMENTS[f"{task}-v3"]()
        env._set_task_called = env.seeded_rand_vec = True
        env._partially_observable = env._freeze_rand_vec = False
        del env.sawyer_observation_space
        self._columns = self._find_columns(self._reset(0))
        self.sensed = tuple(name for name in self._columns if name not in DRIVEN)
        self._efforts = {True: -1.0, False: 1.0}
        self.run_expert(1_000_000)  # It notes its own efforts.

    def demonstrations(self, count: int, cache: Path, *, seed: int = 0) -> list[Demonstration]:
        """Return the expert's first `count` successes, recording those that `cache` lacks.

        The channels are `DRIVEN`, then `sensed`, and then `MEASURED`, which only cloning learns.
        """
        file = cache / f"{self.task}-{seed}.pickle"
        runs = pickle.loads(file.read_bytes()) if file.exists() else {}
        last = max(runs, default=1_000_000 * (seed + 1))
        episode = last
        while len(runs) < count:
            episode += 1
            if episode > last + 10 * count:
                raise RuntimeError(f"The expert of {self.task} hardly ever succeeds.")
            if (rows := self.run_expert(episode)) is not None:
                runs[episode] = rows
                cache.mkdir(parents=True, exist_ok=True)
                file.write_bytes(pickle.dumps(runs))
        channels = DRIVEN + self.sensed + MEASURED
        return [
            Demonstration(source=f"{self.task} {key}", channels=channels, values=rows, rate=RATE)
            for key, rows in list(runs.items())[:count]
        ]

    def run_expert(self, episode: int, *, after: int = 12) -> np.ndarray | None:
        """Return every second step until `after` steps past the success, or None if it failed."""
        env, observation = self._env, self._reset(episode)
        columns = [self._columns[name] for name in self.sensed + DRIVEN]
        rows, gripper, end = [], 1.0, None
        while env.curr_path_length < (end or env.max_path_length):
            rows.append([*env.data.mocap_pos[0], gripper, *observation[columns]])
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # The experts warn of their own large gains.
                action = self._expert.get_action(observation.copy())
            gripper = float(action[3] <= 0)
            self._efforts[bool(gripper)] = float(action[3])
            observation, *_, info = env.step(action)
            if info["success"] and end is None:
                end = min(env.curr_path_length + after, env.max_path_length)
        return None if end is None else np.array(rows[::2])

    def begin(self, episode: int) -> tuple[dict[str, float], dict[str, float]]:
        """Set an episode up, and return the driven channels' start and the objects' places."""
        self._observation = self._reset(episode)
        start = dict(zip(DRIVEN, [*self._env.data.mocap_pos[0].tolist(), 1.0], strict=True))
        return start, {name: float(self._observation[self._columns[name]]) for name in self.sensed}

    def play(self, player: Player, *, linger: int = 15) -> bool:
        """Run the episode to its success, its 500th step, or `linger` ticks after the player ends.

        Success is looked for at each tick, which is every second step.
        """
        env, observation = self._env, self._observation
        columns = list(self._columns.values())
        while linger and env.curr_path_length + 2 <= env.max_path_length:
            readings = dict(zip(self._columns, observation[columns].tolist(), strict=True))
            targets = player.step(readings)
            linger -= player.done
            way = np.array([targets[name] for name in "xyz"]) - env.data.mocap_pos[0]
            move = np.clip(way / 2 / env.action_scale, -1, 1)
            effort = self._efforts[bool(targets["gripper"] > 0.5)]
            env.set_xyz_action(move)  # A step without its reward, which costs more than physics.
            env.do_simulation([effort, -effort], env.frame_skip)
            env.curr_path_length += 1
            observation, *_, info = env.step(np.append(move, effort))
            if info["success"]:
                return True
        return False

    def _reset(self, episode: int) -> np.ndarray:
        """Take one idle step too, since what `reset` returns can show the last episode's places."""
        self._env.seed(episode)
        self._env.reset()
        return self._env.step(np.array([0.0, 0.0, 0.0, -1.0]))[0]

    def _find_columns(self, observation: np.ndarray) -> dict[str, int]:
        """Name what is not all zeros. Some tasks give SciPy's quaternions, and some MuJoCo's."""
        scalar_last = "as_quat" in inspect.getsource(self._env._get_quat_objects)
        columns = dict(zip(DRIVEN, range(4), strict=True))
        for name, first in (("Object", 4), ("Second", 11)):
            if observation[first : first + 3].any():
                columns |= {name + axis: first + index for index, axis in enumerate("XYZ")}
            if observation[first + 3 : first + 7].any():
                order = "xyzw" if scalar_last else "wxyz"
                columns |= {f"{name}Q{axis}": first + 3 + order.index(axis) for axis in "xyzw"}
        return columns | {"GoalX": 36, "GoalY": 37, "GoalZ": 38}
