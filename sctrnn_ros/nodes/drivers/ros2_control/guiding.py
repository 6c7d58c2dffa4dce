"""Teaching on an arm whose robot file names a guiding controller."""

from collections.abc import Callable

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.drivers.ros2_control.manager import Manager, Switch, open_switch
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.robot.description import Robot
from sctrnn_ros.robot.teaching.guiding import Check, Guiding


class SwitchedGuiding(Guiding):
    """Switches to the guiding controller when asked, and back at the end.

    Where no controller manager can be reached, that is left to the user.
    """

    def __init__(self, node: BaseNode, manager: Manager, switch: Switch) -> None:
        self._node, self._manager, self._switch = node, manager, switch

    def checks(self) -> list[Check]:
        """See `Guiding`."""
        if not self._has_manager():
            return []
        cure = "Hold the arm, then press Space to release it."
        return [Check("arm guided", "" if self._switch.is_guided else cure)]

    async def release(self) -> bool:
        """See `Guiding`."""
        if self._switch.is_guided or not self._has_manager():
            return False
        ended: Future = Future()

        def look() -> None:
            if not self._switch.is_busy and not ended.done():
                ended.set_result(None)

        self._switch.release()
        timer = self._node.create_timer(0.1, look, callback_group=ReentrantCallbackGroup())
        await ended
        self._node.destroy_timer(timer)
        if not self._switch.is_guided:
            raise SctrnnError(self._switch.problem or "The release was called off.")
        return True

    def cancel(self) -> None:
        """See `Guiding`."""
        self._switch.cancel()

    def close(self) -> None:
        """Give the arm back to its trajectory controller."""
        self._switch.stiffen()

    def _has_manager(self) -> bool:
        return bool(self._manager.listing and self._manager.listing.is_served)


def open_guiding(node: BaseNode, robot: Robot, *, on_tap: Callable[[], None]) -> Guiding:
    """Return the robot's help with teaching. It has no buttons to tap."""
    manager = Manager(node, robot)
    switch = open_switch(node, robot, manager)
    return SwitchedGuiding(node, manager, switch) if switch else Guiding()
