"""An arm that can stall on an object, be blocked and be pushed, behind the real controllers.

Mock hardware is always where it is told to be. So here each joint has a twin, which takes the
trajectory controller's commands, and this class decides where the joint itself then is.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from control_msgs.msg import SpeedScalingFactor
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Float64MultiArray

from benchmarks.ros2_control.arms import ARMS, GRIPPERS, TOPIC, Arm, Hand
from benchmarks.ros2_control.cell import Cell
from benchmarks.ros2_control.stand_in import CYCLE
from sctrnn_ros.nodes.drivers.robot_description import LATCHED
from sctrnn_ros.nodes.runtime.base import to_seconds

OPEN, WIDTH, SQUEEZE, SPEED_LIMIT = 1.0, 0.4, 0.05, 1.0


class TwinnedArm(Arm):
    """An arm whose gripper is a joint of its trajectory controller, as on an SO-101."""

    @property
    def twins(self) -> dict[str, float]:
        """Each twin's first position."""
        return {f"{name}_command": position for name, position in self.pose.items()}

    def robot_file(self) -> dict[str, Any]:
        """See `Arm`. The manager does not know the guiding controller at first, as on a Franka."""
        return {
            "driver": "ros2_control",
            "trajectory_topic": TOPIC,
            "joints": list(self.pose),
            "max_speed": SPEED_LIMIT / 10,
            "gripper": {"joint": "gripper", "squeeze": -SQUEEZE},
            "guiding_controller": {"name": "guide", "type": GRIPPERS["command_topic"]},
        }

    def description(self, robots: Path) -> str:
        """See `Arm`."""
        text = Arm(self.urdf, self.pose | self.twins).description(robots)
        twins = "".join(
            f'<link name="{name}"/><joint name="{name}" type="continuous">'
            f'<parent link="base_link"/><child link="{name}"/></joint>'
            for name in self.twins
        )
        return text.replace("</robot>", f"{twins}</robot>")

    def controllers(self) -> dict[str, tuple[str, dict[str, Any]]]:
        """See `Arm`."""
        joints, twins = list(self.pose), list(self.twins)
        controllers = Arm(self.urdf, self.pose).controllers()
        broadcaster, own = controllers["joint_state_broadcaster"]
        own.update(joints=joints, interfaces=["position"])
        controllers["arm_controller"][1]["command_joints"] = twins
        forward = {"interface_name": "position"}
        return controllers | {
            "twins": (broadcaster, own | {"joints": twins + joints, "use_local_topics": True}),
            "plant": (GRIPPERS["command_topic"], forward | {"joints": joints}),
            "guide": ("", forward | {"joints": twins}),
        }


ARM = TwinnedArm(ARMS["so101"].urdf, ARMS["so101"].home, Hand("gripper", "joint", OPEN, WIDTH))


class Cycles(NamedTuple):
    """The times of some control cycles, and both sides of each joint, the gripper last."""

    times: np.ndarray
    set_points: np.ndarray
    poses: np.ndarray

    def longest_slack(self) -> float:
        """Return the longest time for which under half of the squeeze was commanded."""
        is_firm = WIDTH - self.set_points[:, -1] >= SQUEEZE / 2
        return float(CYCLE * (np.diff(np.flatnonzero([True, *is_firm, True])).max() - 1))

    def top_speed(self) -> float:
        """Return the greatest speed of the arm's set point from one cycle to the next.

        A new trajectory begins at the measured pose, so a step from there counts if it is shorter.
        """
        after = self.set_points[1:, :-1]
        origins = [self.set_points[:-1, :-1], self.poses[:-1, :-1], self.poses[1:, :-1]]
        steps = np.abs(after - np.array(origins)).max(axis=2).min(axis=0)
        spans = np.maximum(np.diff(self.times), CYCLE)
        # The broadcaster shows a command one cycle after it was made.
        return float((steps[1:] / np.maximum(spans[1:], spans[:-1])).max())


class Plant:
    """Follows the twins a round trip late and at up to twice the speed limit, holding an object.

    Attributes:
        pose: Where the joints are, the gripper last. Change it to push an arm that is not driven.
        blocked: Whether the arm stays where it is.
    """

    def __init__(self, cell: Cell) -> None:
        node, self._now = cell.host.node, cell.host.node.now
        self.pose, self.blocked = np.array(list(ARM.pose.values())), False
        self._cycles: list[tuple[float, list[float], list[float]]] = []
        self._percent = Float64(data=100.0)
        self._joints = node.create_publisher(Float64MultiArray, "/plant/commands", 1)
        self.hand = node.create_publisher(Float64MultiArray, "/guide/commands", 1)
        slider, told = "/arm_controller/speed_scaling_input", "/speed_scaling_state_broadcaster"
        self._slider = node.create_publisher(SpeedScalingFactor, slider, LATCHED)
        teller = node.create_publisher(Float64, f"{told}/speed_scaling", 1)
        node.every(0.02, lambda: teller.publish(self._percent))
        node.create_subscription(JointState, "/twins/joint_states", self._follow, 100)

    def pause(self, paused: bool) -> None:
        """Begin or end a protective stop, in which the controller's time stands still."""
        self._percent.data, self.blocked = 100.0 * (not paused), paused
        self._slider.publish(SpeedScalingFactor(factor=float(not paused)))

    def since(self, time: float) -> Cycles:
        """Return the manager's cycles from a time on."""
        rows = [row for row in self._cycles if row[0] >= time]
        return Cycles(*map(np.array, zip(*rows, strict=True)))

    def _follow(self, state: JointState) -> None:
        positions = dict(zip(state.name, state.position, strict=True))
        set_point, measured = ([positions[name] for name in x] for x in (ARM.twins, ARM.pose))
        stamp = to_seconds(state.header.stamp)
        self._cycles.append((stamp, set_point, measured))
        if self._now() - stamp > 3 * CYCLE:  # To work off a backlog would shake the arm.
            return
        if not self.blocked:
            reach = 2 * SPEED_LIMIT * CYCLE
            self.pose[:-1] += (set_point[:-1] - self.pose[:-1]).clip(-reach, reach)
        self.pose[-1] = max(set_point[-1], WIDTH)
        self._joints.publish(Float64MultiArray(data=self.pose.tolist()))
