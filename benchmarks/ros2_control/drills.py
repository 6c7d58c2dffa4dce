"""Faults while the arm follows the circle, and mistakes that have to be named before it moves."""

import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import yaml
from control_msgs.msg import SpeedScalingFactor
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Header
from trajectory_msgs.msg import JointTrajectory

from benchmarks.drills.outcome import Outcome
from benchmarks.ros2_control.arms import TOPIC
from benchmarks.ros2_control.cell import Cell
from benchmarks.ros2_control.circle import PERIOD, RADIUS, off_circle, speeds
from sctrnn_ros.nodes.drivers.robot_description import LATCHED
from sctrnn_ros.nodes.runtime.base import to_stamp
from sctrnn_ros.robot.urdf import Urdf

ARM, BROADCASTER = ["arm_controller"], ["joint_state_broadcaster"]


def stop(cell: Cell) -> Outcome:
    """Call the stop service."""
    call = cell.client("/controller/stop")
    cell.host.run_for(0.5)
    return _travel(cell, "Stop", call, limit=0.05)


def drills(cell: Cell, controller: subprocess.Popen, model: Path) -> Iterator[Outcome]:
    """Yield each drill's outcome. The controller is ended on the way."""
    yield from _pendant(cell)
    yield _second_publisher(cell)
    yield _rival(cell)
    yield _no_joint_states(cell)
    yield from _inactive(cell)
    _resume(cell)
    yield _travel(cell, "Ctrl-C", lambda: controller.send_signal(signal.SIGINT), limit=0.1)
    controller.wait()
    keys = cell.arm.robot_file()
    spare = [name for name in Urdf(cell.description, source="").movable if name not in cell.names]
    wrong = [*keys["joints"], spare[0]] if spare else keys["joints"][:-1]
    for name, changes, said in (
        ("Wrong topic", {"trajectory_topic": "/arm/joint_trajectory"}, f"there is {TOPIC}"),
        ("Wrong joints", {"joints": wrong}, "its joints are" if spare else "does not drive"),
    ):
        (robot := cell.folder / "wrong.yaml").write_text(yaml.safe_dump(keys | changes))
        yield _refusal(cell, name, said, robot=robot, model=model)
    cell.status = {}
    controller = cell.spawn("controller", model=model)
    _resume(cell)
    yield _travel(cell, "Controller killed", controller.kill, limit=2 * np.pi * RADIUS / PERIOD)


def _resume(cell: Cell) -> None:
    cell.host.call("/controller/start")
    cell.wait(lambda: cell.status.get("state") == "running", "start")
    cell.host.run_for(2.0)


def _travel(cell: Cell, name: str, fault: Callable[[], object], *, limit: float) -> Outcome:
    """Measure how far any joint goes from the moment of a fault. It must then be at rest."""
    since, joints = cell.host.node.now(), len(cell.arm.home)
    fault()
    cell.host.run_for(3.0)
    poses = cell.trace(since)[1][:, :joints]
    travel, at_rest = np.abs(poses - poses[0]).max(), np.ptp(poses[-50:], axis=0).max() < 1e-4
    cause = cell.status.get("cause")
    return Outcome(name, f"went on {travel:.3f} rad ({cause})", travel < limit and at_rest)


def _pendant(cell: Cell) -> Iterator[Outcome]:
    """Slow the controller as a UR's pendant does, and tell of it as a UR's driver does."""
    node, percent = cell.host.node, Float64(data=100.0)
    slider = node.create_publisher(SpeedScalingFactor, f"/{ARM[0]}/speed_scaling_input", LATCHED)
    told = node.create_publisher(Float64, "/speed_scaling_state_broadcaster/speed_scaling", 1)
    timer = node.every(0.02, lambda: told.publish(percent))
    _resume(cell)
    for factor in (0.3, 0.0, 1.0):
        since, percent.data = node.now(), 100 * factor
        slider.publish(SpeedScalingFactor(factor=factor))
        cell.host.run_for(4.0)
        error = off_circle(cell, cell.trace(since)[1])
        share = np.linalg.norm(speeds(cell, since + 1), axis=1).mean() * PERIOD / 2 / np.pi / RADIUS
        passed = cell.status["state"] == "running" and error < 0.02 and abs(share - factor) < 0.1
        said = f"{share:.0%} of the speed, {error:.3f} rad off"
        yield Outcome(f"Pendant at {factor:.0%}", said, passed)
    node.destroy_timer(timer)


@contextmanager
def false_joint_states(cell: Cell) -> Iterator[None]:
    """Have a second node publish joint states that are 0.8 rad off."""
    node, pose = cell.host.node, [position + 0.8 for position in cell.states[-1][1:]]
    publisher = node.create_publisher(JointState, "/joint_states", 1)

    def lie() -> None:
        header = Header(stamp=to_stamp(node.now()), frame_id="false")
        publisher.publish(JointState(header=header, name=cell.names, position=pose))

    timer = node.every(0.02, lie)
    yield
    node.destroy_timer(timer)
    node.destroy_publisher(publisher)


def _second_publisher(cell: Cell) -> Outcome:
    _resume(cell)
    with false_joint_states(cell):
        return _travel(cell, "False joint states", lambda: None, limit=0.1)


def _rival(cell: Cell) -> Outcome:
    _resume(cell)
    publisher = cell.host.node.create_publisher(JointTrajectory, TOPIC, 1)
    cell.host.run_for(0.5)
    outcome = _travel(cell, "Rival", lambda: publisher.publish(JointTrajectory()), limit=0.1)
    cell.host.node.destroy_publisher(publisher)
    return outcome


def _no_joint_states(cell: Cell) -> Outcome:
    _resume(cell)
    since = cell.host.node.now()
    cell.switch(deactivate_controllers=BROADCASTER)
    cell.wait(lambda: cell.status["state"] == "holding", "hold")
    delay, cause = cell.host.node.now() - since, cell.status["cause"]
    cell.switch(activate_controllers=BROADCASTER)
    after = _travel(cell, "", lambda: None, limit=0.05)
    return Outcome(
        "No joint states", f"held in {delay:.1f} s ({cause})", delay < 2 and after.passed
    )


def _inactive(cell: Cell) -> Iterator[Outcome]:
    _resume(cell)
    since = cell.host.node.now()
    cell.switch(deactivate_controllers=ARM)
    cell.wait(lambda: cell.status["state"] == "holding", "hold")
    delay = cell.host.node.now() - since
    yield Outcome("Controller deactivated", f"held in {delay:.1f} s", delay < 3)
    cell.host.call("/controller/start")
    named = cell.host.run_until(lambda: "inactive" in cell.status["message"], timeout=5)
    yield Outcome("Start while inactive", cell.status["message"], named)
    cell.host.call("/controller/stop")
    reactivate = lambda: cell.switch(activate_controllers=ARM)  # noqa: E731
    yield _travel(cell, "Controller activated again", reactivate, limit=0.001)


def _refusal(cell: Cell, name: str, said: str, **parameters: Path) -> Outcome:
    since, cell.status = cell.host.node.now(), {}
    log = cell.folder / "controller.log"
    before = log.stat().st_size
    controller = cell.spawn("controller", allow_other_setup="true", **parameters)
    cell.wait(lambda: cell.status or controller.poll(), "controller")
    if cell.status:
        cell.host.call("/controller/start")
        cell.host.run_for(4.0)
    controller.terminate()
    controller.wait()
    cell.host.run_for(0.5)
    lines = [line for line in log.read_bytes()[before:].decode().splitlines() if said in line]
    still = np.ptp(cell.trace(since)[1], axis=0).max() < 1e-4
    return Outcome(
        name, lines[0].split(": ", 1)[1] if lines else "not named", bool(lines) and still
    )
