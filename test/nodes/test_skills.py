"""Several skills on the simulated NAO, through the nodes."""

from dataclasses import replace

import numpy as np
import pytest
from gestures import JOINTS, SECONDS, lift, skills
from naoqi_bridge_msgs.msg import JointAnglesWithSpeed
from rclpy.parameter import Parameter
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from sctrnn_ros.control.loop import State
from sctrnn_ros.network.skills import Skills
from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.nodes.controller import ControllerNode
from sctrnn_ros.sim.motion import ORDER

ARM = [ORDER.index(name) for name in JOINTS]


@pytest.fixture
def model(tmp_path):
    unfit = replace(skills()["stir"], skill="unfit", rate=80.0)
    Skills([*skills().values(), unfit]).save(tmp_path / "model")
    return tmp_path / "model"


def test_the_live_parameter_changes_the_skill_and_refuses_what_cannot_run(host, model):
    bridge = host.add(BridgeNode, joint_rate=10.0)
    controller = host.add(ControllerNode, robot="sim", model=model, skill="stir")
    assert host.run_until(lambda: controller.loop.ticks, timeout=30)
    replies = controller.set_parameters([Parameter("skill", value=x) for x in ("unfit", "lift")])
    assert [reply.successful for reply in replies] == [False, True]
    assert "commands a second" in replies[0].reason
    assert host.run_until(lambda: controller.loop.is_finished, timeout=30)
    assert bridge.body.angles()[ARM] == pytest.approx(lift(1), abs=0.08)


def test_a_start_makes_the_arm_limp_and_a_begun_motion_is_named_and_finished(host, listen, model):
    speech = listen(host, String, "/speech")
    commands = listen(host, JointAnglesWithSpeed, "/joint_angles")
    probabilities = listen(host, JointState, "/controller/probabilities")
    guide = host.node.create_publisher(JointState, "/sim/pose", 10)
    bridge = host.add(BridgeNode, joint_rate=10.0)
    bridge.body.place(dict(zip(JOINTS, lift(0), strict=True)))
    bridge.motion.stiffen(dict.fromkeys(JOINTS, 1.0), ramp=False)
    options = {"take_over": True, "autostart": False}
    controller = host.add(ControllerNode, robot="sim", model=model, **options)
    host.run_for(1)
    assert bridge.motion.stiffness[ARM].all()
    assert host.call("/controller/start").success

    for phase in np.arange(-0.4, 0.6, 0.1 / SECONDS):
        guide.publish(JointState(name=JOINTS, position=lift(phase).tolist()))
        host.run_for(0.1)
        if speech:
            break
        assert not commands
    assert [each.data for each in speech] == ["lift"]
    assert probabilities[-1].name == ["stir", "lift", "unfit"]
    assert probabilities[-1].position[1] > 0.98
    assert host.run_until(lambda: controller.loop.state is State.FINISHED, timeout=8)
    assert bridge.body.angles()[ARM] == pytest.approx(lift(1), abs=0.08)
    assert max(each.joint_angles[0] for each in commands) < lift(phase)[0] + 0.08


def test_a_controller_that_ends_while_the_arm_is_limp_says_so(host, model):
    host.add(BridgeNode, joint_rate=10.0)
    controller = host.add(ControllerNode, robot="sim", model=model, take_over=True)
    assert host.run_until(lambda: controller.loop.state is State.GUIDED, timeout=10)
    host.remove(controller)
    assert "is limp" in controller.loop.fault.message
    assert "stiff" not in controller.loop.fault.message
