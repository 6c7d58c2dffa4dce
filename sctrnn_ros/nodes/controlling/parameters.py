"""The controller's parameters, and the sources, the drivers and the guards that they describe."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from sctrnn_ros.control.guards.admission import check_setup, check_verdict
from sctrnn_ros.control.guards.assembly import Thresholds
from sctrnn_ros.control.loop import Loop
from sctrnn_ros.control.network_source import NetworkSource
from sctrnn_ros.control.playback import open_playback
from sctrnn_ros.control.repertoire import Repertoire
from sctrnn_ros.control.source import Plan, SkillSource, Source
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.skills import Skills
from sctrnn_ros.nodes.drivers.choice import driver_module, robot_of
from sctrnn_ros.nodes.drivers.robot_description import urdf_of
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.resources import share_path
from sctrnn_ros.robot.description import Robot
from sctrnn_ros.robot.sensor import CAMERAS
from sctrnn_ros.sim.scene import read_scene


def configure(
    node: BaseNode, source: Source | None, *, on_stop: Callable[[str], None]
) -> tuple[Repertoire, Loop]:
    """Return the skills, and the loop around `source` or around what the parameters name."""
    robot = _robot(node)
    dry_run = node.parameter(
        "dry_run", False, "Command nothing, and only publish what would be commanded."
    )
    open_driver = driver_module(robot).open_driver
    repertoire = Repertoire(
        _skills(node, robot, source),
        robot,
        urdf_of(robot, node),
        open_source=_source_opener(node, dry_run=dry_run),
        admit=_admission(node, robot, dry_run=dry_run),
        thresholds=_thresholds(node, robot),
        open_driver=partial(open_driver, node, robot, on_stop=on_stop, dry_run=dry_run),
    )
    loop = _loop(node, repertoire, dry_run=dry_run)
    if links := ", ".join(loop.skill.guards.clearance.shapeless):
        node.get_logger().warning(f"Paths are not checked for {links}: no mesh could be read.")
    return repertoire, loop


def corrections_folder(node: BaseNode) -> str:
    """Return where corrections are kept, or nothing if none are to be made."""
    return node.parameter("correct", "", "A folder for corrections. A tap then hands the arm over.")


def _loop(node: BaseNode, repertoire: Repertoire, *, dry_run: bool) -> Loop:
    autostart = node.parameter(
        "autostart",
        True,
        "Start unasked, and resume when the sphere is back. Never on a physical robot, except in "
        "a dry run.",
    )
    autostart &= dry_run or not repertoire.robot.physical
    take_over = node.parameter(
        "take_over", False, "A start makes the arm limp, and a motion that is begun is finished."
    )
    chosen = node.parameter(
        "skill",
        "",
        "The skill to run, or several in order, as A,B. With take_over, those that may be.",
        on_change=lambda names: loop.choose(names),
    )
    loop = Loop(
        repertoire,
        chosen=chosen,
        autostart=autostart,
        dry_run=dry_run,
        take_over=take_over,
        corrects=bool(corrections_folder(node)),
    )
    loop.schedule.speed = node.parameter(
        "speed",
        1.0,
        "The share of the taught speed. The path stays the same.",
        bounds=(0.1, 1.0),
        on_change=partial(setattr, loop.schedule, "speed"),
    )
    return loop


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


def _skills(node: BaseNode, robot: Robot, source: Source | None) -> Skills | Source:
    model = node.parameter("model", "", "The model file. In a simulator, the shipped one if empty.")
    playback = node.parameter("playback", "", "A demonstration to play back instead of a model.")
    if model and playback:
        raise SctrnnError("both a model and a demonstration to play back were given. Give one.")
    if source or playback:
        return source or open_playback(playback, robot)
    skills = Skills.load(model or share_path("models", "nao_reach.safetensors"))
    if not model and (robot.physical or set(skills.choose(None).driven) - set(robot.driven)):
        raise SctrnnError(
            f"the robot {robot.name} has no default model. Give one that was taught on it "
            "('sctrnn record' with the same --robot, then 'sctrnn train')."
        )
    return skills


def _source_opener(node: BaseNode, *, dry_run: bool) -> Callable[[Model], SkillSource]:
    seed = node.parameter("seed", 0, "Seeds the network's noise.", bounds=(0, math.inf))
    noise = node.parameter(
        "noise", 1.0, "Scales the variation: 1 is as learned, and 0 is none.", bounds=(0.0, 3.0)
    )
    sequence = node.parameter(
        "sequence",
        -1,
        "The demonstration, from 0, whose start and initial state to use. -1 is their mean.",
        bounds=(-1, math.inf),
    )
    tries = node.parameter(
        "tries", 3, "How often a motion is tried before it has failed.", bounds=(1, 100)
    )
    return lambda model: NetworkSource(
        model,
        rng=np.random.default_rng(seed),
        noise=noise,
        sequence=None if sequence < 0 else sequence,
        tries=1 if dry_run else tries,
    )


def _admission(node: BaseNode, robot: Robot, *, dry_run: bool) -> Callable[[Plan], None]:
    camera = node.parameter("camera", "bottom", "The camera the tracker uses.", choices=CAMERAS)
    insist = node.parameter(
        "allow_other_setup", False, "Accept what was taught on another robot or camera."
    )

    def admit(plan: Plan) -> None:
        if not dry_run:
            check_verdict(plan, robot)
        if not (dry_run or insist):
            check_setup(plan, robot, camera=camera)
        if plan.failed_verdict:
            node.get_logger().warning(f"This model failed its verdict. {plan.failed_verdict}")

    return admit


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
