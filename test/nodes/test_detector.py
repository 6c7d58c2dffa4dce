import threading
from pkgutil import resolve_name

import cv2
import numpy as np
import pytest
from diagnostic_msgs.msg import KeyValue
from geometry_msgs.msg import PoseStamped
from pictures import LENS, paste, pose_of, table
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, JointState

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.launching.hosting import host_nodes
from sctrnn_ros.launching.plans import Generate
from sctrnn_ros.nodes.detector import DetectorNode
from sctrnn_ros.nodes.imaging import decode, encode
from sctrnn_ros.nodes.runtime.base import to_seconds
from sctrnn_ros.resources import share_path
from sctrnn_ros.vision.calibration import Calibration, write_calibration

PICTURE = paste(table(), pose_of((0.03, -0.02, 0.4)))
ARM = f"""
driver: ros2_control
physical: false
simulator: arm_bridge
urdf: {share_path("resource", "desk_arm.urdf")}
trajectory_topic: /arm_controller/joint_trajectory
joints: [shoulder_pan, shoulder_lift, elbow, wrist_pitch, wrist_roll]
sensed: {{Block: {{marker: 0}}}}
"""


@pytest.fixture
def robot(tmp_path):
    """`robot(camera)` writes a robot file. Calibrated, its camera is 1 m along the base's x."""

    def write(camera, *, calibrated=True):
        (tmp_path / "arm.yaml").write_text(f"{ARM}camera: {camera}")
        if calibrated:
            calibration = Calibration(link="base", pose=(1, 0, 0, 0, 0, 0, 1), lens=LENS)
            write_calibration(tmp_path / "arm.camera.yaml", calibration, table()[..., 0].copy())
        video = cv2.VideoWriter(
            str(tmp_path / "film.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, LENS.size
        )
        for _ in range(3):
            video.write(PICTURE[..., ::-1].copy())
        video.release()
        return str(tmp_path / "arm.yaml")

    return write


def position(message):
    return [getattr(message.pose.position, axis) for axis in "xyz"]


def send_until(host, condition, **messages):
    publishers = {
        topic: host.node.create_publisher(type(message), f"/cam/{topic}", 1)
        for topic, message in messages.items()
    }

    def send():
        for topic, message in messages.items():
            publishers[topic].publish(message)

    timer = host.node.every(0.05, send)
    assert host.run_until(condition, timeout=30)
    timer.cancel()


def test_a_webcam_gives_poses_in_the_calibrated_link_and_a_picture(
    wall_host, listen, robot, tmp_path
):
    wall_host.add(DetectorNode, robot=robot("{device: film.avi}"), picture=tmp_path / "view.jpg")
    poses = listen(wall_host, PoseStamped, "/detector/Block")
    shown = listen(wall_host, Image, "/detector/debug_image")
    assert wall_host.run_until(lambda: len(poses) > 4 and shown, timeout=30)
    assert poses[-1].header.frame_id == "base"
    assert position(poses[-1]) == pytest.approx([1.03, -0.02, 0.4], abs=0.002)
    assert (decode(shown[-1]) == (0, 255, 0)).all(axis=2).any()
    assert cv2.imread(str(tmp_path / "view.jpg")).shape == PICTURE.shape


def test_a_camera_info_and_a_frame_need_no_calibration(wall_host, listen, robot):
    wall_host.add(DetectorNode, robot=robot("{topic: /cam/image/compressed}", calibrated=False))
    poses = listen(wall_host, PoseStamped, "/detector/Block")
    lines = listen(wall_host, KeyValue, "/checklist")
    png = cv2.imencode(".png", PICTURE[..., ::-1])[1].tobytes()
    images = {
        "image/compressed": CompressedImage(header=encode(PICTURE, 7, "eye").header, data=png)
    }
    blank = CameraInfo(width=320, height=240)
    send_until(
        wall_host, lambda: lines and "No CameraInfo" in lines[-1].value, camera_info=blank, **images
    )
    assert not poses
    info = CameraInfo(width=320, height=240, k=LENS.matrix.ravel())
    send_until(wall_host, lambda: poses, camera_info=info, **images)
    assert (poses[0].header.frame_id, to_seconds(poses[0].header.stamp)) == ("eye", 7)
    assert position(poses[0]) == pytest.approx([0.03, -0.02, 0.4], abs=0.002)


def test_images_are_taken_as_reliably_as_they_are_offered(wall_host, robot):
    node = wall_host.add(DetectorNode, robot=robot("{topic: /cam/image}"))

    def asked():
        return [x.qos_profile.reliability for x in node.subscriptions if x.msg_type is Image]

    for offered in (ReliabilityPolicy.RELIABLE, ReliabilityPolicy.BEST_EFFORT):
        profile = QoSProfile(depth=1, reliability=offered)
        wall_host.node.create_publisher(Image, "/cam/image", profile)
        assert wall_host.run_until(lambda offered=offered: asked() == [offered], timeout=30)


@pytest.mark.parametrize("fault", ["has moved", "are 320 x 200"])
def test_a_camera_that_is_not_as_calibrated_gives_no_poses(wall_host, listen, robot, fault):
    node = wall_host.add(DetectorNode, robot=robot("{topic: /cam/image}"))
    node.detector.has_moved = fault == "has moved"
    poses = listen(wall_host, PoseStamped, "/detector/Block")
    lines = listen(wall_host, KeyValue, "/checklist")
    image = encode(PICTURE if node.detector.has_moved else PICTURE[:200], 7, "eye")
    send_until(wall_host, lambda: lines and fault in lines[-1].value, image=image)
    assert "sctrnn calibrate" in lines[-1].value
    assert not poses


@pytest.mark.parametrize(
    ("camera", "calibrated", "cure"),
    [("{device: film.avi}", False, "sctrnn calibrate"), ("{device: absent}", True, "Plug it in")],
)
def test_a_camera_that_cannot_work_is_refused(wall_host, robot, camera, calibrated, cure):
    with pytest.raises(SctrnnError, match=cure):
        wall_host.add(DetectorNode, robot=robot(camera, calibrated=calibrated))


@pytest.mark.parametrize("stuck", ["detection", "webcam"])
def test_the_controller_goes_on_while_the_camera_is_stuck(
    wall_host, listen, robot, tmp_path, monkeypatch, stuck
):
    entered, released = threading.Event(), threading.Event()

    def held_up(function):
        def wait(*arguments, **options):
            entered.set()
            released.wait(60)
            return function(*arguments, **options)

        return wait

    slow = "vision.detector.Detector.look" if stuck == "detection" else "nodes.imaging.Webcam._read"
    owner, _, name = f"sctrnn_ros.{slow}".rpartition(".")
    monkeypatch.setattr(f"{owner}.{name}", held_up(getattr(resolve_name(owner), name)))
    rows = "".join(f"{step / 25},{0.001 * step}\n" for step in range(500))
    (tmp_path / "turn.csv").write_text(f"time,shoulder_pan\n{rows}")
    launch = Generate(robot=robot("{device: film.avi}"), playback=str(tmp_path / "turn.csv"))
    host_nodes(wall_host, launch)
    commands = listen(wall_host, JointState, "/controller/target")
    poses = listen(wall_host, PoseStamped, "/detector/Block")
    try:
        assert wall_host.run_until(entered.is_set, timeout=30)
        commands.clear()
        assert wall_host.run_until(lambda: len(commands) > 10 or poses, timeout=50)
        assert not poses
    finally:
        released.set()
    assert wall_host.run_until(lambda: poses, timeout=30)


@pytest.mark.parametrize(
    ("encoding", "pixels"),
    [
        ("bgr8", [30, 20, 200] * 2),
        ("bgra8", [30, 20, 200, 255] * 2),
        ("yuv422_yuy2", [80, 106, 80, 206]),
        ("uyvy", [106, 80, 206, 80]),
    ],
)
def test_a_drivers_encoding_is_read_with_its_padding(encoding, pixels):
    row = [*pixels, 0, 0]
    image = Image(width=2, height=2, step=len(row), encoding=encoding, data=row * 2)
    assert decode(image) == pytest.approx(np.full((2, 2, 3), (200, 20, 30)), abs=3)
    image.height = 3
    with pytest.raises(SctrnnError, match="Check the camera's driver"):
        decode(image)
