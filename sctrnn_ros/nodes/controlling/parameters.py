"""The controller's parameters, and the source, the driver and the guards that they describe."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from sctrnn_ros.control.choice import choose_source
from sctrnn_ros.control.guards.admission import check_channels, check_rate, check_setup
from sctrnn_ros.control.guards.assembly import Guards, Thresholds
from sctrnn_ros.control.loop import Loop
from sctrnn_ros.control.source import Source
from sctrnn_ros.nodes.drivers.choice import driver_module, robot_of
from sctrnn_ros.nodes.drivers.robot_description import urdf_of
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.robot.description import Robot
from sctrnn_ros.robot.sensor import CAMERAS
from sctrnn_ros.sim.scene import read_scene


def configure(
    node: BaseNode, source: Source | None, *, on_stop: Callable[[str], None]
) -> tuple[Robot, Loop]:
    """Return the robot, and the loop around `source` or the one that the parameters name."""
    robot = _robot(node)
    dry_run = node.parameter(
        "dry_run", False, "Command nothing, and only publish what would be commanded."
    )
    source = _source(node, robot, source, dry_run=dry_run)
    urdf = urdf_of(robot, node)
    check_channels(source.plan, robot, urdf)
    driver = driver_module(robot).open_driver(
        node, robot, source.plan.joints, on_stop=on_stop, dry_run=dry_run
    )
    check_rate(source.plan, driver)
    guards = Guards(source.plan, robot, urdf, driver, _thresholds(node, robot))
    if shapeless := ", ".join(guards.clearance.shapeless):
        node.get_logger().warning(f"Paths are not checked for {shapeless}: no mesh could be read.")
    autostart = node.parameter(
        "autostart",
        True,
        "Start unasked, and resume when the sphere is back. Never on a physical robot, except in "
        "a dry run.",
    )
    autostart &= dry_run or not robot.physical
    loop = Loop(source, driver, guards, autostart=autostart, dry_run=dry_run)
    loop.schedule.speed = node.parameter(
        "speed",
        1.0,
        "The share of the taught speed. The path stays the same.",
        bounds=(0.1, 1.0),
        on_change=partial(setattr, loop.schedule, "speed"),
    )
    return robot, loop


def _robot(node: BaseNode) -> Robot:
    robot = robot_of(node)
    scene = node.parameter("scene", "", "A simulated NAO's scene file, for its bench.")
    sensed = dict(robot.sensed)
    for name, sensor in robot.sensed.items():
        if sensor.gaze:
            timeout = node.parameter(
                "sphere_timeout",
                sensor.timeout,
                "Hold when the sphere is unseen for this long (s), or twice that behind the hand. "
                "0 runs without a tracker.",
                bounds=(0.0, 60.0),
            )
            sensed[name] = sensor.model_copy(update={"timeout": timeout})
    sensed = {name: sensor for name, sensor in sensed.items() if sensor.timeout}
    return read_scene(scene or None).around(robot.model_copy(update={"sensed": sensed}))


def _source(node: BaseNode, robot: Robot, source: Source | None, *, dry_run: bool) -> Source:
    model = node.parameter("model", "", "The model file. In a simulator, the shipped one if empty.")
    playback = node.parameter("playback", "", "A demonstration to play back instead of a model.")
    seed = node.parameter("seed", 0, "Seeds the network's noise.", bounds=(0, math.inf))
    noise = node.parameter(
        "noise", 1.0, "Scales the variation: 1 is as learned, and 0 is none.", bounds=(0.0, 3.0)
    )
    camera = node.parameter("camera", "bottom", "The camera the tracker uses.", choices=CAMERAS)
    insist = node.parameter(
        "allow_other_setup", False, "Accept what was taught on another robot or camera."
    )
    if source is None:
        rng = np.random.default_rng(seed)
        source = choose_source(model=model, playback=playback, robot=robot, rng=rng, noise=noise)
    if not (insist or dry_run):
        check_setup(source.plan, robot, camera=camera)
    return source


def _thresholds(node: BaseNode, robot: Robot) -> Thresholds:
    default = Thresholds(max_speed=robot.max_speed)
    described = {
        "max_step": ("The largest step of a joint in one tick (rad).", 0.01, 1.5),
        "max_speed": ("The cap on speed, as a fraction of top speed.", 0.01, 1.0),
        "joint_timeout": ("Hold when joint states are this old (s).", 0.1, 5.0),
        "region_margin": (
            "Hold when what is sensed is this far (rad) outside the taught region. "
            "For a length, 0.1 rad counts as 2.5 cm.",
            0.0,
            math.pi,
        ),
        "follow_tolerance": (
            "Wait for a joint this far from its recent commands (rad).",
            0.01,
            1.0,
        ),
    }
    return Thresholds(
        **{
            name: node.parameter(name, getattr(default, name), text, bounds=(low, high))
            for name, (text, low, high) in described.items()
        }
    )
