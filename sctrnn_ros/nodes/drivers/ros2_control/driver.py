"""Streams a smooth path to a joint_trajectory_controller, and works the gripper beside it."""

import math
from collections.abc import Iterator, Mapping
from uuid import uuid4

import numpy as np
from numpy.typing import ArrayLike
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Float64
from trajectory_msgs.msg import JointTrajectory

from sctrnn_ros.nodes.drivers.robot_description import urdf_of
from sctrnn_ros.nodes.drivers.ros2_control.grippers import open_gripper
from sctrnn_ros.nodes.drivers.ros2_control.health import ControllerHealth
from sctrnn_ros.nodes.drivers.ros2_control.trajectories import NEVER, trajectory
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.robot.description import Robot
from sctrnn_ros.robot.driver import Command, Driver
from sctrnn_ros.robot.faults import Fault
from sctrnn_ros.robot.smoothing import LAG, SmoothPath

PERIOD = 0.19
"""The usual time (s) between trajectories. Each restarts from the measured pose, with a jolt."""
FIRST_POINT, SPACING = 0.12, 0.04
"""Seconds to the first point, over which uneven delivery is made up for, and between the others."""
TICK = 0.05
SAME_CLOCK, SAME_CLOCK_FOR = 0.08, 5.0
"""After a joint state this fresh (s), trajectories are stamped for so long (s). A stamp keeps
a late delivery from causing a jolt, but only a robot whose clock is ours may be sent one."""
OVERRUN, OVERRUN_WATCH = 0.03, 0.5
"""A hold counts as lost if the arm goes on by this many radians within this many seconds."""


class Ros2ControlDriver(Driver):
    """The controller wants all its joints in each message, so the undriven ones are kept still."""

    lag = LAG

    def __init__(
        self, node: BaseNode, robot: Robot, joints: tuple[str, ...], *, dry_run: bool
    ) -> None:
        self._node, self._names = node, robot.driven
        self._driven = [self._names.index(name) for name in joints]
        apart = {each.joint: each for each in robot.grippers if each.has_controller}
        self._arm = [name for name in self._names if name not in apart]
        self._columns = [self._names.index(name) for name in self._arm]
        urdf = urdf_of(robot, node)
        self._limits = urdf.limits(self._names)
        squeezes = {each.joint: each.squeeze for each in robot.grippers if each.joint in joints}
        self._squeeze = np.array([squeezes.get(name, 0.0) for name in self._names])
        self._sender = f"controller_{uuid4().hex[:8]}"
        self._health = ControllerHealth(node, robot, self._arm, sender=self._sender)
        self._measured = np.full(len(self._names), np.nan)
        self._path: SmoothPath | None = None
        self._unsent = False
        self._time, self._clock = 0.0, node.now()
        self._send_by = self._same_clock_at = -math.inf
        self._held: tuple[float, np.ndarray] | None = None
        scaling, sensor = robot.speed_scaling_topic, qos_profile_sensor_data
        node.create_subscription(Float64, scaling, self._on_scaling, sensor)
        if not dry_run:
            self._publisher = node.create_publisher(JointTrajectory, str(robot.trajectory_topic), 1)
            self._grippers = {
                self._names.index(name): open_gripper(node, gripper, urdf.joints[name])
                for name, gripper in apart.items()
                if name in joints
            }
            self._health.grippers = list(self._grippers.values())
            node.every(TICK, self._tick)

    def engage(self) -> None:
        """See `Driver`."""
        self._path = self._held = None
        self._health.ask()

    def engaged(self) -> bool:
        """See `Driver`."""
        return self._health.has_answered() and bool(np.isfinite(self._measured).all())

    def send(self, command: Command) -> None:
        """See `Driver`."""
        self._advance()
        if self._path is None:
            self._rest = self._measured.copy()
            self._rest[self._driven] = command.origin
            self._path = SmoothPath(self._time, self._rest)
        target = self._rest.copy()
        target[self._driven] = (command.target + self._squeeze[self._driven]).clip(
            *(limit[self._driven] for limit in self._limits)
        )
        self._path.extend(self._time, target, command.duration)
        for column, gripper in self._grippers.items():
            gripper.expect(target[column])
        self._unsent = True
        self._stream(self._path)

    def hold(self, measured: np.ndarray) -> np.ndarray:
        """See `Driver`. A gripper with a controller of its own keeps its grip."""
        pose = self._measured.copy()
        pose[self._driven] = measured
        pose = np.nan_to_num(pose).clip(*self._limits)
        self._path, self._held = None, (self._node.now(), pose)
        self._publish([NEVER], pose[None])
        for gripper in self._grippers.values():
            gripper.hold()
        self._health.forget_motion()
        return pose[self._driven]

    def read(self, positions: Mapping[str, float], *, stamp: float) -> None:
        """See `Driver`."""
        if abs(self._node.now() - stamp) < SAME_CLOCK:
            self._same_clock_at = stamp
        values = np.array([positions.get(name, np.nan) for name in self._names])
        self._measured = np.where(np.isfinite(values), values, self._measured)
        if self._held and self._node.now() - self._held[0] < OVERRUN_WATCH:
            pose = self._held[1]
            if np.abs(self._measured - pose)[self._columns].max() > OVERRUN:
                self._held = None  # Only once more: each hold lets a sagging arm sink further.
                self._publish([NEVER], pose[None])

    def faults(self) -> Iterator[Fault]:
        """See `Driver`."""
        read = zip(self._names, self._measured, strict=True)
        return self._health.faults(unread=[name for name, value in read if np.isnan(value)])

    def _tick(self) -> None:
        self._advance()
        if self._path is not None and self._time < self._path.end + PERIOD:
            self._stream(self._path)
            pose = self._path.at(self._time)
            self._health.compare(self._time, pose[self._columns], self._measured[self._columns])
            for column, gripper in self._grippers.items():
                gripper.follow(pose[column])

    def _stream(self, path: SmoothPath) -> None:
        if self._unsent and self._time >= self._send_by:
            self._unsent, self._send_by = False, min(self._time + PERIOD, path.brakes_at - 2 * TICK)
            last = max(path.end - self._time, FIRST_POINT)
            seconds = np.arange(FIRST_POINT, last + SPACING, SPACING)
            in_step = self.pace == 1 and abs(self._clock - self._same_clock_at) < SAME_CLOCK_FOR
            self._publish(seconds, path.at(self._time + seconds), stamp=self._clock * in_step)

    def _publish(self, seconds: ArrayLike, poses: np.ndarray, *, stamp: float = 0.0) -> None:
        arm = poses[:, self._columns]
        self._publisher.publish(
            trajectory(self._arm, seconds, arm, sender=self._sender, stamp=stamp)
        )

    def _advance(self) -> None:
        """Let time pass as it does for a controller that a pendant slows."""
        before, self._clock = self._clock, self._node.now()
        self._time += self.pace * min(max(self._clock - before, 0.0), 1.0)

    def _on_scaling(self, percent: Float64) -> None:
        self._advance()
        if math.isfinite(percent.data):
            self.pace = min(max(percent.data / 100, 0.0), 1.0)
