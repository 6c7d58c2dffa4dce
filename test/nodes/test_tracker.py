from functools import partial

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped
from naoqi_bridge_msgs.msg import JointAnglesWithSpeed
from pictures import paste, pose_of, table
from rclpy.parameter import Parameter
from reports import reports_of
from sensor_msgs.msg import Image

from sctrnn_ros.launching.plans import Record
from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.nodes.tracker import TrackerNode
from sctrnn_ros.robot.nao.kinematics import camera_pose, focal_length, look_at
from sctrnn_ros.sim.mujoco_body import MujocoBody
from sctrnn_ros.sim.scene import read_scene
from sctrnn_ros.vision.lens import Lens


class PoorView(MujocoBody):
    """Dim, warm and noisy, with a red box in the corner that is larger than the sphere."""

    def image(self, camera):
        rgb = super().image(camera).astype(float)
        rgb[5:35, 5:65] = (220, 20, 20)
        noise = np.random.default_rng(0).normal(0, 6, rgb.shape)
        return (rgb * (0.4, 0.3, 0.18) + noise).clip(0, 255).astype(np.uint8)


class BlueView(MujocoBody):
    def image(self, camera):
        return np.roll(super().image(camera), -1, axis=2)


class MarkerView(MujocoBody):
    """It shows nothing but a marker, where the sphere is."""

    def image(self, camera):
        position, axes = camera_pose(self.angles()[:2], camera)
        lens = Lens(size=(160, 120), focal=[focal_length(160)] * 2, centre=(79.5, 59.5))
        pose = pose_of(axes.T @ (self.sphere() - position))
        return paste(table()[:120, :160], pose, number=5, size=0.03, lens=lens)


def add_bridge(host, **parameters):
    return host.add(BridgeNode, **{"joint_rate": 10.0, "image_width": 160} | parameters)


def looks_at_sphere(bridge, camera="bottom"):
    aim = look_at(bridge.body.sphere(), camera)
    return bridge.body.angles()[:2] == pytest.approx(aim, abs=0.015)


@pytest.fixture
def said(host, listen):
    arrays = listen(host, DiagnosticArray, "/diagnostics")
    return lambda: reports_of("tracker", arrays)[-1]["message"]


@pytest.mark.parametrize(("rate", "delay"), [(3.0, 0.5), (30.0, 0.3)])
def test_head_finds_and_follows_the_sphere_with_late_images(host, rate, delay):
    bridge = add_bridge(host, joint_rate=30.0, image_rate=rate, image_delay=delay, position=0)
    host.add(TrackerNode, autostart=True)
    host.run_for(4)
    assert looks_at_sphere(bridge)
    bridge.set_parameters([Parameter("position", value=2)])
    host.run_for(3)
    assert looks_at_sphere(bridge)


def test_front_camera_tracks_and_locates_the_sphere(host, listen):
    bridge = add_bridge(host)
    bridge.body.move_sphere(np.array([0.3, -0.1, 0.15]))
    host.add(TrackerNode, camera="front", autostart=True)
    sightings = listen(host, PointStamped, "/tracker/sphere")
    host.run_for(4)
    assert looks_at_sphere(bridge, "front")
    position, axes = camera_pose(bridge.body.angles()[:2], "front")
    point = sightings[-1].point
    assert position + axes @ (point.x, point.y, point.z) == pytest.approx(
        [0.3, -0.1, 0.15], abs=0.02
    )


def test_poor_light_and_a_red_distractor_do_not_fool_it(host):
    body = PoorView(read_scene(), image_width=160)
    bridge = host.add(partial(BridgeNode, body=body), joint_rate=10.0, position=4)
    host.add(TrackerNode, autostart=True)
    host.run_for(4)
    assert looks_at_sphere(bridge)


@pytest.mark.parametrize(
    ("view", "entry"),
    [(BlueView, "colour: blue"), (MarkerView, "marker: 5, size: 0.03")],
    ids=["colour", "marker"],
)
def test_the_head_follows_what_the_robot_file_names(host, listen, tmp_path, view, entry):
    robot = tmp_path / "nao.yaml"
    robot.write_text(f"driver: naoqi\nsensed: {{Toy: {{gaze: [HeadYaw, HeadPitch], {entry}}}}}")
    body = view(read_scene(), image_width=160)
    bridge = host.add(partial(BridgeNode, body=body), joint_rate=10.0, image_rate=5.0)
    host.add(TrackerNode, **Record(robot=str(robot)).parameters()["tracker"] | {"autostart": True})
    sightings = listen(host, PointStamped, "/tracker/sphere")
    host.run_for(4)
    assert looks_at_sphere(bridge)
    eye, _ = camera_pose(body.angles()[:2], "bottom")
    assert sightings[-1].point.z == pytest.approx(np.linalg.norm(body.sphere() - eye), abs=0.005)


def test_no_images_is_told_from_no_sphere_and_the_head_searches(host, said):
    bridge = add_bridge(host, no_images=True, image_rate=5.0)
    host.add(TrackerNode, autostart=True)
    host.run_for(3)
    assert said().startswith("no images")
    bridge.body.move_sphere(np.array([0.1, 0.2, 0.2]))
    bridge.set_parameters([Parameter("no_images", value=False)])
    host.run_for(2)
    assert said().startswith("searching")
    bridge.body.move_sphere(np.array([0.12, 0.16, 0.05]))
    assert host.run_until(lambda: looks_at_sphere(bridge), timeout=12)


def test_a_search_begins_at_the_bench_however_long_the_head_has_waited(host):
    bridge = add_bridge(host, image_rate=5.0)
    sphere = bridge.body.sphere()
    bridge.body.move_sphere(-sphere)
    host.add(TrackerNode)
    host.run_for(6)
    assert host.call("/tracker/start").success
    host.run_for(0.5)
    bridge.body.move_sphere(sphere)
    assert host.run_until(lambda: looks_at_sphere(bridge), timeout=3)


def test_a_wrong_image_topic_is_answered_with_the_right_ones(host, said):
    add_bridge(host)
    host.add(TrackerNode, image_topic="/nao/image")
    host.run_for(1)
    assert "/camera/bottom/image_raw" in said()


def test_until_it_is_started_it_watches_but_moves_nothing(host, listen):
    bridge = add_bridge(host)
    host.add(TrackerNode)
    commands = listen(host, JointAnglesWithSpeed, "/joint_angles")
    debug = listen(host, Image, "/tracker/debug_image")
    host.run_for(2)
    assert not commands
    assert not bridge.motion.stiffness.any()
    assert bytes([0, 255, 0] * 3) in debug[-1].data.tobytes()
    assert host.call("/tracker/start").success
    host.run_for(3)
    assert looks_at_sphere(bridge)
