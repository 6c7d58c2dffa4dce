import pytest
from rclpy.parameter import Parameter

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.nodes.runtime.base import BaseNode, to_seconds, to_stamp


class Knobs(BaseNode):
    def __init__(self, **options):
        super().__init__("knobs", **options)
        self.changes = []
        self.rate = self.parameter("rate", 2.0, "Hz.", bounds=(1, 5), on_change=self.changes.append)
        self.camera = self.parameter("camera", "front", "Which.", choices=("front", "bottom"))


def test_a_whole_number_serves_for_a_float(wall_host):
    assert repr(wall_host.add(Knobs, rate=3).rate) == "3.0"


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"rate": "fast"}, "rate is 'fast'. Give a float"),
        ({"rate": 9.0}, "Give 1 to 5"),
        ({"rate": float("nan")}, "Give 1 to 5"),
        ({"camera": "botom"}, "Did you mean 'bottom'"),
        ({"rat": 2.0}, "Did you mean 'rate'"),
    ],
)
def test_a_bad_parameter_is_named_with_its_cure(wall_host, given, complaint):
    with pytest.raises(SctrnnError, match=complaint):
        wall_host.add(Knobs, **given)


def test_only_a_valid_change_to_a_live_parameter_is_taken(wall_host):
    node = wall_host.add(Knobs)
    changes = [("rate", 4), ("rate", 9.0), ("camera", "bottom")]
    results = node.set_parameters([Parameter(name, value=value) for name, value in changes])
    assert [result.successful for result in results] == [True, False, False]
    assert node.changes == [4.0]


def test_a_malformed_ros_argument_is_a_users_mistake():
    with pytest.raises(SctrnnError, match="-p NAME:=VALUE"):
        Host(args=["node", "--ros-args", "-p", "rate"])


def test_a_stamp_that_rounds_up_carries_into_the_seconds():
    stamp = to_stamp(1.9999999999)
    assert (stamp.sec, stamp.nanosec, to_seconds(stamp)) == (2, 0, 2.0)
