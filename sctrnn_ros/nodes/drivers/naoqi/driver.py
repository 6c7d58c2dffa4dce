"""The `Driver` of a NAO's arms."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from uuid import uuid4

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from naoqi_bridge_msgs.msg import HeadTouch, JointAnglesWithSpeed
from std_msgs.msg import String

from sctrnn_ros.nodes.drivers.naoqi.arm_stiffness import Compliance, arms_of
from sctrnn_ros.nodes.drivers.naoqi.heat import Heat
from sctrnn_ros.nodes.drivers.naoqi.motors import Motors
from sctrnn_ros.nodes.drivers.naoqi.status import joint_values
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.robot.description import Robot
from sctrnn_ros.robot.driver import Command, Driver
from sctrnn_ros.robot.faults import Cause, Fault
from sctrnn_ros.robot.nao.joints import HANDS, limits
from sctrnn_ros.robot.nao.set_points import corners, speeds_for
from sctrnn_ros.robot.sensor import gaze_joints

RIVAL_MEMORY = 2.0
"""Seconds of quiet after which another commander counts as gone."""
REPEAT_AFTER, REPEAT_EVERY, REPEAT_FOR = 0.19, 0.09, 1.5
"""Seconds. A command that the arm shows no sign of is sent again, until it is so long overdue."""
UNDER_WAY = 0.15
"""The share of a step that shows its command arrived."""
SMALL_STEP = 0.05
"""A shorter step (rad) is lost in a joint's play."""
ARRIVED = 0.005
"""An arm that stands still farther (rad) than this from its target may have missed any step."""


class NaoqiDriver(Driver):
    """Talks to naoqi_driver2, which checks nothing and answers nothing."""

    max_rate = 50.0  # That of NAOqi's own motion loop.
    can_release = True

    def __init__(
        self,
        node: BaseNode,
        robot: Robot,
        joints: tuple[str, ...],
        *,
        on_stop: Callable[[str], None],
        dry_run: bool,
    ) -> None:
        self._node, self._on_stop = node, on_stop
        commands = node.parameter("command_topic", "/joint_angles", "Where commands go.")
        touches = node.parameter("head_touch_topic", "/head_touch", "A tap here stops the robot.")
        speech = node.parameter("speech_topic", "/speech", "Where the robot takes text to say.")
        celsius = node.parameter(
            "max_temperature", 68.0, "Hold when a joint in use is this hot (C).", bounds=(30, 75)
        )
        self._heat = Heat((*joints, *gaze_joints(robot.sensed)), max_temperature=celsius)
        self._all_arms, self._compliance = arms_of(node, joints), Compliance(node)
        self._gaze = gaze_joints(robot.sensed)
        self._squeezes = {each.joint: each.squeeze for each in robot.grippers}
        self._signature = f"controller_{uuid4().hex[:8]}"
        self._pressed: set[int] = set()
        self._measured: dict[str, float] = {}
        self._still = False
        self._command: Command | None = None
        self._origins: list[np.ndarray] = []
        self._speeds = np.zeros(len(joints))
        self._rival_at = self._repeat_at = self._repeat_until = -math.inf
        node.create_subscription(HeadTouch, touches, self._on_touch, 10)
        node.create_subscription(DiagnosticArray, node.diagnostics_topic, self._on_health, 100)
        self._all_motors: dict[tuple[str, ...], Motors] = {}
        self._commands = None
        if not dry_run:
            self._commands = node.create_publisher(JointAnglesWithSpeed, commands, 10)
            self._speech = node.create_publisher(String, speech, 10)
            node.create_subscription(JointAnglesWithSpeed, commands, self._on_command, 10)
        self.use(joints)

    def use(self, joints: tuple[str, ...]) -> None:
        """See `Driver`."""
        self._joints = joints
        self._arms = [arm for arm in self._all_arms if not arm.joints.isdisjoint(joints)]
        self._names = {*joints, *(f"{name[0]}Arm" for name in joints)}
        self._names |= {"Body", "Joints", "JointActuators"}  # NAOqi's words for several joints.
        self._squeeze = np.array([self._squeezes.get(name, 0.0) for name in joints])
        if self._commands and joints not in self._all_motors:
            self._all_motors[joints] = Motors(
                self._node,
                self._commands,
                joints,
                within_limits=partial(_within_limits, joints),
                signature=self._signature,
            )

    @property
    def _motors(self) -> Motors:
        return self._all_motors[self._joints]

    def send(self, command: Command) -> None:
        """See `Driver`."""
        command = self._squeezed(command)
        now, arm = self._node.now(), self._arm(command)
        self._command, self._origins = command, [arm, command.origin]
        self._repeat_at, self._repeat_until = (
            now + REPEAT_AFTER,
            now + command.duration + REPEAT_FOR,
        )
        self._speeds = speeds_for(command, self._joints, arm=arm)
        self._motors.move(command.target, self._speeds, measured=command.origin)

    def hold(self, measured: np.ndarray) -> np.ndarray:
        """See `Driver`."""
        self._command = None
        return self._motors.stop(measured + self._squeeze) - self._squeeze

    def path(self, command: Command) -> list[np.ndarray]:
        """See `Driver`."""
        return corners(command, self._joints)

    def engage(self) -> None:
        """Stiffen the arms where they are."""
        for motors in self._all_motors.values():
            motors.forget()
        for arm in self._arms:
            arm.begin(stiff=True)

    def engaged(self) -> bool:
        """See `Driver`."""
        return all([arm.is_done() for arm in self._arms])  # noqa: C419 (each must be asked)

    def disengage(self) -> None:
        """See `Driver`."""
        self._command = None
        for arm in self._all_arms:
            arm.cancel()

    def release(self) -> None:
        """See `Driver`."""
        for arm in self._arms:
            arm.begin(stiff=False)

    def released(self) -> bool:
        """See `Driver`."""
        return self.engaged()

    def give_way(self, command: Command) -> None:
        """See `Driver`."""
        command = self._squeezed(command)
        speeds = speeds_for(command, self._joints, arm=command.origin)
        self._motors.move(command.target, speeds, measured=command.origin)

    def faults(self) -> Iterator[Fault]:
        """See `Driver`."""
        now = self._node.now()
        if self._pressed:
            yield Fault(Cause.STOPPED, "a head pad is pressed. Let go of it, and start again.")
        if abs(now - self._rival_at) < RIVAL_MEMORY:
            yield Fault(Cause.RIVAL, "another node is commanding the arm. Stop one of the two.")
        yield from self._heat.faults(now, (*self._joints, *self._gaze))
        for arm in self._arms:
            yield from arm.faults()

    def read(self, positions: Mapping[str, float], *, stamp: float) -> None:
        """Send the last command again if this reading shows no sign of it."""
        self._heat.count_state()
        before = self._measured.copy()
        self._measured.update({n: x for n, x in positions.items() if math.isfinite(x)})
        self._still = all(before.get(n) == self._measured.get(n) for n in self._joints)
        now, command = self._node.now(), self._command
        if command and self._repeat_at <= now <= self._repeat_until and self._seems_lost(command):
            self._repeat_at = now + REPEAT_EVERY
            self._motors.move(command.target, self._speeds, measured=command.origin)

    def comply(self, precision: float) -> None:
        """See `Driver`."""
        self._compliance.follow(self._joints, precision)

    def say(self, text: str) -> None:
        """See `Driver`."""
        self._speech.publish(String(data=text))

    def _squeezed(self, command: Command) -> Command:
        if not self._squeeze.any():
            return command
        ends = np.array([command.origin, command.target]) + self._squeeze
        origin, target = _within_limits(self._joints, ends)
        return command._replace(origin=origin, target=target)

    def _arm(self, command: Command) -> np.ndarray:
        """Return the measured pose. A hand may hold something, and counts as on its way."""
        pairs = zip(self._joints, command.origin, strict=True)
        return np.array([x if n in HANDS else self._measured.get(n, x) for n, x in pairs])

    def _seems_lost(self, command: Command) -> bool:
        """Return whether the arm has yet to set off for the target, or to pass the one before."""
        ways = np.abs(command.target - [self._arm(command), *self._origins])
        left, *ways = (ways * ~np.isin(self._joints, HANDS)).max(axis=1)
        if self._still and left > ARRIVED:
            return True
        return any(left > (1 - UNDER_WAY) * way for way in ways if way >= SMALL_STEP)

    def _on_touch(self, touch: HeadTouch) -> None:
        if touch.state == HeadTouch.STATE_PRESSED:
            self._pressed.add(touch.button)
            self._on_stop("the head was tapped. Start again to resume.")
        else:
            self._pressed.discard(touch.button)

    def _on_command(self, command: JointAnglesWithSpeed) -> None:
        foreign = command.header.frame_id != self._signature
        if foreign and not self._names.isdisjoint(command.joint_names):
            self._rival_at = self._node.now()

    def _on_health(self, array: DiagnosticArray) -> None:
        self._heat.read(self._node.now(), joint_values(array, "Temperature"))
        levels = joint_values(array, "Stiffness")
        for arm in self._all_arms:
            arm.read(levels)


def _within_limits(joints: tuple[str, ...], pose: np.ndarray) -> np.ndarray:
    low, high = limits(joints)
    return pose.clip(low + 1e-6, high - 1e-6)  # The margin is for float32.
