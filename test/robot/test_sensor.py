import pytest
from pydantic import ValidationError

from sctrnn_ros.robot.sensor import Sensor

POSE = ("AX", "AY", "AZ", "AQx", "AQy", "AQz", "AQw")


@pytest.mark.parametrize(
    ("entry", "channels", "topic"),
    [
        ({"marker": 0}, POSE, "/detector/A"),
        ({"marker": 0, "type": "PointStamped"}, POSE[:3], "/detector/A"),
        ({"colour": 200}, POSE[:3], "/detector/A"),
        ({"frame": "tag36h11:0"}, POSE, "/tf"),
        ({"topic": "/list", "type": "aruco_msgs/msg/MarkerArray", "id": 0}, POSE, "/list"),
        ({"marker": 0, "gaze": ["HeadYaw"]}, ("ADistance", *POSE[:3]), "/tracker/sphere"),
    ],
)
def test_one_line_gives_an_objects_channels(entry, channels, topic):
    assert (Sensor(**entry).channels("A"), Sensor(**entry).topic_of("A")) == (channels, topic)


@pytest.mark.parametrize(
    ("entry", "cure"),
    [
        ({}, "give one of"),
        ({"marker": 0, "topic": "/a"}, "give one of"),
        ({"marker": 50}, "from 0 to 49"),
        ({"marker": 0, "size": 40}, "in metres"),
        ({"colour": "white"}, "give a hue"),
        ({"topic": "/a", "id": 3}, "a list's full type"),
        ({"frame": "a", "size": 0.1}, "belong to a marker"),
    ],
)
def test_a_mistake_names_its_cure(entry, cure):
    with pytest.raises(ValidationError, match=cure):
        Sensor(**entry)
