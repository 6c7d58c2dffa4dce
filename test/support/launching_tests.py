"""What the launch_testing tests share."""

import os
from pathlib import Path

from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_testing.actions import ReadyToTest

from sctrnn_ros.resources import share_path


def launched(name, **arguments):
    """Describe one of the package's launch files, to be tested once it has begun."""
    source = PythonLaunchDescriptionSource(str(share_path("launch", f"{name}.launch.py")))
    texts = {key: str(value) for key, value in {"headless": True, **arguments}.items()}
    include = IncludeLaunchDescription(source, launch_arguments=texts.items())
    return LaunchDescription([include, ReadyToTest()])


def check_confined(proc_info, *, outer_domain):
    """Every process is on loopback, and off the domain that the launch was started in."""
    assert proc_info.processes()
    for process in proc_info.processes():
        pid = process.process_details["pid"]
        environment = Path(f"/proc/{pid}/environ").read_text().split("\0")
        assert "ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST" in environment
        assert f"ROS_DOMAIN_ID={os.environ['ROS_DOMAIN_ID']}" in environment
        assert f"ROS_DOMAIN_ID={outer_domain}" not in environment
