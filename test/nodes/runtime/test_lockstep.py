import signal
from itertools import pairwise

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import JointState

from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.nodes.runtime.base import to_seconds

CHEAP = {"joint_rate": 10.0, "image_rate": 5.0, "image_width": 160}


def gaps(messages):
    stamps = [to_seconds(message.header.stamp) for message in messages]
    return {round(later - earlier, 6) for earlier, later in pairwise(stamps)}


def test_nodes_in_the_bridges_process_get_every_step_and_tick(host, listen):
    host.add(BridgeNode, **CHEAP)
    host.run_for(1)
    states, ticks = listen(host, JointState, "/joint_states"), []
    host.node.every(0.5, lambda: ticks.append(host.node.now()))
    host.run_for(10)
    assert (len(states), len(ticks), gaps(states)) == (100, 20, {0.1})


@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_node_in_another_process_loses_no_tick_and_its_end_hangs_nothing(
    host, listen, spawn, end
):
    patience = 3.0 if end == signal.SIGKILL else 1e6
    host.add(BridgeNode, followers=["tracker"], patience=patience, **CHEAP)
    tracker = spawn("tracker", lockstep=True)
    sightings = listen(host, PointStamped, "/tracker/sphere")
    arrays = listen(host, DiagnosticArray, "/diagnostics")
    assert host.run_until(lambda: sightings and len(arrays) > 20, timeout=600)
    arrays.clear()
    host.run_for(10)
    assert gaps(array for array in arrays if array.status[0].name == "sctrnn: tracker") == {0.5}

    tracker.send_signal(end)
    host.run_for(5)
    assert tracker.wait(60) == (-end if end == signal.SIGKILL else 0)
    assert "Traceback" not in tracker.log.read_text()


def test_a_bridge_in_another_process_waits_for_this_one(host, listen, spawn):
    states = listen(host, JointState, "/joint_states")
    spawn("bridge", lockstep=True, followers=["host"], **CHEAP)
    assert host.run_until(lambda: len(states) > 100, timeout=600)
    assert gaps(states) == {0.1}


def test_an_executable_refuses_a_bad_parameter_in_one_line(spawn):
    bridge = spawn("bridge", image_width=333)
    assert bridge.wait(120) == 1
    (line,) = bridge.log.read_text().splitlines()
    assert "Give 160, 320 or 640" in line
