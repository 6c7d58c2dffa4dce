"""One trajectory controller. It answers no command, so how it fares has to be found out."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
from action_msgs.msg import GoalStatus, GoalStatusArray
from numpy.typing import ArrayLike
from rcl_interfaces.srv import GetParameters
from rclpy.qos import (
    QoSProfile,
    ReliabilityPolicy,
    qos_profile_action_status_default,
    qos_profile_sensor_data,
)
from trajectory_msgs.msg import JointTrajectory

from sctrnn_ros.control.guards.freshness import Freshness
from sctrnn_ros.nodes.drivers.ros2_control.graph import Audience, Inquiry, interface
from sctrnn_ros.nodes.drivers.ros2_control.trajectories import trajectory
from sctrnn_ros.nodes.runtime.base import BaseNode, to_seconds

RIVAL_MEMORY = 2.0  # Seconds of quiet after which another commander counts as gone.
SET_OFF, STIRRED = 0.02, 0.003  # Radians by which the commands, and the arm, have left the start.
DEAF_AFTER = 0.7  # Seconds from the one until the other must have happened.
BACKLOG = 0.25  # Seconds in which old states are worked off. If more come, a clock was set.


class State(NamedTuple):
    """A controller's set point and its own measurement, and their age in seconds."""

    reference: np.ndarray
    feedback: np.ndarray
    age: float


class Controller:
    """Commands and watches the controller behind a topic, which should have `joints`.

    Attributes:
        rival_at: When another node last commanded it.
        stated_at: When its last state was made. It publishes one only while it is active.
        on_state: Is called each time that it does.
    """

    def __init__(self, node: BaseNode, topic: str, joints: Sequence[str], *, dry_run: bool) -> None:
        self._node, self._joints, self._sender = node, joints, f"controller_{uuid4().hex[:8]}"
        self._owner = topic.rpartition("/")[0]
        self._audience = Audience(node, topic, JointTrajectory)
        self._inquiries: dict[str, Inquiry] = {}
        self._state: Any = None
        self.rival_at = self.stated_at = -math.inf
        self._freshness, self._late_since = Freshness(), math.inf
        self.on_state: Callable[[], None] = lambda: None
        self._has_goal = False
        self.forget_motion()
        if not dry_run:
            self._publisher = node.create_publisher(JointTrajectory, topic, 1)
        listen = node.create_subscription
        listen(JointTrajectory, topic, self._on_trajectory, qos_profile_sensor_data)
        goals = f"{self._owner}/follow_joint_trajectory/_action/status"
        listen(GoalStatusArray, goals, self._on_goals, qos_profile_action_status_default)
        if kind := interface("control_msgs.msg", "JointTrajectoryControllerState"):
            newest = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
            listen(kind, f"{self._owner}/controller_state", self._on_state, newest)

    @property
    def name(self) -> str:
        """The full name of the node that listens, or nothing if none does."""
        names = self._audience.names()
        return self._owner if self._owner in names else next(iter(names), "")

    @property
    def has_rival(self) -> bool:
        """Whether another node is commanding it."""
        return self._has_goal or 0 <= self._node.now() - self.rival_at < RIVAL_MEMORY

    @property
    def has_answered(self) -> bool:
        """Whether all that will come of `ask_again` has come."""
        return all(each.is_over for each in self._inquiries.values())

    def send(self, seconds: ArrayLike, poses: np.ndarray, *, stamp: float = 0.0) -> None:
        """Replace its trajectory by poses, shape (points, joints), due at these times."""
        message = trajectory(self._joints, seconds, poses, sender=self._sender, stamp=stamp)
        self._publisher.publish(message)

    def state(self, *, max_age: float) -> State | None:
        """Return its state, if that is fresh and whole."""
        message, age = self._state, self._node.now() - self.stated_at
        if not 0 <= age <= max_age or set(message.joint_names) != set(self._joints):
            return None
        order = [message.joint_names.index(name) for name in self._joints]
        points = [message.reference.positions, message.feedback.positions]
        if any(len(each) != len(order) for each in points) or not np.isfinite(points).all():
            return None
        reference, feedback = np.array(points)[:, order]
        return State(reference, feedback, age)

    def ask_again(self) -> None:
        """Ask anew for its joints."""
        for inquiry in self._inquiries.values():
            inquiry.repeat()

    def forget_motion(self) -> None:
        """Begin again to wait for the arm's first move."""
        self._first: tuple[np.ndarray, np.ndarray] | None = None
        self._set_off_at, self._stirred, self.is_deaf = math.inf, False, False

    def compare(self, now: float, commanded: np.ndarray, measured: np.ndarray) -> None:
        """Note whether the arm has moved at all, which shows an inactive controller anywhere."""
        self._first = self._first or (commanded, measured)
        if np.abs(commanded - self._first[0]).max() > SET_OFF:
            self._set_off_at = min(self._set_off_at, now)
        self._stirred |= bool(np.abs(measured - self._first[1]).max() > STIRRED)
        self.is_deaf = not self._stirred and now - self._set_off_at > DEAF_AFTER

    def mismatch(self) -> str:
        """Return how the robot file is wrong about it, or nothing."""
        if not (name := self.name):
            return self._audience.problem("trajectory_topic")
        if name not in self._inquiries:
            service = f"{name}/get_parameters"
            self._inquiries[name] = Inquiry(self._node, GetParameters, service, names=["joints"])
        reply = self._inquiries[name].reply()
        theirs = reply.values[0].string_array_value if reply and reply.values else []
        if theirs and set(theirs) != set(self._joints):
            return (
                f"{name} would reject every command, as its joints are [{', '.join(theirs)}] and "
                f"the robot file's are [{', '.join(self._joints)}]. Correct the robot file."
            )
        return ""

    def _on_trajectory(self, message: JointTrajectory) -> None:
        if message.header.frame_id != self._sender:
            self.rival_at = self._node.now()

    def _on_goals(self, goals: GoalStatusArray) -> None:
        self._has_goal = any(g.status == GoalStatus.STATUS_EXECUTING for g in goals.status_list)
        if self._has_goal:
            self.rival_at = self._node.now()

    def _on_state(self, message: Any) -> None:
        now = self._node.now()
        if now - self._late_since > BACKLOG:
            self._freshness = Freshness()
        self._state = message
        self.stated_at = self._freshness.date(now, to_seconds(message.header.stamp))
        is_late = now - self.stated_at > BACKLOG
        self._late_since = min(self._late_since, now) if is_late else math.inf
        self.on_state()
