import resource
import signal
import time

import pytest
import yaml
from geometry_msgs.msg import Point, PointStamped, Pose, PoseStamped
from naoqi_bridge_msgs.msg import JointAnglesWithSpeed
from rosbags.highlevel import AnyReader
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Header

from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.arm_bridge import ArmBridgeNode
from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.nodes.recorder import RecorderNode
from sctrnn_ros.nodes.runtime.base import to_seconds, to_stamp
from sctrnn_ros.nodes.tracker import TrackerNode
from sctrnn_ros.robot.nao.joints import URDF


def messages(bag, topic="/joint_states"):
    with AnyReader([bag]) as reader:
        return [
            reader.deserialize(raw, connection.msgtype)
            for connection, _, raw in reader.messages()
            if connection.topic == topic
        ]


def metadata(bag):
    return yaml.safe_load((bag / "metadata.yaml").read_text())["rosbag2_bagfile_information"]


def publisher(host, message_type, topic):
    result = host.node.create_publisher(message_type, topic, 1000)
    assert host.run_until(result.get_subscription_count, timeout=30)
    return result


def replay(host, states, count):
    """Publish at once what a robot sent long ago at 50 Hz, as a hurried `ros2 bag play` would."""
    for step in range(count):
        state = JointState(name=["HeadYaw"], position=[step / 1000], velocity=[float("nan")] * 2)
        state.header.stamp = to_stamp(1000 + step / 50)
        states.publish(state)
    host.run_for(0.02)
    host.drain()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "my bags"


@pytest.fixture
def states(wall_host, out):
    wall_host.add(RecorderNode, out=out, robot="sim")
    return publisher(wall_host, JointState, "/joint_states")


@pytest.fixture
def record(wall_host, states):
    def run(count=5):
        assert wall_host.call("/recorder/start").success
        replay(wall_host, states, count)
        return wall_host.call("/recorder/stop")

    return run


def test_a_replayed_burst_is_stored_whole_with_its_own_stamps(wall_host, states, record, out):
    replay(wall_host, states, 3)
    assert record(300).message == str(out / "demo_001")
    stored = messages(out / "demo_001")
    assert [state.position[0] for state in stored] == [step / 1000 for step in range(300)]
    assert to_seconds(stored[-1].header.stamp) == pytest.approx(1000 + 299 / 50)
    assert metadata(out / "demo_001")["custom_data"] == {
        "robot": "sim",
        "camera": "bottom",
        "joints": "RShoulderPitch,RShoulderRoll,RElbowYaw,RElbowRoll",
        "sensed": "HeadYaw,HeadPitch",
        "urdf": URDF.text,
    }


def test_commands_are_stored_in_a_standard_type(wall_host, states, out):
    commands = publisher(wall_host, JointAnglesWithSpeed, "/joint_angles")
    wall_host.call("/recorder/start")
    commands.publish(JointAnglesWithSpeed(joint_names=["RElbowRoll"], joint_angles=[0.5]))
    replay(wall_host, states, 2)
    wall_host.call("/recorder/stop")
    (command,) = messages(out / "demo_001", "/joint_commands")
    assert command.__msgtype__ == "trajectory_msgs/msg/JointTrajectory"
    assert (command.joint_names, list(command.points[0].positions)) == (["RElbowRoll"], [0.5])
    assert to_seconds(command.header.stamp) == pytest.approx(time.time(), abs=600)


def test_a_discard_can_be_undone_and_its_number_is_not_reused(wall_host, record, out):
    record(5)
    assert wall_host.call("/recorder/discard").message == str(out / ".discarded" / "demo_001")
    assert not wall_host.call("/recorder/discard").success
    assert record(7).message == str(out / "demo_002")
    assert wall_host.call("/recorder/restore").success
    assert [len(messages(bag)) for bag in sorted(out.glob("demo_*"))] == [5, 7]


def test_services_out_of_order_are_refused_and_an_empty_bag_is_not_kept(wall_host, states, out):
    assert not wall_host.call("/recorder/stop").success
    assert not wall_host.call("/recorder/restore").success
    assert wall_host.call("/recorder/start").success
    assert not wall_host.call("/recorder/start").success
    reply = wall_host.call("/recorder/stop")
    assert (reply.success, "Start the driver" in reply.message) == (False, True)
    assert not list(out.iterdir())


def test_a_folder_of_another_setup_is_refused(wall_host, record, out):
    record()
    with pytest.raises(SctrnnError, match=r"robot sim.*robot nao.*another folder"):
        wall_host.add(RecorderNode, out=out, robot="nao")


@pytest.mark.parametrize(
    ("sensor", "message", "channels"),
    [
        ("", PointStamped(point=Point(x=0.3, z=0.4)), {"CubeX": 0.3, "CubeZ": 0.4}),
        ("gaze: [HeadYaw]", PointStamped(point=Point(x=0.3, z=0.4)), {"CubeDistance": 0.5}),
        (
            "type: PoseStamped",
            PoseStamped(pose=Pose(position=Point(y=0.2))),
            {"CubeY": 0.2, "CubeQw": 1},
        ),
        (
            "type: JointState, names: [lid]",
            JointState(name=["a", "lid"], position=[0, 0.7]),
            {"lid": 0.7},
        ),
    ],
)
def test_any_sensed_topic_becomes_channels(wall_host, tmp_path, out, sensor, message, channels):
    robot = tmp_path / "arm.yaml"
    arm = "driver: ros2_control\ntrajectory_topic: /arm\njoints: [HeadYaw]\n"
    robot.write_text(f"{arm}sensed: {{Cube: {{topic: /cube, {sensor}}}}}")
    wall_host.add(RecorderNode, out=out, robot=robot)
    states = publisher(wall_host, JointState, "/joint_states")
    sensed = publisher(wall_host, type(message), "/cube")
    wall_host.call("/recorder/start")
    for _ in range(20):
        sensed.publish(message)
        states.publish(JointState(name=["HeadYaw"], position=[0.1]))
        wall_host.run_for(0.02)
    wall_host.call("/recorder/stop")
    (demonstration,) = read_demonstrations([out], channels=list(channels))
    assert demonstration.values[-1] == pytest.approx(list(channels.values()))
    assert set(channels) <= set(demonstration.setup["sensed"].split(","))


def test_a_hidden_object_leaves_a_gap_and_no_flag(host, out):
    bridge = host.add(ArmBridgeNode)
    robot = out.parent / "arm.yaml"
    robot.write_text(
        "driver: ros2_control\ntrajectory_topic: /arm\njoints: [elbow]\nhand: grip\n"
        "sensed: {Lid: {topic: /lid}, Key: {topic: /key}}"
    )
    host.add(RecorderNode, out=out, robot=robot)
    lid = publisher(host, PointStamped, "/lid")
    host.run_for(0.1)
    host.call("/recorder/start")
    for step in range(40):
        if not 10 <= step < 30:
            header = Header(stamp=to_stamp(bridge.time - 0.1), frame_id="turret")
            lid.publish(PointStamped(header=header))
        host.run_for(0.1)
    assert host.call("/recorder/stop").message.endswith("demo_001: never saw the key")
    (shown,) = read_demonstrations([out], channels=["elbow", "LidX", "LidY", "LidZ"], rate=10)
    assert shown.values[:, 3] == pytest.approx(0.05)
    assert shown.unseen[15:27, 1:].all()
    assert not shown.unseen[3:8].any()
    assert (shown.setup["hand"], shown.setup["frames"]) == ("grip", '{"Lid": "base"}')
    assert '<robot name="desk_arm"' in shown.setup["urdf"]


def test_a_gaze_also_gives_the_place_in_the_torsos_frame(host, out):
    bridge = host.add(BridgeNode, joint_rate=10.0, image_width=160)
    host.add(TrackerNode, autostart=True)
    host.run_for(3)
    host.add(RecorderNode, out=out, robot="sim")
    host.call("/recorder/start")
    host.run_for(1)
    host.call("/recorder/stop")
    (shown,) = read_demonstrations([out], channels=["HeadYaw", "SphereX", "SphereY", "SphereZ"])
    assert shown.values[-1, 1:] == pytest.approx(bridge.body.sphere(), abs=0.005)
    assert shown.setup["sensed"] == "HeadYaw,HeadPitch,SphereDistance"


def test_a_demonstration_that_lost_the_sphere_is_flagged(wall_host, states, out):
    covered = publisher(wall_host, Bool, "/tracker/covered")
    wall_host.call("/recorder/start")
    covered.publish(Bool(data=False))
    replay(wall_host, states, 5)
    wall_host.run_for(0.1)
    assert "demo_001: lost the sphere for" in wall_host.call("/recorder/stop").message
    assert "lost the sphere" in metadata(out / "demo_001")["custom_data"]["note"]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_an_ended_recorder_leaves_an_ordinary_bag(wall_host, spawn, out, ending):
    process = spawn("recorder", out=out)
    states = publisher(wall_host, JointState, "/joint_states")
    assert wall_host.call("/recorder/start").success
    replay(wall_host, states, 50)
    bag = out / "demo_001"
    assert wall_host.run_until(lambda: metadata(bag)["message_count"] == 50, timeout=30)
    process.send_signal(ending)
    process.wait(timeout=30)
    assert len(messages(bag)) == 50
    assert metadata(bag)["custom_data"]["robot"] == "nao"


def test_a_disk_that_refuses_is_one_clear_error_and_spares_what_was_saved(wall_host, spawn, out):
    process = spawn("recorder", out=out)
    states = publisher(wall_host, JointState, "/joint_states")
    wall_host.call("/recorder/start")
    replay(wall_host, states, 20)
    bag = out / "demo_001"
    assert wall_host.run_until(lambda: metadata(bag)["message_count"] == 20, timeout=30)
    size = (bag / "demo_001.db3").stat().st_size
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, size))
    replay(wall_host, states, 900)
    assert wall_host.run_until(lambda: "Cannot write" in process.log.read_text(), timeout=30)
    reply = wall_host.call("/recorder/stop")
    assert (reply.success, "Free some space" in reply.message) == (False, True)
    assert len(messages(bag)) == metadata(bag)["message_count"] >= 20
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, 0))
    assert "Free some space" in wall_host.call("/recorder/start").message
    assert list(out.iterdir()) == [bag]
