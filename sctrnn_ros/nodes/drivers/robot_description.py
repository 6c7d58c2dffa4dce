"""A running robot's URDF, from its file or from the topic that robot_state_publisher keeps."""

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.task import Future
from std_msgs.msg import String

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.robot.description import Robot
from sctrnn_ros.robot.urdf import Urdf

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
PATIENCE = 10.0  # Wall seconds.


def urdf_of(robot: Robot, node: Node) -> Urdf:
    """Return the robot's URDF, which has all its driven joints. It may wait, but spins no node."""
    if urdf := robot.stored_urdf():
        return urdf
    heard: Future = Future()
    listener = Node(f"{node.get_name()}_urdf", context=node.context, use_global_arguments=False)
    executor = SingleThreadedExecutor(context=node.context)
    try:
        listener.create_subscription(String, robot.description_topic, heard.set_result, LATCHED)
        executor.add_node(listener)
        executor.spin_until_future_complete(heard, timeout_sec=PATIENCE)
    finally:
        executor.shutdown()
        listener.destroy_node()
    if (message := heard.result()) is None:
        raise SctrnnError(
            f"no URDF came on {robot.description_topic} in {PATIENCE:g} s. Start the arm's own "
            "launch file first, with the same ROS_DOMAIN_ID, or give 'urdf' in the robot file."
        )
    urdf = Urdf(message.data, source=robot.description_topic)
    urdf.check(robot.driven)
    return urdf
