"""The driver for any arm behind ros2_control's joint_trajectory_controller."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from sctrnn_ros.nodes.drivers.ros2_control.driver import Ros2ControlDriver
from sctrnn_ros.nodes.drivers.ros2_control.guiding import open_guiding
from sctrnn_ros.nodes.runtime.base import BaseNode, to_seconds
from sctrnn_ros.robot.description import Robot
from sctrnn_ros.robot.driver import Driver

__all__ = ["hear_commands", "open_driver", "open_guiding"]

SOON = 0.25
"""A first point due this soon (s) is the present target. A servo replaces it before it is due."""
Hearer = Callable[[Sequence[str], Sequence[float], float], None]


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


def hear_commands(node: BaseNode, robot: Robot, callback: Hearer) -> None:
    """Call back with the names, positions and time of each target that the robot is sent."""
    own = [each.trajectory_topic for each in robot.grippers if each.trajectory_topic]
    for topic in (*robot.trajectory_topics, *own):
        _PendingPoints(node, topic, callback)

    def hear(joint: str, command: Float64MultiArray) -> None:
        if len(command.data) == 1:
            callback([joint], command.data, node.now())

    for gripper in robot.grippers:
        if gripper.command_topic:
            heard = partial(hear, gripper.joint)
            node.create_subscription(
                Float64MultiArray, gripper.command_topic, heard, qos_profile_sensor_data
            )


class _PendingPoints:
    """Passes on the present target at once, and each later point when it is due."""

    def __init__(self, node: BaseNode, topic: str, callback: Hearer) -> None:
        self._node, self._callback = node, callback
        self._pending: deque[tuple[Sequence[str], Sequence[float], float]] = deque()
        self._timer = node.every(0.02, self._pass_on)
        node.create_subscription(JointTrajectory, topic, self._hear, qos_profile_sensor_data)

    def _hear(self, message: JointTrajectory) -> None:
        self._pass_on()
        names, now = message.joint_names, self._node.now()
        if not message.points or any(len(x.positions) != len(names) for x in message.points):
            return
        stamp = to_seconds(message.header.stamp)
        begins = (
            stamp if abs(stamp - now) < 1.0 and stamp else now
        )  # The sender's clock may be off.
        points = [
            (names, x.positions, begins + to_seconds(x.time_from_start)) for x in message.points
        ]
        passed = sum(due <= now for _, _, due in points)
        _, present, due = points[max(passed - 1, 0)]
        if len(points) == 1 or due - now < SOON:
            self._callback(names, present, now)
            passed = max(passed, 1)
        self._pending = deque(points[passed:])
        self._timer.reset()
        self._pass_on()

    def _pass_on(self) -> None:
        while self._pending and self._pending[0][2] <= self._node.now():
            self._callback(*self._pending.popleft())
        if not self._pending:
            self._timer.cancel()
