"""The loop around an arm that goes exactly where it is told, with no ROS."""

import numpy as np

from sctrnn_ros.control.guards.assembly import Guards, Thresholds
from sctrnn_ros.control.loop import Loop, State
from sctrnn_ros.robot.driver import Driver


class IdealArm(Driver):
    """Time passes in `run`. The attributes that a test changes are its faults."""

    def __init__(self, source, robot, pose, *, urdf=None, **options):
        self.source, self.pose, self.now = source, np.array(pose, float), 100.0
        self.sent, self.holds, self.said, self.troubles = [], [], [], []
        self.others, self.sensed = {}, {}
        self.age, self.frozen = 0.0, None
        self.reports = self.obeys = True
        self._goal, self._speed = self.pose, 0.0
        thresholds = Thresholds(max_speed=robot.max_speed)
        self.guards = Guards(source.plan, robot, urdf or robot.stored_urdf(), self, thresholds)
        self.loop = Loop(source, self, self.guards, **options)

    def send(self, command):
        self.sent.append((self.now, command))
        if self.obeys:
            self._goal = command.target
            self._speed = np.abs(command.target - self.pose) / command.duration

    def hold(self, measured):
        self.holds.append(self.now)
        self._goal = self.pose
        return self.pose

    def faults(self):
        return iter(self.troubles)

    def say(self, text):
        self.said.append(text)

    def step(self):
        seconds = self.loop.schedule.check_period
        self.now += seconds
        reach = seconds * self.pace * self._speed
        self.pose = self.pose + (self._goal - self.pose).clip(-reach, reach)
        self.loop.read_clock(self.now)
        for each in self.loop.watchdog.sensed:
            if each.name in self.sensed:
                each.read(self.now, self.sensed[each.name], stamp=self.now)
        if self.reports:
            reading = self.pose if self.frozen is None else self.frozen
            positions = self.others | dict(zip(self.source.plan.joints, reading, strict=True))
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
