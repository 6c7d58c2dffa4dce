"""What the demo's report needs from the simulator: the film, and where the teacher touched."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import make_interp_spline

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.experiments.reach.figures import Column, Shown
from sctrnn_ros.experiments.reach.run import Run
from sctrnn_ros.experiments.reach.score import Trial
from sctrnn_ros.robot.nao.kinematics import hand_position
from sctrnn_ros.sim.nao_model import build_model
from sctrnn_ros.sim.portrait import Portraitist
from sctrnn_ros.sim.scene import Scene

BEFORE_JUMP, AFTER_JUMP = 18, 30  # The ticks that the film shows.
FRAMES_A_TICK, FRAME_TIME = 3, 0.08  # About twice the real speed.


def columns(trial: Trial, demonstrations: Sequence[Demonstration], scene: Scene) -> list[Column]:
    """Pair each run with a demonstration. The first ones are those of the taught positions."""
    contact = scene.sphere_radius + build_model(scene).geom("hand").size[0]
    examples = {}
    for sphere, taught in zip(scene.taught, demonstrations, strict=False):
        distance = np.linalg.norm(hand_position(taught.values[:, 2:]) - sphere, axis=1)
        examples[sphere] = Shown(taught.values, distance < contact)
    return list(map(Column, trial.runs, map(examples.get, scene.positions)))


def film(run: Run, scene: Scene) -> bytes:
    """Return a GIF of the robot around the sphere's first jump."""
    jump = run.jumps()[0]
    ticks = np.arange(jump - BEFORE_JUMP, jump + AFTER_JUMP, 1 / FRAMES_A_TICK)
    angles = make_interp_spline(np.arange(len(run.angles)), run.angles, k=1)(ticks)
    spheres = run.sphere[np.ceil(ticks).astype(int)]
    return Portraitist(scene).film(angles, spheres, frame_time=FRAME_TIME)
