"""As much of ros2_control's controller manager as it takes to hand a simulated arm over."""

from collections.abc import Callable
from typing import Any

from sctrnn_ros.nodes.drivers.ros2_control.graph import interface
from sctrnn_ros.nodes.runtime.base import BaseNode

ARM, GUIDE = "arm_controller", "guiding_controller"


class SimulatedManager:
    """Lists two controllers, of which one has the arm, and swaps them.

    Attributes:
        is_guided: Whether the guiding controller has it.
    """

    def __init__(self, node: BaseNode, *, on_switch: Callable[[], None]) -> None:
        self.is_guided, self._on_switch = False, on_switch
        self._state_type = interface("controller_manager_msgs.msg", "ControllerState")
        services = {
            "list_controllers": ("ListControllers", self._list),
            "switch_controller": ("SwitchController", self._switch),
        }
        for name, (type_name, serve) in services.items():
            if kind := interface("controller_manager_msgs.srv", type_name):
                node.create_service(kind, f"/controller_manager/{name}", serve)

    def _list(self, _: Any, reply: Any) -> Any:
        for name, is_active in ((ARM, not self.is_guided), (GUIDE, self.is_guided)):
            state = "active" if is_active else "inactive"
            reply.controller.append(self._state_type(name=name, state=state))
        return reply

    def _switch(self, request: Any, reply: Any) -> Any:
        active, inactive = (GUIDE, ARM) if self.is_guided else (ARM, GUIDE)
        wanted = list(request.activate_controllers), list(request.deactivate_controllers)
        reply.ok = wanted == ([inactive], [active])
        if reply.ok:
            self.is_guided = not self.is_guided
            self._on_switch()
        return reply
