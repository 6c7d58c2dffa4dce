"""Trainings as users get them right and wrong, each with a measure of its true error in metres."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from benchmarks.objects.arms import FreeHand
from benchmarks.objects.picking import Pick
from benchmarks.tasks import pick, reach
from benchmarks.tasks.measuring import run_picks, run_reaches
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.network.model import Model
from sctrnn_ros.sim.teacher import REACH

ARM, GAZE = reach.CHANNELS[3:], reach.SENSED[:2]
HANGING = np.array([1.47, -0.185, 1.19, 0.41])
DETOUR = 0.09
Rng = np.random.Generator


class Training(NamedTuple):
    """What is given to `train`, and how far a model is from doing what was meant."""

    demonstrations: list[Demonstration]
    settings: dict[str, Any]
    error: Callable[[Model], float]


def reaches(
    rng: Rng, places: np.ndarray = reach.LINE, *, count: int = 15, **given: Any
) -> Training:
    """The NAO's reach with the paper's settings. The error is the 95th percentile of the miss."""
    sensed = given.pop("sensed", GAZE)
    settings = {"joints": (*sensed, *ARM), "sensed": sensed, "units": 30, "tau": 2.0, **given}
    shown = [reach.demonstrate(sphere, rng, reaches=count) for sphere in places]
    return Training(shown, settings, lambda model: _worst(run_reaches(model, places)[1]))


def volume(rng: Rng, **given: Any) -> Training:
    """Five reaches at each of 15 places in a box."""
    return reaches(rng, reach.places(15, rng), count=5, **{"sensed": reach.SENSED, **given})


def single_reaches(rng: Rng, **given: Any) -> Training:
    """One reach for each of seven places on the line, which ends on the sphere."""
    training = reaches(rng, np.linspace(reach.LINE[0], reach.LINE[-1], 7), count=1, **given)
    shown = []
    for each in training.demonstrations:
        arm = each.values[:, -4:]
        steps = np.linalg.norm(np.diff(arm, axis=0), axis=1)
        first = round(REACH)
        touch = first + steps[first : 2 * len(arm) // 3].argmin()
        shown.append(replace(each, values=each.values[: touch + 2]))
    return training._replace(demonstrations=shown)


def let_go(rng: Rng) -> Training:
    """The teacher lets the arm fall before each recording ends."""
    training, shown = reaches(rng, count=8), []
    for each in training.demonstrations:
        fall = each.values[[-1] * 4]
        fall[:, -4:] += np.outer([0.25, 1, 1, 1], HANGING - fall[0, -4:])
        shown.append(replace(each, values=np.vstack([each.values, fall])))
    return training._replace(demonstrations=shown)


def reaches_and_waves(rng: Rng) -> Training:
    """Each place has a wave beside its reaches."""
    training, waves = reaches(rng), []
    for each in training.demonstrations:
        rows, angle = each.values.copy(), np.arange(len(each.values)) * rng.uniform(0.7, 0.9)
        rows[:, -4:] = rng.normal(
            np.array([-0.8, -0.4, 1.2, 0.8]) + np.outer(np.sin(angle), [0, 0.3, 0, 0.4]), 0.02
        )
        waves.append(replace(each, source=each.source.replace("reach", "wave"), values=rows))
    return training._replace(demonstrations=training.demonstrations + waves)


def one_place_missed(rng: Rng) -> Training:
    """At one place, one of two demonstrations aims 5 cm above the sphere."""
    training, sphere = reaches(rng), reach.LINE[rng.integers(3)]
    wrong = reach.demonstrate(sphere, rng, aim=sphere + np.array([0, 0, 0.05]))
    return training._replace(demonstrations=[*training.demonstrations, wrong])


def picks(rng: Rng, places: np.ndarray | None = None, **given: Any) -> Training:
    """Pick and place. The error is the 95th percentile of the miss at closing or at the end."""
    cubes = pick.places(rng) if places is None else places
    shown = [pick.demonstrate(cube, rng) for cube in cubes]
    settings = {"sensed": pick.SENSED, **given}
    return Training(shown, settings, partial(_pick_error, cubes))


def picks_with_slips(rng: Rng) -> Training:
    """Among the picks are a copy, one with the gripper forgotten, and one to a wrong goal."""
    training = picks(rng)
    cubes = np.mean([pick.places(rng) for _ in range(3)], axis=0)
    forgotten = pick.demonstrate(cubes[0], rng)
    forgotten.values[:, -1] = 0
    astray = pick.demonstrate(cubes[1], rng, goal=pick.GOAL * [1.8, 0.5, 1])
    slips = [replace(training.demonstrations[0], source="copy"), forgotten, astray]
    return training._replace(demonstrations=training.demonstrations + slips)


def two_routes(rng: Rng) -> Training:
    """The carry passes an obstacle on either side. The error is from the nearer of the routes."""
    cube = pick.TABLE.mean(axis=0)
    shown = [pick.demonstrate(cube, rng, detour=DETOUR * side) for side in (-1, 1) * 3]
    shown = [replace(each, source=f"pick {n}") for n, each in enumerate(shown)]

    def sideways(rows: np.ndarray) -> float:
        hand = pick.hand(rows[rows[:, -1] > 0.5]) if rows[:, -1].any() else np.zeros((1, 3))
        return hand[np.abs(hand[:, 1] - (cube[1] + pick.GOAL[1]) / 2).argmin(), 0]

    def error(model: Model) -> float:
        taken = [sideways(run) for run in run_picks(model, cube[None])]
        routes = [sideways(each.values) for each in shown]
        return _worst(np.abs(np.subtract.outer(taken, routes)).min(axis=1))

    return Training(shown, {"sensed": pick.SENSED}, error)


def two_goals(rng: Rng) -> Training:
    """The cube goes to either of two goals, 12 cm apart. The error is from the nearer."""
    cubes, goals = pick.places(rng), [pick.GOAL, pick.GOAL + np.array([0.12, 0, 0])]
    shown = [pick.demonstrate(cube, rng, goal=goals[n % 2]) for n, cube in enumerate(cubes)]

    def error(model: Model) -> float:
        runs = run_picks(model, cubes)
        last = [run[len(run) - 1 - run[::-1, -1].argmax()] for run in runs]
        return _worst(
            np.linalg.norm(pick.hand(np.array(last))[:, None] - goals, axis=2).min(axis=1)
        )

    return Training(shown, {"sensed": pick.SENSED}, error)


def gripper_often_forgotten(rng: Rng) -> Training:
    """The gripper stays open in five of the nine picks."""
    training = picks(rng)
    for each in training.demonstrations[::2]:
        each.values[:, -1] = 0
    return training


def objects(rng: Rng, *, unsensed: str = "", goals: float = 0.0, **given: Any) -> Training:
    """Four picks within 12 cm, with turned markers that ride on the cube, and a bystander.

    The error is the worst miss, at the cube or on the pad, with both anywhere in reach. A degree of
    the grasp counts as a millimetre.

    Args:
        rng: Chooses the world.
        unsensed: The channels whose names begin so are left out.
        goals: Every second demonstration puts the cube so many metres beside the pad.
        **given: Settings.
    """
    world = Pick(FreeHand(), seed=int(rng.integers(1000)), bystander=True)
    shown = world.demonstrations()
    for each in shown[::2]:
        each.values[:, each.channels.index("PadY")] += goals
    joints = [x for x in shown[0].channels if not (unsensed and x.startswith(unsensed))]
    sensed = [name for name in joints if name not in world.arm.channels]

    def error(model: Model) -> float:
        readings = world.readings
        world.readings = lambda: {name: x for name, x in readings().items() if name in joints}  # type: ignore[method-assign]
        played = [world.play(model, index).figures for index in range(4)]
        return max(
            max(x["miss"], x["grasp miss"], np.degrees(x["grasp angle"]) / 1000) for x in played
        )

    return Training(shown, {"joints": joints, "sensed": sensed, **given}, error)


def _pick_error(cubes: np.ndarray, model: Model) -> float:
    runs = run_picks(model, cubes)
    from_home = np.linalg.norm(pick.hand(runs[:, -1]) - pick.HOME, axis=1)
    return _worst(np.maximum(pick.misses(runs), from_home))


def _worst(misses: np.ndarray) -> float:
    return float(np.quantile(misses, 0.95, method="higher"))


_CORNERS = np.array([pick.TABLE[0] - 0.05, pick.TABLE[1] + 0.05, [0.5, -0.2]])

TRAININGS: dict[str, Callable[[Rng], Training]] = {
    "reach, three places": reaches,
    "reach, a volume": volume,
    "reach, one place": partial(reaches, places=reach.LINE[1:2]),
    "reach, once for each place": single_reaches,
    "reach, arm let go": let_go,
    "pick": picks,
    "pick, one place": partial(picks, places=pick.TABLE[[0] * 3]),
    "pick, with slips": picks_with_slips,
    "objects, turned and carried": objects,
    "reach, sphere not sensed": partial(reaches, sensed=()),
    "reach once, sphere not sensed": partial(single_reaches, sensed=()),
    "reach, depth not sensed": partial(volume, sensed=GAZE),
    "reach, two places": partial(reaches, places=reach.LINE[::2]),
    "reach, one aims wrongly": one_place_missed,
    "reach, barely trained": partial(reaches, epochs=60),
    "reaches and waves": reaches_and_waves,
    "pick, cube not sensed": partial(picks, sensed=(), joints=pick.CHANNELS[2:]),
    "pick, three far places": partial(picks, places=_CORNERS),
    "pick, barely trained": partial(picks, epochs=60),
    "pick, two routes": two_routes,
    "pick, two goals": two_goals,
    "pick, gripper often forgotten": gripper_often_forgotten,
    "objects, pad not sensed": partial(objects, unsensed="Pad"),
    "objects, cube not sensed": partial(objects, unsensed="Cube"),
    "objects, cube's turn not sensed": partial(objects, unsensed="CubeQ"),
    "objects, two goals": partial(objects, goals=0.08),
    "objects, barely trained": partial(objects, epochs=20),
}
