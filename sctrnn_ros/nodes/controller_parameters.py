"""The controller's parameters, and the source and the guards that they describe."""

import math
from collections.abc import Callable

import numpy as np

from sctrnn_ros.control.choice import choose_source
from sctrnn_ros.control.guards.admission import check_joints, check_setup
from sctrnn_ros.control.guards.following import Following
from sctrnn_ros.control.guards.limiter import Command, Limiter
from sctrnn_ros.control.guards.watchdog import Watchdog
from sctrnn_ros.control.loop import Loop
from sctrnn_ros.control.source import Source
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.robot.nao.kinematics import CAMERAS


def admitted_source(node: BaseNode, source: Source | None, *, robot: str, dry_run: bool) -> Source:
    """Return `source`, or the one that the parameters name, unless it must be refused."""
    model = node.parameter("model", "", "The model file. In a simulator, the shipped one if empty.")
    playback = node.parameter("playback", "", "A demonstration to play back instead of a model.")
    seed = node.parameter("seed", 0, "Seeds the network's noise.", bounds=(0, math.inf))
    camera = node.parameter("camera", "bottom", "The camera the tracker uses.", choices=CAMERAS)
    insist = node.parameter(
        "allow_other_setup", False, "Accept what was taught on another robot or camera."
    )
    if source is None:
        rng = np.random.default_rng(seed)
        source = choose_source(model=model, playback=playback, robot=robot, rng=rng)
    check_joints(source.plan)
    if not (insist or dry_run):
        check_setup(source.plan, robot=robot, camera=camera)
    return source


def guarded_loop(
    node: BaseNode, source: Source, *, send: Callable[[Command], None], robot: str, dry_run: bool
) -> Loop:
    """Return the loop around `source`, with the guards that the parameters set."""
    autostart = node.parameter(
        "autostart",
        True,
        "Start unasked, and resume when the sphere is back. Never on a NAO, except in a dry run.",
    )
    limiter = Limiter(
        source.plan,
        max_step=node.parameter(
            "max_step", 0.6, "The largest step of a joint in one tick (rad).", bounds=(0.01, 1.5)
        ),
        max_speed=node.parameter(
            "max_speed", 0.2, "The cap on speed, as a fraction of top speed.", bounds=(0.01, 1.0)
        ),
    )
    watchdog = Watchdog(
        source.plan,
        joint_timeout=node.parameter(
            "joint_timeout", 0.75, "Hold when joint angles are this old (s).", bounds=(0.1, 5.0)
        ),
        sphere_timeout=node.parameter(
            "sphere_timeout",
            3.0,
            "Hold when the sphere is unseen for this long (s), or twice that behind the hand. "
            "0 runs without a tracker.",
            bounds=(0.0, 60.0),
        ),
        region_margin=node.parameter(
            "region_margin",
            0.2,
            "Hold when a sensed joint is this far outside its taught range (rad).",
            bounds=(0.0, math.pi),
        ),
        max_temperature=node.parameter(
            "max_temperature", 68.0, "Hold when a joint in use is this hot (C).", bounds=(30, 75)
        ),
    )
    tolerance = node.parameter(
        "follow_tolerance",
        0.2,
        "Hold when a joint is this far from its recent commands (rad).",
        bounds=(0.01, 1.0),
    )
    return Loop(
        source,
        limiter=limiter,
        watchdog=watchdog,
        following=Following(source.plan, tolerance=tolerance),
        send=send,
        autostart=autostart and (robot != "nao" or dry_run),
        dry_run=dry_run,
    )
