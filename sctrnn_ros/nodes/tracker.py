"""The tracker node: finds the red sphere in camera images and keeps the head on it."""

import math
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Point, PointStamped
from naoqi_bridge_msgs.msg import JointAnglesWithSpeed
from rclpy.client import Client
from rclpy.qos import QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from rclpy.task import Future
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header
from std_srvs.srv import SetBool, Trigger

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.host import run_node
from sctrnn_ros.nodes.runtime.base import BaseNode, to_seconds, to_stamp
from sctrnn_ros.robot.nao.joints import HEAD, RIGHT_ARM, clip_head, head_margin
from sctrnn_ros.robot.nao.kinematics import CAMERAS, FIELD_OF_VIEW
from sctrnn_ros.vision.gaze import Gaze, Sight
from sctrnn_ros.vision.image import annotate, to_rgb
from sctrnn_ros.vision.sphere import find_circles

SILENCE = 2.0
"""Seconds without a message after which images or joint states count as missing."""
ASK_AGAIN = 8.0
"""Seconds between requests for a stiff head, while they are refused or unanswered."""
REPORT_PERIOD = 0.5
ARRIVED, NEAR_LIMIT = 0.005, 0.01  # rad
NEWEST_ONLY = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


def pixels(image: Image) -> np.ndarray:
    """Return an image message as RGB, shape (height, width, 3)."""
    size = {"width": image.width, "height": image.height, "step": image.step}
    return to_rgb(image.data, encoding=image.encoding, **size)


class TrackerNode(BaseNode):
    """Publishes each sighting of the sphere and, once started, turns the head toward it."""

    def __init__(self, **options: Any) -> None:
        super().__init__("tracker", **options)
        camera = self.parameter("camera", "bottom", "The camera to look through.", choices=CAMERAS)
        degrees = round(math.degrees(FIELD_OF_VIEW), 1)
        self._gaze = Gaze(
            camera=camera,
            field_of_view=math.radians(
                self.parameter(
                    "field_of_view", degrees, "The image's width in degrees.", bounds=(20, 120)
                )
            ),
            diameter=self.parameter(
                "sphere_diameter", 0.04, "Gives the sphere's distance (m).", bounds=(0.005, 0.5)
            ),
            max_delay=self.parameter(
                "max_delay",
                0.7,
                "How much older than its stamp an image may be (s).",
                bounds=(0, 3),
            ),
        )
        self._speed = self.parameter(
            "speed", 0.2, "The head's speed, as a fraction of top speed.", bounds=(0.01, 0.5)
        )
        self._steering = self.parameter(
            "autostart", True, "Move the head at once, without waiting for /tracker/start."
        )
        self._reply: Future | None = None
        self._stiff = False
        self._head: list[float] = []
        self._commanded: list[float] = []
        self._image_at = self._joints_at = self._asked_at = -math.inf
        self._complaint = self._refusal = self._logged = ""
        self._reports = 0
        self._connect()
        self.every(REPORT_PERIOD, self._report)

    def _connect(self) -> None:
        self._images = (
            self.parameter("image_topic", "", "The images. If empty, /camera/CAMERA/image_raw.")
            or f"/camera/{self._gaze.camera}/image_raw"
        )
        states = self.parameter("joint_states_topic", "/joint_states", "The measured angles.")
        commands = self.parameter("command_topic", "/joint_angles", "Where commands go.")
        sphere = self.parameter("sphere_topic", "/tracker/sphere", "Where sightings go.")
        stiffness = self.parameter(
            "stiffness_service", "/stiffness/head", "The SetBool service that stiffens the head."
        )
        self.create_subscription(JointState, states, self._on_joints, qos_profile_sensor_data)
        self.create_subscription(Image, self._images, self._on_image, NEWEST_ONLY)
        self._commands = self.create_publisher(JointAnglesWithSpeed, commands, 10)
        self._sphere = self.create_publisher(PointStamped, sphere, 10)
        self._debug = self.create_publisher(Image, "~/debug_image", 1)
        self._stiffness: Client = self.create_client(SetBool, stiffness)
        self.create_service(Trigger, "~/start", self._on_start)
        self.create_service(Trigger, "~/stop", self._on_stop)

    def _on_joints(self, message: JointState) -> None:
        angles = dict(zip(message.name, message.position, strict=False))
        head = [angles.get(name, math.nan) for name in HEAD]
        arm = [angles.get(name, math.nan) for name in RIGHT_ARM[:4]]
        if math.isfinite(sum(head)):
            self._head, self._joints_at = head, self.now()
            self._gaze.feel(self._joints_at, head, arm if math.isfinite(sum(arm)) else None)

    def _on_image(self, image: Image) -> None:
        now = self._image_at = self.now()
        try:
            rgb = pixels(image)
        except SctrnnError as error:
            self._complaint = str(error)
            return
        self._complaint = ""
        circles, sighting = find_circles(rgb), None
        if abs(now - self._joints_at) <= SILENCE:
            stamp, size = to_seconds(image.header.stamp), (image.width, image.height)
            sighting = self._gaze.see(now, circles, stamp=stamp, size=size)
            if self._steering and self._is_stiff():
                self._steer(self._gaze.target.tolist())
        if sighting:
            x, y, z = sighting.point.tolist()
            self._sphere.publish(PointStamped(header=image.header, point=Point(x=x, y=y, z=z)))
        if self._debug.get_subscription_count():
            self._show(annotate(rgb, circles, sighting.circle if sighting else None), image.header)

    def _is_stiff(self) -> bool:
        """Ask for stiffness until granted. With nobody to ask, commands can do no harm."""
        if self._reply and (answer := self._reply.result()):
            self._stiff, self._reply = answer.success, None
            self._refusal = "" if answer.success else answer.message
        if self._stiff or not self._stiffness.service_is_ready():
            return not self._refusal
        if abs(self.now() - self._asked_at) > ASK_AGAIN:
            self._reply = self._stiffness.call_async(SetBool.Request(data=True))
            self._asked_at = self.now()
        return False

    def _steer(self, head: list[float]) -> None:
        """Command the head unless it is there: the arm's commands share the driver's queue."""
        if head == self._commanded and math.dist(head, self._head) < ARRIVED:
            return
        self._commanded = head
        header = Header(stamp=to_stamp(self.now()))
        self._commands.publish(
            JointAnglesWithSpeed(
                header=header, joint_names=HEAD, joint_angles=head, speed=self._speed
            )
        )

    def _show(self, rgb: np.ndarray, header: Header) -> None:
        height, width, _ = rgb.shape
        image = Image(header=header, height=height, width=width, encoding="rgb8", step=3 * width)
        image.data.frombytes(rgb.tobytes())
        self._debug.publish(image)

    def _diagnose(self) -> tuple[bytes, str, str]:
        """Return the level, the state and what to do about it."""
        now, sight = self.now(), self._gaze.sight
        if abs(now - self._image_at) > SILENCE:
            topics = self.get_topic_names_and_types()
            others = {name for name, types in topics if "sensor_msgs/msg/Image" in types}
            others -= {self._images, self._debug.topic_name}
            cure = "Check that the driver runs; if it does, restart NAOqi to free the camera."
            if others and not self.count_publishers(self._images):
                cure = f"Set image_topic to one of {', '.join(sorted(others))}."
            return DiagnosticStatus.ERROR, "no images", f"nothing on {self._images}. {cure}"
        if self._complaint:
            return DiagnosticStatus.ERROR, "no images", self._complaint
        if abs(now - self._joints_at) > SILENCE:
            return DiagnosticStatus.ERROR, "no joint states", "check that the driver runs."
        if self._refusal:
            return DiagnosticStatus.ERROR, "head not stiff", self._refusal
        if sight is Sight.SEARCHING:
            state = sight.value if self._steering else "no sphere"
            return DiagnosticStatus.WARN, state, "the images show no red sphere. Put it in view."
        if head_margin(*self._gaze.target) < NEAR_LIMIT:
            cure = "the head is at a limit. Move the sphere, or use the other camera."
            return DiagnosticStatus.WARN, sight.value, cure
        return DiagnosticStatus.OK, sight.value, ""

    def _report(self) -> None:
        level, state, cure = self._diagnose()
        message = f"{state}: {cure}" if cure else state
        self.report(level, message, state=state, steering=self._steering)
        self._reports += 1
        settled = self._reports * REPORT_PERIOD > SILENCE  # At first, nothing has had time to come.
        if settled and message != self._logged and state != Sight.COVERED.value:
            self._logged = message
            self.get_logger().info(message)

    def _on_start(self, _: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
        self._steering, self._stiff, self._asked_at = True, False, -math.inf
        reply.success = True
        return reply

    def _on_stop(self, _: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
        if self._steering and self._head:
            self._steer(list(clip_head(*self._head)))
        self._steering, reply.success = False, True
        return reply


def main() -> None:
    """Run the tracker."""
    run_node(TrackerNode)


if __name__ == "__main__":
    main()
