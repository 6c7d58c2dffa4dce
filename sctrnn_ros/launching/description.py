"""Turn a `Launch` into a launch description, which lasts as long as all of its processes."""

import os
import shlex
import signal
import sys
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_packages_with_prefixes
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    EmitEvent,
    ExecuteProcess,
    LogInfo,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnProcessExit, OnShutdown
from launch.events import matches_action
from launch.events.process import ProcessExited, SignalProcess
from launch_ros.actions import Node

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.launching import outlive
from sctrnn_ros.launching.arguments import parse
from sctrnn_ros.launching.plans import Launch
from sctrnn_ros.nodes.runtime.loopback import private_domain
from sctrnn_ros.resources import share_path
from sctrnn_ros.sim.webots_installation import missing_for_webots


def describe(kind: type[Launch]) -> LaunchDescription:
    """Declare a plan's arguments, and start its nodes once their values are known."""
    arguments = [
        DeclareLaunchArgument(
            entry.name,
            default_value=str(entry.default),
            description=entry.metadata["description"],
            choices=entry.metadata["choices"] or None,
        )
        for entry in fields(kind)
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start, args=[kind])])


def start(context: LaunchContext, kind: type[Launch]) -> list[Action]:
    """Return the actions of the plan that the launch arguments describe."""
    plan = parse(kind, context.launch_configurations)
    nodes = plan.nodes()
    use_virtual_environment()
    confinement = confine(plan.domain) if plan.simulated else []
    webots = nodes.pop("webots", None)
    address = nodes.pop("driver", None)
    actions = [node(name, parameters) for name, parameters in nodes.items()]
    if address is not None:
        actions = end_last(driver(address), after=actions)
    if webots is not None:
        actions = webots_actions(webots, window=plan.window, then=actions)
    return [*confinement, *actions]


def use_virtual_environment() -> None:
    """Make `python3` the one with our libraries, for the nodes and for Webots' embedded Python."""
    running = sys.prefix if sys.prefix != sys.base_prefix else None
    folder = running or os.environ.get("VIRTUAL_ENV") or share_path(".venv")
    if Path(folder).is_dir():
        os.environ["PATH"] = os.pathsep.join([str(Path(folder, "bin")), *os.get_exec_path()])


def confine(domain: int) -> list[Action]:
    """Keep every process of this launch on loopback, and off the domain of a robot's driver."""
    stack = ExitStack()
    unused = stack.enter_context(private_domain())
    os.environ["ROS_DOMAIN_ID"] = str(domain if domain >= 0 else unused)
    names = ("ROS_DOMAIN_ID", "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_LOCALHOST_ONLY")
    settings = " ".join(f"{name}={os.environ[name]}" for name in names if name in os.environ)
    return [
        LogInfo(msg=f"No real robot can hear this simulation. To join it: export {settings}"),
        RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: stack.close(), handle_once=True)),
    ]


def node(name: str, parameters: dict[str, Any]) -> Node:
    """Return one of our nodes, as colcon installed it or else as a module."""
    options = {"parameters": [parameters], "output": "screen", "on_exit": end_launch}
    if installed("sctrnn_ros", name):
        return Node(package="sctrnn_ros", executable=name, **options)
    module = ["-m", f"sctrnn_ros.nodes.{name}"]
    return Node(executable="python3", arguments=module, exec_name=name, **options)


def driver(parameters: dict[str, Any]) -> Node:
    """Return naoqi_driver2. Its own launch file would not tell us when it ends."""
    if not installed("naoqi_driver", "naoqi_driver_node"):
        raise SctrnnError(
            "naoqi_driver is missing. Install and source github.com/ros-naoqi/naoqi_driver2, "
            "or run it elsewhere and add start_driver:=false."
        )
    return Node(
        package="naoqi_driver",
        executable="naoqi_driver_node",
        exec_name="naoqi_driver_node",
        parameters=[parameters],
        prefix=shlex.join([sys.executable, "-I", outlive.__file__]),
        output="screen",
        on_exit=end_launch,
    )


def installed(package: str, executable: str) -> bool:
    """Return whether `ros2 run` would find an executable."""
    prefixes = get_packages_with_prefixes() if os.environ.get("AMENT_PREFIX_PATH") else {}
    return package in prefixes and Path(prefixes[package], "lib", package, executable).is_file()


def end_launch(event: ProcessExited, context: LaunchContext) -> list[Action]:
    """Shut down because a process has ended. Only an exception makes `ros2 launch` fail."""
    if context.is_shutdown:
        return []
    if event.returncode:
        raise SctrnnError(f"{event.process_name} failed. Its last line above says why.")
    return [Shutdown(reason=f"{event.process_name} has finished")]


def end_last(driver: ExecuteProcess, *, after: list[ExecuteProcess]) -> list[Action]:
    """Return the actions that run them all, and terminate the driver once the others have ended."""
    running = set(after)

    def on_exit(event: ProcessExited, _: LaunchContext) -> list[Action]:
        running.discard(event.action)
        end = SignalProcess(signal_number=signal.SIGTERM, process_matcher=matches_action(driver))
        return [] if running or event.action is driver else [EmitEvent(event=end)]

    return [RegisterEventHandler(OnProcessExit(on_exit=on_exit)), driver, *after]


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
    port = str(1234 + int(os.environ["ROS_DOMAIN_ID"]))
    world, robot = (str(share_path("resource", "webots", f)) for f in ("bench.wbt", "nao.urdf"))
    webots = WebotsLauncher(world=world, gui=window, port=port, on_exit=end_launch)
    driver = WebotsController(
        robot_name="NAO",
        port=port,
        parameters=[parameters | {"robot_description": robot}],
        on_exit=end_launch,
    )
    return [WaitForControllerConnection(target_driver=driver, nodes_to_start=then), webots, driver]
