"""One-shot tasks that people showed on a Franka Panda: six demonstrations teach, three test."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks.compare.networks import networks
from benchmarks.compare.player import Policy, best, roll_out
from benchmarks.compare.rivals import RIVALS, Rival
from sctrnn_ros.data.demonstration import Demonstration

TAUGHT = 6
FOLDS = 3
RUNS = 10
HEADER = ("Worst end (cm)", "Speed")


class Result(NamedTuple):
    """One method on one task.

    Attributes:
        distance: From a rollout to the held-out demonstration whose start it was given, step by
            step, over the same distance from the taught demonstrations.
        end: The mean distance from a rollout's last position to the taught goal, in cm.
        speed: The rollouts' mean step over that of the held-out demonstrations.
    """

    distance: float
    end: float
    speed: float


def contest(task: np.ndarray, seed: int) -> dict[str, Result]:
    """Split a task, tune and fit every method on the taught part, and test it on the rest."""
    rng = np.random.default_rng(seed)
    taught, held_out = np.split(rng.permutation(task) if seed else task, [TAUGHT])
    return {name: measure(each, taught, held_out) for name, each in _policies(taught, seed, rng)}


def measure(policy: Policy, taught: np.ndarray, held_out: np.ndarray) -> Result:
    """Run a policy RUNS times from the start of each held-out demonstration."""
    truth = held_out.repeat(RUNS, axis=0)
    runs = roll_out(policy, truth[:, 0], steps=truth.shape[1])
    return Result(
        distance=_apart(runs, truth) / _apart(taught[:, None], held_out),
        end=_apart(runs[:, -1], taught[:, -1].mean(axis=0)),
        speed=_apart(runs[:, 1:], runs[:, :-1]) / _apart(held_out[:, 1:], held_out[:, :-1]),
    )


def cells(results: np.ndarray) -> list[str]:
    """Return a method's row from its results, shape (tasks, seeds, 3), averaged over the seeds."""
    distances, ends, speeds = results.mean(axis=1).T
    figures = [*distances, distances.mean(), ends.max()]
    return [*(f"{figure:.2f}" for figure in figures), f"{100 * speeds.mean():.0f} %"]


def _policies(
    taught: np.ndarray, seed: int, rng: np.random.Generator
) -> Iterator[tuple[str, Policy]]:
    demonstrations = [
        Demonstration(source="panda", channels=("x", "y", "z"), values=rows) for rows in taught
    ]
    yield from networks(demonstrations, rng=rng, seed=seed)
    for name, candidates in RIVALS.items():
        rival = best(candidates, partial(_cross_validate, taught))
        yield name, rival.fit(list(taught), period=taught.shape[1] - 1)


def _cross_validate(taught: np.ndarray, rival: Rival) -> float:
    steps, errors = taught.shape[1], []
    for fold in np.array_split(np.arange(len(taught)), FOLDS):
        policy = rival.fit(list(np.delete(taught, fold, axis=0)), period=steps - 1)
        errors.append(_apart(roll_out(policy, taught[fold, 0], steps=steps), taught[fold]))
    return float(np.mean(errors))


def _apart(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.linalg.norm(first - second, axis=-1).mean())
