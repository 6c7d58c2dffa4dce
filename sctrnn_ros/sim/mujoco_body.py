"""The embedded simulator: the NAO of resource/nao.xml in MuJoCo."""

import math
from itertools import product

import mujoco
import numpy as np

from sctrnn_ros.resources import share_path
from sctrnn_ros.robot.nao.joints import JOINTS
from sctrnn_ros.sim.body import MOVING
from sctrnn_ros.sim.camera import RayCamera
from sctrnn_ros.sim.scene import Scene

MOTORS, GRIP, TWIST = slice(0, 6), slice(6, 9), 9  # Of the model's actuators.
TORQUES = np.array([JOINTS[name].effort for name in MOVING])
GRIP_FORCE = 15.0  # The most that a teacher pulls along each axis, in newtons.
GRIP_TORQUE = 0.3  # The most that it twists the hand, in newton metres.
HELD_ROLL = 0.7  # The hand's roll about the forward axis while it is held, in radians.
CONTACT_INTERVAL = 0.025  # Seconds between looks at the contacts.


def build_model(scene: Scene) -> mujoco.MjModel:
    """Return the robot's model with the scene's floor, bench and sphere."""
    spec = mujoco.MjSpec.from_string(share_path("resource", "nao.xml").read_text())
    spec.geom("floor").pos = (0, 0, scene.floor)
    centre, half = np.array(scene.bench.centre), np.array(scene.bench.size) / 2
    bench = spec.geom("bench")
    bench.pos, bench.size = centre, half
    for corner in product((-0.9, 0.9), (-0.9, 0.9), [-1]):
        top = centre + half * corner
        leg = [*top, *top[:2], scene.floor]
        spec.worldbody.add_geom(fromto=leg, size=(0.007, 0, 0), rgba=bench.rgba)
    spec.body("sphere").pos = scene.taught[0]
    spec.geom("sphere").size = (scene.sphere_radius, 0, 0)
    spec.geom("stand").fromto = (0, 0, 0, 0, 0, min(centre[2] - z for *_, z in scene.taught))
    return spec.compile()


class MujocoBody:
    """A `Body` with gravity, contact, torque-limited motors and cameras that need no GL."""

    def __init__(self, scene: Scene, *, image_width: int = 320) -> None:
        self.model = build_model(scene)
        self.data = mujoco.MjData(self.model)
        self.data.qpos = [scene.posture.get(name, 0.0) for name in MOVING]
        mujoco.mj_forward(self.model, self.data)
        self._camera = RayCamera(self.model, width=image_width)
        self._grip = self.data.site("grip").xpos
        self._pair = {self.model.geom("hand").id, self.model.geom("sphere").id}
        self._gain = self.model.actuator_gainprm[:, :1].copy()
        self._bias = self.model.actuator_biasprm.copy()
        self._goal = self.data.actuator_length.copy()
        self._goal[TWIST] = HELD_ROLL
        self._limit = np.zeros(self.model.nu)
        self._touching = False

    def angles(self) -> np.ndarray:
        """See `Body`."""
        return self.data.qpos.copy()

    def hand(self) -> np.ndarray:
        """See `Body`."""
        return self._grip.copy()

    def sphere(self) -> np.ndarray:
        """See `Body`."""
        return self.data.mocap_pos[0].copy()

    def touching(self) -> bool:
        """See `Body`."""
        return self._touching

    def image(self, camera: str) -> np.ndarray:
        """See `Body`."""
        return self._camera.shoot(self.data, camera)

    def drive(self, angles: np.ndarray, stiffness: np.ndarray) -> None:
        """See `Body`."""
        self._goal[MOTORS] = angles
        self._limit[MOTORS] = stiffness * TORQUES

    def guide(self, point: np.ndarray | None) -> None:
        """See `Body`."""
        self._goal[GRIP] = self._grip if point is None else point
        self._limit[GRIP] = 0.0 if point is None else GRIP_FORCE
        self._limit[TWIST] = 0.0 if point is None else GRIP_TORQUE

    def move_sphere(self, centre: np.ndarray) -> None:
        """See `Body`."""
        self.data.mocap_pos[0] = centre

    def advance(self, seconds: float) -> None:
        """See `Body`."""
        model, data = self.model, self.data
        # An actuator that was off starts from where it is; one that is off does not even damp.
        was_off, on = model.actuator_forcerange[:, 1] == 0, self._limit[:, None] > 0
        data.act[was_off] = data.actuator_length[was_off]
        model.actuator_forcerange = np.outer(self._limit, (-1, 1))
        model.actuator_gainprm[:, :1] = self._gain * on
        model.actuator_biasprm = self._bias * on

        steps = max(round(seconds / model.opt.timestep), 1)
        data.ctrl = (self._goal - data.act) / (steps * model.opt.timestep)
        stride = math.ceil(CONTACT_INTERVAL / model.opt.timestep)
        self._touching = False
        for done in range(0, steps, stride):
            mujoco.mj_step(model, data, min(stride, steps - done))
            self._touching |= self._pair in map(set, data.contact.geom.tolist())
