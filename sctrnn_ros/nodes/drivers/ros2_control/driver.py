"""The `Driver` of an arm behind a joint_trajectory_controller, and of the grippers beside it."""

import math
from collections.abc import Iterator, Mapping

import numpy as np
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Float64

from sctrnn_ros.nodes.drivers.robot_description import urdf_of
from sctrnn_ros.nodes.drivers.ros2_control.controller import Controller
from sctrnn_ros.nodes.drivers.ros2_control.grippers import COARSE, GripperClient, open_gripper
from sctrnn_ros.nodes.drivers.ros2_control.manager import Manager, open_switch
from sctrnn_ros.nodes.drivers.ros2_control.readings import FRESH, Readings
from sctrnn_ros.nodes.drivers.ros2_control.stream import PERIOD, TICK, Stream
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.robot.description import Robot
from sctrnn_ros.robot.driver import Command, Driver
from sctrnn_ros.robot.faults import Cause, Fault
from sctrnn_ros.robot.smoothing import LAG

SAME_CLOCK, SAME_CLOCK_FOR = 0.08, 5.0
"""After a joint state this fresh (s), trajectories may be stamped for so long (s)."""
SILENCE = 1.0
"""A controller whose state is this much older (s) than the joint states has been deactivated."""


class Ros2ControlDriver(Driver):
    """The controller wants all its joints in each message, so those not in use are kept still."""

    lag = LAG

    def __init__(
        self, node: BaseNode, robot: Robot, joints: tuple[str, ...], *, dry_run: bool
    ) -> None:
        self._node, self._robot, urdf = node, robot, urdf_of(robot, node)
        apart = {each.joint: each for each in robot.grippers if each.has_controller}
        self._arm = [name for name in robot.driven if name not in apart]
        self._urdf, self._squeezes = urdf, {each.joint: each.squeeze for each in robot.grippers}
        self._measured: dict[str, float] = {}
        self._readings, self._manager = Readings(self._arm, urdf), Manager(node, robot)
        self._controllers = [
            Controller(node, topic, self._arm, dry_run=dry_run) for topic in robot.trajectory_topics
        ]
        for controller in self._controllers:
            controller.on_state = self._on_state
        self._stream = Stream(
            self._controllers[0],
            self._readings,
            limits=urdf.limits(self._arm),
            grippers=np.isin(self._arm, list(self._squeezes)),
        )
        self._switch = None if dry_run else open_switch(node, robot, self._manager)
        if self._switch:
            self._switch.on_return = self._take_back
        self.can_release = bool(robot.guiding_controller)
        self._all_grippers: dict[str, GripperClient] = {}
        self._rest: dict[str, float] = {}
        self._released: dict[str, float] = {}
        self._is_moving = False
        self._same_clock_at = -math.inf
        self._is_scaled = "scaled" in robot.trajectory_topics[0]
        scaling = robot.speed_scaling_topic
        node.create_subscription(Float64, scaling, self._on_scaling, qos_profile_sensor_data)
        if not dry_run:
            for name in apart.keys() & joints:
                self._all_grippers[name] = open_gripper(node, apart[name], urdf.joints[name])
            node.every(TICK, self._tick)
        self.use(joints)

    def use(self, joints: tuple[str, ...]) -> None:
        """See `Driver`."""
        self._joints = joints
        self._grippers = {name: x for name, x in self._all_grippers.items() if name in joints}

    def engage(self) -> None:
        """Take the arm back from its guiding controller, and ask anew how the others are."""
        self._advance()
        if self._switch:
            self._switch.stiffen()
        self._stream.path, self._stream.is_stuck, self._is_moving = None, False, False
        self._readings.believe_again()
        self._manager.ask_again()
        for controller in self._controllers:
            controller.forget_motion()
            controller.ask_again()
        for gripper in self._all_grippers.values():
            gripper.engage()

    def engaged(self) -> bool:
        """See `Driver`."""
        if any(self.faults()) or (self._switch and self._switch.is_busy):
            return False
        listing = self._manager.listing
        return self._stream.controller.has_answered and (not listing or listing.is_over)

    def disengage(self) -> None:
        """See `Driver`."""
        self._is_moving = False
        if self._switch:
            self._switch.cancel()
        for gripper in self._all_grippers.values():
            gripper.rest()

    def release(self) -> None:
        """See `Driver`."""
        self._stream.path, self._is_moving = None, False
        self._released = self._measured.copy()
        if self._switch:
            self._switch.release()

    def released(self) -> bool:
        """See `Driver`."""
        return bool(self._switch and self._switch.is_guided and not self._switch.is_busy)

    def send(self, command: Command) -> None:
        """See `Driver`."""
        self._advance()
        stream, self._is_moving = self._stream, True
        if stream.path is None:
            self._rest = self._pose_at_rest()
        origin, target = self._squeezed(command.origin), self._squeezed(command.target)
        speeds = dict(zip(self._joints, np.broadcast_to(command.limit, len(origin)), strict=True))
        usual = self._robot.max_speed * self._urdf.top_speeds(self._arm)
        stream.max_speed = np.array([speeds.get(*x) for x in zip(self._arm, usual, strict=True)])
        stream.extend(self._arm_of(origin), self._arm_of(target), command.duration)
        stream.send(stamped=self._may_stamp())
        for name, gripper in self._grippers.items():
            ends = np.array(origin[name]), np.array(target[name])
            own = Command(*ends, command.duration, speeds[name])
            gripper.extend(stream.time, own)

    def hold(self, measured: np.ndarray) -> np.ndarray:
        """See `Driver`. It goes by its own readings."""
        self._advance()
        self._stream.stop()
        self._stream.controller.forget_motion()
        self._is_moving = False
        pose = dict(zip(self._arm, self._stream.set_point, strict=True))
        for name, gripper in self._grippers.items():
            gripper.stop()
            pose[name] = gripper.set_point
        held = np.array([pose.get(x, np.nan) - self._squeezes.get(x, 0.0) for x in self._joints])
        held = np.nan_to_num(np.where(np.isnan(held), measured, held))
        return held.clip(*self._urdf.limits(self._joints))

    def read(self, positions: Mapping[str, float], *, stamp: float) -> None:
        """See `Driver`."""
        now = self._node.now()
        if abs(now - stamp) < SAME_CLOCK and self._arm[0] in positions:
            self._same_clock_at = stamp
        self._measured.update({name: x for name, x in positions.items() if math.isfinite(x)})
        self._advance()
        self._readings.read(now, positions, stamp=stamp, set_point=self._stream.set_point)
        self._watch()

    def faults(self) -> Iterator[Fault]:
        """See `Driver`."""
        if self._switch and self._switch.problem:
            yield Fault(Cause.LIMP, self._switch.problem)
        states = self._manager.states()
        controller = self._stream.controller if self._is_moving else self._choose(states)
        if controller.has_rival:
            yield Fault(Cause.RIVAL, "another node is commanding the arm. Stop one of the two.")
        if self._stream.is_stuck and self._is_moving:
            yield Fault(
                Cause.NOT_FOLLOWING,
                "the joint states have ceased to follow the commands. Either they are frozen, so "
                "restart the driver, or the arm is blocked.",
            )
        problems = [controller.mismatch() or self._unread() or self._inactive(controller, states)]
        problems += [x.problem(self._measured.get(name)) for name, x in self._grippers.items()]
        for problem in filter(None, problems):
            yield Fault(Cause.NOT_READY, problem)

    def _choose(self, states: dict[str, str]) -> Controller:
        """Of the robot file's controllers, take one that is active, or else one that is there."""

        def merit(controller: Controller) -> tuple[bool, bool]:
            return states.get(controller.name.rpartition("/")[2]) == "active", bool(controller.name)

        self._stream.controller = max([self._stream.controller, *self._controllers], key=merit)
        return self._stream.controller

    def _unread(self) -> str:
        unread = [name for name in (*self._arm, *self._grippers) if name not in self._measured]
        if not unread:
            return ""
        topics = " and ".join(self._robot.state_topics)
        return f"{topics} lacks {', '.join(unread)}. Correct joints in the robot file."

    def _inactive(self, controller: Controller, states: dict[str, str]) -> str:
        switch = self._switch
        if (
            switch
            and not self._is_moving
            and (switch.is_busy or switch.is_guided or switch.has_the_arm)
        ):
            return ""
        name, short = controller.name, controller.name.rpartition("/")[2]
        cure = f"ros2 control switch_controllers --activate {short}"
        if states.get(short, "active") != "active":
            return f"{name} is {states[short]}. Activate it: {cure}"
        if self._is_moving and SILENCE < self._readings.read_at - controller.stated_at < math.inf:
            return f"{name} has fallen silent, so it is inactive. Activate it: {cure}"
        if controller.is_deaf:
            return f"the arm did not set off. Unless it is blocked, {name} is inactive: {cure}"
        return ""

    def _pose_at_rest(self) -> dict[str, float]:
        """Return where to keep the controller's joints. A gripper stays at its set point."""
        stream = self._stream
        pose = dict(
            zip(
                self._arm,
                self._readings.latest(self._node.now(), stream.controller).pose,
                strict=True,
            )
        )
        state = stream.controller.state(max_age=FRESH)
        for column, name in enumerate(self._arm):
            if name in self._squeezes:
                guess = state.reference[column] if state else pose[name] + self._squeezes[name]
                known = stream.set_point[column]
                pose[name] = self._within_limits(name, guess if np.isnan(known) else known)
        return pose

    def _take_back(self) -> None:
        low, high = self._urdf.limits(self._arm)
        moved = [self._measured.get(x, np.nan) - self._released.get(x, np.nan) for x in self._arm]
        self._advance()
        self._stream.take_back(undone=~(np.abs(moved) < COARSE * (high - low)))

    def _squeezed(self, pose: np.ndarray) -> dict[str, float]:
        pairs = zip(self._joints, pose, strict=True)
        return {
            name: self._within_limits(name, x + self._squeezes.get(name, 0)) for name, x in pairs
        }

    def _within_limits(self, name: str, position: float) -> float:
        joint = self._urdf.joints[name]
        return float(min(max(position, joint.low), joint.high))

    def _arm_of(self, pose: dict[str, float]) -> np.ndarray:
        return np.array([pose.get(name, self._rest[name]) for name in self._arm])

    def _may_stamp(self) -> bool:
        """A stamp keeps a late delivery from causing a jolt, but only if the clocks agree.

        That of an older UR driver loses all the time for which it was ever slowed.
        """
        return not self._is_scaled and abs(self._node.now() - self._same_clock_at) < SAME_CLOCK_FOR

    def _tick(self) -> None:
        stream = self._stream
        self._advance()
        self._watch()
        if stream.path and stream.time < stream.path.end + PERIOD:
            stream.send(stamped=self._may_stamp())
            measured = np.array([self._measured.get(name, np.nan) for name in self._arm])
            arm = ~np.isin(self._arm, list(self._squeezes))
            stream.controller.compare(stream.time, stream.set_point * arm, measured)
        for name, gripper in self._all_grippers.items():
            gripper.follow(stream.time, self._measured.get(name, math.nan))

    def _on_state(self) -> None:
        if not (self._is_moving and self.pace):
            self._advance()
            self._watch()

    def _watch(self) -> None:
        if self._switch:
            self._switch.poll()
        if not (self._switch and self._switch.is_guided):
            self._stream.watch()

    def _advance(self) -> None:
        self._stream.advance(self._node.now(), self.pace)

    def _on_scaling(self, percent: Float64) -> None:
        self._is_scaled = True
        if (
            math.isfinite(percent.data)
            and (pace := min(max(percent.data / 100, 0.0), 1.0)) != self.pace
        ):
            self.pace = pace
            self._advance()
