"""What is particular to a NAO: its head, its pads, its temperatures and its silent driver."""

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from naoqi_bridge_msgs.msg import HeadTouch, JointAnglesWithSpeed
from rclpy.parameter import Parameter
from reports import reports_of

from benchmarks.drills.relay import Relay
from sctrnn_ros.control.loop import State
from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.launching.hosting import host_nodes
from sctrnn_ros.launching.plans import Generate
from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.nodes.drivers.naoqi import open_driver
from sctrnn_ros.robot.description import read_robot
from sctrnn_ros.robot.driver import Command
from sctrnn_ros.robot.faults import Cause
from sctrnn_ros.sim.motion import ORDER

CHEAP = {"joint_rate": 10.0, "image_rate": 5.0, "image_width": 160}


def generate(host, bridge=(), playback="", **controller):
    changes = {"bridge": CHEAP | dict(bridge), "controller": {"autostart": False} | controller}
    nodes = host_nodes(host, Generate(headless=True, playback=str(playback)), **changes)
    host.run_for(1.5)
    return nodes["bridge"], nodes["controller"]


def sweep(host, bridge, seconds):
    angles = []
    for _ in range(round(10 * seconds)):
        angles.append(bridge.body.angles()[:2])
        host.run_for(0.1)
    return np.ptp(angles, axis=0).max()


@pytest.mark.parametrize("ending", ["tap", "service", "dropped start", "exit", "crash"])
def test_a_searching_head_stops_with_the_controller(host, ending):
    bridge, controller = generate(host)
    bridge.body.move_sphere(np.array([-1.0, 0, 0]))
    controller.start()
    assert sweep(host, bridge, 4.3) > 0.5
    {
        "tap": bridge.tap_head,
        "service": lambda: host.call("/controller/stop"),
        "dropped start": lambda: host.run_until(lambda: not controller.loop.is_engaged, timeout=15),
        "exit": lambda: host.remove(controller),
        "crash": lambda: (host.executor.remove_node(controller), host.run_for(0.4)),
    }[ending]()
    host.drain()
    assert sweep(host, bridge, 4) < 0.1


def test_no_start_is_obeyed_while_a_pad_is_pressed(host):
    bridge, _ = generate(host)
    pads = host.node.create_publisher(HeadTouch, "/head_touch", 10)
    pads.publish(HeadTouch(button=1, state=HeadTouch.STATE_PRESSED))
    host.run_for(1)
    for node in ("controller", "tracker"):
        reply = host.call(f"/{node}/start")
        assert (reply.success, "pad is pressed" in reply.message) == (False, True)
    pads.publish(HeadTouch(button=1, state=HeadTouch.STATE_RELEASED))
    host.run_for(3)
    assert not bridge.motion.stiffness.any()


@pytest.mark.parametrize("topic", ["/diagnostics", "/nao/health"])
def test_it_starts_only_with_temperatures_and_reports_where_it_hears_them(host, listen, topic):
    arrays = listen(host, DiagnosticArray, topic)
    _, controller = generate(host, {"diagnostics_topic": "/nao/health"}, diagnostics_topic=topic)
    controller.start()
    host.run_until(lambda: controller.loop.ticks, timeout=16)
    heard = topic == "/nao/health"
    assert bool(controller.loop.ticks) == heard
    assert reports_of("controller", arrays)[-1]["cause"] == ("" if heard else "no temperatures")


def test_only_a_hot_joint_that_is_in_use_holds_the_arm(host):
    bridge, controller = generate(host, {"hot_joint": "LElbowRoll"}, autostart=True)
    assert host.run_until(lambda: controller.loop.ticks, timeout=30)
    bridge.set_parameters([Parameter("hot_joint", value="HeadYaw")])
    host.run_for(1.2)
    assert controller.loop.fault.cause is Cause.HOT


@pytest.mark.parametrize("moment", [0.0, 1.0, 2.0])
def test_commands_lost_for_under_a_second_are_sent_again(host, moment):
    relay = Relay(host.node, JointAnglesWithSpeed, "/joint_angles", "/motors")
    _, controller = generate(host, {"command_topic": "/motors"}, autostart=True)
    assert host.run_until(lambda: controller.loop.ticks, timeout=30)
    host.run_for(moment)
    relay.distortions["lost"] = lambda _: None
    host.run_for(0.9)
    relay.distortions.clear()
    host.run_for(3)
    assert controller.loop.state is State.RUNNING


def test_a_small_step_that_is_lost_is_sent_again_too(host):
    relay = Relay(host.node, JointAnglesWithSpeed, "/joint_angles", "/motors")
    bridge = host.add(BridgeNode, command_topic="/motors", **CHEAP)
    driver = open_driver(host.node, read_robot("sim"), ("RWristYaw",), on_stop=print, dry_run=False)
    host.node.every(0.1, lambda: driver.read({"RWristYaw": bridge.motion.readings()[6]}, stamp=0))
    host.call("/stiffness/arm", True)
    origin = bridge.motion.readings()[6:7]
    relay.distortions["lost"] = lambda _: None
    driver.send(Command(origin, origin + 0.03, 0.5))
    host.run_for(0.1)
    relay.distortions.clear()
    host.run_for(1)
    assert bridge.motion.readings()[6:7] == pytest.approx(origin + 0.03, abs=0.005)


def test_a_wrist_approaches_no_faster_than_any_other_joint(host, tmp_path):
    rows = [[0.2 * step, 0.2 - 0.02 * step, 1.5] for step in range(6)]
    write_csv(tmp_path / "turn.csv", ["time", "RShoulderPitch", "RWristYaw"], rows)
    bridge, controller = generate(host, playback=tmp_path / "turn.csv", autostart=True)
    poses = []
    while controller.loop.state is not State.RUNNING and len(poses) < 200:
        poses.append(bridge.body.angles()[[2, 6]])
        host.run_for(0.1)
    assert poses[-1] == pytest.approx([0.2, 1.5], abs=0.05)
    assert np.abs(np.diff(poses, axis=0)).max() / 0.1 < 0.33


def nao_driver(host, joints):
    bridge = host.add(BridgeNode, **CHEAP)
    driver = open_driver(host.node, read_robot("sim"), joints, on_stop=print, dry_run=False)
    driver.engage()
    assert host.run_until(driver.engaged, timeout=10)
    return bridge, driver


def test_only_the_arm_in_use_is_released_and_a_stop_calls_that_off(host):
    bridge, driver = nao_driver(host, ("RWristYaw", "LWristYaw"))
    wrists = [ORDER.index(name) for name in ("RWristYaw", "LWristYaw")]
    driver.release()
    assert not host.run_until(driver.released, timeout=0.2)
    driver.disengage()
    host.run_for(5)
    assert bridge.motion.stiffness[wrists].tolist() == [1, 1]
    driver.use(("RWristYaw",))
    driver.release()
    assert host.run_until(driver.released, timeout=10)
    driver.disengage()
    host.run_for(3)
    assert bridge.motion.stiffness[wrists].tolist() == [0, 1]


def test_a_hand_that_stalls_keeps_its_target_in_a_hold(host, listen):
    _, driver = nao_driver(host, ("RHand",))
    commands = listen(host, JointAnglesWithSpeed, "/joint_angles")
    driver.send(Command(np.array([0.8]), np.array([0.1]), 0.5))
    host.run_for(1)
    driver.hold(np.array([0.4]))
    host.run_for(1)
    assert len(commands) > 2
    assert [each.joint_angles[0] for each in commands] == pytest.approx([0.1] * len(commands))
