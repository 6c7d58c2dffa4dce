"""Whether Webots can run here. Ask before making its launcher, which would offer a download."""

import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

RELEASE = "https://github.com/cyberbotics/webots/releases/tag/R2025a"


def missing_for_webots(*, headless: bool) -> str:
    """Return one line that says what to install, or nothing if all is there."""
    if not find_spec("webots_ros2_driver"):
        return (
            f"webots_ros2_driver is missing. Install Webots from {RELEASE}, then source ROS 2 "
            "and: sudo apt install ros-$ROS_DISTRO-webots-ros2-driver"
        )
    environment = Path(shutil.which("python3") or sys.executable).parents[1]
    if any(environment.glob("lib/python*/site-packages/ros_wheels_bootstrapper.pth")):
        return (
            f"{environment} holds the ROS wheels, which crash the Python in webots_ros2_driver. "
            "Delete it, and run 'make setup' again with ROS 2 sourced."
        )
    from webots_ros2_driver.utils import get_webots_home, has_shared_folder

    if not (has_shared_folder() or get_webots_home()):
        return f"Webots is missing. Install it from {RELEASE}, or set WEBOTS_HOME."
    if headless and not shutil.which("xvfb-run"):
        return "Headless Webots needs xvfb-run. Install it: sudo apt install xvfb"
    return ""


if __name__ == "__main__":
    sys.exit(missing_for_webots(headless=True) or None)
