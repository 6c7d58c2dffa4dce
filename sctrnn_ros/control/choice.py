"""Opening the sources of targets that the user gave."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from sctrnn_ros.control.playback import RATE, Playback
from sctrnn_ros.control.source import Plan
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.skills import Skills
from sctrnn_ros.resources import share_path
from sctrnn_ros.robot.description import Robot

MEET = 0.1
"""Two skills meet if they have poses within this (rad) of each other on every joint."""
SHARED_POSES = 100


def open_playback(path: str, robot: Robot) -> Playback:
    """Open one demonstration."""
    from sctrnn_ros.data.reader import read_demonstrations  # Slow to import, and seldom needed.

    first, *others = read_demonstrations([path], max_rate=RATE)
    if others:
        raise SctrnnError(f"{path} holds several demonstrations. Name one: {first.source}")
    return Playback(first, robot)


def open_skills(path: str, robot: Robot) -> Skills:
    """Open a model. With no path, a simulated NAO gets the shipped one."""
    if not path and (robot.physical or robot.driver != "naoqi"):
        raise SctrnnError(
            f"the robot {robot.name} has no default model. Give one that was taught on it "
            "('sctrnn record' with the same --robot, then 'sctrnn train')."
        )
    return Skills.load(path or share_path("models", "nao_reach.safetensors"))


def share_poses(plans: Mapping[str, Plan]) -> dict[str, Plan]:
    """Give each plan the poses of the others that meet it, as a known way to its start."""
    distinct = {name: np.unique(plan.poses.round(2), axis=0) for name, plan in plans.items()}
    rng = np.random.default_rng(0)
    some = {name: rng.permutation(poses)[:SHARED_POSES] for name, poses in distinct.items()}

    def meet(one: str, other: str) -> bool:
        alike = [(x.joints, x.setup.get("robot")) for x in (plans[one], plans[other])]
        return alike[0] == alike[1] and cdist(some[one], some[other], "chebyshev").min() < MEET

    return {
        name: replace(
            plan,
            poses=np.vstack([plan.poses, *(some[x] for x in plans if x != name and meet(name, x))]),
        )
        for name, plan in plans.items()
    }
