"""What the mouse and the keys in the viewer do to the simulated robot."""

from collections.abc import Callable

import numpy as np
from rclpy.clock import Clock, ClockType
from rclpy.parameter import Parameter

from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.nodes.simulation.world import World
from sctrnn_ros.sim.body import ARM
from sctrnn_ros.sim.motion import ORDER, Motion
from sctrnn_ros.sim.mujoco_body import MujocoBody
from sctrnn_ros.sim.passive_viewer import FRAME_PERIOD
from sctrnn_ros.sim.viewer import Viewer

READY = np.array([0.183, -0.16, 0.16])
"""Where the hand is held at first: as far forward as the sphere, so that a plain drag touches."""


class Window:
    """Makes the user the teacher. Closing the window ends the node.

    A mouse moves in two directions at a time, so a limp hand stays held between drags.
    """

    def __init__(
        self,
        node: BaseNode,
        *,
        body: MujocoBody,
        motion: Motion,
        world: World,
        tap_head: Callable[[], None],
    ) -> None:
        self.viewer = Viewer(body)
        self._node, self._body, self._motion, self._world = node, body, motion, world
        self._tap_head = tap_head
        self._held: np.ndarray | None = READY
        node.create_timer(FRAME_PERIOD, self._frame, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _frame(self) -> None:
        if not self.viewer.is_open:
            self._node.finished = True
            return
        stiff = self._motion.stiffness[ORDER.index(ARM[0])] > 0
        match self.viewer.dragged():
            case ("hand", point):
                self._held = point
            case ("sphere", centre):
                self._body.move_sphere(centre)
            case None if stiff:
                self._held = None
        if self._held is not None:
            self._world.pull(self._held)
        for key in self.viewer.pressed():
            self._press(key)
        touch = ", touching" if self._body.touching() else ""
        self.viewer.refresh(f"arm {'stiff' if stiff else 'limp'}{touch}")

    def _press(self, key: str) -> None:
        if key == "enter":
            self._tap_head()
        else:  # The window faces the robot. Past either end, the parameter refuses.
            place = self._node.get_parameter("position").value + (1 if key == "right" else -1)
            self._node.set_parameters([Parameter("position", value=place)])
