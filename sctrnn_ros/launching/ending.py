"""A launch lasts as long as every one of its processes."""

from launch import Action, LaunchContext
from launch.actions import Shutdown
from launch.events.process import ProcessExited

from sctrnn_ros.errors import SctrnnError


def end_launch(event: ProcessExited, context: LaunchContext) -> list[Action]:
    """Shut down because a process has ended. Only an exception makes `ros2 launch` fail."""
    if context.is_shutdown:
        return []
    if event.returncode:
        raise SctrnnError(f"{event.process_name} failed. Its last line above says why.")
    return [Shutdown(reason=f"{event.process_name} has finished")]
