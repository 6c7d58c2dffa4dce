"""The simulated desk arm behind ros2_control's topics, with its controllers' bad habits.

Commands are never answered, an inactive controller drops them while joint states still flow, and
those list the joints in another order than the controller does.
"""

import math
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Float64MultiArray, Header, String
from trajectory_msgs.msg import JointTrajectory

from sctrnn_ros.nodes.drivers.robot_description import LATCHED
from sctrnn_ros.nodes.host import run_node
from sctrnn_ros.nodes.runtime.base import to_seconds, to_stamp
from sctrnn_ros.nodes.simulation.manager import SimulatedManager
from sctrnn_ros.nodes.simulation.simulator import SimulatorNode
from sctrnn_ros.nodes.simulation.world import GRIP_PERIOD, WORLD_RADIUS, to_array, to_point
from sctrnn_ros.sim.desk_arm import CUBE_MASS, ROBOT, URDF, DeskArm
from sctrnn_ros.sim.layout import Layout
from sctrnn_ros.sim.markers import Markers
from sctrnn_ros.sim.pick_teacher import HOME, pose_for
from sctrnn_ros.sim.trajectory_controller import TrajectoryController


class ArmBridgeNode(SimulatorNode):
    """Runs the arm in MuJoCo, with a trajectory controller and a forward one for the gripper."""

    speed_scaling: float
    stale_joints: bool
    blocked_arm: bool

    def __init__(self, **options: Any) -> None:
        super().__init__("arm_bridge", **options)
        declare, live = self.parameter, self.live
        seed = declare("seed", 0, "Seeds the markers' noise.", bounds=(0, math.inf))
        declare("joints", list(ROBOT.joints), "What the trajectory controller says that it drives.")
        wall = declare("wall", False, "Put up a wall between the table's right and its left.")
        layout = Layout(np.array([0.26, -0.1, 0]), np.array([0.23, 0.16, 0]))
        self.body = DeskArm(pose_for(HOME), layout, wall=wall)
        self._markers = Markers(self.body.model, rng=np.random.default_rng(seed))
        wraps = np.array([URDF.joints[name].kind == "continuous" for name in ROBOT.joints])
        self._arm = TrajectoryController(ROBOT.joints, self.body.positions()[:-1], wraps=wraps)
        self._finger = TrajectoryController(["finger"], HOME[-1:], wraps=np.zeros(1))
        live(self._arm, "active", True, "Whether the trajectory controller obeys.")
        live(self, "speed_scaling", 100.0, "A pendant's slider, in percent.", bounds=(0, 100))
        live(self, "stale_joints", False, "Publish no joint states.")
        live(self, "blocked_arm", False, "Keep the arm where it is, whatever is commanded.")
        live(self.body, "cube_mass", CUBE_MASS, "The cube's mass in kilograms.", bounds=(0.005, 20))
        self._manager = SimulatedManager(self, on_switch=self._hold)
        self._connect()
        self._closing = ExitStack()
        if declare("viewer", False, "Open MuJoCo's window, to watch and to guide with the mouse."):
            self._open_viewer()

    def step(self) -> None:
        """Advance the controllers and the body, and publish the joints and the markers."""
        seconds = self.begin_step()
        arm = self._arm.step(seconds * self.speed_scaling / 100)
        if self.blocked_arm:
            arm = self.body.positions()[:-1]
        self.body.advance(np.r_[arm, self._finger.step(seconds)], seconds)
        self.end_step(seconds)
        header = Header(stamp=to_stamp(self.stamp()), frame_id="base")
        if not self.stale_joints:
            positions = dict(sorted(zip(ROBOT.driven, self.body.positions().tolist(), strict=True)))
            state = JointState(
                header=header, name=list(positions), position=list(positions.values())
            )
            self._joints.publish(state)
        self._scaling.publish(Float64(data=self.speed_scaling))
        for name, publisher in self._poses.items():
            if publisher.get_subscription_count():
                reading = self._markers.read(self.body.data, name.lower())
                if reading is not None:
                    publisher.publish(PoseStamped(header=header, pose=to_pose(reading)))

    def guide(self, pose: Mapping[str, float]) -> None:
        """Have a teacher's hands bring joints to a pose in GRIP_PERIOD, and leave them there."""
        for controller, names in ((self._arm, ROBOT.joints), (self._finger, ["finger"])):
            goal = [pose.get(*each) for each in zip(names, controller.command, strict=True)]
            controller.accept(names, [GRIP_PERIOD], [goal], measured=controller.command)

    def close(self) -> None:
        """Close the viewer, if there is one."""
        self._closing.close()

    def _open_viewer(self) -> None:
        from sctrnn_ros.nodes.simulation.viewer import DeskWindow  # It needs GL.

        window = DeskWindow(self, body=self.body, manager=self._manager, guide=self.guide)
        self._closing.callback(window.close)

    def _hold(self) -> None:
        self._arm.rest(self.body.positions()[:-1])

    def _connect(self) -> None:
        publish, subscribe = self.create_publisher, self.create_subscription
        self._joints = publish(JointState, ROBOT.joint_states_topic, 10)
        self._scaling = publish(Float64, ROBOT.speed_scaling_topic, 1)
        self._poses = {name: publish(PoseStamped, x.topic, 10) for name, x in ROBOT.sensed.items()}
        description = String(data=URDF.text)
        publish(String, ROBOT.description_topic, LATCHED).publish(description)
        arm, finger = str(ROBOT.trajectory_topic), str(ROBOT.grippers[0].command_topic)
        subscribe(JointTrajectory, arm, self._on_trajectory, qos_profile_sensor_data)
        subscribe(Float64MultiArray, finger, self._on_finger, qos_profile_sensor_data)
        subscribe(JointState, "/sim/pose", self._on_pose, 10)
        subscribe(Point, "/sim/move_cube", self._on_move, 10)
        subscribe(Point, "/sim/push_cube", self._on_push, 10)
        subscribe(Pose, "/sim/place_cube", partial(self._on_place, self.body.move_cube), 10)
        subscribe(Pose, "/sim/place_pad", partial(self._on_place, self.body.move_pad), 10)

    def _on_trajectory(self, message: JointTrajectory) -> None:
        if self._manager.is_guided:
            return
        stamp = to_seconds(message.header.stamp)
        start = stamp - self.now() if stamp else 0.0
        times = [start + to_seconds(point.time_from_start) for point in message.points]
        poses = [point.positions for point in message.points]
        self._arm.accept(message.joint_names, times, poses, measured=self.body.positions()[:-1])

    def _on_finger(self, message: Float64MultiArray) -> None:
        if len(message.data) == 1:
            self._finger.rest(np.array(message.data))

    def _on_pose(self, message: JointState) -> None:
        self.guide(dict(zip(message.name, message.position, strict=False)))

    def _on_move(self, place: Point) -> None:
        self._on_place(self.body.move_cube, Pose(position=place))

    def _on_place(self, move: Callable[[np.ndarray], None], pose: Pose) -> None:
        yaw = 2 * np.arctan2(pose.orientation.z, pose.orientation.w)
        if np.linalg.norm(to_array(pose.position)) < WORLD_RADIUS and np.isfinite(yaw):
            move(np.array([pose.position.x, pose.position.y, yaw]))

    def _on_push(self, way: Point) -> None:
        if np.linalg.norm(to_array(way)) < WORLD_RADIUS:
            self.body.push_cube((way.x, way.y))


def to_pose(values: np.ndarray) -> Pose:
    """Return a position and a quaternion, shape (7,), as a message."""
    x, y, z, w = values[3:].tolist()
    return Pose(position=to_point(values[:3]), orientation=Quaternion(x=x, y=y, z=z, w=w))


def main() -> None:
    """Run the desk arm's bridge."""
    run_node(ArmBridgeNode)


if __name__ == "__main__":
    main()
