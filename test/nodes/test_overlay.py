"""The overlay, from the controller through its process to a subscriber."""

import numpy as np
import pytest
import yaml
from visualization_msgs.msg import Marker, MarkerArray

from sctrnn_ros.network.model import Model
from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.nodes.controller import ControllerNode
from sctrnn_ros.nodes.simulation.world import to_array
from sctrnn_ros.report.hands import Hands
from sctrnn_ros.report.overlay import BLUE, RED, Overlay
from sctrnn_ros.report.trust import TrustMap
from sctrnn_ros.resources import share_path
from sctrnn_ros.robot.nao.joints import RIGHT_ARM, URDF
from sctrnn_ros.robot.nao.kinematics import hand_position


@pytest.fixture(scope="module")
def reach():
    return Model.load(share_path("models", "nao_reach.safetensors"))


def test_a_model_of_joint_angles_gets_its_hand_from_the_urdf(reach):
    path = Hands(reach, URDF).path({})
    angles = reach.preview({}).rows[:, reach.space.columns(RIGHT_ARM[:4])]
    assert np.linalg.norm(path.positions[:, 0] - hand_position(angles), axis=1).max() < 0.04
    assert 0.0005 < path.spread.mean() < 0.02
    assert not Hands(reach).names


def test_the_map_agrees_with_the_model_and_suggests_an_untaught_place(reach):
    trust = TrustMap(reach, Hands(reach, URDF)).explore()
    for trusted in (True, False):
        places = trust.places(trusted=trusted)
        assert {reach.covers(dict(zip(trust.channels, x, strict=True))) for x in places} == {
            trusted
        }
    assert np.linalg.norm((trust.taught - trust.teach_next()) / trust.step, axis=1).min() >= 1


def test_a_place_that_is_refused_turns_the_path_red_and_says_why(reach):
    overlay = Overlay(reach, Hands(reach, URDF))
    for values, colour in (({}, BLUE), ({"HeadYaw": 1.0}, RED)):
        marks = {mark.layer: mark for mark in overlay.marks(values, "idle")}
        assert marks["path"].colour == colour
        assert ("HeadYaw is" in marks["state"].text) == (colour == RED)


def test_a_dry_run_shows_the_overlay_before_its_start_on_the_topic_that_rviz_reads(
    wall_host, listen
):
    config = yaml.safe_load(share_path("config", "overlay.rviz").read_text())
    topic = config["Visualization Manager"]["Displays"][-1]["Topic"]["Value"]
    wall_host.add(BridgeNode, joint_rate=5.0)
    wall_host.add(ControllerNode, robot="sim", dry_run=True, autostart=False)
    pictures = listen(wall_host, MarkerArray, topic)
    assert wall_host.run_until(lambda: pictures, timeout=120)

    erase, *markers = pictures[0].markers
    assert erase.action == Marker.DELETEALL
    layers = {marker.ns: marker for marker in markers}
    assert layers.keys() == {"demonstrations", "trusted", "path", "spread", "state"}
    assert {marker.header.frame_id for marker in markers} == {"torso"}
    assert layers["state"].text.startswith("idle, dry run")
    assert np.ptp([to_array(point) for point in layers["path"].points], axis=0).max() > 0.05
