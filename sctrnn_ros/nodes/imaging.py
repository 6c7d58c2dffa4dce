"""A robot file's camera as a node meets it: images from a topic or a webcam, and what is shown."""

import math
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from pydantic import ValidationError
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.files import write_atomically
from sctrnn_ros.nodes.runtime.base import BaseNode, to_seconds, to_stamp
from sctrnn_ros.outputs import FileKind, check_output
from sctrnn_ros.robot.sensor import Camera
from sctrnn_ros.vision.lens import Lens

SILENCE = 2.0
"""Seconds without an image after which the camera counts as missing."""
ENCODINGS = {
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "mono8": (1, cv2.COLOR_GRAY2RGB),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2RGB_YUY2),
    "yuv422": (2, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2RGB_UYVY),
}
"""The bytes of a pixel, and OpenCV's conversion to RGB."""


class Shot(NamedTuple):
    """One image. `rgb()` decodes it, which any thread may do, or says why it cannot."""

    stamp: float
    frame: str
    rgb: Callable[[], np.ndarray]


class Images:
    """Calls back with each `Shot`, in the node's own thread.

    Attributes:
        lens: What the camera's CameraInfo says, if it says anything that can be used.
    """

    def __init__(self, node: BaseNode, camera: Camera, on_shot: Callable[[Shot], None]) -> None:
        self._node, self._camera, self._on_shot = node, camera, on_shot
        self.lens: Lens | None = None
        self._heard_at = 0.0
        self._webcam = None if camera.topic else Webcam(node, camera, self._hand_over)
        if camera.topic:
            newest = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
            raw_topic = camera.topic.removesuffix("/compressed")
            self._kind = Image if raw_topic == camera.topic else CompressedImage
            info_topic = camera.info_topic or f"{raw_topic.rpartition('/')[0]}/camera_info"
            node.create_subscription(CameraInfo, info_topic, self._on_info, newest)
            self._images = node.create_subscription(
                self._kind, camera.topic, self._on_image, newest
            )
            node.every(0.5, self._match_reliability)

    def problem(self) -> str:
        """Return what to do if no images come, or nothing."""
        self._heard_at = self._heard_at or self._node.now()  # At first, none has had time to come.
        if abs(self._node.now() - self._heard_at) <= SILENCE:
            return ""
        topic = self._camera.topic
        if not topic:
            return f"The webcam {self._camera.device} gives no images. Check its cable."
        others = []
        for name, types in self._node.get_topic_names_and_types():
            is_camera = types[0].endswith("Image") and not name.endswith("debug_image")
            if is_camera and name != topic:
                others.append(name)
        if others and not self._node.count_publishers(topic):
            return f"Nothing comes on {topic}. Set the camera's topic to {' or '.join(others)}."
        return f"Nothing comes on {topic}. Start the camera's driver."

    def close(self) -> None:
        """Let go of the webcam."""
        if self._webcam:
            self._webcam.close()

    def _match_reliability(self) -> None:
        """Be reliable if the driver is. At best effort, Fast DDS loses most images of this size."""
        node, topic = self._node, self._camera.topic
        offers = {each.qos_profile.reliability for each in node.get_publishers_info_by_topic(topic)}
        wanted = ReliabilityPolicy.BEST_EFFORT
        if offers == {ReliabilityPolicy.RELIABLE}:
            wanted = ReliabilityPolicy.RELIABLE
        if wanted != self._images.qos_profile.reliability:
            node.destroy_subscription(self._images)
            newest = QoSProfile(depth=1, reliability=wanted)
            self._images = node.create_subscription(self._kind, topic, self._on_image, newest)

    def _hand_over(self, shot: Shot) -> None:
        self._heard_at = self._node.now()
        self._on_shot(shot)

    def _on_image(self, message: Image | CompressedImage) -> None:
        stamp = to_seconds(message.header.stamp) or self._node.now()
        self._hand_over(Shot(stamp, message.header.frame_id.lstrip("/"), partial(decode, message)))

    def _on_info(self, info: CameraInfo) -> None:
        matrix, distortion = info.k.reshape(3, 3), tuple(info.d)
        if "image_rect" in self._camera.topic:
            matrix, distortion = info.p.reshape(3, 4), ()
        elif any(distortion) and info.distortion_model not in ("plumb_bob", "rational_polynomial"):
            return
        focal, centre = tuple(matrix.diagonal()[:2]), tuple(matrix[:2, 2])
        try:
            size = (info.width, info.height)
            self.lens = Lens(size=size, focal=focal, centre=centre, distortion=distortion)
        except ValidationError:  # A driver that has no calibration sends zeros.
            self.lens = None


class Webcam:
    """Reads a device in a thread of its own, so that no image waits and no node is kept waiting.

    A device that fails is opened again, and so a video plays over and over.
    """

    def __init__(self, node: BaseNode, camera: Camera, on_shot: Callable[[Shot], None]) -> None:
        self._node, self._camera = node, camera
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # type: ignore[attr-defined]
        self._is_video = isinstance(camera.device, Path) and camera.device.is_file()
        self._capture = self._open()
        if not self._capture.isOpened():
            raise SctrnnError(
                f"the webcam {camera.device} does not open. Plug it in and close other programs "
                "that use it, or give its 'device' or 'topic' under 'camera' in the robot file."
            )
        self._newest: Shot
        self._wake = node.create_guard_condition(lambda: on_shot(self._newest))
        self._closing, self._waking = threading.Event(), threading.Lock()
        self._thread = threading.Thread(target=self._read, daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Stop reading. A device that hangs is left behind."""
        with self._waking:
            self._closing.set()
        self._thread.join(timeout=1.0)

    def _open(self) -> cv2.VideoCapture:
        device = self._camera.device
        capture = cv2.VideoCapture(device if isinstance(device, int) else str(device))
        if not self._is_video:
            capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
            capture.set(cv2.CAP_PROP_FRAME_WIDTH, self._camera.resolution[0])
            capture.set(cv2.CAP_PROP_FRAME_HEIGHT, self._camera.resolution[1])
            capture.set(cv2.CAP_PROP_AUTOFOCUS, 0)  # Focusing changes the focal length.
        return capture

    def _read(self) -> None:
        pause = 1 / max(self._capture.get(cv2.CAP_PROP_FPS), 1) if self._is_video else 0
        while not self._closing.wait(pause):
            is_read, bgr = self._capture.read()
            if not is_read:
                self._capture.release()
                self._closing.wait(pause or 0.5)
                self._capture = self._open()
                continue
            with self._waking:
                if not self._closing.is_set():
                    stamp = self._node.now() - self._camera.delay
                    self._newest = Shot(stamp, "", partial(cv2.cvtColor, bgr, cv2.COLOR_BGR2RGB))
                    self._wake.trigger()
        self._capture.release()


class Monitor:
    """Shows a node's marked images on ~/debug_image and, if asked to, in a picture file."""

    def __init__(self, node: BaseNode) -> None:
        self._publisher = node.create_publisher(Image, "~/debug_image", 1)
        self._file = node.parameter("picture", "", "A JPEG file that is kept showing what is seen.")
        self._written_at = -math.inf
        if self._file and Path(self._file).suffix.lower() not in (".jpg", ".jpeg"):
            raise SctrnnError(f"the picture {self._file} would be a JPEG. End its name in .jpg.")
        if self._file:
            check_output(Path(self._file).expanduser(), FileKind("a JPEG", rb"\xff\xd8"))

    def wants(self, stamp: float) -> bool:
        """Return whether anybody would see the image with this stamp."""
        return self._is_due(stamp) or bool(self._publisher.get_subscription_count())

    def show(self, rgb: np.ndarray, shot: Shot) -> None:
        """Show a marked image."""
        if self._publisher.get_subscription_count():
            self._publisher.publish(encode(rgb, shot.stamp, shot.frame))
        if self._is_due(shot.stamp):
            self._written_at = shot.stamp
            _, content = cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))
            write_atomically(Path(self._file).expanduser(), content.tobytes())

    def _is_due(self, stamp: float) -> bool:
        return bool(self._file) and abs(stamp - self._written_at) >= 0.5


def encode(rgb: np.ndarray, stamp: float, frame: str) -> Image:
    """Return RGB bytes of shape (height, width, 3) as a message."""
    height, width, _ = rgb.shape
    header = Header(stamp=to_stamp(stamp), frame_id=frame)
    image = Image(header=header, height=height, width=width, encoding="rgb8", step=3 * width)
    image.data.frombytes(rgb.tobytes())
    return image


def decode(message: Image | CompressedImage) -> np.ndarray:
    """Return a message's pixels as RGB bytes, shape (height, width, 3)."""
    data = np.frombuffer(message.data, np.uint8)
    if isinstance(message, CompressedImage):
        bgr = cv2.imdecode(data, cv2.IMREAD_COLOR) if data.size else None
        if bgr is None:
            raise SctrnnError("A compressed image is no JPEG or PNG. Use the raw topic.")
        return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
    if message.encoding not in ENCODINGS:
        raise UnknownNameError("image encoding", message.encoding, ENCODINGS)
    depth, conversion = ENCODINGS[message.encoding]
    height, width, step = message.height, message.width, message.step
    is_whole = 0 < width * depth <= step and 0 < height * step <= data.size
    if not is_whole or (depth == 2 and width % 2):
        raise SctrnnError(
            f"A {width}x{height} {message.encoding} image came with {data.size} bytes in rows of "
            f"{step}. Check the camera's driver."
        )
    rows = data[: height * step].reshape(height, step)[:, : width * depth]
    pixels = rows.reshape(height, width, depth)
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
