"""A stand-in for an arm under ros2_control, with a manager, a gripper and an object to hold.

It runs on simulated time and needs no ros2_control, so the tests and the drills use it.
"""

import math
from typing import Any

import numpy as np
from control_msgs.action import GripperCommand
from control_msgs.msg import JointTrajectoryControllerState
from controller_manager_msgs import srv
from controller_manager_msgs.msg import ControllerState
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.qos import qos_profile_sensor_data
from rclpy.task import Future
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Float64MultiArray, Header
from trajectory_msgs.msg import JointTrajectory

from sctrnn_ros.nodes.runtime.base import BaseNode, to_seconds, to_stamp
from sctrnn_ros.robot.description import Robot
from sctrnn_ros.sim.trajectory_controller import TrajectoryController

CYCLE = 0.01  # Seconds, as of a controller manager at 100 Hz.
SLIPS_AFTER = 0.08  # Seconds with under half of the robot file's squeeze.


class StandIn:
    """The arm is exactly at its set point, unless it is paused, guided or blocked.

    Arrays are by `robot.driven`, whose last joint is a gripper that closes toward less.

    Attributes:
        pose: The truth. Change it to move a paused or guided arm by hand.
        pace: The pendant's share of speed, or None for an arm that has no pendant.
        blocked: Whether the arm is kept where it is.
        sag: How far below its set point the arm hangs. With any, it is powered in a pause too.
        width: That of an object between the fingers, or None.
        is_gripped: Whether the object is squeezed.
        drops: How often it has ceased to be.
        top_speed: The greatest speed of a joint of the arm so far, a hand's doing aside.
        controllers: The state of each, by name.
        switches: The time and the activated controller of each switch.
        goals: Each goal of the gripper's action.
        aborts: Whether the gripper aborts its goals, as a Franka's does before it is homed.
        tells_state: Whether the trajectory controller publishes its state.
    """

    def __init__(self, node: BaseNode, robot: Robot, pose: np.ndarray) -> None:
        self._node, self._robot, self.pose = node, robot, np.array(pose, float)
        self._gripper, urdf = robot.grippers[0], robot.stored_urdf()
        assert urdf
        self._joints = robot.driven[: -1 if self._gripper.has_controller else None]
        wraps = np.array([urdf.joints[name].kind == "continuous" for name in self._joints])
        self._arm = TrajectoryController(self._joints, self.pose[: len(wraps)], wraps=wraps)
        self._fingers = TrajectoryController(robot.driven[-1:], self.pose[-1:], wraps=np.zeros(1))
        self.pace: float | None = None
        self.width: float | None = None
        self.blocked = self.is_gripped = self.aborts = False
        self.sag = self.top_speed = self._loose_for = self._lost_time = 0.0
        self.drops, self.tells_state = 0, True
        self._owner = robot.trajectory_topics[-1].rpartition("/")[0]
        self._name = self._owner.rpartition("/")[2]
        self.controllers = {self._name: "active"}
        self.switches: list[tuple[float, str]] = []
        self.goals: list[Any] = []
        self._goal: tuple[Any, Future] | None = None
        self._connect()

    @property
    def set_point(self) -> np.ndarray:
        """What the controllers command."""
        return np.r_[self._arm.command, self._fingers.command][: len(self.pose)]

    def step(self, seconds: float) -> None:
        """Run the controllers for some time, and publish."""
        for _ in range(round(seconds / CYCLE)):
            self._cycle()
        if self._goal:
            self._end_goal(*self._goal)
        header = Header(stamp=to_stamp(self._node.now()))
        apart = bool(self._gripper.joint_states_topic)
        parts = (slice(-1), slice(-1, None)) if apart else (slice(None),)
        for publisher, part in zip(self._states, parts, strict=True):
            name, position = self._robot.driven[part], self.pose[part].tolist()
            publisher.publish(JointState(header=header, name=name, position=position))
        if self.pace is not None:
            self._scaling.publish(Float64(data=100.0 * self.pace))
        if self.tells_state and self._arm.active:
            state = JointTrajectoryControllerState(header=header, joint_names=self._joints)
            state.reference.positions = self._arm.command.tolist()
            state.feedback.positions = self.pose[: len(self._joints)].tolist()
            self._state.publish(state)

    def drop_trajectory(self) -> None:
        """Have the controller hold the arm where it is, as after a robot's own reflex."""
        self._arm.rest(np.r_[self.pose[:-1], self.set_point[-1]][: len(self._joints)])

    def _cycle(self) -> None:
        pace = 1.0 if self.pace is None else self.pace
        self._lost_time += (1 - pace) * CYCLE
        self._arm.active = self.controllers[self._name] == "active"
        self._arm.step(pace * CYCLE)
        self._fingers.step(CYCLE)
        *arm, fingers = self.set_point
        if self._arm.active and (pace or self.sag) and not self.blocked:
            moved = np.array(arm) - self.sag
            self.top_speed = max(self.top_speed, np.abs(moved - self.pose[:-1]).max() / CYCLE)
            self.pose[:-1] = moved
        self.pose[-1] = fingers if self.width is None else max(fingers, self.width)
        is_squeezed = self.pose[-1] - fingers >= -self._gripper.squeeze / 2
        self._loose_for = 0.0 if is_squeezed else self._loose_for + CYCLE
        was_gripped = self.is_gripped
        self.is_gripped = is_squeezed or (was_gripped and self._loose_for < SLIPS_AFTER)
        self.drops += was_gripped and not self.is_gripped

    def _connect(self) -> None:
        node, robot, gripper = self._node, self._robot, self._gripper
        self._states = [node.create_publisher(JointState, x, 10) for x in robot.state_topics]
        self._scaling = node.create_publisher(Float64, robot.speed_scaling_topic, 1)
        state = f"{self._owner}/controller_state"
        self._state = node.create_publisher(JointTrajectoryControllerState, state, 1)

        def listen(kind: type, topic: str | None, callback: Any) -> None:
            if topic:
                node.create_subscription(kind, topic, callback, qos_profile_sensor_data)

        listen(JointTrajectory, robot.trajectory_topics[-1], lambda x: self._accept(self._arm, x))
        listen(JointTrajectory, gripper.trajectory_topic, lambda x: self._accept(self._fingers, x))
        listen(Float64MultiArray, gripper.command_topic, lambda x: self._grip(x.data[0]))
        if gripper.action:
            ActionServer(
                node,
                GripperCommand,
                gripper.action,
                self._execute,
                cancel_callback=lambda _: CancelResponse.ACCEPT,
                callback_group=ReentrantCallbackGroup(),
            )
        manager = f"{self._owner.rpartition('/')[0]}/controller_manager"
        node.create_service(srv.ListControllers, f"{manager}/list_controllers", self._list)
        node.create_service(srv.SwitchController, f"{manager}/switch_controller", self._switch)

    def _accept(self, controller: TrajectoryController, message: JointTrajectory) -> None:
        """Read a stamp as an older UR driver does, on a clock that loses all slowed time."""
        stamp = to_seconds(message.header.stamp)
        start = stamp - (self._node.now() - self._lost_time) if stamp else 0.0
        times = [start + to_seconds(point.time_from_start) for point in message.points]
        measured = self.pose[: len(self._joints)] if controller is self._arm else self.pose[-1:]
        poses = [point.positions for point in message.points]
        controller.accept(message.joint_names, times, poses, measured=measured.copy())

    def _grip(self, position: float) -> None:
        self._fingers.rest(np.array([position]))

    async def _execute(self, handle: Any) -> Any:
        """A goal stays active while the fingers stall. To cancel it ends the squeeze."""
        command = handle.request.command
        ended: Any = Future()
        self.goals.append(command)
        if self._goal:
            self._goal[1].set_result(self._goal[0].abort)
        self._goal = handle, ended
        if not self.aborts:
            self._grip(command.position if command.max_effort else self.pose[-1])
        (await ended)()
        return GripperCommand.Result(position=float(self.pose[-1]))

    def _end_goal(self, handle: Any, ended: Future) -> None:
        if handle.is_cancel_requested:
            self._grip(self.pose[-1])
            ended.set_result(handle.canceled)
        elif self.aborts or math.isclose(self.pose[-1], handle.request.command.position):
            ended.set_result(handle.abort if self.aborts else handle.succeed)
        else:
            return
        self._goal = None

    def _list(self, _: Any, reply: Any) -> Any:
        reply.controller = [ControllerState(name=x, state=y) for x, y in self.controllers.items()]
        return reply

    def _switch(self, request: Any, reply: Any) -> Any:
        (on,), (off,) = request.activate_controllers, request.deactivate_controllers
        reply.ok = (self.controllers.get(on), self.controllers.get(off)) == ("inactive", "active")
        if reply.ok:
            self.controllers.update({on: "active", off: "inactive"})
            self.switches.append((self._node.now(), on))
            self._arm.active = on == self._name
            if self._arm.active:
                self._arm.rest(self.pose[: len(self._joints)])
        return reply
