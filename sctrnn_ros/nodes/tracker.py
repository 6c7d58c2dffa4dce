"""The tracker node: finds a coloured sphere or a marker in images, and keeps the head on it."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from geometry_msgs.msg import Point, PointStamped
from rclpy.qos import QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Bool, Header

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.drivers.naoqi.head import Head
from sctrnn_ros.nodes.host import run_node
from sctrnn_ros.nodes.runtime.base import BaseNode, to_seconds
from sctrnn_ros.nodes.runtime.sensing import CHECKLIST, COVERED
from sctrnn_ros.robot.nao.joints import HEAD, LEFT_ARM, RIGHT_ARM, head_margin
from sctrnn_ros.robot.nao.kinematics import CAMERAS, FIELD_OF_VIEW, focal_length
from sctrnn_ros.robot.sensor import FAMILIES, HUES, hue_range
from sctrnn_ros.robot.teaching.checklist import FOLLOWING, IMAGES, OFF_LIMITS, SEEN
from sctrnn_ros.vision.gaze import Gaze, Sight
from sctrnn_ros.vision.image import to_rgb
from sctrnn_ros.vision.sphere import Circle, annotate, find_circles

SILENCE = 2.0
"""Seconds without a message after which images or joint states count as missing."""
REPORT_PERIOD = 0.5
NEAR_LIMIT = 0.02
"""Nearer to a limit than this (rad), the head's angles no longer tell where the sphere is."""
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
        self._target, self._find = self._finder()
        self._head = Head(self)
        self._image_at = self._joints_at = -math.inf
        self._complaint = self._logged = ""
        self._reports = 0
        self._connect()
        self.every(REPORT_PERIOD, self._report)

    def close(self) -> None:
        """Leave the head at rest."""
        self._head.halt()

    def _finder(self) -> tuple[str, Callable[[np.ndarray], list[Circle]]]:
        """Return the name of what is followed, and the function that finds it in an image."""
        declare, gaze = self.parameter, self._gaze
        colour = declare("colour", "red", "The sphere's colour, or its hue in degrees.")
        family = declare("family", "4x4", "The marker's family.", choices=FAMILIES)
        numbers = (-1, FAMILIES[family] - 1)
        marker = declare("marker", -1, "A marker to follow instead, or -1.", bounds=numbers)
        size = declare("size", 0.04, "The side of its black square (m).", bounds=(0.005, 0.5))
        try:
            hue_range(colour)
        except ValueError as error:
            raise SctrnnError(f"parameter colour is {colour!r}: {error}.") from None
        if marker < 0:
            name = f"{colour} sphere" if colour in HUES else f"sphere of hue {colour}"
            return name, partial(find_circles, colour=colour)
        from sctrnn_ros.vision.markers import MarkerFinder  # Only this needs OpenCV.

        finder = MarkerFinder(family, [marker])

        def find(rgb: np.ndarray) -> list[Circle]:
            focal = focal_length(rgb.shape[1], gaze.field_of_view)
            return finder.circles(rgb, size=size, focal=focal, diameter=gaze.diameter)

        return f"marker {marker}", find

    def _connect(self) -> None:
        self._images = (
            self.parameter("image_topic", "", "The images. If empty, /camera/CAMERA/image_raw.")
            or f"/camera/{self._gaze.camera}/image_raw"
        )
        states = self.parameter("joint_states_topic", "/joint_states", "The measured angles.")
        sphere = self.parameter("sphere_topic", "/tracker/sphere", "Where sightings go.")
        self.create_subscription(JointState, states, self._on_joints, qos_profile_sensor_data)
        self.create_subscription(Image, self._images, self._on_image, NEWEST_ONLY)
        self._sphere = self.create_publisher(PointStamped, sphere, 10)
        self._covered = self.create_publisher(Bool, COVERED, 10)
        self._checklist = self.create_publisher(KeyValue, CHECKLIST, 10)
        self._debug = self.create_publisher(Image, "~/debug_image", 1)

    def _on_joints(self, message: JointState) -> None:
        angles = dict(zip(message.name, message.position, strict=False))
        head = [angles.get(name, math.nan) for name in HEAD]
        arms = ([angles.get(name, math.nan) for name in arm[:4]] for arm in (RIGHT_ARM, LEFT_ARM))
        if math.isfinite(sum(head)):
            self._head.angles, self._joints_at = np.array(head), self.now()
            known = (arm if math.isfinite(sum(arm)) else None for arm in arms)
            self._gaze.feel(self._joints_at, head, *known)

    def _on_image(self, image: Image) -> None:
        now = self._image_at = self.now()
        try:
            rgb = pixels(image)
        except SctrnnError as error:
            self._complaint = str(error)
            return
        self._complaint = ""
        circles, sighting = self._find(rgb), None
        if abs(now - self._joints_at) <= SILENCE:
            stamp, size = to_seconds(image.header.stamp), (image.width, image.height)
            if not self._head.steering:
                self._gaze.restart_search()
            sighting = self._gaze.see(now, circles, stamp=stamp, size=size)
            self._head.turn_to(self._gaze.target.tolist())
        if sighting:
            x, y, z = (sighting.point * self._gaze.distance / sighting.distance).tolist()
            self._sphere.publish(PointStamped(header=image.header, point=Point(x=x, y=y, z=z)))
        else:
            self._covered.publish(Bool(data=self._gaze.sight is Sight.COVERED))
        if self._debug.get_subscription_count():
            self._show(annotate(rgb, circles, sighting.circle if sighting else None), image.header)

    def _show(self, rgb: np.ndarray, header: Header) -> None:
        height, width, _ = rgb.shape
        image = Image(header=header, height=height, width=width, encoding="rgb8", step=3 * width)
        image.data.frombytes(rgb.tobytes())
        self._debug.publish(image)

    def _image_problem(self) -> str:
        if abs(self.now() - self._image_at) <= SILENCE:
            return self._complaint
        topics = self.get_topic_names_and_types()
        others = {name for name, types in topics if "sensor_msgs/msg/Image" in types}
        others -= {self._images, self._debug.topic_name}
        cure = "Check that the driver runs; if it does, restart NAOqi to free the camera."
        if others and not self.count_publishers(self._images):
            cure = f"Set image_topic to one of {', '.join(sorted(others))}."
        return f"nothing on {self._images}. {cure}"

    def _problems(self) -> dict[str, str]:
        """Return the tracker's lines of the teaching checklist."""
        idle = "Tap the head or press Space, and it will follow the sphere."
        unseen = f"the images show no {self._target}. Put it in view, in good light."
        pinned = "the head is at a limit. Move the sphere, or use the other camera."
        return {
            IMAGES: self._image_problem(),
            FOLLOWING: self._head.refusal or ("" if self._head.steering else idle),
            SEEN: unseen if self._gaze.sight is Sight.SEARCHING else "",
            OFF_LIMITS: pinned if head_margin(*self._gaze.target) < NEAR_LIMIT else "",
        }

    def _diagnose(self, problems: dict[str, str]) -> tuple[bytes, str, str]:
        """Return the level, the state and what to do about it."""
        if problems[IMAGES]:
            return DiagnosticStatus.ERROR, "no images", problems[IMAGES]
        if abs(self.now() - self._joints_at) > SILENCE:
            return DiagnosticStatus.ERROR, "no joint states", "check that the driver runs."
        if self._head.refusal:
            return DiagnosticStatus.ERROR, "head not stiff", self._head.refusal
        state = (
            "no sphere" if problems[SEEN] and not self._head.steering else self._gaze.sight.value
        )
        cure = problems[SEEN] or problems[OFF_LIMITS]
        return DiagnosticStatus.WARN if cure else DiagnosticStatus.OK, state, cure

    def _report(self) -> None:
        problems = self._problems()
        if self._checklist.get_subscription_count():
            for name, problem in problems.items():
                self._checklist.publish(KeyValue(key=name, value=problem))
        level, state, cure = self._diagnose(problems)
        message = f"{state}: {cure}" if cure else state
        self.report(level, message, state=state, steering=self._head.steering)
        self._reports += 1
        settled = self._reports * REPORT_PERIOD > SILENCE  # At first, nothing has had time to come.
        if settled and message != self._logged and state != Sight.COVERED.value:
            self._logged = message
            self.get_logger().info(message)


def main() -> None:
    """Run the tracker."""
    run_node(TrackerNode)


if __name__ == "__main__":
    main()
