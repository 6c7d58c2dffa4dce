"""Objects' poses come from a bag's TF and pose topics, in the robot's frame."""

import numpy as np
import pytest
from rosbags.typesys import Stores, get_typestore

from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.data.survey import survey
from sctrnn_ros.errors import SctrnnError

STORE = get_typestore(Stores.ROS2_HUMBLE)
EPOCH = 1_700_000_000
SEEN = np.delete(np.arange(41), range(21, 30)) / 10 + 0.003
QUARTER_TURN = (0, 0, 0.5**0.5, 0.5**0.5)


def geometry(name, *fields):
    return STORE.types[f"geometry_msgs/msg/{name}"](*fields)


@pytest.fixture
def placed(bags):
    def message(topic, time, parent, child, x, turn=(0, 0, 0, 1)):
        header, rotation = bags.header(STORE, EPOCH + time), geometry("Quaternion", *turn)
        header.frame_id = parent
        if child:
            transform = geometry("Transform", geometry("Vector3", x, 0, 0), rotation)
            inner = geometry("TransformStamped", header, child, transform)
            content = STORE.types["tf2_msgs/msg/TFMessage"]([inner])
        else:
            pose = geometry("Pose", geometry("Point", x, 0, 0), rotation)
            content = geometry("PoseStamped", header, pose)
        data = STORE.serialize_cdr(content, content.__msgtype__)
        return {"topic": topic, "type": content.__msgtype__, "arrival": EPOCH + time, "data": data}

    return message


@pytest.fixture
def bag(bags, placed):
    """A camera at x = 1 looks along y. The cube slides away, and is hidden from 2 s to 3 s."""
    messages = bags.motion() + [placed("/tf", n / 50, "base", "link", n) for n in range(201)]
    messages.append(placed("/tf_static", 0, "base", "camera", 1, QUARTER_TURN))
    messages += [placed("/tf", time, "camera", "cube", time) for time in SEEN]
    messages += [placed("/cube/pose", time, "camera", "", time) for time in SEEN]
    return bags.write(sorted(messages, key=lambda each: each["arrival"]))


@pytest.mark.parametrize(
    "options",
    [
        {"topics": ["/tf"]},
        {"topics": ["/joint_states", "/tf:cube"]},
        {"topics": ["cube/pose"]},
        {"channels": ["a", "b", "CubeX", "CubeY"]},
        {"sensed": ["cube_x", "cube_y"]},
    ],
    ids=["tf", "frame", "topic", "channels", "sensed"],
)
def test_an_object_is_carried_into_the_root_frame_and_held_while_hidden(bag, options):
    (found,) = read_demonstrations(bag, rate=2, **options)
    assert len(found.channels) == (9 if "topics" in options else 4)
    assert found.channels[2] in found.setup["sensed"].split(",")
    np.testing.assert_allclose(found.values[:, 2], 1)
    held = [0, 0.4, 0.9, 1.4, 1.9, 2.0, 2.0, 3.4, 3.9]
    np.testing.assert_allclose(found.values[:, 3], np.add(held, 0.003), atol=1e-6)
    assert np.flatnonzero(found.unseen[:, 3]).tolist() == [5, 6]
    assert not found.unseen[:, :2].any()


def test_poses_are_read_only_on_request_and_inspect_offers_them(bag):
    assert read_demonstrations(bag)[0].channels == ("a", "b")
    assert "/cube/pose" in " ".join(survey([bag]).remarks)


def test_another_frame_can_be_chosen_and_a_static_one_is_never_hidden(bag):
    (found,) = read_demonstrations(bag, topics=["/tf:cube@camera", "/tf:camera"], rate=2)
    camera = found.take(["camera_x", "camera_qz"])
    np.testing.assert_allclose(camera.values, [[1, 0.5**0.5]] * 9)
    assert camera.unseen is None
    assert found.take(["cube_x"]).values[-1, 0] == pytest.approx(3.903)


@pytest.mark.parametrize(
    ("topic", "cause"), [("/tf:cub", "Did you mean '/tf:cube'"), ("/tf:cube@moon", "never links")]
)
def test_a_frame_that_is_not_there_is_named(bag, topic, cause):
    with pytest.raises(SctrnnError, match=cause):
        read_demonstrations(bag, topics=[topic])


def test_with_no_joints_the_only_pose_is_the_motion(bags, placed):
    path = bags.write([placed("/tcp_pose", n / 10, "base", "", n**2) for n in range(20)])
    (found,) = read_demonstrations(path)
    assert (found.channels[0], found.rate, found.setup) == ("tcp_x", 10, {})
    assert found.values[:, 0].tolist() == [n**2 for n in range(20)]
