"""What the mouse and the keys in the viewer do to a simulated robot, and the overlay on it."""

import textwrap
from collections.abc import Callable, Mapping

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, KeyValue
from rclpy.client import Client
from rclpy.clock import Clock, ClockType
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger
from visualization_msgs.msg import Marker, MarkerArray

from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.nodes.simulation.manager import SimulatedManager
from sctrnn_ros.nodes.simulation.world import World, to_array
from sctrnn_ros.sim.body import ARM
from sctrnn_ros.sim.desk_arm import CUBE, OPEN, ROBOT, DeskArm
from sctrnn_ros.sim.motion import ORDER, Motion
from sctrnn_ros.sim.mujoco_body import MujocoBody
from sctrnn_ros.sim.pick_teacher import SHUT, pose_for
from sctrnn_ros.sim.viewer import Viewer

DRAGGING = {
    "Ctrl + right drag": "move the hand up, down and sideways",
    "  with Shift": "move it nearer and farther",
}


class Window:
    """Makes the user the teacher, and draws the controller's overlay. Closing it ends the node."""

    def __init__(self, node: BaseNode, viewer: Viewer, *, frame_period: float = 0.04) -> None:
        self._node, self._viewer = node, viewer
        self._state = self._speech = ""
        node.create_subscription(MarkerArray, "/controller/overlay", self._draw, 1)
        node.create_timer(frame_period, self._frame, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def caption(self, text: str) -> None:
        """Show what the robot said."""
        self._speech = textwrap.fill(text, 60)

    def close(self) -> None:
        """Close the window."""
        self._viewer.close()

    def _obey(self, drag: tuple[str, np.ndarray] | None, keys: list[str]) -> str:
        """Do what the user did, and return a word on the arm."""
        raise NotImplementedError

    def _frame(self) -> None:
        if self._viewer.is_open:
            status = self._obey(self._viewer.dragged(), self._viewer.pressed())
            self._viewer.refresh("\n".join(filter(None, (self._speech, self._state))), status)
        else:
            self._node.finished = True

    def _draw(self, overlay: MarkerArray) -> None:
        viewer = self._viewer
        if not viewer.is_open:
            return
        viewer.erase()
        for marker in overlay.markers:
            points = np.array(
                [to_array(point) for point in marker.points or [marker.pose.position]]
            )
            colour = [getattr(marker.color, part) for part in "rgba"]
            if marker.ns == "state":
                self._state = marker.text
            elif marker.type == Marker.TEXT_VIEW_FACING:
                viewer.draw_label(points[0], marker.text)
            elif marker.type == Marker.LINE_STRIP:
                viewer.draw_line(points, marker.scale.x, colour)
            elif marker.type == Marker.CUBE_LIST:
                viewer.draw_boxes(points, to_array(marker.scale), colour)
            elif marker.type in (Marker.SPHERE, Marker.SPHERE_LIST):
                viewer.draw_balls(points, to_array(marker.scale), colour)


class NaoWindow(Window):
    """A mouse moves in two directions at a time, so a limp hand stays held between drags.

    It is first held as far forward as the sphere, so that a plain drag touches that.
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
        legend = DRAGGING | {
            "Double-click": "drag the sphere instead, or the hand again",
            "Left, Right": "put the sphere at the next position",
            "Enter": "tap the robot's head",
        }
        view = {"lookat": (0.12, -0.05, 0.1), "distance": 0.6, "azimuth": 180, "elevation": -15}
        grip = body.model.site("grip")
        hand = grip.bodyid.item(), grip.pos
        viewer = Viewer(
            body.model, body.data, view=view, hand=hand, movable=["sphere"], legend=legend
        )
        super().__init__(node, viewer)
        self._body, self._motion, self._world, self._tap_head = body, motion, world, tap_head
        self._held: np.ndarray | None = np.array([0.183, -0.16, 0.16])
        self.caption("The robot has said nothing yet.")

    def _obey(self, drag: tuple[str, np.ndarray] | None, keys: list[str]) -> str:
        stiff = self._motion.stiffness[ORDER.index(ARM[0])] > 0
        match drag:
            case ("hand", point):
                self._held = point
            case ("sphere", centre):
                self._body.move_sphere(centre)
            case None if stiff:
                self._held = None
        if self._held is not None:
            self._world.pull(self._held)
        for key in keys:
            if key == "enter":
                self._tap_head()
            else:  # The window faces the robot. Past either end, the parameter refuses.
                place = self._node.get_parameter("position").value + (1 if key == "right" else -1)
                self._node.set_parameters([Parameter("position", value=place)])
        touch = ", touching" if self._body.touching() else ""
        return f"arm {'stiff' if stiff else 'limp'}{touch}"


class DeskWindow(Window):
    """The mouse moves the gripper, fingers down, while the guiding controller has the arm."""

    def __init__(
        self,
        node: BaseNode,
        *,
        body: DeskArm,
        manager: SimulatedManager,
        guide: Callable[[Mapping[str, float]], None],
    ) -> None:
        legend = DRAGGING | {
            "Double-click": "drag the cube or the pad instead, or the hand again",
            "Left, Right": "close or open the fingers",
            "Enter": "start, pause for a correction, or give the arm back",
        }
        view = {"lookat": (0.2, 0.0, 0.14), "distance": 0.9, "azimuth": 180, "elevation": -25}
        hand = body.model.body("grip").id, (0, 0, 0)
        viewer = Viewer(
            body.model, body.data, view=view, hand=hand, movable=["cube", "pad"], legend=legend
        )
        super().__init__(node, viewer)
        self._body, self._manager, self._guide = body, manager, guide
        self._start: Client = node.create_client(Trigger, "/controller/start")
        self._correct: Client = node.create_client(Trigger, "/controller/correct")
        self._is_running = False
        node.create_subscription(DiagnosticArray, node.diagnostics_topic, self._on_reports, 100)

    def _on_reports(self, array: DiagnosticArray) -> None:
        """The overlay has the state too, but lags by seconds on a busy computer."""
        for status in array.status:
            if status.name == "sctrnn: controller":
                self._is_running = KeyValue(key="state", value="running") in status.values

    def _obey(self, drag: tuple[str, np.ndarray] | None, keys: list[str]) -> str:
        is_guided = self._manager.is_guided
        match drag:
            case ("hand", point) if is_guided:
                self._pull(point)
            case ("cube", point):
                self._body.move_cube((*point[:2], self._yaw("cube")))
            case ("pad", point):
                self._body.move_pad((*point[:2], self._yaw("pad")))
        for key in keys:
            if key == "enter":
                client = self._correct if self._is_running else self._start
                if client.service_is_ready():
                    client.call_async(Trigger.Request())
            elif is_guided:
                self._guide({"finger": SHUT if key == "left" else OPEN})
        return "arm guided" if is_guided else "arm stiff"

    def _pull(self, point: np.ndarray, *, stride: float = 0.03) -> None:
        """Go toward a point, above the table and as far as the arm reaches."""
        position, joints = self._body.gripper()[0], self._body.positions()
        way = point.clip((-np.inf, -np.inf, CUBE / 2)) - position
        goal = position + way * stride / max(float(np.linalg.norm(way)), stride)
        with np.errstate(invalid="ignore"):
            pose = pose_for((*goal, joints[0] - joints[4], OPEN))
        if np.isfinite(pose).all():
            self._guide(dict(zip(ROBOT.joints, pose[:-1], strict=True)))

    def _yaw(self, name: str) -> float:
        axes = self._body.data.body(name).xmat
        return float(np.arctan2(axes[3], axes[0]))
