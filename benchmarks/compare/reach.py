"""The NAO's reach for a sphere at taught and untaught positions, and for one that jumps."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.signal import find_peaks

from benchmarks.compare.networks import LOSSES, networks
from benchmarks.compare.performer import IS_ARM, PolicyPerformer
from benchmarks.compare.player import Policy, best
from benchmarks.compare.rivals import RIVALS
from sctrnn_ros.data.formats.yaml_file import read_yaml
from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.experiments.reach.run import EXCURSION, Reach
from sctrnn_ros.experiments.reach.score import Trial
from sctrnn_ros.experiments.reach.trial import run_trial
from sctrnn_ros.resources import share_path
from sctrnn_ros.robot.nao.joints import HEAD
from sctrnn_ros.robot.nao.kinematics import hand_position, look_at
from sctrnn_ros.sim.scene import Scene, read_scene
from sctrnn_ros.sim.teacher import HOME, touch_point
from sctrnn_ros.training.settings import Settings

REACHES, RANDOM_PLACES = 5, 8
TUNING_REACHES = 3
HEADER = tuple(
    f"{place}: {figure}"
    for place in ("At random", "Taught", "Halfway", "After a jump")
    for figure in ("touches", "miss (mm)")
)


def contest(bags: Path, seed: int) -> dict[str, Trial]:
    """Fit every method to the bags, and put each through the simulator's trial."""
    scene = read_scene()
    settings = read_yaml(share_path("config", "nao_reach.yaml"), Settings)
    taught = read_demonstrations([bags], channels=settings.joints, rate=settings.rate)
    start, rate = np.mean([each.values[0] for each in taught], axis=0), taught[0].rate or 1.0
    rng = np.random.default_rng(seed)
    first, *_, last = np.array(scene.taught)
    drawn = first + rng.random((RANDOM_PLACES, 1)) * (last - first)
    chosen = settings.model_dump(exclude_unset=True) | {"seed": seed}
    policies = [
        *networks(taught, rng=rng, names=list(LOSSES), **chosen),
        *_rivals(bags, settings.joints, scene, start=start, rate=rate),
    ]
    return {
        name: run_trial(
            PolicyPerformer(policy, scene, start=start, rate=rate),
            scene,
            reaches=REACHES,
            places=[*scene.positions, *map(tuple, drawn.tolist())],
            rng=np.random.default_rng(seed),
        )
        for name, policy in policies
    }


def cells(trials: Sequence[Trial]) -> list[str]:
    """Return a method's row: the share of touches, and the median and 95th percentile miss."""
    places: dict[bool, list[Reach]] = {True: [], False: []}
    at_random = [
        x for trial in trials for run in trial.runs[-RANDOM_PLACES:] for x in run.reaches()
    ]
    for trial in trials:
        for run, is_taught in zip(trial.runs[:-RANDOM_PLACES], trial.taught, strict=False):
            places[is_taught] += run.reaches()
    seconds = [reach for trial in trials for reach in trial.jumping.second_reaches()]
    row = []
    for reaches in (at_random, places[True], places[False], seconds):
        median, worst = 1000 * np.percentile([reach.miss for reach in reaches], (50, 95))
        touches = sum(reach.touched for reach in reaches)
        row += [f"{touches} of {len(reaches)}", f"{median:.2f} / {worst:.2f}"]
    return row


def strokes(rows: np.ndarray) -> list[np.ndarray]:
    """Cut a demonstration into single reaches, each with its touch in the middle.

    A touch is where the hand is farthest from its retreat. The cuts are halfway between touches.
    """
    extension = np.linalg.norm(hand_position(rows[:, IS_ARM]) - HOME, axis=1)
    _, peaks = find_peaks(extension, prominence=EXCURSION, width=1, rel_height=0.1)
    touches = (peaks["left_ips"] + peaks["right_ips"]) / 2
    cuts = np.rint((touches[:-1] + touches[1:]) / 2).astype(int)
    return [rows[first : last + 1] for first, last in pairwise(cuts)]


def _rivals(
    bags: Path, joints: Sequence[str] | None, scene: Scene, *, start: np.ndarray, rate: float
) -> Iterator[tuple[str, Policy]]:
    """Rivals get the recordings at their full rate, and a period that puts a tick on the touch."""
    recorded = read_demonstrations([bags], channels=joints)
    taught = [stroke for each in recorded for stroke in strokes(each.values)]
    seconds = np.mean([len(stroke) - 1 for stroke in taught]) / (recorded[0].rate or 1.0)
    period = 2 * round(seconds * rate / 2)
    for name, candidates in RIVALS.items():
        fitted = (each.fit(taught, period=period, sensed=len(HEAD)) for each in candidates)
        yield name, best(fitted, partial(_tuning_miss, scene, start, period))


def _tuning_miss(scene: Scene, start: np.ndarray, period: int, policy: Policy) -> float:
    """Return the mean miss with the sphere halfway between each two of the trial's positions."""
    spheres = np.array([np.mean(pair, axis=0) for pair in pairwise(scene.positions)])
    rows, player, misses = np.tile(start, (len(spheres), 1)), policy(), []
    gaze = [look_at(sphere, scene.camera) for sphere in spheres]
    for _ in range(TUNING_REACHES * period):
        rows = player(np.hstack([gaze, rows[:, IS_ARM]]))
        misses.append(np.linalg.norm(hand_position(rows[:, IS_ARM]) - touch_point(spheres), axis=1))
    return float(np.reshape(misses, (TUNING_REACHES, period, -1)).min(axis=1).mean())
