"""A motion of both arms with wrists and hands, from the teaching to the robot's own run."""

from itertools import pairwise

import numpy as np
from sensor_msgs.msg import JointState

from sctrnn_ros.cli.main import main
from sctrnn_ros.control.loop import State
from sctrnn_ros.launching.hosting import host_nodes
from sctrnn_ros.launching.plans import Generate, Record
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.robot.nao.joints import ARMS

BRIDGE = {"joint_rate": 10.0, "image_width": 160}
RIGHT = np.array(
    [
        [0.2, -0.4, 1.0, 0.8, 0.0, 0.2],
        [-0.6, -0.7, 0.6, 1.1, 1.0, 0.2],
        [-0.6, -0.4, 0.6, 0.7, -0.8, 0.8],
        [0.0, -0.3, 1.2, 0.5, 0.4, 0.8],
    ]
)
CORNERS = np.c_[RIGHT, RIGHT * (1, -1, -1, -1, -1, 1)]


def gesture(rng):
    """Yield the poses of a scripted teacher, ten a second."""
    corners = CORNERS + rng.normal(0, 0.01, CORNERS.shape)
    yield from [corners[0]] * 30
    for first, second in pairwise(corners):
        for s in np.linspace(0, 1, round(rng.uniform(17, 23))):
            yield first + (second - first) * s**3 * (10 - 15 * s + 6 * s**2)
    yield from [corners[-1]] * 10


def teach(robot, out):
    rng = np.random.default_rng(0)
    with Host(lockstep=True) as host:
        launch = Record(robot=robot, out=out, headless=True)
        host_nodes(host, launch, bridge=BRIDGE, session={"keys": False})
        hands = host.node.create_publisher(JointState, "/sim/pose", 10)
        for _ in range(4):
            for step, pose in enumerate(gesture(rng)):
                hands.publish(JointState(name=ARMS, position=pose.tolist()))
                host.run_for(0.1)
                if step == 25:
                    assert (reply := host.call("/session/start")).success, reply.message
            assert host.call("/session/stop").success


def test_both_arms_with_wrists_and_hands_are_taught_trained_and_run(tmp_path, host):
    robot, bags, model = (str(tmp_path / name) for name in ("both.yaml", "bags", "m.safetensors"))
    (tmp_path / "both.yaml").write_text("{driver: naoqi, physical: false, simulator: bridge}")
    teach(robot, bags)
    assert main(["train", bags, "-o", model]) == 0

    nodes = host_nodes(host, Generate(robot=robot, model=model, headless=True), bridge=BRIDGE)
    loop, trace = nodes["controller"].loop, []
    assert set(loop.plan.joints) == set(ARMS)
    assert host.run_until(lambda: loop.state is State.RUNNING, timeout=60), loop.fault
    host.node.every(0.1, lambda: trace.append(nodes["bridge"].body.angles()[2:]))
    assert host.run_until(lambda: loop.state is State.FINISHED, timeout=20), loop.fault
    misses = np.abs(np.array(trace)[:, None] - CORNERS).max(axis=2)
    assert misses.min(axis=0).max() < 0.05
    assert np.all(np.diff(misses.argmin(axis=0)) > 0)
