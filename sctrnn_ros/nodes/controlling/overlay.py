"""The controller's ~/overlay: what its model intends, for RViz and the simulator's viewer."""

import json
import pickle
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from rclpy.clock import Clock, ClockType
from visualization_msgs.msg import MarkerArray

from sctrnn_ros.control.loop import YIELDING, Loop, State
from sctrnn_ros.network.model import Model
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.robot.description import Robot
from sctrnn_ros.robot.urdf import Urdf


class OverlayPublisher:
    """Publishes a picture every `period` seconds of wall time, while anyone listens.

    A picture takes longer than a tick, and a thread would compete for the interpreter's lock. So a
    process of low priority computes and serialises it, and a thread only waits for that process.
    """

    def __init__(
        self, node: BaseNode, loop: Loop, robot: Robot, urdf: Urdf, *, period: float = 0.25
    ) -> None:
        self._node, self._loop, self._robot, self._urdf = node, loop, robot, urdf
        self._publisher = node.create_publisher(MarkerArray, "~/overlay", 1)
        self._thread = ThreadPoolExecutor(1)
        self._painter: subprocess.Popen | None = None
        self._picture: Future[bytes] | None = None
        self._model: Model | None = None
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._timer = node.create_timer(period, self._update, clock=steady)

    def close(self) -> None:
        """End the process."""
        self._timer.cancel()
        if self._painter:
            self._painter.kill()
            self._thread.shutdown()
            self._painter.communicate()
            self._painter = None

    def _update(self) -> None:
        if self._picture and not self._picture.done():
            return
        picture, self._picture = self._picture, None
        if picture and picture.exception():
            self._node.get_logger().warning("The overlay could not be drawn, and is off.")
            self.close()
            return
        if picture:
            self._publisher.publish(picture.result())
        if self._publisher.get_subscription_count() and (model := self._loop.upcoming.source.model):
            self._request(model)

    def _request(self, model: Model) -> None:
        if not self._painter:
            words = [sys.executable, "-m", "sctrnn_ros.nodes.controlling.painter"]
            pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self._painter = subprocess.Popen(words, start_new_session=True, **pipes)
        subject = None
        if model is not self._model:
            self._model = model
            learned = replace(model.learned, space=replace(model.space))  # Without its solver.
            parts = replace(model, learned=learned), self._urdf.text, self._robot.hand
            subject = pickle.dumps(parts)
        request = subject, self._values(model), self._state()
        self._picture = self._thread.submit(_ask, self._painter, request)

    def _values(self, model: Model) -> dict[str, float]:
        """A motion that is under way has its own start, and remembers the objects it touched."""
        loop = self._loop
        measured = loop.watchdog.measured
        is_under_way = loop.state is State.RUNNING or (loop.corrects and loop.state in YIELDING)
        if is_under_way and model.motion == "once":
            return json.loads(loop.skill.source.situation())["values"]
        names = model.channels if model.starts_anywhere else model.sensed
        return {name: measured[name] for name in names if name in measured}

    def _state(self) -> str:
        loop = self._loop
        words = [loop.state.value]
        if loop.state is State.RUNNING and loop.attempt > 1:
            words.append(f"try {loop.attempt}")
        if loop.outcome:
            words.append(loop.outcome)
        if loop.dry_run:
            words.append("dry run")
        return ", ".join(words) + (f": {loop.fault.message}" if loop.fault else "")


def _ask(painter: Any, request: object) -> bytes:
    pickle.dump(request, painter.stdin)
    painter.stdin.flush()
    return pickle.load(painter.stdout)
