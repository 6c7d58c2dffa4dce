"""Say in one line what `make setup` lacks, before it downloads anything.

It runs on whichever Python the user has, so it keeps to old syntax and the standard library.
"""

import os
import platform
import sys
from importlib.util import find_spec
from pathlib import Path


def find_problem() -> str:
    """Return the first missing prerequisite with its cure, or nothing."""
    version = ".".join(platform.python_version_tuple()[:2])
    if not (3, 10) <= sys.version_info[:2] <= (3, 13):
        return f"Python {version} will not do. Install 3.10 to 3.13, then: make PYTHON=python3.12"
    if not find_spec("ensurepip"):
        return f"Python's venv is missing. Install it: sudo apt install python{version}-venv"

    distro = os.environ.get("ROS_DISTRO")
    for stamp in Path(".venv").glob("ready-*"):
        made_for = stamp.name.split("-")[1]
        if made_for != (distro or "wheels"):
            cure = "Use a shell with no ROS" if made_for == "wheels" else f"Source ROS 2 {made_for}"
            return f".venv was made for another ROS 2 ({made_for}). {cure}, or: rm -r .venv"
    if distro:
        try:
            import rclpy  # noqa: F401
        except ImportError:
            return f"{sys.executable} cannot use ROS 2 {distro}. Try: make PYTHON=/usr/bin/python3"
    elif (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        return "The ROS 2 wheels are for Linux on x86-64. Install ROS 2 and source it."

    from sctrnn_ros.build_messages import missing_build_tool, missing_packages

    return "" if distro and not missing_packages() else missing_build_tool()


if __name__ == "__main__":
    sys.exit(find_problem() or None)
