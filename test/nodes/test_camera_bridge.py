import numpy as np
import pytest
from sensor_msgs.msg import Image

from sctrnn_ros.nodes.camera_bridge import CameraBridgeNode
from sctrnn_ros.nodes.detector import DetectorNode
from sctrnn_ros.nodes.imaging import decode
from sctrnn_ros.nodes.runtime.base import to_seconds
from sctrnn_ros.nodes.runtime.locator import Locator
from sctrnn_ros.nodes.runtime.sensing import Sense
from sctrnn_ros.robot.description import read_robot
from sctrnn_ros.robot.frames import to_pose
from sctrnn_ros.sim.desk_arm import ROBOT
from sctrnn_ros.sim.desk_camera import TOPIC, robot_file
from sctrnn_ros.sim.pick_teacher import HOME, pose_for
from sctrnn_ros.vision.calibration import Calibration, write_calibration


def watch(host, folder, **options):
    """Return a bridge, its detector with the true calibration, and the cube's readings."""
    bridge = host.add(CameraBridgeNode, joint_rate=20.0, **options)
    camera, path, readings = bridge.camera, folder / "arm.yaml", []
    path.write_text(robot_file())
    true = Calibration(link=camera.link, pose=to_pose(camera.mount), lens=camera.lens)
    write_calibration(folder / "arm.camera.yaml", true, np.zeros((480, 640), np.uint8))
    detector, robot = host.add(DetectorNode, robot=path), read_robot(path)

    def note(values, _):
        readings.append(list(values.values())[:3])

    Sense(host.node, "Cube", robot.sensed["Cube"], Locator(host.node, robot), on_values=note)
    return bridge, detector, readings


def guide(host, bridge, goal, steps):
    for point in np.linspace(HOME, goal, steps):
        bridge.guide(dict(zip(ROBOT.driven, pose_for(point), strict=True)))
        host.run_for(0.1)


def test_images_are_late_and_noisy_and_the_hand_hides_the_marker(host, tmp_path):
    bridge, detector, _ = watch(host, tmp_path)
    images = []
    host.node.create_subscription(Image, TOPIC, lambda x: images.append((bridge.time, x)), 1)
    assert host.run_until(lambda: len(images) > 2 and len(detector.seen.poses) == 2, timeout=60)
    (_, before), (arrival, last) = images[-2:]
    assert arrival - to_seconds(last.header.stamp) == pytest.approx(0.1, abs=0.001)
    assert np.std(decode(last).astype(float) - decode(before)) > 5
    guide(host, bridge, np.r_[bridge.body.cube(), np.pi / 2, HOME[-1]], 12)
    host.run_for(0.3)
    assert list(detector.seen.poses) == ["Pad"]


def test_a_camera_on_a_moving_wrist_sees_the_cube_stand_still(host, tmp_path):
    bridge, _, readings = watch(host, tmp_path, on_wrist=True)
    bridge.body.move_cube((0.22, 0.0, 0.3))
    assert host.run_until(lambda: readings, timeout=60)
    guide(host, bridge, np.add(HOME, (0, 0.04, 0, 0.3, 0)), 6)
    assert len(readings) > 4
    assert np.abs(np.subtract(readings, (0.22, 0, 0.03))).max() < 0.002
