"""The bridge as a naoqi_driver_node: like the real one, it hears nothing after a SIGINT."""

import os
import signal

from naoqi_bridge_msgs.msg import JointAnglesWithSpeed

from sctrnn_ros.network.model import Model
from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.resources import share_path


def tell(command):
    if "RElbowRoll" in command.joint_names:
        print("the arm", "stops" if command.speed < 1e-3 else "moves", flush=True)


with Host(private=False) as host:
    signal.signal(signal.SIGINT, lambda *_: os._exit(0))
    services = {f"{part}_service": f"/qicli/{part}" for part in ("arm", "left_arm", "head")}
    bridge = host.add(BridgeNode, joint_rate=20.0, image_rate=5.0, image_width=160, **services)
    host.node.create_subscription(JointAnglesWithSpeed, "/joint_angles", tell, 100)
    model = Model.load(share_path("models", "nao_reach.safetensors"))
    bridge.motion.stiffen(dict.fromkeys(model.channels, 1.0), ramp=False)
    bridge.motion.command(model.channels, model.start, 0.1)
    host.run_for(600)
