"""The launch_testing tests, each in a process of its own, wherever launch is installed."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from sctrnn_ros.sim.webots_installation import missing_for_webots

WEBOTS_PROBLEM = missing_for_webots(headless=True)
needs_launch = pytest.mark.skipif(
    not (find_spec("launch_ros") and find_spec("launch_testing")),
    reason="launch_ros has no wheel; source a ROS 2. test_processes.py checks the same behaviour",
)


def launch_test(name):
    file = Path(__file__).with_name(f"launch_test_{name}.py")
    return subprocess.call([sys.executable, "-m", "launch_testing.launch_test", file])


@needs_launch
@pytest.mark.parametrize("name", ["record", "generate", "nao"])
def test_the_launch_files_do_their_job(name):
    assert launch_test(name) == 0


@pytest.mark.skipif(bool(WEBOTS_PROBLEM), reason=WEBOTS_PROBLEM)
@pytest.mark.timeout(3600)
def test_the_launch_files_teach_and_reach_in_webots():
    assert launch_test("webots") == 0
