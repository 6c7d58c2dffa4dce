"""What can be made to go wrong in the bridge. Every one is a parameter that can change live."""

from sctrnn_ros.nodes.simulation.simulator import SimulatorNode
from sctrnn_ros.robot.nao.joints import JOINTS
from sctrnn_ros.sim.link import Link
from sctrnn_ros.sim.motion import Motion

DELAYS = (0.0, 10.0)


class Faults:
    """Keeps its attributes, and some of the link's and the motion's, equal to the parameters."""

    image_delay: float
    command_delay: float
    stale_joints: bool
    no_images: bool
    hot_joint: str

    def __init__(self, node: SimulatorNode, link: Link, motion: Motion) -> None:
        live = node.live
        live(self, "image_delay", 0.1, "How much older an image is than its stamp.", bounds=DELAYS)
        live(self, "command_delay", 0.0, "Seconds from a command to the motors.", bounds=DELAYS)
        live(link, "jitter", 0.02, "Messages are up to this many seconds later.", bounds=DELAYS)
        live(link, "loss", 0.0, "The share of states, images and commands lost.", bounds=(0, 1))
        live(node, "clock_offset", 0.0, "Seconds added to stamps and /clock.", bounds=(-999, 1e6))
        live(self, "stale_joints", False, "Publish no joint states.")
        live(self, "no_images", False, "Publish no images.")
        live(self, "hot_joint", "", "Report this joint as too hot.", choices=("", *JOINTS))
        live(motion, "blocked_arm", False, "Keep the arm where it is, whatever is commanded.")
