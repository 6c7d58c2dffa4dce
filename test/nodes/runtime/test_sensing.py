"""Readings in other frames, over DDS. The desk arm's camera is on its turret, 10 cm out."""

import math
from types import SimpleNamespace as Fields

import pytest
from geometry_msgs.msg import Point, PointStamped, Pose, TransformStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import JointState
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.runtime.base import to_stamp
from sctrnn_ros.nodes.runtime.locator import Locator
from sctrnn_ros.nodes.runtime.sensing import Sense
from sctrnn_ros.robot.description import read_robot
from sctrnn_ros.robot.detections import find_entry
from sctrnn_ros.robot.sensor import Sensor


def header(frame, stamp):
    return Header(frame_id=frame, stamp=to_stamp(stamp))


def transform(parent, child, stamp, x):
    result = TransformStamped(header=header(parent, stamp), child_frame_id=child)
    result.transform.translation.x = x
    return TFMessage(transforms=[result])


class Rig:
    def __init__(self, host, setup=None, **sensor):
        self.host, self.readings = host, []
        locator = Locator(host.node, read_robot("desk_arm"))
        locator.hear_joints()
        self.sense = Sense(
            host.node, "Cube", Sensor(**sensor), locator, on_values=self._note, setup=setup
        )
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        static = host.node.create_publisher(TFMessage, "/tf_static", latched)
        static.publish(transform("turret", "camera", 0, 0.1))
        self._publishers = {}

    def send(self, topic, message):
        if topic not in self._publishers:
            self._publishers[topic] = self.host.node.create_publisher(type(message), topic, 10)
            assert self.host.run_until(self._publishers[topic].get_subscription_count, timeout=30)
        self._publishers[topic].publish(message)
        self.host.drain()

    def turn(self, stamp, angle):
        state = JointState(header=header("", stamp), name=["shoulder_pan"], position=[angle])
        self.send("/joint_states", state)

    def point(self, frame, stamp, x):
        self.send("/cube", PointStamped(header=header(frame, stamp), point=Point(x=x)))

    def reading(self, count):
        assert self.host.run_until(lambda: len(self.readings) >= count, timeout=30)
        return self.readings[count - 1]

    def _note(self, values, stamp):
        self.readings.append((stamp, *values.values()))


def test_a_tag_on_tf_is_placed_by_the_joints_at_its_own_stamp_and_is_fresh_only_by_it(wall_host):
    rig = Rig(wall_host, frame="tag36h11:0")
    rig.turn(10.0, 0.0)
    rig.turn(10.4, 0.8)
    rig.send("/tf", transform("camera", "tag36h11:0", 10.1, 0.2))
    placed = (0.3 * math.cos(0.2), 0.3 * math.sin(0.2), 0.05, 0, 0, math.sin(0.1), math.cos(0.1))
    assert rig.reading(1) == pytest.approx((10.1, *placed))
    rig.send("/tf", transform("camera", "tag36h11:1", 10.2, 0.2))
    rig.send("/tf", transform("camera", "tag36h11:0", 10.1, 0.2))
    rig.send("/tf", transform("camera", "tag36h11:0", 10.3, 0.2))
    assert rig.reading(2)[:2] == pytest.approx((10.3, 0.3 * math.cos(0.6)))


def test_a_static_frame_stays_fresh(wall_host):
    rig = Rig(wall_host, frame="shelf", type="PointStamped")
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    static = wall_host.node.create_publisher(TFMessage, "/tf_static", latched)
    shelf, arm = transform("world", "shelf", 0, 0.5), transform("world", "base", 0, 0.2)
    static.publish(TFMessage(transforms=[*shelf.transforms, *arm.transforms]))
    assert rig.reading(2)[1:] == pytest.approx((0.3, 0, 0))


def test_a_changed_frame_is_transformed_or_else_dropped_with_the_reason(wall_host):
    rig = Rig(wall_host, topic="/cube")
    rig.point("base", 10.0, 0.25)
    rig.point("turret", 10.1, 0.25)  # It waits for the joint states.
    rig.turn(10.0, math.pi / 2)
    rig.turn(10.2, math.pi / 2)
    assert rig.reading(1) == pytest.approx((10.0, 0.25, 0, 0))
    assert rig.reading(2) == pytest.approx((10.1, 0, 0.25, 0.05))
    assert wall_host.run_until(
        lambda: rig.point("mars", 10.1, 1.0) or rig.sense.problem, timeout=30
    )
    assert "No transform leads from mars to base" in rig.sense.problem
    assert len(rig.readings) == 2


@pytest.mark.parametrize("setup", [{"frames": '{"Cube": "turret"}'}, {"robot": "desk_arm"}])
def test_a_model_is_fed_in_the_frame_that_it_was_taught_in(wall_host, setup):
    rig = Rig(wall_host, setup, topic="/cube")
    rig.turn(10.0, 0.0)
    rig.point("turret", 10.0, 0.25)
    rig.point("base", 10.0, 0.25)
    assert rig.reading(1) == pytest.approx((10.0, 0.25, 0, 0))
    assert rig.reading(2) == pytest.approx((10.0, 0.25, 0, -0.05))


def test_an_entry_of_a_list_is_taken_by_its_id(wall_host):
    messages = pytest.importorskip("visualization_msgs.msg")
    rig = Rig(wall_host, topic="/markers", type="visualization_msgs/MarkerArray", id=7)
    for numbers in ([3], [7, 7], [3, 7]):
        entries = [
            messages.Marker(header=header("base", 9), id=x, pose=Pose(position=Point(x=x / 10)))
            for x in numbers
        ]
        rig.send("/markers", messages.MarkerArray(markers=entries))
    assert rig.reading(1) == pytest.approx((9, 0.7, 0, 0, 0, 0, 0, 1))
    assert len(rig.readings) == 1
    with pytest.raises(SctrnnError, match="Source the detector's workspace"):
        Rig(wall_host, topic="/markers", type="absent_msgs/msg/Markers", id=7)


POSE, OTHER, HEADER = Pose(position=Point(x=1.0)), Pose(), header("camera", 1)
LISTS = {
    "ros2_aruco": {"marker_ids": [3, 7], "poses": [OTHER, POSE]},
    "aruco_opencv": {"markers": [Fields(marker_id=7, pose=POSE)], "boards": []},
    "aruco_ros": {"markers": [Fields(header=HEADER, id=7, pose=Fields(pose=POSE))]},
    "mocap4r2": {"rigidbodies": [Fields(rigid_body_name="7", pose=POSE)]},
    "vision_msgs": {"detections": [Fields(header=Header(), id="7", bbox=Fields(center=POSE))]},
}


@pytest.mark.parametrize("package", LISTS)
def test_each_detectors_layout_is_read(package):
    message = Fields(header=HEADER, **LISTS[package])
    assert find_entry(message, 7) == (HEADER, POSE)
    assert find_entry(message, 8) is None
