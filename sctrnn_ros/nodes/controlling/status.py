"""What the controller tells people, in its log and on /diagnostics."""

import math

from diagnostic_msgs.msg import DiagnosticStatus

from sctrnn_ros.control.loop import MOVING, YIELDING, Loop, State
from sctrnn_ros.data.labels import DEFAULT_SKILL
from sctrnn_ros.network.monitor import Surprise
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.robot.faults import Cause

Situation = tuple[State, Cause | None, str, int]


class StatusReporter:
    """Publishes the loop's state when it changes, and once a second. Logs each change.

    Attributes:
        surprise: That of the last step, if anything was sensed.
    """

    def __init__(self, node: BaseNode, loop: Loop) -> None:
        self._node, self._loop = node, loop
        self.surprise: Surprise | None = None
        self._reported: Situation | None = None
        self._logged: Situation | None = None
        self._reported_at = -math.inf

    def report(self) -> None:
        """Say whatever is due."""
        loop, now = self._loop, self._node.now()
        fault, skill = loop.fault, "" if loop.state in YIELDING else loop.skill.name
        situation = (loop.state, fault.cause if fault else None, skill, loop.attempt)
        if situation == self._reported and 0 <= now - self._reported_at < 0.99:
            return
        level, message = self._describe()
        named = skill not in ("", DEFAULT_SKILL) and not fault and loop.state is not State.IDLE
        brief_wait = loop.state is State.WAITING and situation != self._reported
        if situation != self._logged and not brief_wait:
            self._logged = situation
            self._node.get_logger().info(f"{message}: {skill}" if named else message)
        self._reported, self._reported_at = situation, now
        self._node.report(
            level,
            message,
            state=loop.state.value,
            skill=skill,
            cause=fault.label if fault else "",
            outcome=loop.outcome or "",
            attempt=loop.attempt,
            surprise=f"{self.surprise.value if self.surprise else 0:.2f}",
            surprised_by=self._surprised_by(),
            ticks=loop.ticks,
            missed_ticks=loop.schedule.missed_ticks,
            dry_run=loop.dry_run,
        )

    def _surprised_by(self) -> str:
        return self.surprise.channel if self.surprise and self.surprise.value > 1 else ""

    def _describe(self) -> tuple[bytes, str]:
        state, fault = self._loop.state, self._loop.fault
        if fault:
            failed = state is State.HOLDING and fault.cause is not Cause.STOPPED
            message = (
                f"{state.value}{', but would hold' if state in MOVING else ''}: {fault.message}"
            )
            return DiagnosticStatus.ERROR if failed else DiagnosticStatus.WARN, message
        if state is State.RUNNING and (source := self._loop.skill.source).failure:
            return DiagnosticStatus.WARN, f"running, try {source.attempt}: {source.failure}"
        if state is State.RUNNING and self._surprised_by():
            return DiagnosticStatus.WARN, f"running, and surprised by {self._surprised_by()}"
        if state is State.FINISHED and self._loop.outcome == "succeeded":
            return DiagnosticStatus.OK, "finished, and succeeded"
        if state is State.FINISHED and self._loop.outcome:
            return DiagnosticStatus.OK, "finished, unchecked: nothing shows whether it worked"
        if state is State.RELEASING:
            return DiagnosticStatus.WARN, "releasing: the arm is about to go limp. Hold it."
        if state is State.GUIDED:
            then = "Guide it, and give it back." if self._loop.corrects else "Begin a motion."
            return DiagnosticStatus.OK, f"guided: the arm is limp. {then}"
        if state is State.IDLE:
            return DiagnosticStatus.OK, "idle: nothing moves until /controller/start is called."
        return DiagnosticStatus.OK, state.value
