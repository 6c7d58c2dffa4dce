"""The simulated NAO under any policy, with no ROS and a head that is told where the sphere is."""

import numpy as np

from benchmarks.compare.player import Policy
from sctrnn_ros.experiments.reach.trial import Tick
from sctrnn_ros.robot.nao.joints import HEAD, top_speeds
from sctrnn_ros.robot.nao.kinematics import look_at
from sctrnn_ros.sim.body import ARM, MOVING, Body
from sctrnn_ros.sim.motion import Motion
from sctrnn_ros.sim.mujoco_body import MujocoBody
from sctrnn_ros.sim.scene import Scene

IS_ARM = np.isin(MOVING, ARM)
SLOW = 0.1  # Of top speed, for the head and for the way to the start.
SETTLING_TICKS = 8
CONTACT_CHECKS = 2  # In each tick.


class PolicyPerformer:
    """A `Performer` that commands the policy's output, at a speed that arrives on the next tick."""

    def __init__(self, policy: Policy, scene: Scene, *, start: np.ndarray, rate: float) -> None:
        self.body: Body = MujocoBody(scene, image_width=160)
        self.rate = rate
        self._policy, self._camera, self._start = policy, scene.camera, start
        self._player, self._row = policy(), start
        self._motion = Motion(self.body)
        self._motion.stiffen(dict.fromkeys(MOVING, 1.0), ramp=False)

    def begin(self, sphere: np.ndarray) -> None:
        """Look at the sphere, take the arm to its start, and restart the policy."""
        self.body.move_sphere(sphere)
        self._player, self._row = self._policy(), self._start
        for _ in range(SETTLING_TICKS):
            self._move(SLOW)

    def tick(self) -> Tick:
        """Give the policy the measured head and its own last command, and carry out the next."""
        before = np.where(IS_ARM, self._row, self._motion.readings()[: len(MOVING)])
        self._row = np.where(IS_ARM, self._player(before[None])[0], before)
        speed = np.max(np.abs(self._row - before) * self.rate / top_speeds(MOVING))
        return Tick(self._row, np.zeros(len(MOVING)), self._move(float(np.clip(speed, 0.01, 1))))

    def _move(self, speed: float) -> bool:
        """Live through one tick, and return whether the hand touched the sphere."""
        self._motion.command(HEAD, look_at(self.body.sphere(), self._camera), SLOW)
        self._motion.command(ARM, self._row[IS_ARM].tolist(), speed)
        touched = False
        for _ in range(CONTACT_CHECKS):
            self._motion.step(1 / (self.rate * CONTACT_CHECKS))
            touched |= self.body.touching()
        return touched
