"""The terminal of `sctrnn generate`: keys in, and a line for each thing worth seeing out."""

from typing import Any

from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.controller import ControllerNode
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.nodes.runtime.keys import Keys

POSITION_KEYS = "123456789"
SPEED_KEYS = {"-": -0.1, "+": 0.1}


class ConsoleNode(BaseNode):
    """Works a controller in the same process, and the simulated bridge if there is one."""

    def __init__(self, controller: ControllerNode, bridge: BaseNode | None, **options: Any) -> None:
        super().__init__("console", **options)
        self._controller, self._bridge = controller, bridge
        self._touches = 0
        print("Enter starts, q ends, - and + set the speed, and other keys hold.", flush=True)
        print("In a hold, Enter carries on and n begins anew.", flush=True)
        if controller.loop.corrects:
            print("Space hands the arm over and gives it back. u undoes a correction.", flush=True)
        self._places = POSITION_KEYS if bridge and bridge.has_parameter("position") else ""
        if bridge:
            domain = self.context.get_domain_id()
            keys = "The number keys move the sphere. " if self._places else ""
            print(f"{keys}Topics are on ROS_DOMAIN_ID={domain}.", flush=True)
            self.create_subscription(Bool, "/sim/touch", self._on_touch, 10)
        if controller.get_parameter("dry_run").value:
            self.create_subscription(JointState, "/controller/target", self._on_target, 10)
            self.create_subscription(Clock, "/clock", self._on_clock, qos_profile_sensor_data)
            if not bridge:
                print("Listening to a driver or a bag. --robot sim would simulate.", flush=True)
        self._keys = Keys()
        self.every(0.05, self._poll)

    def close(self) -> None:
        """Give the terminal back."""
        self._keys.close()

    def _poll(self) -> None:
        loop = self._controller.loop
        self.finished = (loop.is_finished or loop.outcome == "failed") and not loop.corrects
        for key in self._keys.pressed():
            if key == "\n":
                self._controller.start()
            elif key == "n" and not loop.is_engaged:
                self._controller.set_parameters([self._controller.get_parameter("skill")])
                self._controller.start()
            elif key == "q":
                self.finished = True
            elif key == " " and loop.corrects:
                self._controller.hand_over("a key was pressed. Enter resumes.")
            elif key == "u" and loop.corrects and not loop.is_engaged:
                self._undo()
            elif self._bridge and key in self._places:
                self._bridge.set_parameters([Parameter("position", value=POSITION_KEYS.index(key))])
            elif key in SPEED_KEYS:
                speed = round(self._controller.loop.schedule.speed + SPEED_KEYS[key], 2)
                self._controller.set_parameters([Parameter("speed", value=min(max(speed, 0.1), 1))])
                print(f"speed {self._controller.loop.schedule.speed:g}", flush=True)
            else:
                self._controller.stop("a key was pressed. Enter resumes.")

    def _undo(self) -> None:
        try:
            print(self._controller.undo(), flush=True)
        except (SctrnnError, OSError) as error:
            print(error, flush=True)

    def _on_touch(self, touching: Bool) -> None:
        if touching.data:
            self._touches += 1
            print(f"touch {self._touches}", flush=True)

    def _on_target(self, target: JointState) -> None:
        pairs = zip(target.name, target.position, strict=True)
        print("would command", *(f"{name} {angle:+.3f}" for name, angle in pairs), flush=True)

    def _on_clock(self, _: Clock) -> None:
        """Follow a replayed bag's clock, so that its pauses and its pace are obeyed."""
        if not self._controller.get_parameter("use_sim_time").value:
            self._controller.set_parameters([Parameter("use_sim_time", value=True)])
