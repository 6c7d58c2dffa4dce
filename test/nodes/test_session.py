"""A person's session with the simulated robot, the tracker and the recorder."""

import pytest
from geometry_msgs.msg import Point
from naoqi_bridge_msgs.msg import HeadTouch
from rclpy.parameter import Parameter
from std_msgs.msg import String

from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.launching.hosting import host_nodes
from sctrnn_ros.launching.plans import Record
from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.nodes.recorder import RecorderNode
from sctrnn_ros.nodes.session import SessionNode
from sctrnn_ros.nodes.tracker import TrackerNode


class Lab:
    def __init__(self, host, speech, out, *, autostart=True, **session):
        self.host, self._speech = host, speech
        self.bridge = host.add(BridgeNode, joint_rate=10, image_rate=5, image_width=160)
        host.add(TrackerNode, autostart=autostart)
        self.recorder = host.add(RecorderNode, out=out, robot="sim")
        host.add(SessionNode, keys=False, **session)
        self._touches = host.node.create_publisher(HeadTouch, "/head_touch", 10)
        host.run_for(6)

    def tap(self, *pads):
        for state in (HeadTouch.STATE_PRESSED, HeadTouch.STATE_RELEASED):
            for pad in pads or (0,):
                self._touches.publish(HeadTouch(button=pad, state=state))
                self.host.run_for(0.1)
        self.host.run_for(4)

    def said(self):
        lines = [line.data for line in self._speech]
        self._speech.clear()
        return lines


@pytest.fixture
def open_lab(host, listen, tmp_path):
    return lambda **options: Lab(host, listen(host, String, "/speech"), tmp_path, **options)


def test_each_pad_as_the_driver_numbers_it_and_a_whole_palm_start_and_stop(open_lab, tmp_path):
    lab = open_lab()
    assert lab.said() == ["Ready. Tap my head to start, and again to stop."]
    for pads in [(0,), (1,), (2,), (0, 1, 2)]:
        lab.tap(*pads)
    assert lab.said() == ["Recording.", "Saved."] * 2
    assert [bag.name for bag in sorted(tmp_path.iterdir())] == ["demo_001", "demo_002"]


def test_services_record_discard_and_restore(host, open_lab, tmp_path):
    open_lab()
    assert not host.call("/session/stop").success
    for verb, kept in [("start", 1), ("stop", 1), ("discard", 0), ("restore", 1)]:
        assert host.call(f"/session/{verb}").success
        host.run_for(1)
        assert len(list(tmp_path.glob("demo_*"))) == kept


def test_the_first_tap_readies_head_and_arm_and_nothing_moves_before_it(host, open_lab):
    lab = open_lab(autostart=False)
    assert not lab.bridge.motion.stiffness.any()
    host.call("/stiffness/arm", True)
    host.run_for(2)
    assert lab.said() == []
    lab.tap()
    host.run_for(3)
    assert [level > 0 for level in lab.bridge.motion.stiffness] == [True] * 2 + [False] * 12
    lab.tap()
    assert [line.partition(".")[0] for line in lab.said()] == ["One moment", "Ready", "Recording"]


@pytest.mark.parametrize(
    ("fault", "cure"), [("no_images", "restart NAOqi"), ("stale_joints", "Start the driver")]
)
def test_a_failed_check_refuses_the_start_with_its_cure(host, open_lab, tmp_path, fault, cure):
    lab = open_lab()
    lab.bridge.set_parameters([Parameter(fault, value=True)])
    host.run_for(3)
    reply = host.call("/session/start")
    assert (reply.success, cure in reply.message) == (False, True)
    assert lab.said()[-1].startswith("Not ready")
    assert not list(tmp_path.iterdir())


def test_a_lost_sphere_is_announced_and_reaches_training_as_a_note(host, open_lab, tmp_path):
    lab = open_lab()
    lab.tap()
    host.node.create_publisher(Point, "/sim/move_sphere", 10).publish(Point(x=-1.0))
    host.run_for(6)
    lab.tap()
    assert "I lost the sphere" in lab.said()[-1]
    (demonstration,) = read_demonstrations([tmp_path], channels=["HeadYaw"])
    assert any("lost the sphere" in note for note in demonstration.notes)
    assert demonstration.setup.items() >= {"robot": "sim", "camera": "bottom"}.items()


def test_the_metronome_beats_only_while_recording(host, open_lab):
    lab = open_lab(metronome=1.5)
    host.call("/session/start")
    host.run_for(5)
    host.call("/session/stop")
    host.run_for(4)
    assert lab.said()[1:] == ["Recording.", "touch", "back", "touch", "Saved."]


def test_a_missing_recorder_is_named(host, open_lab):
    lab = open_lab()
    host.remove(lab.recorder)
    assert "/recorder/start does not answer" in host.call("/session/start").message
    assert lab.said()[-1] == "That did not work. Look at the screen."


def test_a_ros2_control_arm_is_taught_through_the_services(host, tmp_path):
    launch = Record(robot="desk_arm", teacher="person", out=str(tmp_path), headless=True)
    host_nodes(host, launch, arm_bridge={"joint_rate": 10.0}, session={"keys": False})
    host.run_for(3)
    assert "now limp" in host.call("/session/start").message
    for verb in ("start", "stop"):
        assert host.call(f"/session/{verb}").success
        host.run_for(2)
    (demonstration,) = read_demonstrations([tmp_path], channels=["elbow", "CubeX"])
    assert demonstration.setup["robot"] == "desk_arm"


def test_a_metronome_faster_than_speech_is_refused(host):
    with pytest.raises(SctrnnError, match="cannot speak that fast"):
        host.add(SessionNode, metronome=0.1)
