"""Record demonstrations: the robot, the tracker, the recorder, and a teacher or a session.

    ros2 launch sctrnn_ros record.launch.py out:=bags
    ros2 launch sctrnn_ros record.launch.py out:=bags robot:=webots
    ros2 launch sctrnn_ros record.launch.py out:=bags robot:=nao nao_ip:=nao.local

`--show-args` lists the arguments. They and the nodes are in sctrnn_ros/launching/plans.py.
"""

import sys
from pathlib import Path

from launch import LaunchDescription

sys.path.append(str(Path(__file__).resolve().parents[1]))  # For a launch by path, in a checkout.

from sctrnn_ros.launching.description import describe
from sctrnn_ros.launching.plans import Record


def generate_launch_description() -> LaunchDescription:
    """Describe the launch."""
    return describe(Record)
