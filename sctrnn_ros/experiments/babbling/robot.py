"""The simulated NAO as the babbling experiments use it: a pose goes in, the hand is seen."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import Point
from naoqi_bridge_msgs.msg import JointAnglesWithSpeed
from sensor_msgs.msg import Image

from sctrnn_ros.control.loop import State
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.experiments.babbling.poses import MIDDLE, PoseSource, find_hand
from sctrnn_ros.launching.hosting import host_nodes
from sctrnn_ros.launching.plans import Generate
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.nodes.tracker import pixels
from sctrnn_ros.robot.nao.joints import HEAD
from sctrnn_ros.robot.nao.kinematics import hand_position, look_at

CAMERA = "bottom"
PATIENCE = 30.0  # Simulated seconds.
SETTLING_TICKS = 2
"""One for the arm to arrive, and one for an image of it to be taken and delivered."""


class BabblingRobot:
    """A bridge and a controller on `host`, brought to the middle of the babbling range."""

    def __init__(self, host: Host, *, rate: float, **bridge: Any) -> None:
        """Send `rate` commands a second to a bridge that has the parameters `bridge`."""
        self._host = host
        self._source = PoseSource(rate=rate)
        self._image: Image | None = None
        changes = {"bridge": bridge, "controller": {"source": self._source}, "tracker": None}
        self._controller = host_nodes(host, Generate(headless=True), **changes)["controller"]
        self._publish("/sim/move_sphere", Point(x=-1.0))
        self._wait_until(lambda: self._source.resting_ticks >= SETTLING_TICKS)

    def watch_hand(self) -> None:
        """Turn the camera to the middle of the babbling range, and hold it there."""
        self._host.call("/stiffness/head", True)
        gaze = look_at(hand_position(MIDDLE), CAMERA)
        self._publish(
            "/joint_angles", JointAnglesWithSpeed(joint_names=HEAD, joint_angles=gaze, speed=0.2)
        )
        topic = f"/camera/{CAMERA}/image_raw"
        self._host.node.create_subscription(Image, topic, partial(setattr, self, "_image"), 1)
        self._host.run_for(1.0)

    def move(self, pose: np.ndarray) -> np.ndarray:
        """Take a pose, and return where the hand then is in the image."""
        self._source.aim(pose)
        self._image = None
        self._wait_until(lambda: self._source.resting_ticks >= SETTLING_TICKS and self._image)
        return find_hand(pixels(self._image))

    def step_toward(self, pose: np.ndarray) -> None:
        """Head for a pose for one tick."""
        self._source.aim(pose)
        ticks = self._controller.loop.ticks
        self._wait_until(lambda: self._controller.loop.ticks > ticks)

    def _publish(self, topic: str, message: object) -> None:
        publisher = self._host.node.create_publisher(type(message), topic, 1)
        self._host.run_until(publisher.get_subscription_count, timeout=PATIENCE)
        publisher.publish(message)

    def _wait_until(self, condition: Callable[[], object]) -> None:
        loop = self._controller.loop
        self._host.run_until(lambda: condition() or loop.state is State.HOLDING, timeout=PATIENCE)
        if not condition():
            reason = loop.fault.message if loop.fault else "the simulator does not answer."
            raise SctrnnError(f"the arm has stopped: {reason}")
