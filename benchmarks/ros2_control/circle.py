"""A scripted circle in the first two joints: teaching it, and measuring how it is followed."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.interpolate import make_interp_spline
from trajectory_msgs.msg import JointTrajectory

from benchmarks.drills.outcome import Outcome
from benchmarks.ros2_control.arms import TOPIC
from benchmarks.ros2_control.cell import Cell
from sctrnn_ros.nodes.drivers.ros2_control.grippers import open_gripper
from sctrnn_ros.nodes.drivers.ros2_control.trajectories import trajectory
from sctrnn_ros.robot.description import read_robot
from sctrnn_ros.robot.driver import Command
from sctrnn_ros.robot.urdf import Urdf

RADIUS, PERIOD, LAPS, DEMONSTRATIONS = 0.3, 6.0, 4, 2
SAMPLE = 0.05


def teach(cell: Cell) -> None:
    """Record the circle. A gripper is shut for the second half of each lap."""
    node, hand = cell.host.node, cell.arm.hand
    recorder = cell.spawn("recorder", out=cell.folder / "bags")
    publisher = node.create_publisher(JointTrajectory, TOPIC, 1)
    if hand:
        joint = Urdf(cell.description, source="").joints[hand.joint]
        gripper = open_gripper(node, read_robot(cell.robot).grippers[0], joint)
        cell.wait(lambda: not gripper.problem(None), "gripper")
    seconds = np.arange(0.02, LAPS * PERIOD + 0.01, 0.02)
    angles = 2 * np.pi * seconds / PERIOD
    poses = np.tile(list(cell.arm.home.values()), (len(seconds), 1))
    poses[:, :2] += RADIUS * np.c_[np.sin(angles), 1 - np.cos(angles)]
    cell.wait(lambda: node.count_subscribers("/joint_states") > 1, "recorder")
    for _ in range(DEMONSTRATIONS):
        cell.host.run_for(1.0)
        cell.host.call("/recorder/start")
        publisher.publish(trajectory(list(cell.arm.home), seconds, poses))
        began, before = node.now(), hand.open if hand else 0.0
        if hand:
            gripper.engage()
        while (elapsed := node.now() - began) < seconds[-1]:
            if hand:
                position = np.interp(
                    elapsed % PERIOD / PERIOD, (0.33, 0.43, 0.78, 0.88), (0, 1, 1, 0)
                )
                position = hand.open + position * (hand.shut - hand.open)
                gripper.extend(elapsed, Command(np.array(before), np.array(position), SAMPLE))
                gripper.follow(elapsed, cell.states[-1][-1])
                before = position
            cell.host.run_for(SAMPLE)
        cell.host.call("/recorder/stop")
    node.destroy_publisher(publisher)
    recorder.terminate()
    recorder.wait()


def train(folder: Path, rate: float) -> Path:
    """Return a model of the recordings, trained with the defaults."""
    model = folder / f"circle_{rate:g}.safetensors"
    if not model.exists():
        words = ["train", str(folder / "bags"), "-o", str(model), "--rate", str(rate)]
        subprocess.run([sys.executable, "-m", "sctrnn_ros", *words], stdout=sys.stderr, check=True)
    return model


def off_circle(cell: Cell, poses: np.ndarray) -> float:
    """Return the largest distance of the arm's poses from the circle, in joint space."""
    offsets = poses[:, : len(cell.arm.home)] - list(cell.arm.home.values())
    radial = np.hypot(offsets[:, 0], offsets[:, 1] - RADIUS) - RADIUS
    return float(np.linalg.norm(np.c_[radial, offsets[:, 2:]], axis=1).max())


def speeds(cell: Cell, since: float) -> np.ndarray:
    """Return the arm's velocities between samples 50 ms apart."""
    stamps, poses = cell.trace(since)
    line = make_interp_spline(stamps - stamps[0], poses[:, : len(cell.arm.home)], k=1)
    return np.diff(line(np.arange(0, stamps[-1] - stamps[0], SAMPLE)), axis=0) / SAMPLE


def follow(cell: Cell) -> Iterator[Outcome]:
    """Start a controller that has just come up, and measure three laps."""
    now = cell.host.node.now
    since = now()
    cell.wait(lambda: cell.status.get("state") == "idle", "idle controller")
    cell.host.run_for(3.0)
    moved = np.ptp(cell.trace(since)[1], axis=0).max()
    yield Outcome("Before the start", f"moved {moved:.3f} rad", moved < 1e-6)
    started = now()
    cell.host.call("/controller/start")
    cell.wait(lambda: cell.status.get("state") == "running", "start")
    cell.host.run_for(1.0)
    since = now()
    cell.host.run_for(3 * PERIOD)
    poses = cell.trace(since)[1]
    error, width = off_circle(cell, poses), np.ptp(poses[:, :2], axis=0).min()
    going = cell.status["state"] == "running" and width > 2 * (RADIUS - 0.02)
    yield Outcome("Off the circle", f"{error:.4f} rad", error < 0.02 and going)
    change = np.abs(np.diff(speeds(cell, started), axis=0)).max()
    yield Outcome("Change of speed in 50 ms", f"{change:.3f} rad/s", change < 0.15)
    if hand := cell.arm.hand:
        shut = (poses[:, -1] - hand.open) / (hand.shut - hand.open)
        grips = int((np.diff((shut > 0.5).astype(int)) > 0).sum())
        said = f"shut {grips} times, between {shut.min():.0%} and {shut.max():.0%}"
        yield Outcome("Gripper", said, grips == 3 and np.ptp(shut) > 0.85)
