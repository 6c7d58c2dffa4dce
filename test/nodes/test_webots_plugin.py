"""The plugin in a process of its own, under a stand-in for webots_ros2_driver."""

import os
import signal
import subprocess
import sys

import pytest
import webots_stand_in
from geometry_msgs.msg import PointStamped
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, JointState

from sctrnn_ros.nodes.simulation.world import to_array
from sctrnn_ros.sim.scene import read_scene

DRIVER = [sys.executable, webots_stand_in.__file__]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


def test_it_serves_the_bridge_with_the_drivers_parameters_and_closes_webots(wall_host, listen):
    clocks = listen(wall_host, Clock, "/clock")
    joints = listen(wall_host, JointState, "/joint_states")
    images = listen(wall_host, Image, "/camera/bottom/image_raw")
    spheres = listen(wall_host, PointStamped, "/sim/sphere")
    arguments = ["--ros-args", "-p", "robot_description:=nao.urdf", "-p", "position:=4"]
    with subprocess.Popen([*DRIVER, *arguments], **PIPES) as driver:
        try:
            assert wall_host.run_until(lambda: all([clocks, joints, images, spheres]), timeout=90)
        finally:
            driver.send_signal(signal.SIGINT)
        out, errors = driver.communicate()
    assert to_array(spheres[-1].point) == pytest.approx(read_scene().positions[4])
    assert images[-1].encoding == "rgb8"
    assert (driver.returncode, out) == (0, "Webots quits with 0.\n")
    assert "Traceback" not in errors


@pytest.mark.usefixtures("domain")
@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ({"STAND_IN_LACKS": "CameraTop"}, "the Webots world has no CameraTop"),
        ({"STAND_IN_BREAKS": "1"}, "ZeroDivisionError"),
    ],
    ids=["in init", "in step"],
)
def test_an_exception_is_shown_and_ends_driver_and_webots(fault, said):
    driver = subprocess.run(DRIVER, env=os.environ | fault, timeout=90, **PIPES)
    assert (driver.returncode, driver.stdout) == (1, "Webots quits with 1.\n")
    assert driver.stderr.count(said) == 1


@pytest.mark.usefixtures("domain")
def test_it_closes_webots_when_ros2_run_is_killed():
    parent = ["sh", "-c", '"$@"; exit', "sh"]
    with subprocess.Popen([*parent, *DRIVER], **PIPES) as process:
        assert any(webots_stand_in.CONNECTED in line for line in process.stderr)
        process.kill()
        assert process.communicate(timeout=60)[0] == "Webots quits with 0.\n"
