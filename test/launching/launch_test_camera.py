"""Both launch files with the desk arm's simulated webcam. Run it with `launch_test`."""

import sys
import unittest
from pathlib import Path
from tempfile import TemporaryDirectory

import launch_testing
import numpy as np
from geometry_msgs.msg import PoseStamped

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))

from launch_behaviour import PATIENCE, heard
from launching_tests import launched

from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.experiments.camera.demo import CameraDemo
from sctrnn_ros.nodes.host import Host

FOLDER = TemporaryDirectory()
DEMO = CameraDemo(Path(FOLDER.name), seed=0)
BAG = DEMO.bags / "demo_001"


@launch_testing.parametrize("name", ["record", "generate"])
def generate_test_description(name):
    if name == "generate":
        return launched(name, robot=DEMO.robot, playback=BAG)
    DEMO.calibrate()
    return launched(name, robot=DEMO.robot, out=DEMO.bags)


class TestRunning(unittest.TestCase):
    def test_the_detector_sees_the_pad_while_the_arm_moves(self, name, proc_output):
        with Host(private=False) as host:
            poses = heard(host, PoseStamped, "/detector/Pad")
            assert host.run_until(lambda: len(poses) > 10, timeout=PATIENCE)
        assert abs(poses[-1].pose.position.z) < 0.003
        proc_output.assertWaitFor("taught" if name == "record" else "running", timeout=PATIENCE)


@launch_testing.post_shutdown_test()
class TestEnded(unittest.TestCase):
    def test_the_bag_shows_the_cube_on_the_table_and_then_on_the_pad(self):
        channels = ["elbow", "CubeX", "CubeY", "PadX", "PadY"]
        (shown,) = read_demonstrations([BAG], channels=channels)
        apart = np.linalg.norm(shown.values[:, 1:3] - shown.values[:, 3:], axis=1)
        assert apart[-1] < 0.01 < 0.1 < apart[0]

    def test_every_node_ended_cleanly(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)
