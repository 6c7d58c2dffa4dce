"""Grippers that have a controller of their own, on a topic or behind an action.

Nothing is sent to one in a hold, and no goal is ever cancelled: either would end the squeeze.
"""

import math
from typing import Any

import numpy as np
from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient, get_action_names_and_types
from rclpy.task import Future
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.drivers.ros2_control.graph import Audience, interface
from sctrnn_ros.nodes.drivers.ros2_control.trajectories import trajectory
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.robot.description import Gripper
from sctrnn_ros.robot.driver import Command
from sctrnn_ros.robot.smoothing import SmoothPath
from sctrnn_ros.robot.urdf import Joint

FINE, COARSE = 0.002, 0.03  # Shares of the joint's range that are worth a message, and a goal.


class GripperClient:
    """Smooths a gripper's commands as the arm's are. Times are on the arm's path's clock.

    Attributes:
        set_point: What it was last sent, squeeze included, or NaN.
    """

    def __init__(self, node: BaseNode, gripper: Gripper, joint: Joint) -> None:
        self._node, self._gripper, self._range = node, gripper, joint.high - joint.low
        self._path: SmoothPath | None = None
        self.set_point = self._measured = self._rested_at = math.nan

    def engage(self) -> None:
        """Begin a new path. The set point no longer counts if something else moved the fingers."""
        self._path = None
        if abs(self._measured - self._rested_at) > COARSE * self._range:
            self.set_point = math.nan

    def extend(self, time: float, command: Command) -> None:
        """Add a command for this one joint, whose arrays have the shape ()."""
        self._path = self._path or SmoothPath(time, command.origin)
        self._path.extend(time, command.target, command.duration)
        self._command = command

    def follow(self, time: float, measured: float) -> None:
        """Send what is due."""
        self._measured = measured
        if self._path and time < self._path.end + 1.0:
            self._go(float(self._path.at(time)), measured, time)

    def stop(self) -> None:
        """Stay at the set point."""
        self._path = None

    def rest(self) -> None:
        """Note where the fingers are left, and forget what went wrong."""
        self._rested_at = self._measured

    def problem(self, measured: float | None) -> str:
        """Return why it cannot be commanded or did not obey, or nothing."""
        raise NotImplementedError

    def _go(self, position: float, measured: float, time: float) -> None:
        raise NotImplementedError


class TopicGripper(GripperClient):
    """Is sent the smooth path, while that changes."""

    def __init__(self, node: BaseNode, gripper: Gripper, joint: Joint) -> None:
        super().__init__(node, gripper, joint)
        topic = str(gripper.command_topic or gripper.trajectory_topic)
        kind: type = Float64MultiArray if gripper.command_topic else JointTrajectory
        self._publisher: Any = node.create_publisher(kind, topic, 1)
        self._audience, self._time = Audience(node, topic, kind), -math.inf

    def problem(self, measured: float | None) -> str:
        """See `GripperClient`."""
        return self._audience.problem("the gripper")

    def _go(self, position: float, measured: float, time: float) -> None:
        before, reach = self.set_point, self._command.max_speed * min(time - self._time, 0.1)
        self._time = time
        if abs(position - before) > reach:
            position = before + math.copysign(reach, position - before)
        if abs(position - before) < FINE * self._range:
            return
        self.set_point = position
        if self._gripper.command_topic:
            self._publisher.publish(Float64MultiArray(data=[position]))
        elif abs(before - measured) > FINE * self._range:  # Or it would begin at `measured`.
            self._publisher.publish(
                trajectory([self._gripper.joint], [0, 0.05], [[before], [position]])
            )
        else:
            self._publisher.publish(trajectory([self._gripper.joint], [0.05], [[position]]))


class ActionGripper(GripperClient):
    """Gets one goal each time that its target settles, as many drivers cannot change a goal."""

    def __init__(self, node: BaseNode, gripper: Gripper, joint: Joint) -> None:
        super().__init__(node, gripper, joint)
        if not interface("control_msgs.action", "GripperCommand"):
            raise SctrnnError(
                "a gripper's action needs control_msgs. Install it: "
                "sudo apt install ros-$ROS_DISTRO-control-msgs"
            )
        self._limits = joint.low, joint.high
        self._usual_effort = 0.2 * joint.effort  # To Humble and to a Franka, 0 means no force.
        self._client: Any = None
        self._goal: Future | None = None
        self._result: Future | None = None
        self._began_at = math.nan

    def rest(self) -> None:
        """See `GripperClient`. A goal that failed is sent again after the next start."""
        super().rest()
        if self._has_failed():
            self.set_point = math.nan
        self._goal = self._result = None

    def problem(self, measured: float | None) -> str:
        """See `GripperClient`. The server says which of the two actions it has."""
        name = str(self._gripper.action)
        if not self._client and (kinds := dict(get_action_names_and_types(self._node)).get(name)):
            self._kind = interface("control_msgs.action", kinds[0].rpartition("/")[2])
            if not (self._kind and kinds[0].endswith("GripperCommand")):
                return f"{name} is a {kinds[0]}. Give the gripper's GripperCommand action."
            self._client = ActionClient(self._node, self._kind, name)
            self._is_parallel = hasattr(self._kind.Goal().command, "name")
        if not (self._client and self._client.server_is_ready()):
            return (
                f"nothing serves {name}. Start the gripper's controller, or see 'ros2 action list'."
            )
        if not (self._is_parallel or self._gripper.max_effort or self._usual_effort):
            return f"{name} would grip with no force. Give max_effort under gripper."
        if measured is not None and self._has_failed() and self._is_short(measured):
            return (
                f"{name} gave up its goal of {self.set_point:.3g} at {measured:.3g}. Home the "
                "gripper, or teach the grasp again if the object's size has changed."
            )
        return ""

    def _go(self, position: float, measured: float, time: float) -> None:
        least, target = COARSE * self._range, float(self._command.target)
        if math.isnan(self.set_point):  # On a Franka, a goal just short of here would shut it.
            guess, (low, high) = measured + self._gripper.squeeze, self._limits
            self.set_point = guess if low + least <= guess <= high - least else measured
        has_settled = min(abs(target - float(self._command.origin)), abs(target - position)) < least
        is_new = min(abs(target - self.set_point), abs(position - self.set_point)) >= least
        if has_settled and is_new and self._client and not self._only_eases(target, measured):
            self._send(target, measured)

    def _only_eases(self, target: float, measured: float) -> bool:
        """Return whether a target would lessen the squeeze without opening the fingers."""
        pressing = np.sign(self.set_point - measured)
        if pressing * self._gripper.squeeze < 0 or pressing * (target - self.set_point) >= 0:
            return False
        return pressing * (measured - target + self._gripper.squeeze) < COARSE * self._range

    def _send(self, target: float, measured: float) -> None:
        goal, effort = self._kind.Goal(), self._gripper.max_effort
        if self._is_parallel:
            goal.command.name, goal.command.position = [self._gripper.joint], [target]
            goal.command.effort = [effort] if effort else []
        else:
            goal.command.position, goal.command.max_effort = target, effort or self._usual_effort
        self.set_point, self._began_at = target, measured
        self._goal, self._result = self._client.send_goal_async(goal), None

    def _has_failed(self) -> bool:
        """Return whether the last goal was refused, or ended by anything but a stall or arrival."""
        if not (self._goal and (handle := self._goal.result())):
            return False
        if not handle.accepted:
            return True
        self._result = self._result or handle.get_result_async()
        ended: Any = self._result.result()
        return (
            bool(ended) and ended.status != GoalStatus.STATUS_SUCCEEDED and not ended.result.stalled
        )

    def _is_short(self, measured: float) -> bool:
        """Fingers that went to their goal or past it found nothing, which the skill can see."""
        left = (self.set_point - measured) * np.sign(self.set_point - self._began_at)
        return bool(left > COARSE * self._range)


def open_gripper(node: BaseNode, gripper: Gripper, joint: Joint) -> GripperClient:
    """Return the client for a gripper's controller."""
    return (ActionGripper if gripper.action else TopicGripper)(node, gripper, joint)
