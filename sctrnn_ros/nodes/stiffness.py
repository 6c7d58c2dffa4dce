"""The stiffness node: on a NAO, it serves what the bridge serves in simulation."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from std_srvs.srv import SetBool

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.drivers.naoqi.status import joint_values
from sctrnn_ros.nodes.host import run_node
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.nodes.runtime.sensing import CHECKLIST
from sctrnn_ros.robot.nao.joints import PARTS
from sctrnn_ros.robot.nao.naoqi import Naoqi
from sctrnn_ros.robot.nao.naoqi_stiffness import LIMP, Stiffness, qicli_lines


class StiffnessNode(BaseNode):
    """Talks to NAOqi on one worker thread, so that a ramp or a dead link stalls no other node."""

    def __init__(self, **options: Any) -> None:
        super().__init__("stiffness", **options)
        declare = self.parameter
        ip = declare("nao_ip", "", "The robot's address. Without it, qicli lines are printed.")
        port = declare("nao_port", 9559, "NAOqi's port.", bounds=(1, 65535))
        self._level = declare("level", 0.8, "A stiff joint's share of its torque.", bounds=(0.1, 1))
        self._ramp = declare("ramp", 1.5, "Seconds that a change takes.", bounds=(0.1, 10))
        notice = declare("notice", 3.0, "Seconds from warning to going limp.", bounds=(0, 10))
        timeout = declare(
            "timeout", 3.0, "Seconds that NAOqi may take to answer.", bounds=(0.1, 60)
        )
        speech = declare("speech_topic", "/speech", "Where the robot takes text to say.")
        states = declare("joint_states_topic", "/joint_states", "The pose, for the qicli lines.")
        levels = declare("joint_stiffness_topic", "/joint_stiffness", "Levels for stiff joints.")

        self._speech = self.create_publisher(String, speech, 10)
        self._checklist = self.create_publisher(KeyValue, CHECKLIST, 10)
        self._worker = ThreadPoolExecutor(1)
        self._calls = {(part, x): threading.Event() for part in PARTS for x in (True, False)}
        self._pose: dict[str, float] = {}
        self._reported: dict[str, float] = {}
        self._naoqi: Naoqi | None = None
        self._obstacle = "No nao_ip was given"
        try:
            self._naoqi = Naoqi(f"tcp://{ip}:{port}", timeout=timeout) if ip else None
        except ImportError:
            self._obstacle = "The qi library is missing (pip install qi)"

        if self._naoqi:
            self._robot = Stiffness(self._naoqi, ramp=self._ramp, notice=notice, warn=self._warn)
            # Callbacks of one group never overlap, so a slow link cannot pile these up.
            self.create_timer(1.0, self._watch)  # type: ignore[arg-type]
            self.create_subscription(JointState, levels, self._on_levels, 1)  # type: ignore[arg-type]
        else:
            self.get_logger().warning(f"{self._obstacle}, so you will be given lines to type.")
            self.create_subscription(JointState, states, self._on_states, 1)
            self.create_subscription(
                DiagnosticArray, self.diagnostics_topic, self._on_diagnostics, 10
            )
        for part in PARTS:
            self._offer(part)

    def close(self) -> None:
        """Call off what is under way, and change nothing else: a limp arm would fall."""
        for called_off in self._calls.values():
            called_off.set()
        self._worker.shutdown(cancel_futures=True)
        if self._naoqi:
            self._naoqi.close()

    def _offer(self, part: str) -> None:
        async def serve(request: SetBool.Request, reply: SetBool.Response) -> SetBool.Response:
            level = self._level if request.data else 0.0
            called_off = self._supersede(part, stiff=request.data)
            try:
                if self._naoqi:
                    await self._work(partial(self._robot.set, part, level, called_off=called_off))
                else:
                    self._check_typed(part, level)
                reply.success, reply.message = (
                    True,
                    f"The {part} is {'stiff' if level else 'limp'}.",
                )
            except SctrnnError as error:
                reply.success, reply.message = False, str(error)
            return reply

        self.create_service(SetBool, f"~/{part}", serve, callback_group=ReentrantCallbackGroup())

    def _supersede(self, part: str, *, stiff: bool) -> threading.Event:
        """Call off the calls that asked for the opposite, and return what calls off this one."""
        self._calls[part, not stiff].set()
        self._calls[part, not stiff] = threading.Event()
        return self._calls[part, stiff]

    async def _work(self, job: Callable[[], None]) -> None:
        """Have the worker do a job, and raise here whatever it raised."""
        outcome: Future = Future(executor=self.executor)

        def run() -> None:
            try:
                job()
                outcome.set_result(None)
            except Exception as error:
                outcome.set_result(error)  # An exception would be printed if the node ends first.
            if executor := self.executor:
                executor.wake()

        self._worker.submit(run)
        if failure := await outcome:
            raise failure

    async def _watch(self) -> None:
        problem = ""
        try:
            await self._work(self._robot.check_life)
            self.report(DiagnosticStatus.OK, "Connected, and Autonomous Life is off.")
        except SctrnnError as error:
            problem = str(error)
            self.report(DiagnosticStatus.ERROR, problem)
        self._checklist.publish(KeyValue(key="NAOqi", value=problem))

    async def _on_levels(self, message: JointState) -> None:
        levels = dict(zip(message.name, message.effort, strict=False))
        try:
            await self._work(partial(self._robot.vary, levels))
        except SctrnnError as error:
            self.get_logger().warning(str(error), throttle_duration_sec=5.0)

    def _warn(self, part: str) -> None:
        warning = f"Hold my {part.replace('_', ' ')}. It is about to go limp."
        self.get_logger().warning(warning)
        self._speech.publish(String(data=warning))

    def _on_states(self, message: JointState) -> None:
        self._pose.update(zip(message.name, message.position, strict=False))

    def _on_diagnostics(self, array: DiagnosticArray) -> None:
        self._reported.update(joint_values(array, "Stiffness"))

    def _check_typed(self, part: str, level: float) -> None:
        """Pass if the driver reports the part as asked. Otherwise say what to type."""
        readings = [self._reported[name] for name in PARTS[part] if name in self._reported]
        # Smart stiffness can idle some joints of a stiff part, so one stiff joint is enough.
        if not readings or (max(readings) >= LIMP) != (level > 0):
            lines = " && ".join(qicli_lines(part, level, ramp=self._ramp, pose=self._pose))
            care = f"Leave the {part} where it is" if level else f"Hold the {part}, which will drop"
            raise SctrnnError(
                f"{self._obstacle}. {care}, log in to the robot (ssh nao@ADDRESS), "
                f"type this and try again: {lines}"
            )


def main() -> None:
    """Run the stiffness node."""
    run_node(StiffnessNode)


if __name__ == "__main__":
    main()
