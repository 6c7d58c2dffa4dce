"""The embedded simulator: a seated NAO in MuJoCo."""

import math
from collections.abc import Mapping

import mujoco
import numpy as np

from sctrnn_ros.robot.nao.joints import JOINTS
from sctrnn_ros.sim.camera import RayCamera
from sctrnn_ros.sim.nao_model import build_model
from sctrnn_ros.sim.scene import Scene

MOTORS, GRIP, TWIST = slice(0, -4), slice(-4, -1), -1  # Of the model's actuators.
TORQUES = np.array([joint.effort for joint in JOINTS.values()])
GRIP_FORCE = 15.0  # The most that a teacher pulls along each axis, in newtons.
GRIP_TORQUE = 0.3  # The most that it twists the hand, in newton metres.
HELD_ROLL = 0.7  # The hand's roll about the forward axis while it is held, in radians.
CONTACT_INTERVAL = 0.025  # Seconds between looks at the contacts.


class MujocoBody:
    """A `Body` with gravity, contact, torque-limited motors and cameras that need no GL."""

    def __init__(self, scene: Scene, *, image_width: int = 320) -> None:
        self.model = build_model(scene)
        self.data = mujoco.MjData(self.model)
        self.place(scene.posture)
        self._camera = RayCamera(self.model, width=image_width)
        self._grip = self.data.site("grip").xpos
        self._sphere = self.model.geom("sphere").id
        hands = (self.model.body(name).geomadr.item() for name in ("right_hand", "left_hand"))
        self._touches = [{hand, self._sphere} for hand in hands]
        self._gain = self.model.actuator_gainprm[:, :1].copy()
        self._bias = self.model.actuator_biasprm.copy()
        self._goal = self.data.actuator_length.copy()
        self._goal[TWIST] = HELD_ROLL
        self._limit = np.zeros(self.model.nu)
        self._touching = False

    def place(self, pose: Mapping[str, float]) -> None:
        """Put the named joints somewhere else, at once and at rest."""
        self.data.qpos = list(map(pose.get, JOINTS, self.data.qpos))
        self.data.qvel = 0
        mujoco.mj_forward(self.model, self.data)
        self.data.act = self.data.actuator_length

    def collisions(self) -> dict[tuple[str, str], float]:
        """Return the newtons with which links press on each other or on the bench just now.

        The keys are pairs of names in alphabetical order, such as ("bench", "right_hand").
        """
        forces: dict[tuple[str, str], float] = {}
        wrench = np.zeros(6)
        for index, geoms in enumerate(self.data.contact.geom):
            if self._sphere not in geoms:
                one, other = sorted(self.model.body(n).name for n in self.model.geom_bodyid[geoms])
                mujoco.mj_contactForce(self.model, self.data, index, wrench)
                forces[one, other] = forces.get((one, other), 0.0) + float(wrench[0])
        return forces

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
            self._touching |= any(set(pair) in self._touches for pair in data.contact.geom.tolist())
