"""The stiffness node against a stand-in NAOqi, which the real `qi` serves on loopback."""

import json
import shlex
import sys
import threading
import time

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from std_srvs.srv import SetBool

from sctrnn_ros.nodes.runtime.base import status
from sctrnn_ros.nodes.stiffness import StiffnessNode
from sctrnn_ros.robot.nao.joints import ARMS, HEAD, JOINTS, NAMES, PARTS

ARM = PARTS["arm"]


class Motion:
    """ALMotion. `_jumps` lists the joints that were stiffened away from their targets."""

    def __init__(self):
        self._levels = dict.fromkeys(NAMES, 0.0)
        self._measured = dict.fromkeys(NAMES, 0.2)
        self._targets = dict.fromkeys(NAMES, -0.5)
        self._changes, self._jumps, self._too_hot = [], [], set()
        self._awake = threading.Event()
        self._awake.set()

    def getStiffnesses(self, names):  # noqa: N802
        self._awake.wait()
        return [self._levels[name] for name in names]

    def getAngles(self, names, use_sensors):  # noqa: N802
        return [(self._measured if use_sensors else self._targets)[name] for name in names]

    def setAngles(self, names, angles, speed):  # noqa: N802
        assert 0 < speed <= 1
        self._targets.update(zip(names, angles, strict=True))

    def setStiffnesses(self, names, levels):  # noqa: N802
        self._change(names, levels, 0.0)

    def stiffnessInterpolation(self, names, level, seconds):  # noqa: N802
        time.sleep(seconds)
        self._change(names, [level] * len(names), seconds)

    def _change(self, names, levels, seconds):
        self._changes.append((time.monotonic(), tuple(names), seconds))
        for name, level in zip(names, levels, strict=True):
            is_off_target = abs(self._targets[name] - self._measured[name]) > 0.1
            if level > self._levels[name] == 0 and is_off_target:
                self._jumps.append(name)
            self._levels[name] = 0.0 if name in self._too_hot else level


class Life:
    _state = "disabled"

    def getState(self):  # noqa: N802
        return self._state


class Robot:
    def __init__(self):
        self.motion, self.life, self.port = Motion(), Life(), 0
        self.boot()

    def boot(self):
        qi = pytest.importorskip("qi", reason="qi has no wheel for this Python or processor")
        self.session = qi.Session()
        self.session.listenStandalone(f"tcp://127.0.0.1:{self.port}")
        self.port = int(self.session.endpoints()[0].rpartition(":")[2])
        self.session.registerService("ALMotion", self.motion)
        self.life_id = self.session.registerService("ALAutonomousLife", self.life)

    def stiff(self):
        return {name: level for name, level in self.motion._levels.items() if level}


@pytest.fixture
def robot():
    robot = Robot()
    yield robot
    robot.motion._awake.set()
    robot.session.close()


@pytest.fixture
def add(wall_host, robot):
    def run(**parameters):
        parameters = {"ramp": 0.1, "notice": 0.0, "timeout": 20.0} | parameters
        return wall_host.add(StiffnessNode, nao_ip="127.0.0.1", nao_port=robot.port, **parameters)

    return run


@pytest.mark.parametrize(("part", "names"), [("arm", ARM), ("head", HEAD)])
def test_a_part_ramps_up_where_it_is_and_no_other_joint_changes(wall_host, robot, add, part, names):
    add()
    assert wall_host.call(f"/stiffness/{part}", True).success
    assert robot.stiff() == dict.fromkeys(names, 0.8)
    assert [change[1:] for change in robot.motion._changes] == [(names, 0.1)]
    assert not robot.motion._jumps


def test_a_joint_resting_beyond_its_limit_gets_a_target_within_it(wall_host, robot, add):
    robot.motion._measured["RShoulderRoll"] = 0.382
    add()
    assert wall_host.call("/stiffness/arm", True).success
    assert robot.motion._targets["RShoulderRoll"] == JOINTS["RShoulderRoll"].high


def test_an_unreadable_pose_is_not_stiffened(wall_host, robot, add):
    robot.motion._measured["RElbowYaw"] = float("nan")
    add()
    assert not wall_host.call("/stiffness/arm", True).success
    assert not robot.stiff()


def test_a_warning_is_spoken_before_the_arm_drops_and_the_legs_stay(wall_host, robot, add, listen):
    robot.motion._levels.update(dict.fromkeys(NAMES, 1.0))
    add(notice=0.5)
    speech, asked_at = listen(wall_host, String, "/speech"), time.monotonic()
    assert wall_host.call("/stiffness/arm", False).success
    assert robot.motion._changes[0][0] > asked_at + 0.5
    assert set(robot.stiff()) == set(NAMES) - set(ARM)
    assert wall_host.call("/stiffness/arm", False).success
    assert [line.data for line in speech] == ["Hold my arm. It is about to go limp."]


@pytest.mark.parametrize("moment", ["warning", "ramp"])
@pytest.mark.parametrize("ending", ["later call", "exit"])
def test_a_release_that_is_called_off_leaves_both_arms_stiff(
    wall_host, robot, add, listen, moment, ending
):
    robot.motion._levels.update(dict.fromkeys(ARMS, 0.8))
    node = add(notice=10.0 * (moment == "warning"), ramp=10.0)
    speech = listen(wall_host, String, "/speech")
    parts = ("arm", "left_arm")
    clients = [wall_host.node.create_client(SetBool, f"/stiffness/{part}") for part in parts]
    assert all(client.wait_for_service(30) for client in clients)
    releases = [client.call_async(SetBool.Request(data=False)) for client in clients]
    begun = speech if moment == "warning" else robot.motion._changes
    assert wall_host.run_until(lambda: begun, timeout=30)
    if ending == "exit":
        wall_host.remove(node)
    else:
        calls = [client.call_async(SetBool.Request(data=True)) for client in clients]
        assert wall_host.run_until(lambda: all(x.done() for x in releases + calls), timeout=30)
        assert [x.result().success for x in releases + calls] == [False, False, True, True]
    assert robot.stiff() == pytest.approx(dict.fromkeys(ARMS, 0.8))
    assert moment == "ramp" or not robot.motion._changes


@pytest.mark.parametrize("state", ["solitary", "interactive", "safeguard"])
def test_autonomous_life_is_refused_with_its_cure(wall_host, robot, add, state):
    robot.life._state = state
    add()
    reply = wall_host.call("/stiffness/head", True)
    assert not reply.success
    assert "qicli call ALAutonomousLife.setState disabled" in reply.message
    assert not robot.motion._changes


def test_autonomous_life_that_comes_back_is_reported(wall_host, robot, add, listen):
    add()
    reports = listen(wall_host, DiagnosticArray, "/diagnostics")
    assert wall_host.run_until(lambda: reports, timeout=30)
    assert reports[0].status[0].level == DiagnosticStatus.OK
    robot.life._state = "solitary"
    assert wall_host.run_until(lambda: "Life is on" in reports[-1].status[0].message, timeout=30)


def test_a_robot_without_autonomous_life_needs_no_check(wall_host, robot, add):
    robot.session.unregisterService(robot.life_id)
    add()
    assert wall_host.call("/stiffness/arm", False).success


def test_a_joint_that_stays_limp_fails_the_read_back(wall_host, robot, add):
    robot.motion._too_hot.add("RElbowRoll")
    add()
    reply = wall_host.call("/stiffness/arm", True)
    assert (reply.success, "RElbowRoll has stiffness 0.00" in reply.message) == (False, True)


def test_a_frozen_robot_times_out_while_other_nodes_run_on(wall_host, robot, add):
    add(timeout=1.0)
    robot.motion._awake.clear()
    ticks = []
    wall_host.node.every(0.02, lambda: ticks.append(1))
    reply = wall_host.call("/stiffness/arm", True)
    assert (reply.success, "timeout" in reply.message) == (False, True)
    assert len(ticks) > 5


def test_a_lost_link_is_named_and_mends_when_the_robot_is_back(wall_host, robot, add):
    add()
    assert wall_host.call("/stiffness/arm", False).success
    robot.session.close()
    reply = wall_host.call("/stiffness/arm", False)
    assert (reply.success, "Check the cable" in reply.message) == (False, True)
    robot.boot()
    assert wall_host.call("/stiffness/arm", False).success


def test_levels_by_topic_neither_drop_nor_wake_a_joint_nor_reach_a_leg(wall_host, robot, add):
    stiff = ["RElbowYaw", "RElbowRoll", "RKneePitch"]
    robot.motion._levels.update(dict.fromkeys(stiff, 0.8))
    add()
    levels = wall_host.node.create_publisher(JointState, "/joint_stiffness", 10)
    for names, efforts in [
        (["RKneePitch"], [0.5]),
        (["Body"], [0.5]),
        (["RElbowYaw"], [float("nan")]),
        (["RElbowYaw", "RElbowRoll", "HeadYaw"], [0.0, 7.0, 1.0]),
    ]:
        levels.publish(JointState(name=names, effort=efforts))
        wall_host.run_for(0.1)
    assert wall_host.run_until(lambda: robot.motion._changes, timeout=30)
    assert wall_host.call("/stiffness/head", False).success
    assert robot.stiff() == {"RElbowYaw": 0.1, "RElbowRoll": 1.0, "RKneePitch": 0.8}


def test_without_qi_the_lines_to_type_do_the_same_job(wall_host, monkeypatch):
    monkeypatch.setitem(sys.modules, "qi", None)
    wall_host.add(StiffnessNode, nao_ip="127.0.0.1", ramp=0.1)
    assert "could jump" in wall_host.call("/stiffness/arm", True).message

    motion = Motion()
    states = wall_host.node.create_publisher(JointState, "/joint_states", 10)
    states.publish(JointState(name=NAMES, position=motion._measured.values()))
    wall_host.run_for(0.1)
    reply = wall_host.call("/stiffness/arm", True)
    advice, _, lines = reply.message.partition("try again: ")
    assert (reply.success, "pip install qi" in advice) == (False, True)
    life, *calls = map(shlex.split, lines.split(" && "))
    assert life == ["qicli", "call", "ALAutonomousLife.setState", "disabled"]
    for _, _, _, method, *arguments in calls:
        getattr(motion, method.removeprefix("ALMotion."))(*map(json.loads, arguments))
    assert ([motion._levels[name] for name in ARM], motion._jumps) == ([0.8] * 6, [])

    entries = [
        status(f"naoqi_driver_joints:{name}", DiagnosticStatus.OK, "", Stiffness=level)
        for name, level in motion._levels.items()
    ]
    driver = wall_host.node.create_publisher(DiagnosticArray, "/diagnostics", 10)
    driver.publish(DiagnosticArray(status=entries))
    wall_host.run_for(0.1)
    assert wall_host.call("/stiffness/arm", True).success
    assert "Hold the arm, which will drop" in wall_host.call("/stiffness/arm", False).message
