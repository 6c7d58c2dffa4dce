"""Why a trajectory controller would not obey. It never says so, so it has to be found out."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from action_msgs.msg import GoalStatus, GoalStatusArray
from rcl_interfaces.srv import GetParameters
from rclpy.qos import qos_profile_action_status_default, qos_profile_sensor_data
from trajectory_msgs.msg import JointTrajectory

from sctrnn_ros.nodes.drivers.ros2_control.graph import listeners, topics_like
from sctrnn_ros.nodes.drivers.ros2_control.grippers import GripperClient
from sctrnn_ros.nodes.drivers.ros2_control.inquiry import Inquiry
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.robot.description import Robot
from sctrnn_ros.robot.faults import Cause, Fault

try:
    from controller_manager_msgs.srv import ListControllers
except ImportError:  # ros2_control itself may be installed only on the robot's computer.
    ListControllers = None

RIVAL_MEMORY = 2.0  # Seconds of quiet after which another commander counts as gone.
SET_OFF, STIRRED = 0.02, 0.003  # Radians by which the commands, and the arm, have left the start.
DEAF_AFTER = 0.7  # Seconds from the one until the other must have happened.


class ControllerHealth:
    """Watches the controller behind the robot's trajectory topic, which should have `joints`."""

    def __init__(self, node: BaseNode, robot: Robot, joints: Sequence[str], *, sender: str) -> None:
        self._node, self._robot, self._joints, self._sender = node, robot, joints, sender
        self.grippers: list[GripperClient] = []
        self._topic = str(robot.trajectory_topic)
        self._name = self._topic.rpartition("/")[0]
        self._inquiries: dict[str, Inquiry] = {}
        self._rival_at, self._has_goal = -math.inf, False
        self.forget_motion()
        node.create_subscription(JointTrajectory, self._topic, self._hear, qos_profile_sensor_data)
        goals = f"{self._name}/follow_joint_trajectory/_action/status"
        node.create_subscription(
            GoalStatusArray, goals, self._on_goals, qos_profile_action_status_default
        )

    def ask(self) -> None:
        """Ask anew for the controller's joints and, where its manager can tell, for its state."""
        self.forget_motion()
        for inquiry in self._inquiries.values():
            inquiry.repeat()

    def has_answered(self) -> bool:
        """Return whether all that will come of `ask` has come, and nothing is wrong."""
        return not any(self.faults()) and all(each.is_over for each in self._inquiries.values())

    def forget_motion(self) -> None:
        """Begin again to wait for the arm's first move."""
        self._first: tuple[np.ndarray, np.ndarray] | None = None
        self._set_off_at, self._stirred, self._deaf = math.inf, False, False

    def compare(self, now: float, commanded: np.ndarray, measured: np.ndarray) -> None:
        """Note whether the arm has moved at all, which alone shows an inactive controller."""
        self._first = self._first or (commanded, measured)
        if np.abs(commanded - self._first[0]).max() > SET_OFF:
            self._set_off_at = min(self._set_off_at, now)
        self._stirred |= bool(np.abs(measured - self._first[1]).max() > STIRRED)
        self._deaf = not self._stirred and now - self._set_off_at > DEAF_AFTER

    def faults(self, *, unread: Sequence[str] = ()) -> Iterator[Fault]:
        """Yield what is wrong, given the joints that no joint state has had."""
        if self._has_goal or 0 <= self._node.now() - self._rival_at < RIVAL_MEMORY:
            yield Fault(Cause.RIVAL, "another node is commanding the arm. Stop one of the two.")
        for problem in filter(None, (self._problem(unread), *(g.problem() for g in self.grippers))):
            yield Fault(Cause.NOT_READY, problem)

    def _problem(self, unread: Sequence[str]) -> str:
        nodes = listeners(self._node, self._topic)
        if not nodes:
            return (
                f"no controller listens on {self._topic}. Start it, or correct trajectory_topic"
                f"{topics_like(self._node, self._topic, JointTrajectory)}."
            )
        name = self._name if self._name in nodes else nodes[0]
        theirs = self._controllers_joints(name)
        if theirs and set(theirs) != set(self._joints):
            return (
                f"{name} would reject every command, as its joints are [{', '.join(theirs)}] and "
                f"the robot file's are [{', '.join(self._joints)}]. Correct the robot file."
            )
        if unread:
            topic = self._robot.joint_states_topic
            return f"{topic} lacks {', '.join(unread)}. Correct joints in the robot file."
        space, _, controller = name.rpartition("/")
        cure = f"ros2 control switch_controllers --activate {controller}"
        if (state := self._states(f"{space}/controller_manager").get(controller)) not in (
            None,
            "active",
        ):
            return f"{name} is {state}. Activate it: {cure}"
        if self._deaf:
            return f"the arm did not set off. Unless it is blocked, {name} is inactive: {cure}"
        return ""

    def _controllers_joints(self, name: str) -> list[str]:
        reply = self._reply(f"{name}/get_parameters", GetParameters, names=["joints"])
        return list(reply.values[0].string_array_value) if reply and reply.values else []

    def _states(self, manager: str) -> dict[str, str]:
        reply = ListControllers and self._reply(f"{manager}/list_controllers", ListControllers)
        return {each.name: each.state for each in reply.controller} if reply else {}

    def _reply(self, service: str, kind: Any, **request: Any) -> Any:
        if service not in self._inquiries:
            self._inquiries[service] = Inquiry(self._node, kind, service, kind.Request(**request))
        return self._inquiries[service].reply()

    def _hear(self, message: JointTrajectory) -> None:
        if message.header.frame_id != self._sender:
            self._rival_at = self._node.now()

    def _on_goals(self, goals: GoalStatusArray) -> None:
        self._has_goal = any(g.status == GoalStatus.STATUS_EXECUTING for g in goals.status_list)
