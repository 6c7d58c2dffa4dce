import math

import pytest
import yaml

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.robot.description import read_robot, shipped_robots
from sctrnn_ros.robot.nao.joints import ARMS, RIGHT_ARM

THREE_LINES = {"driver": "ros2_control", "trajectory_topic": "/arm/go", "joints": ["pan", "lift"]}
URDF = """<robot name="arm"><link name="a"/><link name="b"/><link name="c"/>
<joint name="pan" type="continuous"><parent link="a"/><child link="b"/></joint>
<joint name="lift" type="prismatic"><parent link="b"/><child link="c"/>
<limit lower="0" upper="0.3" velocity="0.2" effort="9"/><dynamics D="1" damping="0"/></joint>
<ros2_control name="x" type="system"><joint name="pan"/></ros2_control></robot>"""


def robot_of(folder, **keys):
    (folder / "lab.yaml").write_text(yaml.safe_dump(THREE_LINES | keys))
    return read_robot(folder / "lab.yaml")


def test_three_lines_describe_a_physical_arm_in_unknown_surroundings(tmp_path):
    robot = robot_of(tmp_path)
    assert (robot.name, robot.physical, robot.obstacles) == ("lab", True, None)
    assert robot.driven == robot.taught == ("pan", "lift")
    assert robot.stored_urdf() is None


def test_limits_speeds_and_units_come_from_the_urdf_beside_the_file(tmp_path, capfd):
    (tmp_path / "arm.urdf").write_text(URDF)
    urdf = robot_of(tmp_path, urdf="arm.urdf").stored_urdf()
    low, high = urdf.limits(["lift", "pan"])
    assert (low.tolist(), high.tolist()) == ([0, -math.inf], [0.3, math.inf])
    assert urdf.top_speeds(["lift", "pan"]).tolist() == [0.2, math.inf]
    assert [urdf.joints[name].unit for name in ("lift", "pan")] == ["m", "rad"]
    assert capfd.readouterr().err == ""


def test_a_gripper_is_driven_whether_or_not_it_is_listed(tmp_path):
    assert robot_of(tmp_path, gripper={"joint": "jaw"}).driven == ("pan", "lift", "jaw")
    assert robot_of(tmp_path, gripper={"joint": "lift"}).driven == ("pan", "lift")


@pytest.mark.parametrize("name", ["sim", "webots", "nao"])
def test_a_nao_may_drive_both_arms_and_is_taught_the_papers_joints(name):
    robot = read_robot(name)
    assert (robot.name, robot.physical) == (name, name == "nao")
    assert (robot.driven, robot.taught, robot.max_speed) == (ARMS, RIGHT_ARM[:4], 0.2)


def test_every_shipped_robot_is_physical_unless_the_package_simulates_it():
    for robot in map(read_robot, shipped_robots()):
        assert robot.physical == (robot.simulator is None)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"trajectory_topic": None}, "add trajectory_topic"),
        ({"trajectory_topic": "/arm controller"}, "no ROS name"),
        ({"joints": ["pan", "pan"]}, "pan twice"),
        ({"sensed": {"M": {"topic": "/my marker"}}}, "no ROS name"),
        ({"sensed": {"M": {"topic": "/m", "type": "JointState", "names": ["pan"]}}}, "sensed pan"),
        ({"simulator": "bridge", "physical": False}, "driver: naoqi"),
        ({"phisical": False}, "Did you mean 'physical'"),
        ({"simulator": "bridge"}, "physical: false"),
        ({"driver": "naoqi", "joints": ["LHipPitch"]}, "unknown joint 'LHipPitch'"),
        ({"teaching": {"joints": ["Pan"]}}, "Did you mean 'pan'"),
        ({"gripper": {"joint": "a", "action": "/a", "command_topic": "/b"}}, "only one of"),
        ({"max_acceleration": math.nan}, "max_acceleration"),
        ({"urdf": "none.urdf"}, "there is no URDF"),
    ],
)
def test_a_mistake_is_named(tmp_path, keys, said):
    with pytest.raises(SctrnnError, match=said):
        robot_of(tmp_path, **keys)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (URDF[:-9], "no valid URDF"),
        (URDF.replace('upper="0.3"', 'upper="far"'), "no valid URDF"),
        (URDF.replace('upper="0.3"', ""), "lift has no range"),
        (URDF.replace('"lift"', '"lift_joint"'), "Choose from: pan, lift_joint"),
        ('<robot xmlns:xacro="http://ros.org/wiki/xacro"><xacro:arm/></robot>', "Expand it"),
    ],
)
def test_a_mistake_in_the_urdf_is_named(tmp_path, text, said):
    (tmp_path / "arm.urdf").write_text(text)
    with pytest.raises(SctrnnError, match=said):
        robot_of(tmp_path, urdf="arm.urdf").stored_urdf()


def test_an_unknown_name_is_no_simulator():
    with pytest.raises(SctrnnError, match="Did you mean 'nao'"):
        read_robot("NAO")
