"""Faults while an object is carried by a gripper that is a joint of the trajectory controller."""

import signal
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from std_msgs.msg import Float64MultiArray

from benchmarks.drills.outcome import Outcome
from benchmarks.ros2_control.cell import Cell
from benchmarks.ros2_control.circle import PERIOD, RADIUS
from benchmarks.ros2_control.drills import BROADCASTER, false_joint_states
from benchmarks.ros2_control.plant import ARM, OPEN, SPEED_LIMIT, WIDTH, Plant
from benchmarks.ros2_control.stand_in import SLIPS_AFTER
from sctrnn_ros.data.formats.csv_file import write_csv


class Carrying:
    """Plays back the circle with the fingers on an object, and judges what follows each fault."""

    def __init__(self, cell: Cell) -> None:
        self._cell, self._host, self._plant = cell, cell.host, Plant(cell)

    def outcomes(self) -> Iterator[Outcome]:
        """Run every drill."""
        cell, host = self._cell, self._host
        controller = self._spawn(gripper=WIDTH)
        self._start()
        yield self._judge("Carrying", lambda: host.run_for(PERIOD), rests=False)
        yield self._judge("A stop", lambda: host.call("/controller/stop"))
        yield self._judge("A new start", self._start, rests=False)
        with false_joint_states(cell):
            yield self._judge("False joint states", self._await_hold)
        self._start()
        cell.switch(deactivate_controllers=BROADCASTER)
        yield self._judge("No joint states", self._await_hold)
        cell.switch(activate_controllers=BROADCASTER)
        self._start()
        yield self._block()
        self._start()
        yield self._judge("A frozen controller node", lambda: self._freeze(controller))
        self._start()
        yield self._pause_and_push()
        self._start()
        yield self._judge("Ctrl-C", lambda: self._interrupt(controller))
        controller = self._spawn(gripper=None)
        yield self._judge("A new process that drives no gripper", self._start, rests=False)
        self._interrupt(controller)
        controller = self._spawn(gripper=OPEN)
        outcome = self._judge("A start that would open it", lambda: self._start("holding"))
        yield outcome._replace(passed=outcome.passed and "holds some" in cell.status["message"])
        self._interrupt(controller)
        yield from self._switching()

    def _spawn(self, *, gripper: float | None) -> Any:
        times = np.arange(0, 5 * PERIOD, 0.1)
        angles = 2 * np.pi * times / PERIOD
        rows = np.c_[times, np.tile([*ARM.home.values(), gripper or 0.0], (len(times), 1))]
        rows[:, 1:3] += RADIUS * np.c_[np.sin(angles), 1 - np.cos(angles)]
        header = ["time", *(ARM.home if gripper is None else ARM.pose)]
        write_csv(path := self._cell.folder / "circle.csv", header, rows[:, : len(header)].tolist())
        self._cell.status = {}
        controller = self._cell.spawn("controller", playback=path, allow_other_setup="true")
        self._cell.wait(lambda: self._cell.status, "controller")
        return controller

    def _start(self, state: str = "running") -> None:
        self._host.call("/controller/start")
        self._host.run_for(0.3)
        self._cell.wait(lambda: self._cell.status["state"] == state, state)
        self._host.run_for(2.0)

    def _judge(self, name: str, fault: Callable[[], object], *, rests: bool = True) -> Outcome:
        """The grip must last, no joint may pass its speed limit, and a held arm must be at rest."""
        cell, since = self._cell, self._host.node.now()
        if rests and cell.status["state"] == "holding":
            return Outcome(name, f"it was already held ({cell.status['cause']})", False)
        fault()
        self._host.run_for(1.5)
        cycles = self._plant.since(since)
        slack, speed = cycles.longest_slack(), cycles.top_speed()
        is_still = np.ptp(self._plant.since(self._host.node.now() - 0.5).poses, axis=0).max() < 1e-3
        said = f"slack for {slack:.2f} s, at most {speed:.2f} rad/s ({cell.status.get('cause')})"
        return Outcome(
            name, said, slack < SLIPS_AFTER and speed <= SPEED_LIMIT and is_still == rests
        )

    def _await_hold(self) -> None:
        self._cell.wait(lambda: self._cell.status["state"] == "holding", "hold")

    def _block(self) -> Outcome:
        def block() -> None:
            self._plant.blocked = True
            self._await_hold()

        outcome, held = self._judge("A blocked arm", block), self._plant.pose.copy()
        self._plant.blocked = False
        self._host.run_for(1.0)
        moved = np.abs(self._plant.pose - held).max()
        said = f"{outcome.observed}, and moved {moved:.3f} rad when it was freed"
        return Outcome(outcome.fault, said, outcome.passed and moved < 0.005)

    def _freeze(self, controller: Any) -> None:
        controller.send_signal(signal.SIGSTOP)
        self._host.run_for(3.0)
        controller.send_signal(signal.SIGCONT)

    def _interrupt(self, controller: Any) -> None:
        controller.send_signal(signal.SIGINT)
        self._cell.wait(lambda: controller.poll() == 0, "clean exit")

    def _pause_and_push(self) -> Outcome:
        since, left = self._host.node.now(), self._plant.pose[2]
        self._plant.pause(True)
        self._host.run_for(1.0)
        for _ in range(60):
            self._plant.pose[2] += 0.3 / 60
            self._host.run_for(0.02)
        self._host.run_for(18.0)
        pushed = self._plant.pose.copy()
        self._plant.pause(False)
        self._host.run_for(2.0)
        slack, moved = (
            self._plant.since(since).longest_slack(),
            np.abs(self._plant.pose - pushed).max(),
        )
        passed = slack < SLIPS_AFTER and moved < 0.005 and self._cell.status["state"] == "holding"
        self._plant.pause(True)  # Put it back on the taught path, for the next start.
        self._host.run_for(0.3)
        self._plant.pose[2] = left
        self._host.run_for(1.0)
        self._plant.pause(False)
        said = f"slack for {slack:.2f} s, moved {moved:.3f} rad at the release"
        return Outcome("A pause of 20 s, and a push of 0.3 rad", said, passed)

    def _switching(self) -> Iterator[Outcome]:
        """Teach as `sctrnn record` does."""
        cell, host = self._cell, self._host
        session = cell.spawn("session", keys="false")
        start = cell.client("/session/start")
        host.run_for(1.0)
        start()
        host.run_for(2.0)
        host.call("/session/stop")
        host.run_for(4.0)
        states = cell.controller_states()
        passed = (states["arm_controller"], states.get("guide")) == ("active", "inactive")
        yield Outcome("A stop in the warning", f"the guide is {states.get('guide')}", passed)
        since = host.node.now()
        host.call("/session/start")
        delay, passed = host.node.now() - since, cell.controller_states()["guide"] == "active"
        yield Outcome("Switching to guiding", f"after {delay:.1f} s", passed and delay >= 3)
        guided = self._plant.pose + np.eye(len(ARM.pose))[0] * 0.4
        self._plant.hand.publish(Float64MultiArray(data=guided.tolist()))
        host.run_for(2.0)
        self._interrupt(session)
        host.run_for(1.0)
        moved = np.abs(self._plant.pose - guided).max()
        passed = cell.controller_states()["arm_controller"] == "active" and moved < 0.001
        yield Outcome("Switching back at the end", f"moved {moved:.3f} rad", passed)
