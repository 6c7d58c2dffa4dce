"""The driver for any arm behind ros2_control's joint_trajectory_controller."""

from collections.abc import Callable, Sequence

from rclpy.qos import qos_profile_sensor_data
from trajectory_msgs.msg import JointTrajectory

from sctrnn_ros.nodes.drivers.ros2_control.driver import Ros2ControlDriver
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.robot.description import Robot
from sctrnn_ros.robot.driver import Driver


def open_driver(
    node: BaseNode,
    robot: Robot,
    joints: tuple[str, ...],
    *,
    on_stop: Callable[[str], None],
    dry_run: bool,
) -> Driver:
    """Return the driver for some of the robot's joints. ros2_control tells of no stop button."""
    return Ros2ControlDriver(node, robot, joints, dry_run=dry_run)


def hear_commands(
    node: BaseNode, robot: Robot, callback: Callable[[Sequence[str], Sequence[float], float], None]
) -> None:
    """Call back with each single target that the arm is sent, as by a teleoperator."""

    def hear(message: JointTrajectory) -> None:
        if len(message.points) == 1:
            callback(message.joint_names, message.points[0].positions, node.now())

    node.create_subscription(
        JointTrajectory, str(robot.trajectory_topic), hear, qos_profile_sensor_data
    )
