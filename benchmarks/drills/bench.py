"""The state machine and a real driver, over DDS, against an arm with no physics.

The bench keeps the time and nothing waits, so a simulated second costs a few milliseconds.
"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from rclpy.experimental import EventsExecutor
from rclpy.logging import LoggingSeverity

from benchmarks.drills.arms import Arm, NaoArm, Ros2ControlArm
from benchmarks.drills.chore import CORNERS, PLACE, Script
from sctrnn_ros.control.guards.assembly import Thresholds
from sctrnn_ros.control.loop import Loop, State
from sctrnn_ros.control.repertoire import Repertoire
from sctrnn_ros.network.skills import Skills
from sctrnn_ros.nodes.drivers.choice import driver_module
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.nodes.runtime.base import BaseNode

STEP = 0.05


@dataclass
class Timer:
    """A callback on the bench's clock."""

    node: "BenchNode"
    period: float
    callback: Callable[[], None]
    due: float = np.inf

    def reset(self) -> None:
        """Begin a period."""
        self.due = self.node.bench.time + self.period - 1e-6

    def cancel(self) -> None:
        """Call no more."""
        self.due = np.inf


class BenchNode(BaseNode):
    """A node on the bench's clock, with an executor of its own so that it can be frozen."""

    def __init__(self, name: str, bench: "Bench") -> None:
        super().__init__(name, context=(context := bench.host.context), enable_rosout=False)
        self.get_logger().set_level(LoggingSeverity.ERROR)
        self.bench, self._calls = bench, list[Timer]()
        self._events = EventsExecutor(context=context)
        self._events.add_node(self)

    def now(self) -> float:
        """See `BaseNode`."""
        return self.bench.time + self.bench.clock_offset

    def every(self, period: float, callback: Callable[[], None]) -> Any:
        """See `BaseNode`."""
        self._calls.append(timer := Timer(self, period, callback))
        timer.reset()
        return timer

    def fire(self) -> None:
        """Call the timers that are due."""
        for timer in self._calls:
            if self.bench.time >= timer.due:
                timer.reset()
                timer.callback()

    def drain(self) -> None:
        """Take the messages that have come."""
        last = self._events.create_task(lambda: None)
        while not last.done():
            self._events.spin_once(0)

    def end(self) -> None:
        """Leave the network."""
        self._events.remove_node(self)
        self._events.shutdown()
        self.destroy_node()


class Bench:
    """Runs the skills of `chore` in order. The attributes that a drill changes are its faults.

    Attributes:
        misreadings: Each takes the arm's joint states and returns what is read, or None.
        delay: Seconds by which the joint states are late.
        marker: Gives what the marker reads, or None.
        hand: The speed of each joint of the arm while a person moves it, in rad/s.
        is_frozen: Whether the controller's process stands still.
        travel: How far the arm has gone by itself, as the sum of each step's largest move.
        drops: How often the object fell, other than where it was taught to be put down.
    """

    def __init__(self, host: Host, kind: str) -> None:
        """`kind` is "naoqi", or one of the grippers of a ros2_control arm."""
        self.host, self.time, self.clock_offset = host, 1000.0, 0.0
        self._robot_node = BenchNode("robot", self)
        self.arm: Arm = (
            NaoArm(self._robot_node) if kind == "naoqi" else Ros2ControlArm(self._robot_node, kind)
        )
        arm = self.arm
        self.scripts = [Script(x, arm.home, width=arm.grasp, rate=arm.rate) for x in CORNERS]
        self.misreadings: list[Callable[[np.ndarray], np.ndarray | None]] = []
        self.marker: Callable[[], float | None] = lambda: PLACE
        self.hand = np.zeros(len(arm.pose) - 1)
        self.delay, self.publishers, self.is_frozen = 0.0, 1, False
        self.travel, self.drops = 0.0, 0
        self._states: deque[tuple[float, float, np.ndarray]] = deque()
        self._begin()

    def restart(self) -> None:
        """End the controller as Ctrl-C does, and begin one that knows nothing of it."""
        self.loop.stop("the controller was told to end.")
        self._robot_node.drain()
        self._node.end()
        self._begin()

    def close(self) -> None:
        """End both nodes."""
        self._node.end()
        self._robot_node.end()

    def start(self) -> None:
        """Start the controller."""
        self.loop.start(self._node.now())

    def take_object(self) -> None:
        """Have a person take what the gripper holds."""
        self.arm.width, self.arm.is_gripped = None, False

    def run(self, seconds: float, *, until: Callable[[], object] = lambda: False) -> bool:
        """Step for some seconds or until something is so, and say whether it is."""
        for _ in range(round(seconds / STEP)):
            if until():
                return True
            self._step()
        return bool(until())

    def reaches(self, skill: str, phase: float) -> bool:
        """Run until a skill has come so far."""
        script = next(each for each in self.scripts if each.skill == skill)

        def is_there() -> bool:
            running = self.loop.state is State.RUNNING and self.loop.skill.name == skill
            return running and script.phase >= phase

        return self.run(60, until=is_there)

    def _begin(self) -> None:
        node = self._node = BenchNode("controller", self)
        robot, urdf = self.arm.robot, self.arm.robot.stored_urdf()
        assert urdf
        repertoire = Repertoire(
            Skills(cast(Any, self.scripts)),
            robot,
            urdf,
            open_driver=lambda joints: driver_module(robot).open_driver(
                node, robot, joints, on_stop=lambda reason: self.loop.stop(reason), dry_run=False
            ),
            thresholds=Thresholds(max_speed=robot.max_speed),
            open_source=lambda script: cast(Script, script),
        )
        self.loop = Loop(repertoire, chosen=",".join(CORNERS), corrects=True)
        node.every(0.1, self._update)

    def _update(self) -> None:
        now = self._node.now()
        if (x := self.marker()) is not None:
            self.loop.read_sensed(now, "Cube", {"CubeX": x, "CubeY": 0, "CubeZ": 0}, stamp=now)
        self.loop.watchdog.joints.count_publishers(now, self.publishers)
        self.loop.update(now)

    def _step(self) -> None:
        arm, place = self.arm, self.scripts[-1]
        self.time += STEP
        arm.pose[:-1] += self.hand * STEP
        before, drops, was_gripped = arm.pose[:-1].copy(), arm.drops, arm.is_gripped
        self._robot_node.drain()
        arm.step(STEP)
        self.travel += np.abs(arm.pose[:-1] - before).max()
        self.drops += arm.drops > drops and not place.lets_go
        if not arm.is_gripped and arm.pose[-1] > arm.grasp:  # It lies where "pick" closes.
            arm.width = arm.grasp if self.loop.skill.name == "pick" else None
        place.lets_go &= was_gripped or not arm.is_gripped

        reading: np.ndarray | None = arm.pose.copy()
        for misread in self.misreadings:
            reading = None if reading is None else misread(reading)
        if reading is not None:
            self._states.append((self.time + self.delay, self._node.now(), reading))
        if not self.is_frozen:
            self._node.drain()
            self._deliver()
            self._node.fire()

    def _deliver(self) -> None:
        """Hand over the joint states that are due. A subscription keeps the last five."""
        due = []
        while self._states and self._states[0][0] <= self.time + 1e-6:
            due.append(self._states.popleft())
        for _, stamp, reading in due[-5:]:
            positions = dict(zip(self.arm.robot.driven, reading.tolist(), strict=True))
            self.loop.read_joints(self._node.now(), positions, stamp=stamp)


@contextmanager
def open_bench(kind: str) -> Iterator[Bench]:
    """Run a bench on loopback and in a private domain."""
    with Host() as host:
        bench = Bench(host, kind)
        try:
            bench.run(1.2)
            yield bench
        finally:
            bench.close()
