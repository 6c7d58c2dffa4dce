"""Two made-up skills for the NAO's right arm, which are trained once for each test run."""

from dataclasses import replace
from functools import cache

import numpy as np

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.network.model import Verdict
from sctrnn_ros.network.skills import Skills
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.trainer import train

JOINTS = ("RShoulderPitch", "RShoulderRoll", "RElbowYaw", "RElbowRoll")
HOME = np.array([-0.2, -0.5, 1.2, 0.8])
RATE, SECONDS = 5, 6


def stir(phases):
    """Round and round, from HOME."""
    angle = 2 * np.pi * np.asarray(phases)[..., None]
    return HOME + np.sin(angle) * (0.25, 0, 0, 0.1) + (np.cos(angle) - 1) * (0, 0.25, 0, 0)


def lift(phases):
    """Up by an arc, once, from HOME."""
    s = np.clip(phases, 0, 1)[..., None]
    done = s**3 * (10 - 15 * s + 6 * s**2)
    return HOME + done * (-0.8, 0, 0, -0.3) + np.sin(np.pi * done) * (0, 0.25, 0, 0)


def shake(phases):
    """Never taught."""
    return HOME + np.sin(2 * np.pi * np.asarray(phases))[..., None] * (0, 0, -0.5, 0.4)


def shown(gesture, first=0.0, last=1.0, *, pace=1.0, rate=RATE, seed=0):
    phases = np.arange(first, last + 1e-9, pace / (SECONDS * rate))
    rng = np.random.default_rng(seed)
    values = HOME + (gesture(phases) - HOME) * rng.normal(1, 0.02) + rng.normal(0, 0.005, 4)
    return Demonstration(
        source=f"{gesture.__name__} {seed}",
        channels=JOINTS,
        values=values,
        rate=rate,
        setup={"robot": "sim", "skill": gesture.__name__},
    )


@cache
def skills():
    models = []
    for gesture, cycles in ((stir, 4), (lift, 1)):
        data = [shown(gesture, last=cycles, pace=0.94 + 0.03 * n, seed=n) for n in range(5)]
        model = train(data, Settings(units=16, epochs=600))
        models.append(replace(model, skill=gesture.__name__, verdict=Verdict(True, "Made up.")))
    return Skills(models)
