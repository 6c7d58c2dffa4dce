"""The controller manager: which controllers are active, and switching to hand-guiding and back."""

import math
from collections.abc import Callable
from typing import Any

from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.task import Future
from std_msgs.msg import Bool

from sctrnn_ros.nodes.drivers.ros2_control.graph import Inquiry, interface
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.robot.description import GuidingController, Robot

SERVICES = "controller_manager_msgs.srv"


class Manager:
    """The manager in the namespace of a robot's trajectory controller."""

    def __init__(self, node: BaseNode, robot: Robot) -> None:
        self.name = f"{robot.trajectory_topics[0].rsplit('/', 2)[0]}/controller_manager"
        kind = interface(SERVICES, "ListControllers")
        self.listing = Inquiry(node, kind, f"{self.name}/list_controllers") if kind else None

    def states(self) -> dict[str, str]:
        """Return the state of each controller, such as "active", once that is known."""
        reply = self.listing and self.listing.reply()
        return {each.name: each.state for each in reply.controller} if reply else {}

    def ask_again(self) -> None:
        """Forget the states."""
        if self.listing:
            self.listing.repeat()


class Switch:
    """Gives the arm to its guiding controller after a warning, and back. No method blocks.

    Args:
        node: The node whose clients and timer it uses.
        manager: The arm's controller manager.
        guide: The guiding controller. It is loaded if need be.
        arms: The names that the trajectory controller may have.
        notice: Seconds from the warning until the arm yields.
        patience: Seconds that the manager may take beyond that.

    Attributes:
        is_guided: Whether `release` has succeeded, and the arm has not been taken back since.
        problem: Why the last attempt failed, or nothing.
        on_return: Is called as soon as the trajectory controller has the arm again.
    """

    def __init__(
        self,
        node: BaseNode,
        manager: Manager,
        guide: GuidingController,
        arms: list[str],
        *,
        notice: float = 3.0,
        patience: float = 10.0,
    ) -> None:
        self._node, self._manager, self._guide, self._arms = node, manager, guide, arms
        self._notice, self._patience = notice, patience
        self._clients: dict[str, Any] = {}
        for verb in ("load", "configure", "switch"):
            if kind := interface(SERVICES, f"{verb.title()}Controller"):
                self._clients[verb] = node.create_client(kind, f"{manager.name}/{verb}_controller")
        self._clients["declare"] = node.create_client(
            SetParameters, f"{manager.name}/set_parameters"
        )
        topic = guide.enable_topic
        self._enable = node.create_publisher(Bool, topic, 10) if topic else None
        self.is_guided, self.problem, self._declared = False, "", not guide.type
        self.on_return: Callable[[], None] = lambda: None
        self._goal, self._arm = "", ""
        self._call: tuple[str, Future] | None = None
        self._yield_at = self._deadline = math.inf
        self._time, self._clock = 0.0, node.now()
        node.every(0.1, self._tick)

    @property
    def is_busy(self) -> bool:
        """Whether a switch is under way, or the warning before one."""
        return bool(self._goal)

    @property
    def has_the_arm(self) -> bool:
        """Whether the guiding controller is active, whoever made it so."""
        return self._manager.states().get(self._guide.name) == "active"

    def release(self) -> None:
        """Begin to hand the arm to the guiding controller."""
        self._begin("guided")

    def stiffen(self) -> None:
        """Begin to give the arm back to the trajectory controller, if the guiding one has it."""
        self.cancel()
        self._begin("stiff")
        if self.is_guided:
            self._switch_back()

    def cancel(self) -> None:
        """Call off a release. A switch that was sent is undone at once, as the process may end."""
        if self._goal == "guided":
            self._goal = ""
            if self._call and self._call[0] == "switch":
                self._begin("stiff")
                self._switch_back()
        self.problem = ""

    def poll(self) -> None:
        """Take the manager's reply, if it has come. Its own timer does so ten times a second."""
        if self._call and self._call[1].done():
            self._take_reply(*self._call)

    def _begin(self, goal: str) -> None:
        self._goal, self.problem, self._yield_at = goal, "", math.inf
        self._deadline = self._time + self._notice + self._patience
        self._manager.ask_again()
        if not self._manager.listing:
            cure = "sudo apt install ros-$ROS_DISTRO-controller-manager-msgs"
            self._end(f"switching needs controller_manager_msgs: {cure}" * (goal == "guided"))

    def _end(self, problem: str = "") -> None:
        self._goal, self.problem = "", problem

    def _tick(self) -> None:
        before, self._clock = self._clock, self._node.now()
        self._time += min(
            max(self._clock - before, 0.0), 0.5
        )  # A jump must not cut a warning short.
        self.poll()
        if self._goal and self._time > self._deadline:
            self._call = None
            self._end(f"{self._manager.name} does not answer. Start the arm's own launch file.")
        if (self._goal or self.is_guided) and not self._call:
            self._go_on(self._manager.states())
        if self._enable and self.is_guided:
            self._enable.publish(Bool(data=True))

    def _take_reply(self, verb: str, call: Future) -> None:
        self._call, reply = None, call.result()
        self._manager.ask_again()
        if verb == "declare":
            self._declared = True
        elif reply and not reply.ok:
            self._end(
                f"{self._manager.name} could not {verb} {self._guide.name}. See its log, and "
                "correct or remove guiding_controller in the robot file."
            )
        elif verb == "switch" and self._goal == "guided":
            self.is_guided = True
            self._end()
        elif verb == "switch":
            self.on_return()

    def _go_on(self, states: dict[str, str]) -> None:
        """Take the next step toward the goal, from the controllers' states."""
        if not states:
            listing = self._manager.listing
            if self._goal == "stiff" and listing and not listing.is_served:
                self._end()
            return
        state = states.get(self._guide.name)
        self.is_guided &= state == "active"
        active = [name for name in self._arms if states.get(name) == "active"]
        loaded = [name for name in (*active, self._arm, *self._arms) if name in states]
        self._arm = (loaded or self._arms)[0]
        if self._goal == "stiff" and state == "active":
            self._switch_back()
        elif self._goal == "stiff":
            self._end()
        elif self._goal and (active or state == "active"):
            self._toward_guiding(state)
        elif self._goal:
            self._end(f"{self._arm} is not active, so the arm may be stopped. Activate it first.")

    def _toward_guiding(self, state: str | None) -> None:
        name, now = self._guide.name, self._time
        if state is None and not self._declared:
            plugin = Parameter(f"{name}.type", value=self._guide.type).to_parameter_msg()
            self._ask("declare", parameters=[plugin])
        elif state is None or state == "unconfigured":
            self._ask("configure" if state else "load", name=name)
        elif state == "active" and (self.is_guided or not self._enable or now >= self._yield_at):
            self.is_guided = True
            self._end()
        elif self._yield_at == math.inf:
            self._yield_at = now + self._notice
            self._node.get_logger().warning(f"Hold the arm. It yields in {self._notice:g} s.")
        elif now >= self._yield_at:
            self._switch(name, instead_of=self._arm)

    def _switch_back(self) -> None:
        if self._enable:
            self._enable.publish(Bool(data=False))
        self.is_guided = False
        self._switch(self._arm, instead_of=self._guide.name)

    def _switch(self, name: str, *, instead_of: str) -> None:
        strict = self._clients["switch"].srv_type.Request.STRICT
        lists = {"activate_controllers": [name], "deactivate_controllers": [instead_of]}
        self._ask("switch", strictness=strict, **lists)

    def _ask(self, verb: str, **request: Any) -> None:
        client = self._clients[verb]
        if client.service_is_ready():
            self._call = verb, client.call_async(client.srv_type.Request(**request))


def open_switch(node: BaseNode, robot: Robot, manager: Manager) -> Switch | None:
    """Return the switch of a robot whose file names a guiding controller."""
    if not robot.guiding_controller:
        return None
    arms = [topic.split("/")[-2] for topic in robot.trajectory_topics]
    return Switch(node, manager, robot.guiding_controller, arms)
