"""Arms with no physics behind each driver's topics, which note how they were treated."""

from typing import Protocol

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from naoqi_bridge_msgs.msg import HeadTouch, JointAnglesWithSpeed

from benchmarks.ros2_control.stand_in import SLIPS_AFTER, StandIn
from sctrnn_ros.nodes.runtime.base import BaseNode, status
from sctrnn_ros.nodes.simulation.stiffness import StiffnessServer
from sctrnn_ros.robot.description import Gripper, GuidingController, Robot, read_robot
from sctrnn_ros.robot.nao.joints import RIGHT_ARM, top_speeds
from sctrnn_ros.robot.sensor import Sensor
from sctrnn_ros.sim.motion import ORDER, Motion

MARKER = {"Cube": Sensor(topic="/cube")}
FINGER = {"joint": "finger", "squeeze": -0.005}
GRIPPERS: dict[str, dict] = {
    "joint": {},
    "forward": {"command_topic": "/hand/commands"},
    "trajectory": {"trajectory_topic": "/hand/joint_trajectory"},
    "action": {"action": "/hand/command"},
}


class Arm(Protocol):
    """Arrays are by `robot.driven`, whose last joint is the gripper.

    Attributes:
        home: The pose of the two joints that the skills move, and that of the open gripper.
        grasp: The gripper's position on the object.
        rate: The skills' targets a second.
        speed_limit: That of the arm's joints, in rad/s.
        pose: The truth. While `blocked`, a hand may change it.
        width: That of the object between the fingers, or None.
        drops: How often the object has ceased to be squeezed.
        top_speed: The greatest speed of a joint so far, a hand's doing aside.
    """

    robot: Robot
    home: dict[str, float]
    grasp: float
    rate: int
    speed_limit: float
    pose: np.ndarray
    blocked: bool
    width: float | None
    is_gripped: bool
    drops: int
    top_speed: float

    @property
    def is_limp(self) -> bool:
        """Whether it has yielded to a person."""

    def step(self, seconds: float) -> None:
        """Move on."""

    def drop_trajectory(self) -> None:
        """Stay where a hand has left it."""


class Ros2ControlArm(StandIn):
    """The desk arm at half speed, with one of `GRIPPERS`, a pendant and a guiding controller."""

    grasp, rate, speed_limit = 0.02, 10, 1.0

    def __init__(self, node: BaseNode, gripper: str) -> None:
        changes = {
            "grippers": (Gripper.model_validate(FINGER | GRIPPERS[gripper]),),
            "guiding_controller": GuidingController(name="guide"),
            "max_speed": 0.5,
            "sensed": MARKER,
            "obstacles": None,
        }
        self.robot = read_robot("desk_arm").model_copy(update=changes)
        self.home = {"shoulder_pan": 0.0, "elbow": 1.2, "finger": 0.035}
        super().__init__(node, self.robot, np.array([0, -1.2, 1.2, 0.5, 0, 0.03]))
        self.controllers["guide"], self.pace = "inactive", 1.0

    @property
    def is_limp(self) -> bool:
        """See `Arm`."""
        return self.controllers["guide"] == "active"


class NaoArm:
    """A NAO's right arm, which is exactly at NAOqi's set points. It is its own simulated body."""

    grasp, rate = 0.4, 5

    def __init__(self, node: BaseNode) -> None:
        hand = Gripper(joint="RHand", squeeze=-0.2, max_effort=0)
        changes = {"joints": RIGHT_ARM, "grippers": (hand,), "sensed": MARKER}
        self.robot = read_robot("sim").model_copy(update=changes)
        self.home = {"RShoulderPitch": 0.0, "RShoulderRoll": -0.6, "RHand": 0.95}
        self.pose = np.array([0.0, -0.6, 1.0, 0.6, 0.0, 0.75])
        self.speed_limit = self.robot.max_speed * float(top_speeds(RIGHT_ARM[:1])[0])
        self.blocked = self.is_gripped = False
        self.width: float | None = None
        self.drops, self.top_speed, self._loose_for, self._time = 0, 0.0, 0.0, 0.0
        self._columns = [ORDER.index(name) for name in self.robot.driven]
        self._set_point = self.pose.copy()
        self._motion = Motion(self)  # type: ignore[arg-type]
        self._server = StiffnessServer(node, self._motion)
        self._health = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._pads = node.create_publisher(HeadTouch, "/head_touch", 10)
        node.create_subscription(JointAnglesWithSpeed, "/joint_angles", self._on_command, 100)

    @property
    def is_limp(self) -> bool:
        """See `Arm`."""
        return not self._motion.stiffness[self._columns[0]]

    def step(self, seconds: float) -> None:
        """See `Arm`."""
        self._motion.blocked_arm = self.blocked
        self._motion.step(seconds)
        self._server.answer()
        self._time += seconds
        if self._time >= 1.0:
            self._time, levels = 0.0, self._motion.stiffness[self._columns]
            entries = [
                status(f"naoqi_driver_joints:{name}", DiagnosticStatus.OK, "", **values)
                for name, level in zip(self.robot.driven, levels, strict=True)
                for values in [{"Temperature": 40, "Stiffness": level}]
            ]
            self._health.publish(DiagnosticArray(status=entries))

    def tap(self) -> None:
        """Press a pad of the head, and let go."""
        for state in (HeadTouch.STATE_PRESSED, HeadTouch.STATE_RELEASED):
            self._pads.publish(HeadTouch(button=1, state=state))

    def drop_trajectory(self) -> None:
        """A stiff arm that was pushed springs back to its set points, whatever is commanded."""
        if not self.is_limp:
            self.pose[:-1] = self._set_point[:-1]

    def angles(self) -> np.ndarray:
        """See `Body`."""
        angles = np.zeros(len(ORDER))
        angles[self._columns] = self.pose
        return angles

    def drive(self, angles: np.ndarray, stiffness: np.ndarray) -> None:
        """See `Body`."""
        self._set_point = angles[self._columns]

    def advance(self, seconds: float) -> None:
        """See `Body`."""
        *arm, fingers = self._set_point
        if not (self.blocked or self.is_limp):
            self.top_speed = max(self.top_speed, np.abs(arm - self.pose[:-1]).max() / seconds)
            self.pose[:-1] = arm
        self.pose[-1] = max(fingers, self.width or 0.0)
        is_squeezed = self.pose[-1] - fingers >= 0.1 and not self.is_limp
        self._loose_for = 0.0 if is_squeezed else self._loose_for + seconds
        was_gripped = self.is_gripped
        self.is_gripped = is_squeezed or (was_gripped and self._loose_for < SLIPS_AFTER)
        self.drops += was_gripped and not self.is_gripped

    def _on_command(self, command: JointAnglesWithSpeed) -> None:
        self._motion.command(command.joint_names, command.joint_angles, command.speed)
