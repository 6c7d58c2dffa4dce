"""Webots' NAO in resource/webots/bench.wbt, as a `Body`.

Its joints have no friction, so a limp one is a weak motor that is always told to stay where it is.
"""

from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.robot.nao.joints import HANDS, JOINTS, limits
from sctrnn_ros.robot.nao.kinematics import hand_position
from sctrnn_ros.sim.body import ARM
from sctrnn_ros.sim.scene import Scene
from sctrnn_ros.sim.webots_guidance import give_way

LOW, HIGH = limits(list(JOINTS))
IS_ARM = np.isin(list(JOINTS), ARM)
WITH_WRIST = np.isin(list(JOINTS), (*ARM, "RWristYaw"))
TORQUES = np.array([joint.effort for joint in JOINTS.values()])
FRICTION = np.array([0.1, 0.4, *[0.7, 0.7, 0.3, 0.3, 0.1, 0.1] * 2])  # N m: just over gravity's.
PHALANXES = 8  # Webots has a motor for each joint of the fingers, where a NAO has one for the hand.
CLOSING = 0.8  # The share of its error that a motor removes in one step.

KNEES = {"LKneePitch": 1.5, "RKneePitch": 1.5}  # Straight legs would stick through the bench.
SEATING_SPEED, SEATING_MS = 1.0, 2500  # Radians a second, and milliseconds.
CAMERAS = {"front": "CameraTop", "bottom": "CameraBottom"}
FRAME_MS = 100


class WebotsBody:
    """Drives `robot`, a Webots Supervisor. Once it is made, only Webots' driver steps the world.

    Attributes:
        step: The world's time step in seconds.
    """

    def __init__(self, robot: Any, scene: Scene) -> None:
        self._robot = robot
        self.step = robot.getBasicTimeStep() / 1000
        self._motors = [self._motors_of(name) for name in JOINTS]
        self._sensors = [found(robot.getDevice, f"{_devices(name)[0]}S") for name in JOINTS]
        self._cameras = {name: found(robot.getDevice, CAMERAS[name]) for name in CAMERAS}
        self._first_frame_at: dict[str, float] = {}
        self._sphere = found(robot.getFromDef, "SPHERE")
        self._furnish(scene)
        self._seat(scene.posture | KNEES)
        self._targets, self._stiffness = self.angles(), np.zeros(len(JOINTS))
        self._grip: np.ndarray | None = None

    def angles(self) -> np.ndarray:
        """See `Body`."""
        return np.array([sensor.getValue() for sensor in self._sensors])

    def hand(self) -> np.ndarray:
        """See `Body`."""
        return hand_position(self.angles()[WITH_WRIST])

    def sphere(self) -> np.ndarray:
        """See `Body`."""
        return self._centre.copy()

    def touching(self) -> bool:
        """See `Body`. Any part of an arm counts."""
        return bool(self._sphere.getContactPoints())

    def image(self, camera: str) -> np.ndarray | None:
        """See `Body`. Rendering is slow, so a camera is off until it is first asked."""
        device, now = self._cameras[camera], self._robot.getTime()
        if camera not in self._first_frame_at:
            device.enable(FRAME_MS)
            self._first_frame_at[camera] = now + FRAME_MS / 1000
        if now < self._first_frame_at[camera]:
            return None
        bgra = np.frombuffer(device.getImage(), np.uint8)
        return bgra.reshape(device.getHeight(), device.getWidth(), 4)[..., 2::-1]

    def drive(self, angles: np.ndarray, stiffness: np.ndarray) -> None:
        """See `Body`."""
        self._targets, self._stiffness = angles.copy(), stiffness.copy()

    def guide(self, point: np.ndarray | None) -> None:
        """See `Body`. A stiff arm does not give way."""
        self._grip = point

    def move_sphere(self, centre: np.ndarray) -> None:
        """See `Body`."""
        self._centre = np.array(centre, dtype=float)
        self._sphere.getField("translation").setSFVec3f(self._centre.tolist())

    def advance(self, seconds: float) -> None:
        """See `Body`."""
        measured, limp = self.angles(), self._stiffness == 0
        targets = np.where(limp, measured, self._targets)
        torques = np.maximum(self._stiffness * TORQUES, FRICTION)
        if self._grip is not None and limp[IS_ARM].all():
            targets[IS_ARM] = give_way(measured[IS_ARM], self._grip)
            torques[IS_ARM] = TORQUES[IS_ARM]
        targets = np.clip(targets, LOW, HIGH)  # Webots warns of the least excess, at every step.
        for motors, target, torque in zip(self._motors, targets, torques, strict=True):
            for motor in motors:
                motor.setPosition(float(target))
                motor.setAvailableTorque(float(torque))

    def _motors_of(self, joint: str) -> list[Any]:
        return [found(self._robot.getDevice, name) for name in _devices(joint)]

    def _furnish(self, scene: Scene) -> None:
        """Place the bench and the sphere. Webots ignores a vector that is not a list."""

        def field(node: str, name: str) -> Any:
            return found(self._robot.getFromDef, node).getField(name)

        field("BENCH", "translation").setSFVec3f(list(scene.bench.centre))
        field("BENCH_TOP", "size").setSFVec3f(list(scene.bench.size))
        field("BALL", "radius").setSFFloat(scene.sphere_radius)
        self.move_sphere(np.array(scene.taught[0]))

    def _seat(self, posture: dict[str, float]) -> None:
        """Run the world until the robot, which starts at all zeros, is in `posture`."""
        for name, angle in posture.items():
            for motor in self._motors_of(name):
                motor.setVelocity(SEATING_SPEED)
                motor.setPosition(angle)
        for sensor in self._sensors:
            sensor.enable(round(1000 * self.step))
        self._robot.step(SEATING_MS)
        for motor in chain(*self._motors):
            motor.setVelocity(motor.getMaxVelocity())
            motor.setControlPID(CLOSING / self.step, 0.0, 0.0)


def _devices(joint: str) -> list[str]:
    if joint not in HANDS:
        return [joint]
    return [f"{joint[0]}Phalanx{number + 1}" for number in range(PHALANXES)]


def found(look_up: Callable[[str], Any], name: str) -> Any:
    """Return a device or a node. Webots answers a wrong name with None."""
    if (thing := look_up(name)) is None:
        raise SctrnnError(f"the Webots world has no {name}. Use the package's own bench.wbt.")
    return thing
