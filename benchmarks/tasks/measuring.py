"""The true error of a model on each scripted task, at places drawn at random among the taught."""

import numpy as np

from benchmarks.tasks import pick, reach
from sctrnn_ros.motion.template import draw_places
from sctrnn_ros.network.generation import Trace, sample
from sctrnn_ros.network.model import Model
from sctrnn_ros.sim.teacher import PERIOD

PICKS, SPHERES = 400, 20
PICK_SECONDS, REACH_SECONDS = 30, 60


def run_at(model: Model, sensed: list[dict[str, float]], *, seconds: float, noise: float) -> Trace:
    """Run from the taught start, once for each set of values. The model reads those it senses."""
    starts = np.tile(model.start, (len(sensed), 1))
    for name in model.sensed:
        starts[:, model.channels.index(name)] = [each[name] for each in sensed]
    steps, rng = round(seconds * (model.rate or 1)), np.random.default_rng(0)
    return sample(model, steps=steps, rng=rng, noise=noise, start=starts)


def run_picks(
    model: Model, taught: np.ndarray, *, noise: float = 1.0, count: int = PICKS
) -> np.ndarray:
    """Return picks in pick.CHANNELS, shape (count, steps, C), with the cube where it really was."""
    cubes = draw_places(taught, count, np.random.default_rng(1))
    sensed = [dict(zip(pick.SENSED, cube, strict=True)) for cube in cubes]
    arms = run_at(model, sensed, seconds=PICK_SECONDS, noise=noise).values[..., -4:]
    return np.dstack([cubes[:, None].repeat(arms.shape[1], axis=1), arms])


def run_reaches(
    model: Model, taught: np.ndarray, *, noise: float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """Return the arm's runs, and the miss of each reach in metres."""
    spheres = draw_places(taught, SPHERES, np.random.default_rng(1))
    sensed = [dict(zip(reach.SENSED, reach.sensed(sphere), strict=True)) for sphere in spheres]
    runs = run_at(model, sensed, seconds=REACH_SECONDS, noise=noise).values[..., -4:]
    period = PERIOD * (model.rate or 1) if model.motion == "cyclic" else runs.shape[1] / 1.5
    misses = [reach.misses(*each, period=period) for each in zip(runs, spheres, strict=True)]
    return runs, np.concatenate(misses)
