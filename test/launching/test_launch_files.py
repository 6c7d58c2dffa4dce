"""The launch_testing tests, each in a process of its own, wherever launch is installed."""

import os
import shlex
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from launch_behaviour import PATIENCE, heard
from sensor_msgs.msg import JointState

from sctrnn_ros.resources import share_path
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
@pytest.mark.parametrize("name", ["record", "generate", "nao", "camera"])
def test_the_launch_files_do_their_job(name):
    assert launch_test(name) == 0


@pytest.mark.skipif(bool(WEBOTS_PROBLEM), reason=WEBOTS_PROBLEM)
@pytest.mark.timeout(3600)
def test_the_launch_files_teach_and_reach_in_webots():
    assert launch_test("webots") == 0


@pytest.mark.skipif(not find_spec("ros2launch"), reason="ros2launch has no wheel; source a ROS 2")
def test_a_ctrl_c_ends_the_driver_after_the_hold_has_reached_it(wall_host, tmp_path, monkeypatch):
    driver = tmp_path / "lib/naoqi_driver/naoqi_driver_node"
    marker = tmp_path / "share/ament_index/resource_index/packages/naoqi_driver"
    script = Path(__file__).parents[1] / "support/pretend_driver.py"
    for path in (driver, marker):
        path.parent.mkdir(parents=True)
        path.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, str(script)])}\n")
        path.chmod(0o755)
    (tmp_path / "qi.py").write_text("raise ImportError")  # Stiffness is then taken as reported.
    for name in ("AMENT_PREFIX_PATH", "PYTHONPATH"):
        monkeypatch.setenv(name, str(tmp_path), prepend=os.pathsep)
    model = share_path("models", "nao_reach.safetensors")
    words = ["ros2", "launch", share_path("launch", "generate.launch.py"), f"model:={model}"]
    words += ["robot:=nao", "nao_ip:=127.0.0.1", "allow_other_setup:=true"]
    targets = heard(wall_host, JointState, "/controller/mean")
    with subprocess.Popen(words, start_new_session=True, stdout=subprocess.PIPE, text=True) as run:
        try:
            for _ in range(40):
                wall_host.call("/controller/start", timeout=PATIENCE)
                if wall_host.run_until(lambda: len(targets) > 2, timeout=5):
                    break
        finally:
            os.killpg(run.pid, signal.SIGINT)
        lines = run.stdout.read().splitlines()
    print(*lines, sep="\n")
    commands = [line.split()[-1] for line in lines if "] the arm" in line]
    assert commands[-2:] == ["moves", "stops"]
    assert "naoqi_driver_node" in lines[-1]
    assert run.returncode == 0
