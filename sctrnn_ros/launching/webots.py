"""Start Webots and its driver, which runs the bridge as a plugin."""

import os
from typing import Any

from launch import Action

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.launching.ending import end_launch
from sctrnn_ros.resources import share_path
from sctrnn_ros.sim.webots_installation import missing_for_webots

FIRST_PORT = 1234


def webots_actions(parameters: dict[str, Any], *, window: bool, then: list[Action]) -> list[Action]:
    """Return Webots with a bridge that has these parameters. `then` starts once it is connected."""
    if problem := missing_for_webots(headless=not window):
        raise SctrnnError(problem)
    from webots_ros2_driver.wait_for_controller_connection import WaitForControllerConnection
    from webots_ros2_driver.webots_controller import WebotsController
    from webots_ros2_driver.webots_launcher import WebotsLauncher

    if not window:
        os.environ["WEBOTS_OFFSCREEN"] = "1"
    # One port for each domain, so that the driver never joins another simulation's Webots.
    port = str(FIRST_PORT + int(os.environ["ROS_DOMAIN_ID"]))
    world, robot = (str(share_path("resource", "webots", f)) for f in ("bench.wbt", "nao.urdf"))
    webots = WebotsLauncher(world=world, gui=window, port=port, on_exit=end_launch)
    driver = WebotsController(
        robot_name="NAO",
        port=port,
        parameters=[parameters | {"robot_description": robot}],
        on_exit=end_launch,
    )
    return [WaitForControllerConnection(target_driver=driver, nodes_to_start=then), webots, driver]
