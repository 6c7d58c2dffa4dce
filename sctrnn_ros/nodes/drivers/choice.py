"""The robot that a node is told of, and the module in this folder that talks to its driver.

Such a module has `open_driver`, which returns a `Driver`, and `hear_commands`, for the recorder.
If its robot helps with teaching, it also has `open_guiding`, which returns a `Guiding`.
"""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType

from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.robot.description import Robot, read_robot
from sctrnn_ros.robot.teaching.guiding import Guiding


def robot_of(node: BaseNode) -> Robot:
    """Return the description that the node's parameters give."""
    robot = read_robot(node.parameter("robot", "nao", "sim, webots, nao, or a robot file's path."))
    topic = node.parameter(
        "joint_states_topic", robot.joint_states_topic, "In place of the robot file's."
    )
    sensed = dict(robot.sensed)
    for name, sensor in robot.sensed.items():
        if sensor.gaze:
            sightings = node.parameter("sphere_topic", sensor.topic, "The tracker's sightings.")
            sensed[name] = sensor.model_copy(update={"topic": sightings})
    return robot.model_copy(update={"joint_states_topic": topic, "sensed": sensed})


def driver_module(robot: Robot) -> ModuleType:
    """Import the robot's driver, and with it the messages that only this robot needs."""
    return import_module(f"{__package__}.{robot.driver}")


def guiding_of(node: BaseNode, robot: Robot, *, on_tap: Callable[[], None]) -> Guiding:
    """Return the robot's help with teaching."""
    module = driver_module(robot)
    if hasattr(module, "open_guiding"):
        return module.open_guiding(node, robot, on_tap=on_tap)
    return Guiding()
