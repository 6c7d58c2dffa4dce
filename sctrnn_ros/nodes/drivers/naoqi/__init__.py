"""A NAO behind naoqi_driver2, or behind the bridge that stands in for it."""

from collections.abc import Callable, Sequence

from naoqi_bridge_msgs.msg import JointAnglesWithSpeed

from sctrnn_ros.nodes.drivers.naoqi.driver import NaoqiDriver as open_driver  # noqa: N813
from sctrnn_ros.nodes.drivers.naoqi.guiding import NaoqiGuiding as open_guiding  # noqa: N813
from sctrnn_ros.nodes.runtime.base import BaseNode, to_seconds
from sctrnn_ros.robot.description import Robot

__all__ = ["hear_commands", "open_driver", "open_guiding"]


def hear_commands(
    node: BaseNode, robot: Robot, callback: Callable[[Sequence[str], Sequence[float], float], None]
) -> None:
    """Call back with the names, the angles and the stamp of each absolute command."""

    def hear(command: JointAnglesWithSpeed) -> None:
        if not command.relative:
            callback(command.joint_names, command.joint_angles, to_seconds(command.header.stamp))

    topic = node.parameter("command_topic", "/joint_angles", "A NAO's commands, to record.")
    node.create_subscription(JointAnglesWithSpeed, topic, hear, 1000)
