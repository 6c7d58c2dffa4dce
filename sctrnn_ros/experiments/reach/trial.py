"""The test of a trained robot: it reaches at every position, and then after a jumping sphere."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from tqdm import tqdm

from sctrnn_ros.experiments.reach.run import Run
from sctrnn_ros.experiments.reach.score import Trial
from sctrnn_ros.robot.nao.kinematics import Vector, hand_position
from sctrnn_ros.sim.body import Body
from sctrnn_ros.sim.scene import Scene
from sctrnn_ros.sim.teacher import HOME, PERIOD, touch_point

JUMPS = (2, 4, 0, 3, 1, 4, 2)  # The positions that the sphere visits: jumps of 7 to 14 cm.
BETWEEN_JUMPS = (4.0, 5.0)  # In the teacher's periods, so that jumps come at any phase.


class Tick(NamedTuple):
    """What one tick was: `values`, `variance` and `touching` are rows of a `Run`."""

    values: np.ndarray
    variance: np.ndarray
    touching: bool


class Performer(Protocol):
    """A simulated robot under some control, with `rate` ticks a second."""

    body: Body
    rate: float

    def begin(self, sphere: np.ndarray) -> None:
        """Start afresh: have the head find the sphere at a place, and take the arm to its start."""

    def tick(self) -> Tick:
        """Live through one tick."""


def run_trial(
    performer: Performer,
    scene: Scene,
    *,
    reaches: int,
    rng: np.random.Generator,
    places: Sequence[Vector] = (),
    progress: bool = False,
) -> Trial:
    """Give the robot the time of about `reaches` of the teacher's reaches at each place.

    The default places are the scene's taught ones and those between them.
    """
    places = places or scene.positions
    plans = [([sphere], [reaches + 0.5]) for sphere in places]
    visits = [places[place] for place in JUMPS]
    plans.append((visits, rng.uniform(*BETWEEN_JUMPS, len(visits)).tolist()))
    bar = tqdm(plans, unit="run", leave=False, disable=None if progress else True)
    *runs, jumping = (
        _run(performer, spheres, periods, _outward(scene)) for spheres, periods in bar
    )
    return Trial(runs, [sphere in scene.taught for sphere in places], jumping)


def _outward(scene: Scene) -> np.ndarray:
    """Return the direction from the retreat to the nearest touch, which every reach has a part of.

    Plain distance would take a retreat that overshoots for one more reach.
    """
    way = min(touch_point(scene.positions) - HOME, key=lambda way: way @ way)
    return way / np.linalg.norm(way)


def _run(
    performer: Performer, spheres: Sequence[Vector], periods: Sequence[float], outward: np.ndarray
) -> Run:
    performer.begin(np.array(spheres[0]))
    body, period = performer.body, PERIOD * performer.rate
    rows = []
    for sphere, stay in zip(spheres, periods, strict=True):
        body.move_sphere(np.array(sphere))
        for _ in range(round(stay * period)):
            rows.append((*performer.tick(), body.angles(), body.hand(), sphere))
    values, variance, touching, angles, hand, centres = map(np.array, zip(*rows, strict=True))
    return Run(
        values=values,
        variance=variance,
        angles=angles,
        touching=touching,
        sphere=centres,
        miss=np.linalg.norm(hand_position(values[:, 2:]) - touch_point(centres), axis=1),
        extension=(hand - HOME) @ outward,
        period=period,
    )
