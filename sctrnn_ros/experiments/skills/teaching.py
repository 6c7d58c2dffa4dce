"""Recording the four skills as labelled bags, and learning them."""

from pathlib import Path

import numpy as np

import sctrnn_ros
from sctrnn_ros.experiments.skills.bench import open_bench
from sctrnn_ros.launching.plans import Record
from sctrnn_ros.network.skills import Skills
from sctrnn_ros.sim.gestures import GESTURES, SCATTER

REACH = "reach"
REACHES, WAVES = 12, 6  # In each demonstration.
DEMONSTRATIONS = {"wave": 3, "raise": 8, "point": 8}
GESTURE_SETTINGS = {"sensed": [], "rate": 5.0}
"""A gesture is the same wherever the sphere is, and is quicker than the reach."""


def teach(folder: Path, *, seed: int) -> None:
    """Add the bags of each skill to a folder."""
    reach = Record(
        out=str(folder), skill=REACH, demonstrations=1, reaches=REACHES, seed=seed, headless=True
    )
    with open_bench(reach, seed=seed) as bench:
        bench.host.run_until(lambda: bench.nodes["teacher"].finished)
    rng = np.random.default_rng(seed)
    for name, gesture in GESTURES.items():
        launch = Record(out=str(folder), skill=name, headless=True)
        with open_bench(launch, seed=seed, teacher=None) as bench:
            for _ in range(DEMONSTRATIONS[name]):
                start = rng.normal(gesture.start, 2 * SCATTER)
                bench.bring(start, seconds=1.5, rest=1.0)
                bench.host.call("/recorder/start")
                moves = gesture.perform(rng, cycles=WAVES if gesture.cyclic else 1)
                *_, end = bench.guide(start, moves)
                bench.bring(end, seconds=0.2)
                bench.host.call("/recorder/stop")


def learn(folder: Path, *, seed: int) -> Skills:
    """Train each skill as `sctrnn train --skill` does."""
    demonstrations = sctrnn_ros.read(folder)
    settings: dict[str, dict] = {REACH: {}} | dict.fromkeys(GESTURES, GESTURE_SETTINGS)
    return Skills(
        sctrnn_ros.train(demonstrations, skill=name, seed=seed, **own)
        for name, own in settings.items()
    )
