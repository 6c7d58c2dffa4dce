"""Grippers that have a controller of their own, on a topic or behind an action."""

import math
from typing import Any

from rclpy.action import ActionClient, get_action_names_and_types
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.drivers.ros2_control.graph import listeners, topics_like
from sctrnn_ros.nodes.drivers.ros2_control.trajectories import trajectory
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.robot.description import Gripper
from sctrnn_ros.robot.urdf import Joint

FINE, COARSE = 0.002, 0.03  # Shares of the joint's range that are worth a message, and a goal.
DUE = 0.1  # Seconds that a trajectory controller gets for each step.


class TopicGripper:
    """Is sent the smooth path, while that changes. A repeated trajectory would loosen its grip."""

    def __init__(self, node: BaseNode, gripper: Gripper, joint: Joint) -> None:
        self._node, self._joint, self._least = node, gripper.joint, FINE * (joint.high - joint.low)
        self._topic = str(gripper.command_topic or gripper.trajectory_topic)
        self._kind: type = Float64MultiArray if gripper.command_topic else JointTrajectory
        self._publisher = node.create_publisher(self._kind, self._topic, 1)
        self._sent = math.nan

    def expect(self, target: float) -> None:
        """Do nothing: `follow` will come to the target."""

    def follow(self, position: float) -> None:
        """Go to where the smooth path is now."""
        if not abs(position - self._sent) < self._least:
            self._sent = position
            if self._kind is JointTrajectory:
                self._publisher.publish(trajectory([self._joint], [DUE], [[position]]))
            else:
                self._publisher.publish(Float64MultiArray(data=[float(position)]))

    def hold(self) -> None:
        """Leave it at the last position that it was sent."""
        self._sent = math.nan

    def problem(self) -> str:
        """Return why it cannot be commanded, or nothing."""
        if listeners(self._node, self._topic):
            return ""
        others = topics_like(self._node, self._topic, self._kind)
        return f"no controller listens on {self._topic}. Start it, or correct the gripper{others}."


class ActionGripper:
    """Gets one goal each time that its target settles, as many drivers cannot change a goal."""

    def __init__(self, node: BaseNode, gripper: Gripper, joint: Joint) -> None:
        try:
            from control_msgs import action
        except ImportError:
            raise SctrnnError(
                "a gripper's action needs control_msgs. Install it: "
                "sudo apt install ros-$ROS_DISTRO-control-msgs"
            ) from None
        self._node, self._gripper, self._actions = node, gripper, action
        self._least = COARSE * (joint.high - joint.low)
        self._client: Any = None
        self._goal: Any = None
        self._sent = self._target = self._before = math.nan

    def expect(self, target: float) -> None:
        """Note the newest target."""
        self._before, self._target = self._target, target

    def follow(self, position: float) -> None:
        """Send the target if it has settled somewhere new, and the smooth path is on its way."""
        settled = min(abs(self._target - self._before), abs(self._target - position)) < self._least
        waiting = (
            abs(position - self._sent) < self._least or abs(self._target - self._sent) < self._least
        )
        if settled and not waiting:
            self._sent = target = float(self._target)
            goal, effort = self._kind.Goal(), self._gripper.max_effort
            if hasattr(goal.command, "name"):
                goal.command.name, goal.command.position = [self._gripper.joint], [target]
                goal.command.effort = [effort] if effort else []
            else:
                goal.command.position, goal.command.max_effort = target, effort
            self._goal = self._client.send_goal_async(goal)

    def hold(self) -> None:
        """Cancel a goal that is under way. One that has ended keeps its grip."""
        if self._goal:
            self._goal.add_done_callback(lambda sent: sent.result().cancel_goal_async())
        self._goal, self._sent = None, math.nan

    def problem(self) -> str:
        """Return why it cannot be commanded, or nothing. Its server says which action it has."""
        name = str(self._gripper.action)
        if not self._client and (kinds := dict(get_action_names_and_types(self._node)).get(name)):
            if not kinds[0].endswith("GripperCommand"):
                return f"{name} is a {kinds[0]}. Give the gripper's GripperCommand action."
            self._kind = getattr(self._actions, kinds[0].rpartition("/")[2])
            self._client = ActionClient(self._node, self._kind, name)
        if self._client and self._client.server_is_ready():
            return ""
        return f"nothing serves {name}. Start the gripper's controller, or see 'ros2 action list'."


GripperClient = TopicGripper | ActionGripper


def open_gripper(node: BaseNode, gripper: Gripper, joint: Joint) -> GripperClient:
    """Return the client for a gripper's controller."""
    return (ActionGripper if gripper.action else TopicGripper)(node, gripper, joint)
