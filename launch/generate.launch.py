"""Let a model move the arm: the robot, the tracker and the controller.

    ros2 launch sctrnn_ros generate.launch.py
    ros2 launch sctrnn_ros generate.launch.py robot:=webots
    ros2 launch sctrnn_ros generate.launch.py robot:=nao nao_ip:=nao.local model:=reach.safetensors

`--show-args` lists the arguments. They and the nodes are in sctrnn_ros/launching/plans.py.
"""

import sys
from pathlib import Path

from launch import LaunchDescription

sys.path.append(str(Path(__file__).resolve().parents[1]))  # For a launch by path, in a checkout.

from sctrnn_ros.launching.description import describe
from sctrnn_ros.launching.plans import Generate


def generate_launch_description() -> LaunchDescription:
    """Describe the launch."""
    return describe(Generate)
