"""Feeding `Frames` from the robot's topics, each of which is listened to only once it is needed."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.runtime.base import BaseNode, to_seconds
from sctrnn_ros.robot.description import Robot
from sctrnn_ros.robot.frames import Frames, Links, NoJointsError, UnconnectedError
from sctrnn_ros.robot.urdf import Urdf


class Locator:
    """Tells a node where frames are. It never waits, and needs no tf2_ros.

    Attributes:
        urdf: The robot's, from its file or else once it has come on its topic.
        frames: What has been heard.
        on_news: Functions that are called after each joint state and each TF message.
    """

    def __init__(self, node: BaseNode, robot: Robot, *, urdf: Urdf | None = None) -> None:
        self._node, self._robot = node, robot
        self.frames = Frames()
        self.on_news: list[Callable[[], None]] = []
        self._hears_joints = self._hears_tf = False
        self.urdf = urdf or robot.stored_urdf()
        if self.urdf:
            self.frames.links = Links(self.urdf)
        else:
            node.create_subscription(String, robot.description_topic, self._on_urdf, _latched(1))

    @property
    def root(self) -> str:
        """The URDF's root frame, or nothing while there is no URDF."""
        return self.frames.links.root if self.frames.links else ""

    def pose(self, frame: str, reference: str, stamp: float, *, slack: float = 0.0) -> np.ndarray:
        """Do what `Frames.pose` does, and begin to listen for what it lacks."""
        try:
            return self.frames.pose(frame, reference, stamp, slack=slack)
        except NoJointsError:
            self.hear_joints()
            raise
        except UnconnectedError:
            self.hear_tf()
            raise

    def hear_joints(self) -> None:
        """Listen to the joint states from now on."""
        if not self._hears_joints:
            self._hears_joints = True
            listen = partial(self._node.create_subscription, JointState)
            for topic in self._robot.state_topics:
                listen(topic, self._on_joints, qos_profile_sensor_data)

    def hear_tf(self) -> None:
        """Listen to /tf and /tf_static from now on."""
        if self._hears_tf:
            return
        if not find_spec("tf2_msgs"):
            raise SctrnnError(
                "TF cannot be read without tf2_msgs. Run python -m sctrnn_ros.build_messages."
            )
        from tf2_msgs.msg import TFMessage

        self._hears_tf = True
        listen = partial(self._node.create_subscription, TFMessage)
        listen("/tf", partial(self._on_tf, static=False), 100)
        listen("/tf_static", partial(self._on_tf, static=True), _latched(100))

    def _on_urdf(self, message: String) -> None:
        try:
            urdf = Urdf(message.data, source=self._robot.description_topic)
            self.frames.links, self.urdf = Links(urdf), urdf
        except SctrnnError as error:
            self._node.get_logger().warning(str(error))

    def _on_joints(self, message: JointState) -> None:
        stamp = to_seconds(message.header.stamp) or self._node.now()
        self.frames.read_joints(stamp, dict(zip(message.name, message.position, strict=False)))
        self._tell()

    def _on_tf(self, message: Any, *, static: bool) -> None:
        for each in message.transforms:
            shift, turn = each.transform.translation, each.transform.rotation
            pose = (shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w)
            stamp = None if static else to_seconds(each.header.stamp) or self._node.now()
            self.frames.graph.add(each.header.frame_id, each.child_frame_id, pose, stamp)
        self._tell()

    def _tell(self) -> None:
        for callback in self.on_news:
            callback()


def _latched(depth: int) -> QoSProfile:
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)
