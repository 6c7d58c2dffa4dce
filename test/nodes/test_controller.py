import subprocess
import sys
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np
import pytest
from geometry_msgs.msg import PointStamped
from naoqi_bridge_msgs.msg import JointAnglesWithSpeed
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, String
from std_srvs.srv import SetBool

from sctrnn_ros.control.loop import State
from sctrnn_ros.control.source import Plan, Proposal
from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.model import Model, Verdict
from sctrnn_ros.network.stepper import Stepper
from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.nodes.controller import ControllerNode
from sctrnn_ros.nodes.runtime.base import to_seconds
from sctrnn_ros.nodes.tracker import TrackerNode
from sctrnn_ros.resources import share_path
from sctrnn_ros.robot.faults import Cause


def add_bridge(host, **parameters):
    return host.add(BridgeNode, joint_rate=10.0, image_rate=5.0, image_width=160, **parameters)


def reach(host, **parameters):
    bridge = add_bridge(host)
    host.add(TrackerNode)
    controller = host.add(ControllerNode, robot="sim", **parameters)
    assert host.run_until(lambda: controller.loop.ticks, timeout=30)
    return bridge, controller


def positions(states):
    return np.array([state.position for state in states])


def test_it_follows_equation_32_and_touches_the_sphere(host, listen):
    means = listen(host, JointState, "/controller/mean")
    variances = listen(host, JointState, "/controller/variance")
    targets = listen(host, JointState, "/controller/target")
    touches = listen(host, Bool, "/sim/touch")
    bridge, _ = reach(host)
    host.run_for(20)
    assert sum(touch.data for touch in touches) >= 3
    assert np.diff([to_seconds(mean.header.stamp) for mean in means]) == pytest.approx(0.5)

    unrepeated = [angles for angles, _ in groupby(positions(targets).tolist())]
    sent = np.array(unrepeated[-len(means) - 1 :])
    stepper = Stepper(Model.load(share_path("models", "nao_reach.safetensors")).network)
    head = bridge.motion.readings()[:2]
    predicted = [stepper.step(np.concatenate([head, arm])).mean for arm in sent[:-1]]
    assert positions(means) == pytest.approx(np.array(predicted), abs=0.02)
    noise = (sent[1:] - positions(means)[:, 2:]) / np.sqrt(positions(variances)[:, 2:])
    assert 0.7 < noise.std() < 1.3


def test_on_a_nao_neither_arm_nor_head_moves_until_a_start_near_a_taught_pose(host, listen):
    commands = listen(host, JointAnglesWithSpeed, "/joint_angles")
    bridge = add_bridge(host)
    host.add(TrackerNode, autostart=False)
    model = share_path("models", "nao_reach.safetensors")
    controller = host.add(ControllerNode, model=model, allow_other_setup=True, autostart=True)
    host.run_for(5)
    assert not commands
    assert not bridge.motion.stiffness.any()
    speech = listen(host, String, "/speech")
    assert host.call("/controller/start").success
    assert host.run_until(lambda: speech, timeout=30)
    assert controller.loop.fault.cause is Cause.FAR_FROM_TAUGHT
    assert "centimetres up" in speech[0].data
    assert not bridge.motion.stiffness[2:].any()

    plan = controller.loop.plan
    for _ in range(20):
        bridge.motion.guide(dict(zip(plan.joints, plan.start + 0.1, strict=True)), seconds=0.5)
        host.run_for(0.1)
    assert host.call("/controller/start").success
    assert host.run_until(lambda: controller.loop.ticks, timeout=30)


def test_a_refusal_to_stiffen_is_a_refusal_to_move(host, listen):
    def refuse(_, reply):
        reply.message = "Autonomous Life is on."
        return reply

    targets = listen(host, JointState, "/controller/target")
    host.node.create_service(SetBool, "/refusing", refuse)
    add_bridge(host)
    loop = host.add(
        ControllerNode, robot="sim", stiffness_service="/refusing", sphere_timeout=0
    ).loop
    assert host.run_until(lambda: loop.state is State.HOLDING, timeout=10)
    assert loop.fault[:2] == (Cause.LIMP, "Autonomous Life is on.")
    assert not targets


def test_a_dry_run_publishes_and_commands_nothing(host, listen):
    commands = listen(host, JointAnglesWithSpeed, "/joint_angles")
    targets = listen(host, JointState, "/controller/target")
    bridge = add_bridge(host)
    host.add(TrackerNode, autostart=False)
    controller = host.add(ControllerNode, robot="sim", dry_run=True, compliant=True)
    assert host.run_until(lambda: controller.loop.ticks == 12, timeout=30)
    assert np.ptp(positions(targets), axis=0).max() > 0.3
    assert not commands
    assert not bridge.motion.stiffness.any()


def test_a_compliant_arm_is_firm_at_the_touch_and_soft_on_the_retreat(host, listen):
    touches = listen(host, Bool, "/sim/touch")
    bridge, _ = reach(host, compliant=True)
    levels = []
    for _ in range(200):
        host.run_for(0.1)
        distance = np.linalg.norm(bridge.body.hand() - bridge.body.sphere())
        levels.append((distance, bridge.motion.stiffness[2]))
    by_distance = np.array(sorted(levels))[:, 1]
    assert by_distance[:20].mean() > 0.7
    assert by_distance[-40:].mean() < by_distance[:20].mean() - 0.1
    assert sum(touch.data for touch in touches) >= 3


def test_a_demonstration_is_played_back_through_the_guards(host, listen, tmp_path):
    times = np.arange(0, 4.1, 0.2)
    pitch = np.where(times < 2, 0.6 - 0.1 * times, -0.4)  # A leap that the guards must spread out.
    rows = np.column_stack([times, pitch, np.ones_like(times)]).tolist()
    write_csv(tmp_path / "wave.csv", ["time", "RShoulderPitch", "RKneePitch"], rows)
    commands = listen(host, JointAnglesWithSpeed, "/joint_angles")
    bridge = add_bridge(host)
    loop = host.add(ControllerNode, robot="sim", playback=tmp_path / "wave.csv").loop
    assert host.run_until(lambda: loop.state is State.FINISHED, timeout=30)
    assert bridge.body.angles()[2] == pytest.approx(-0.4, abs=0.03)
    assert {name for command in commands for name in command.joint_names} == {"RShoulderPitch"}
    assert np.abs(np.diff([command.joint_angles[0] for command in commands])).max() < 0.34


def test_a_sphere_3_cm_above_the_taught_places_holds_the_arm_and_says_so(host):
    bridge, controller = reach(host)
    bridge.body.move_sphere(np.add(bridge.body.sphere(), (0, 0, 0.03)))
    host.run_for(5)
    assert controller.loop.state is State.HOLDING
    assert "nearest taught place" in controller.loop.fault.message


def test_without_noise_the_mean_is_sent(host, listen):
    means = listen(host, JointState, "/controller/mean")
    targets = listen(host, JointState, "/controller/target")
    reach(host, noise=0)
    host.run_for(5)
    assert positions(targets)[-8:] == pytest.approx(positions(means)[-8:, 2:], abs=1e-4)


def test_the_context_is_published_and_a_sequence_chooses_the_start(host, listen):
    contexts = listen(host, JointState, "/controller/context")
    model = Model.load(share_path("models", "nao_reach.safetensors"))
    _, controller = reach(host, sequence=3)
    host.run_for(1)
    assert controller.loop.plan.start == pytest.approx(model.starts[3, 2:])
    assert positions(contexts).shape[1] == len(model.policy().context)
    assert 0 < np.ptp(positions(contexts), axis=0).max() <= 2


def test_a_model_that_failed_its_verdict_runs_on_no_physical_robot(host, tmp_path):
    model = Model.load(share_path("models", "nao_reach.safetensors"))
    replace(model, verdict=Verdict(False, "It strays.")).save(path := tmp_path / "model")
    with pytest.raises(SctrnnError, match=r"only in a simulator.*It strays"):
        host.add(ControllerNode, robot="nao", model=path, allow_other_setup=True)
    host.remove(host.add(ControllerNode, robot="nao", model=path, dry_run=True))
    reach(host, model=path)


class Watcher:
    def __init__(self):
        still = dict.fromkeys(("start", "low", "high"), np.zeros(1)) | {"poses": np.zeros((1, 1))}
        setup = {"frames": '{"Cube": "base"}'}
        self.plan = Plan(joints=("RWristYaw",), rate=5, sensed=("CubeX",), setup=setup, **still)
        self.told = set()

    def restart(self):
        pass

    def propose(self, sent, measured):
        self.told.add(measured["CubeX"])
        return Proposal(angles=sent)


def test_a_marker_that_changes_to_an_unknown_frame_is_not_used_and_holds(host, tmp_path):
    robot, watcher = tmp_path / "robot.yaml", Watcher()
    robot.write_text("{driver: naoqi, physical: false, sensed: {Cube: {topic: /cube}}}")
    add_bridge(host)
    cube, publisher = PointStamped(), host.node.create_publisher(PointStamped, "/cube", 10)
    cube.header.frame_id, cube.point.x = "base", 0.3
    host.node.every(0.1, lambda: publisher.publish(cube))
    loop = host.add(partial(ControllerNode, source=watcher), robot=robot).loop
    assert host.run_until(lambda: loop.ticks, timeout=10)
    cube.header.frame_id, cube.point.x = "camera", 0.41
    host.run_for(2)
    assert (loop.state, loop.fault.cause, watcher.told) == (State.HOLDING, Cause.FRAME, {0.3})
    assert "camera" in loop.fault.message


def test_the_controller_imports_neither_torch_nor_numba():
    code = "import sys, sctrnn_ros.nodes.controller; print({'torch', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
