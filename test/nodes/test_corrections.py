"""Correcting a motion by hand on the simulated NAO, through the nodes."""

import numpy as np
import pytest
from gestures import JOINTS, lift, skills
from sensor_msgs.msg import JointState

from sctrnn_ros.control.loop import State
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.model import Model
from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.nodes.controller import ControllerNode
from sctrnn_ros.sim.motion import ORDER

ARM = [ORDER.index(name) for name in JOINTS]
ASIDE = np.array([0, 0, 0.3, 0])


class Lesson:
    def __init__(self, host, folder, skill="lift"):
        skills()[skill].save(folder / "model")
        self.host, self.folder = host, folder / "bags"
        self.bridge = host.add(BridgeNode, joint_rate=10.0)
        self.bridge.body.place(dict(zip(JOINTS, lift(0), strict=True)))
        self.bridge.motion.stiffen(dict.fromkeys(JOINTS, 1.0), ramp=False)
        self.hands = host.node.create_publisher(JointState, "/sim/pose", 10)
        options = {"model": folder / "model", "correct": self.folder, "noise": 0.0}
        self.loop = host.add(ControllerNode, robot="sim", **options).loop

    def reaches(self, state):
        assert self.host.run_until(lambda: self.loop.state is state, timeout=30), self.loop.fault

    def pause(self):
        self.reaches(State.RUNNING)
        self.host.run_until(lambda: self.loop.skill.source.phase > 0.3, timeout=5)
        self.bridge.tap_head()
        self.host.run_for(0.3)
        paused = self.bridge.body.angles()[ARM]
        self.bridge.motion.stiffen(dict.fromkeys(JOINTS, 0.0), ramp=False)  # No time to sag.
        self.bridge.tap_head()  # The pads bounce.
        self.guide([paused] * 12)
        assert self.loop.state is State.GUIDED

    def guide(self, poses):
        for pose in poses:
            self.hands.publish(JointState(name=JOINTS, position=pose.tolist()))
            self.host.run_for(0.1)

    def swerve(self):
        shares = np.linspace(0, 1, 25)
        self.guide(lift(0.35 + 0.35 * shares) + np.outer(np.sin(np.pi * shares), ASIDE))

    def widest(self):
        """Run once more, and return how far the arm went aside."""
        assert self.host.call("/controller/start").success
        self.reaches(State.RUNNING)
        yaws = []
        while self.loop.state is State.RUNNING and len(yaws) < 200:
            yaws.append(self.bridge.body.angles()[ARM[2]] - lift(0)[2])
            self.host.run_for(0.1)
        return max(yaws)


def test_a_correction_is_carried_on_from_stored_learned_and_undone(host, tmp_path):
    lesson = Lesson(host, tmp_path)
    lesson.pause()
    lesson.swerve()
    lesson.bridge.tap_head()
    lesson.reaches(State.RUNNING)
    assert lesson.loop.skill.source.phase > 0.6
    lesson.reaches(State.FINISHED)
    assert lesson.bridge.body.angles()[ARM] == pytest.approx(lift(1), abs=0.08)
    host.run_for(0.5)
    assert "demo_001" in lesson.loop.upcoming.source.model.verdict.summary  # The overlay's model.

    assert lesson.widest() == pytest.approx(0.3, abs=0.08)
    assert "demo_001" in Model.load(lesson.folder / "corrected.safetensors").verdict.summary
    assert host.call("/controller/undo").success
    assert lesson.widest() < 0.05
    assert not host.call("/controller/undo").success


def test_a_correction_that_is_stopped_is_set_aside_and_a_tap_then_releases_nothing(host, tmp_path):
    lesson = Lesson(host, tmp_path)
    lesson.pause()
    lesson.swerve()
    host.call("/controller/stop")
    assert [path.name for path in lesson.folder.iterdir()] == [".discarded"]
    host.call("/stiffness/arm", True)
    lesson.bridge.tap_head()
    host.run_for(3)
    assert lesson.bridge.motion.stiffness[ARM].all()


def test_a_cyclic_motion_is_refused_at_once(host, tmp_path):
    with pytest.raises(SctrnnError, match="one-shot"):
        Lesson(host, tmp_path, "stir")
