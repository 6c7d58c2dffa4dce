"""generate.launch.py in simulation. Run it with `launch_test`."""

import os
import sys
import unittest
from pathlib import Path

import launch_testing

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))

from launch_behaviour import check_reaching
from launching_tests import check_confined, launched

from sctrnn_ros.nodes.host import Host

OUTER_DOMAIN = os.environ.get("ROS_DOMAIN_ID", "0")


def generate_test_description():
    return launched("generate")


class TestRunning(unittest.TestCase):
    def test_the_shipped_model_touches_the_sphere_out_of_any_robots_hearing(self, proc_info):
        with Host(private=False) as host:
            check_reaching(host, reaches=3)
        check_confined(proc_info, outer_domain=OUTER_DOMAIN)


@launch_testing.post_shutdown_test()
class TestEnded(unittest.TestCase):
    def test_every_node_ended_cleanly(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)
