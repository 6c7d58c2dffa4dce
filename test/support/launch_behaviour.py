"""What a launch must do, checked from outside. The launch tests and the process tests share it."""

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped
from naoqi_bridge_msgs.msg import JointAnglesWithSpeed
from reports import reports_of
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool

from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.network.model import Model
from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.resources import share_path
from sctrnn_ros.robot.nao.joints import limits
from sctrnn_ros.robot.nao.kinematics import hand_position
from sctrnn_ros.sim.body import ARM, MOVING
from sctrnn_ros.sim.scene import read_scene
from sctrnn_ros.sim.teacher import PERIOD

PATIENCE = 240.0  # Seconds. Far more than is needed, for a loaded machine.
RATE = 2.0  # The controller's ticks in a second.


def heard(host, message_type, topic):
    messages = []
    host.node.create_subscription(message_type, topic, messages.append, 100)
    return messages


def check_reaching(host, *, reaches, patience=PATIENCE):
    """In the time that the teacher takes for `reaches`, the network touches 3 times in 4."""
    contacts = heard(host, Bool, "/sim/touch")
    commands = heard(host, JointAnglesWithSpeed, "/joint_angles")
    variances = heard(host, JointState, "/controller/variance")
    assert host.run_until(lambda: variances, timeout=patience), "the network never ran"
    contacts.clear()  # The slow approach to the start does not count.
    assert host.run_until(lambda: len(variances) > reaches * PERIOD * RATE, timeout=patience)
    touches = sum(contact.data for contact in contacts)
    print(f"{touches} touches in the time of {reaches} reaches")
    assert touches >= reaches * 3 // 4
    for command in commands:
        low, high = limits(command.joint_names)
        assert np.all((low - 1e-6 <= command.joint_angles) & (command.joint_angles <= high + 1e-6))
        assert 0 < command.speed <= 1


def check_bags(folder, *, robot):
    """In each of the first three bags, the head faces the sphere and the hand goes to it."""
    demonstrations = read_demonstrations(sorted(folder.glob("demo_*"))[:3], channels=MOVING)
    for demonstration, (x, y, z) in zip(demonstrations, read_scene().taught, strict=True):
        head, arm = np.hsplit(demonstration.values, [2])
        distances = np.linalg.norm(hand_position(arm) - (x, y, z), axis=1)
        assert demonstration.setup["robot"] == robot
        assert abs(np.median(head[:, 0]) - np.arctan2(y, x)) < 0.05
        assert distances.min() < 0.04 < 0.1 < distances.max()


def check_still_until_started(host, *, node):
    """Beside a pretend NAO with stiff motors, nothing is commanded before `node` is started."""
    commands = heard(host, JointAnglesWithSpeed, "/joint_angles")
    reports = heard(host, DiagnosticArray, "/diagnostics")
    services = {"arm_service": "/qicli/arm", "head_service": "/qicli/head"}
    bridge = host.add(BridgeNode, image_width=160, **services)
    for part in ("arm", "head"):
        assert host.call(f"/qicli/{part}", True).success
    model = Model.load(share_path("models", "nao_reach.safetensors"))
    bridge.motion.command(ARM, [model.start[model.channels.index(name)] for name in ARM], 0.1)
    sightings = heard(host, PointStamped, "/tracker/sphere")

    def all_awake():
        return len(sightings) > 20 and len(reports_of(node, reports)) > 2

    assert host.run_until(all_awake, timeout=PATIENCE)
    assert not commands
    host.call(f"/{node}/start", timeout=PATIENCE)
    assert host.run_until(lambda: commands, timeout=PATIENCE)
