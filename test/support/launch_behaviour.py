"""What a launch must do, checked from outside. The launch tests and the process tests share it."""

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped
from naoqi_bridge_msgs.msg import JointAnglesWithSpeed
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool

from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.nao.joints import limits
from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.nodes.driver_status import node_status

PATIENCE = 240.0  # Seconds. Far more than is needed, for a loaded machine.


def heard(host, message_type, topic):
    messages = []
    host.node.create_subscription(message_type, topic, messages.append, 100)
    return messages


def check_reaching(host, *, touches, patience=PATIENCE):
    """The network's commands bring the hand to the sphere so many times."""
    contacts = heard(host, Bool, "/sim/touch")
    commands = heard(host, JointAnglesWithSpeed, "/joint_angles")
    variances = heard(host, JointState, "/controller/variance")
    assert host.run_until(lambda: variances, timeout=patience), "the network never ran"
    contacts.clear()  # The slow approach to the start does not count.
    touched = host.run_until(lambda: sum(c.data for c in contacts) >= touches, timeout=patience)
    assert touched, f"{sum(c.data for c in contacts)} touches of {touches}"
    for command in commands:
        low, high = limits(command.joint_names)
        assert np.all((low - 1e-6 <= command.joint_angles) & (command.joint_angles <= high + 1e-6))
        assert 0 < command.speed <= 1


def check_bags(folder, *, robot):
    """The first three bags show the arm reaching and the head facing three places."""
    bags = sorted(folder.glob("demo_*"))[:3]
    demonstrations = read_demonstrations(bags, channels=["HeadYaw", "RShoulderPitch"])
    yaws, pitches = zip(*(each.values.T for each in demonstrations), strict=True)
    assert [each.setup["robot"] for each in demonstrations] == [robot] * 3
    assert min(np.diff([np.median(yaw) for yaw in yaws])) > 0.2
    assert min(map(np.ptp, pitches)) > 0.3


def check_still_until_started(host, *, node):
    """Beside a pretend NAO with stiff motors, nothing is commanded before `node` is started."""
    commands = heard(host, JointAnglesWithSpeed, "/joint_angles")
    reports = heard(host, DiagnosticArray, "/diagnostics")
    host.add(BridgeNode, image_width=160, arm_service="/qicli/arm", head_service="/qicli/head")
    for part in ("arm", "head"):
        assert host.call(f"/qicli/{part}", True).success
    sightings = heard(host, PointStamped, "/tracker/sphere")

    def all_awake():
        return len(sightings) > 20 and sum(bool(node_status(r, node)) for r in reports) > 2

    assert host.run_until(all_awake, timeout=PATIENCE)
    assert not commands
    host.call(f"/{node}/start", timeout=PATIENCE)
    assert host.run_until(lambda: commands, timeout=PATIENCE)
