"""The loop around an arm that goes exactly where it is told, with no ROS."""

from functools import partial

import numpy as np

from sctrnn_ros.control.guards.assembly import Thresholds
from sctrnn_ros.control.loop import Loop, State
from sctrnn_ros.control.network_source import NetworkSource
from sctrnn_ros.control.repertoire import Repertoire
from sctrnn_ros.robot.driver import Driver


class IdealArm(Driver):
    """Time passes in `run`. The attributes that a test changes are its faults.

    `source` may be a model's skills. `pose` has all the joints that they drive.
    """

    def __init__(self, source, robot, pose, *, urdf=None, open_source=None, **options):
        self.source, self.pose, self.now = source, np.array(pose, float), 100.0
        self.sent, self.holds, self.said, self.troubles = [], [], [], []
        self.others, self.sensed = {}, {}
        self.age, self.frozen, self.floor = 0.0, None, -np.inf
        self.reports = self.obeys = True
        self.set_point, self._speed = self.pose.copy(), np.zeros(len(pose))
        self.repertoire = Repertoire(
            source,
            robot,
            urdf or robot.stored_urdf(),
            open_driver=self._open,
            thresholds=Thresholds(max_speed=robot.max_speed),
            open_source=open_source or partial(NetworkSource, noise=0),
        )
        self.loop = Loop(self.repertoire, **options)

    def _open(self, joints):
        self.joints = joints
        return self

    def use(self, joints):
        self.used = [self.joints.index(name) for name in joints]

    def send(self, command):
        self.sent.append((self.now, command))
        if self.obeys:
            self.set_point[self.used] = command.target
            self._speed = np.abs(self.set_point - self.pose) / command.duration

    def hold(self, measured):
        self.holds.append(self.now)
        self.set_point = np.where(self.set_point < self.floor, self.set_point, self.pose)
        return self.set_point[self.used]

    def faults(self):
        return iter(self.troubles)

    def say(self, text):
        self.said.append(text)

    def put(self, pose):
        """Move the arm by hand."""
        self.pose, self.set_point = np.array(pose, float), np.array(pose, float)
        return self

    def step(self):
        seconds = self.loop.schedule.check_period
        self.now += seconds
        reach = seconds * self.pace * self._speed
        self.pose = np.maximum(
            self.pose + (self.set_point - self.pose).clip(-reach, reach), self.floor
        )
        self.loop.read_clock(self.now)
        for name, values in self.sensed.items():
            if name in self.loop.watchdog.sensed:
                self.loop.read_sensed(self.now, name, values, stamp=self.now)
        if self.reports:
            reading = self.pose if self.frozen is None else self.frozen
            positions = self.others | dict(zip(self.joints, reading, strict=True))
            self.loop.read_joints(self.now, positions, stamp=self.now - self.age)
        self.loop.update(self.now)
        return self

    def run(self, seconds, *, until=None):
        while seconds > 1e-6 and self.loop.state is not until:
            seconds -= self.loop.schedule.check_period
            self.step()
        return self

    def started(self, seconds=1.0):
        """Start, and run for some seconds after the approach."""
        self.loop.start(self.now)
        assert self.run(60, until=State.RUNNING).loop.state is State.RUNNING, self.loop.fault
        return self.run(seconds)

    def holds_for(self, cause):
        return self.loop.state is State.HOLDING and self.loop.fault.cause is cause
