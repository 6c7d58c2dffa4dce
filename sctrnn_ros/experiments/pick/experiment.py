"""Teaching and picking through the nodes, in lockstep."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from rclpy.logging import LoggingSeverity, set_logger_level
from rclpy.parameter import Parameter
from tqdm import tqdm

from sctrnn_ros.control.loop import State
from sctrnn_ros.experiments.pick.attempt import Attempt
from sctrnn_ros.launching.hosting import host_nodes
from sctrnn_ros.launching.plans import Generate, Record
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.sim.desk_arm import ROBOT
from sctrnn_ros.sim.pick_teacher import FARTHEST, NEAREST, TAUGHT

JOINT_RATE = 20.0  # Simulator steps a second.
UNTAUGHT = 0.01  # Metres that an untaught place keeps from every taught one.
PATIENCE = 60.0  # Seconds in which a pick must have ended.


def teach(folder: Path, *, seed: int) -> None:
    """Record the scripted teacher's pick from each taught place."""
    launch = Record(robot=ROBOT.name, out=str(folder), seed=seed, demonstrations=1)
    set_logger_level("arm_teacher", LoggingSeverity.WARN)
    with Host(lockstep=True) as host:
        nodes = host_nodes(host, launch, arm_bridge={"seed": seed, "joint_rate": JOINT_RATE})
        for count in tqdm(range(len(TAUGHT)), unit="bag", leave=False, disable=None):
            while len(nodes["arm_teacher"].taught) <= count:
                host.spin_once()


def untaught_places(count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Return an x and a y for each place, drawn evenly from the taught rectangle."""
    places: list[np.ndarray] = []
    while len(places) < count:
        place = rng.uniform(NEAREST, FARTHEST)
        if np.linalg.norm(TAUGHT - place, axis=1).min() > UNTAUGHT:
            places.append(place)
    return places


def perform(model: Path, *, picks: int, seed: int) -> Iterator[Attempt]:
    """Set the cube down at one untaught place after another, and start the controller for each."""
    launch = Generate(robot=ROBOT.name, model=str(model), seed=seed)
    set_logger_level("controller", LoggingSeverity.WARN)
    with Host(lockstep=True) as host:
        arm = {"seed": seed, "joint_rate": JOINT_RATE}
        nodes = host_nodes(host, launch, arm_bridge=arm, controller={"autostart": False})
        bridge, controller = nodes["arm_bridge"], nodes["controller"]
        loop, places = controller.loop, untaught_places(picks, np.random.default_rng(seed))
        for place in tqdm(places, unit="pick", leave=False, disable=None):
            bridge.move_cube(place)
            host.run_for(0.5)
            controller.set_parameters([Parameter("skill", value="")])  # Or a held pick resumes.
            controller.start()
            cube: list[np.ndarray] = []
            states: list[np.ndarray] = []
            while len(states) < PATIENCE * JOINT_RATE and (loop.is_engaged or not states):
                cube.append(bridge.body.cube())
                states.append(bridge.body.data.qpos.copy())
                host.spin_once()
            controller.stop("it did not end in time.")
            fault = "" if loop.state is State.FINISHED else loop.fault.message
            yield Attempt(cube=np.array(cube), states=np.array(states), fault=fault)
