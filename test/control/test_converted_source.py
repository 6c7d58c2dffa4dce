import numpy as np
import pytest
import yaml

import sctrnn_ros
from sctrnn_ros.control.loop import State
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.nodes.arm_bridge import ArmBridgeNode
from sctrnn_ros.nodes.controller import ControllerNode
from sctrnn_ros.resources import share_path


def test_a_model_of_lerobots_data_moves_the_arm_in_radians(host, tmp_path):
    keys = yaml.safe_load(share_path("config", "robots", "desk_arm.yaml").read_text())
    keys["urdf"] = str(share_path("resource", "desk_arm.urdf"))
    pan = {"name": "pan.pos", "values": [0, 180], "positions": [0.1, 0.1 - np.pi]}
    keys["lerobot"] = {"follower": {"shoulder_pan": pan}}
    (tmp_path / "arm.yaml").write_text(yaml.safe_dump(keys))
    rise = (1 - np.cos(np.linspace(0, np.pi, 21)))[:, None] / 2
    shown = {"channels": ("pan.pos",), "rate": 10, "setup": {"robot": "follower"}}
    takes = [Demonstration(source=str(x), values=x * rise, **shown) for x in (29.8, 30, 30.2)]
    sctrnn_ros.train(takes, units=8, epochs=150).save(tmp_path / "model")

    arm = host.add(ArmBridgeNode, joint_rate=20.0)
    options = {"robot": tmp_path / "arm.yaml", "model": tmp_path / "model", "noise": 0.0}
    loop = host.add(ControllerNode, **options).loop
    assert host.run_until(lambda: loop.state is State.FINISHED, timeout=30), loop.fault
    assert arm.body.positions()[0] == pytest.approx(0.1 - np.radians(30), abs=0.03)
