"""record.launch.py in simulation. Run it with `launch_test`."""

import os
import sys
import unittest
from pathlib import Path
from tempfile import TemporaryDirectory

import launch_testing

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))

from launch_behaviour import PATIENCE, check_bags
from launching_tests import check_confined, launched

OUTER_DOMAIN = os.environ.get("ROS_DOMAIN_ID", "0")
OUT = TemporaryDirectory()


def generate_test_description():
    return launched("record", out=OUT.name, demonstrations=100, reaches=1)


class TestRunning(unittest.TestCase):
    def test_the_scripted_teacher_records_out_of_any_robots_hearing(self, proc_info, proc_output):
        proc_output.assertWaitFor(f"taught {OUT.name}/demo_003", timeout=PATIENCE)
        check_confined(proc_info, outer_domain=OUTER_DOMAIN)


@launch_testing.post_shutdown_test()
class TestEnded(unittest.TestCase):
    def test_there_is_a_bag_for_each_position(self):
        check_bags(Path(OUT.name), robot="sim")

    def test_every_node_ended_cleanly(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)
