"""The arms that are tried, and what their controller manager is told about them."""

from pathlib import Path
from typing import Any, NamedTuple

TOPIC = "/arm_controller/joint_trajectory"
GRIPPERS = {
    "command_topic": "forward_command_controller/ForwardCommandController",
    "action": "position_controllers/GripperActionController",
    "parallel": "parallel_gripper_action_controller/GripperActionController",
    "trajectory_topic": "joint_trajectory_controller/JointTrajectoryController",
}


class Hand(NamedTuple):
    """A gripper's joint, how it is commanded (a key of GRIPPERS), and its two positions."""

    joint: str
    interface: str
    open: float
    shut: float


class Arm(NamedTuple):
    """A URDF under example-robot-data's robots/ or elsewhere, and the joints' starting pose."""

    urdf: Path
    home: dict[str, float]
    hand: Hand | None = None

    @property
    def pose(self) -> dict[str, float]:
        """The starting pose, with the gripper last."""
        return self.home | ({self.hand.joint: self.hand.open} if self.hand else {})

    def robot_file(self) -> dict[str, Any]:
        """Return the three lines, and the gripper's if there is one."""
        keys = {"driver": "ros2_control", "trajectory_topic": TOPIC, "joints": list(self.home)}
        if not self.hand:
            return keys
        key, name = {
            "command_topic": ("command_topic", "commands"),
            "trajectory_topic": ("trajectory_topic", "joint_trajectory"),
        }.get(self.hand.interface, ("action", "gripper_cmd"))
        return keys | {"gripper": {"joint": self.hand.joint, key: f"/gripper_controller/{name}"}}

    def description(self, robots: Path) -> str:
        """Return the URDF with mock hardware."""
        joints = "".join(
            f'<joint name="{name}"><command_interface name="position"/>'
            f'<state_interface name="position"><param name="initial_value">{position}</param>'
            '</state_interface><state_interface name="velocity"/></joint>'
            for name, position in self.pose.items()
        )
        hardware = "<hardware><plugin>mock_components/GenericSystem</plugin></hardware>"
        tag = f'<ros2_control name="mock" type="system">{hardware}{joints}</ros2_control>'
        return (robots / self.urdf).read_text().replace("</robot>", f"{tag}</robot>")

    def controllers(self) -> dict[str, tuple[str, dict[str, Any]]]:
        """Return each controller's type and parameters. One with no type is not loaded."""
        position = {"command_interfaces": ["position"], "state_interfaces": ["position"]}
        controllers: dict[str, tuple[str, Any]] = {
            "joint_state_broadcaster": ("joint_state_broadcaster/JointStateBroadcaster", {}),
            "arm_controller": (
                GRIPPERS["trajectory_topic"],
                {"joints": list(self.home)} | position,
            ),
        }
        if hand := self.hand:
            parameters = {
                "command_topic": {"joints": [hand.joint], "interface_name": "position"},
                "trajectory_topic": {"joints": [hand.joint]} | position,
            }.get(hand.interface, {"joint": hand.joint})
            controllers["gripper_controller"] = (GRIPPERS[hand.interface], parameters)
        return controllers


def _pose(joints: str, *positions: float) -> dict[str, float]:
    return dict(zip(joints.split(), positions, strict=True))


_PLAIN = Path(__file__).with_name("plain.urdf")
_UR = "shoulder_pan shoulder_lift elbow wrist_1 wrist_2 wrist_3".replace(" ", "_joint ") + "_joint"
_PANDA = " ".join(f"panda_joint{number}" for number in range(1, 8))
_SO101 = "shoulder_pan shoulder_lift elbow_flex wrist_flex wrist_roll"
ARMS = {
    "three-line": Arm(_PLAIN, _pose("shoulder_pan shoulder_lift elbow", 0.0, -1.5, 1.0)),
    "ur5": Arm(
        Path("ur_description/urdf/ur5_robot.urdf"), _pose(_UR, 0.0, -1.9, 1.2, -1.0, -1.57, 0.0)
    ),
    "panda": Arm(
        Path("panda_description/urdf/panda.urdf"),
        _pose(_PANDA, 0.0, -0.8, 0.0, -2.2, 0.0, 1.6, 0.8),
        Hand("panda_finger_joint1", "action", 0.035, 0.01),
    ),
    "so101": Arm(
        Path("so_arm_description/urdf/so101.urdf"),
        _pose(_SO101, 0.0, -0.5, 0.0, 0.3, 0.0),
        Hand("gripper", "parallel", 1.0, 0.2),
    ),
    **{
        f"roll-slide-{name}": Arm(
            _PLAIN, _pose("roll slide", 3.0, 0.2), Hand("finger", interface, 0.03, 0.01)
        )
        for name, interface in (("forward", "command_topic"), ("trajectory", "trajectory_topic"))
    },
}
