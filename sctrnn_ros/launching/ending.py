"""A launch lasts as long as every one of its processes."""

import signal

from launch import Action, LaunchContext
from launch.actions import EmitEvent, ExecuteProcess, RegisterEventHandler, Shutdown
from launch.event_handlers import OnProcessExit
from launch.events import matches_action
from launch.events.process import ProcessExited, SignalProcess

from sctrnn_ros.errors import SctrnnError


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
