import math

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, PointStamped
from naoqi_bridge_msgs.msg import HeadTouch, JointAnglesWithSpeed
from rclpy.parameter import Parameter
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Bool

from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.nodes.runtime.base import to_seconds
from sctrnn_ros.nodes.simulation.world import to_point
from sctrnn_ros.robot.nao.joints import NAMES
from sctrnn_ros.sim.scene import read_scene
from sctrnn_ros.sim.teacher import touch_point

CAMERA = "/camera/bottom/image_raw"


@pytest.fixture
def bridge(host):
    bridge = host.add(BridgeNode, joint_rate=10.0, image_rate=5.0, image_width=160)
    host.run_for(1)
    return bridge


def change(bridge, **values):
    results = bridge.set_parameters([Parameter(name, value=x) for name, x in values.items()])
    assert all(result.successful for result in results)


def publish(host, topic, message):
    host.node.create_publisher(type(message), topic, 10).publish(message)
    host.drain()


def health(arrays, joint):
    (entry,) = (entry for entry in arrays[-1].status if entry.hardware_id == joint)
    return {pair.key: float(pair.value) for pair in entry.values}


def test_joint_states_have_the_drivers_names_steps_and_nan_velocities(host, bridge, listen):
    states = listen(host, JointState, "/joint_states")
    host.run_for(0.1)
    assert tuple(states[0].name) == NAMES
    assert np.isnan(states[0].velocity).all()
    steps = states[0].position[NAMES.index("RElbowRoll")] / (2 * math.pi / 4096)
    assert steps == pytest.approx(round(steps))


def test_an_image_is_older_than_its_stamp(host, bridge, listen):
    change(bridge, image_delay=0.6)
    images = listen(host, Image, CAMERA)
    host.run_for(2)
    moved_at, before = host.node.now(), images[-1]
    change(bridge, position=4)
    assert host.run_until(lambda: to_seconds(images[-1].header.stamp) > moved_at + 0.4, timeout=2)
    assert np.mean(np.not_equal(images[-1].data, before.data)) < 0.002
    host.run_for(0.4)
    assert np.mean(np.not_equal(images[-1].data, before.data)) > 0.02
    assert (before.encoding, before.width, before.height) == ("rgb8", 160, 120)


@pytest.mark.parametrize("delay", [0.0, 0.3])
def test_a_command_takes_effect_after_the_command_delay(host, bridge, delay):
    assert host.call("/stiffness/head", True).success
    change(bridge, command_delay=delay)
    sent_at, before = host.node.now(), bridge.body.angles()[0]
    turn = JointAnglesWithSpeed(joint_names=["HeadYaw"], joint_angles=[1.0], speed=0.2)
    publish(host, "/joint_angles", turn)
    assert host.run_until(lambda: bridge.body.angles()[0] > before + 0.05, timeout=2)
    assert host.node.now() - sent_at == pytest.approx(delay + 0.1)


def test_stiffness_ramps_before_the_reply_and_shows_in_diagnostics(host, bridge, listen):
    arrays, asked_at = listen(host, DiagnosticArray, "/diagnostics"), host.node.now()
    assert host.call("/stiffness/arm", True).success
    assert host.node.now() - asked_at > 0.9
    levels = JointState(name=["RElbowYaw", "RShoulderRoll", "HeadYaw"], effort=[0.6, 0.0, 1.0])
    publish(host, "/joint_stiffness", levels)
    host.run_for(1)
    joints = ("RWristYaw", *levels.name)
    assert [health(arrays, joint)["Stiffness"] for joint in joints] == [1, 0.6, 0.1, 0]


def test_the_front_pad_is_button_0(host, bridge, listen):
    touches = listen(host, HeadTouch, "/head_touch")
    assert host.call("/sim/head_tap").success
    assert [(touch.button, touch.state) for touch in touches] == [(0, 1), (0, 0)]


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ({}, (200, 100)),
        ({"stale_joints": True}, (0, 100)),
        ({"no_images": True}, (200, 0)),
        ({"loss": 0.5}, (100, 50)),
    ],
)
def test_faults_thin_the_topics(host, bridge, listen, fault, expected):
    change(bridge, **fault)
    states, images = listen(host, JointState, "/joint_states"), listen(host, Image, CAMERA)
    host.run_for(20)
    assert (len(states), len(images)) == pytest.approx(expected, rel=0.25)


def test_a_joint_can_be_made_hot_and_the_clock_put_back(host, bridge, listen):
    arrays, before = listen(host, DiagnosticArray, "/diagnostics"), host.node.now()
    change(bridge, hot_joint="RElbowRoll", clock_offset=-50.0)
    host.run_for(1)
    assert (
        health(arrays, "RElbowRoll")["Temperature"] > 74 > health(arrays, "HeadYaw")["Temperature"]
    )
    assert host.node.now() == pytest.approx(before - 49, abs=0.2)


def test_a_grip_brings_the_hand_to_a_moved_sphere_and_lapses(host, bridge, listen):
    touches, sphere = listen(host, Bool, "/sim/touch"), np.array([0.17, -0.2, 0.08])
    publish(host, "/sim/move_sphere", to_point(sphere))
    publish(host, "/sim/grip", PointStamped(point=to_point(touch_point(sphere))))
    host.run_for(0.8)
    assert touches[-1].data
    host.run_for(4)
    assert not touches[-1].data


def test_points_that_are_not_finite_are_ignored(host, bridge):
    publish(host, "/sim/move_sphere", Point(x=math.nan))
    publish(host, "/sim/grip", PointStamped(point=Point(x=math.inf)))
    host.run_for(1)
    assert tuple(bridge.body.sphere()) == read_scene().positions[2]
    assert bridge.body.hand()[2] < 0


def test_in_wall_time_the_stamps_are_the_computers(wall_host, listen):
    started = wall_host.node.now()
    wall_host.add(BridgeNode)
    states = listen(wall_host, JointState, "/joint_states")
    assert wall_host.call("/stiffness/head", True, timeout=120).success
    assert started < to_seconds(states[-1].header.stamp) <= wall_host.node.now()


def test_the_viewer_without_a_display_is_refused_in_one_line(spawn, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("WAYLAND_DISPLAY", "none")
    bridge = spawn("bridge", viewer=True)
    assert bridge.wait(120) == 1
    assert "found no display" in bridge.log.read_text().splitlines()[-1]
