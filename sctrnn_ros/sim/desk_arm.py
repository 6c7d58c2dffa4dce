"""The arm of config/robots/desk_arm.yaml in MuJoCo, with a cube that only friction holds."""

import mujoco
import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from sctrnn_ros.robot.description import Box, read_robot
from sctrnn_ros.robot.shapes import build_spec
from sctrnn_ros.robot.urdf import read_urdf
from sctrnn_ros.sim import stage
from sctrnn_ros.sim.layout import Layout

ROBOT = read_robot("desk_arm")
URDF = read_urdf(ROBOT.urdf)  # type: ignore[arg-type]
CUBE = 0.03  # Its edge, in metres.
CUBE_MASS = 0.03
PAD = 0.06  # The edge of the square on the table that the cube is to be put on.
OPEN = URDF.joints["finger"].high
TIMESTEP = 0.004
WALL = Box(centre=(0.28, 0.0, 0.045), size=(0.4, 0.01, 0.09))  # The robot file does not know it.


def build_model(*, wall: bool = False) -> mujoco.MjModel:
    """Return the model. Its first joints, and its actuators, are the robot's driven joints."""
    spec, _ = build_spec(URDF)
    for geom in spec.geoms:
        on_gripper = geom.parent.name.endswith("finger")
        geom.rgba = (
            stage.BLUE if on_gripper else stage.GREY if geom.type == stage.CYLINDER else stage.WHITE
        )
    for joint in spec.joints:
        joint.armature = 0.05
    for body in spec.bodies[1:]:
        body.gravcomp = 1  # As an industrial arm's own controller does.
    stage.set_stage(spec, floor=-0.7, timestep=TIMESTEP)
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10  # No creeping.
    for name in ROBOT.driven:
        gains = (
            {"stiffness": 1000, "damping": 20}
            if name == "finger"
            else {"stiffness": 600, "damping": 12}
        )
        stage.add_servo(spec, trntype=mujoco.mjtTrn.mjTRN_JOINT, target=name, **gains)
    twins = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1="other_finger", name2="finger")
    twins.data[:5], twins.solref = (0, 1, 0, 0, 0), (2 * TIMESTEP, 1)
    for name, box in (ROBOT.obstacles or {}).items():
        shape = {"type": stage.BOX, "size": np.divide(box.size, 2), "rgba": stage.GREEN}
        spec.worldbody.add_body(name=name, pos=box.centre).add_geom(**shape)
    if wall:
        shape = {"type": stage.BOX, "size": np.divide(WALL.size, 2), "rgba": stage.GREY}
        spec.worldbody.add_body(name="wall", pos=WALL.centre).add_geom(**shape)
    pad = spec.worldbody.add_body(name="pad", mocap=True)
    stage.decorate(pad, type=stage.BOX, size=(PAD / 2, PAD / 2, 2e-4), rgba=stage.WHITE)
    cube = spec.worldbody.add_body(
        name="cube", mass=CUBE_MASS, inertia=[CUBE_MASS * CUBE**2 / 6] * 3
    )
    cube.explicitinertial, cube.ipos = True, (0, 0, 0)
    cube.add_freejoint(name="cube")
    cube.add_geom(
        type=stage.BOX, size=[CUBE / 2] * 3, rgba=stage.RED, solref=(2 * TIMESTEP, 1), priority=1
    )
    model = spec.compile()
    efforts = [URDF.joints[name].effort for name in ROBOT.driven]
    model.actuator_forcerange = np.outer(efforts, (-1, 1))
    return model


class DeskArm:
    """Position servos with limited force. Arrays of joints are in the order of `ROBOT.driven`."""

    def __init__(self, pose: ArrayLike, layout: Layout, *, wall: bool = False) -> None:
        self.model = build_model(wall=wall)
        self.data = mujoco.MjData(self.model)
        self._cube = self.data.joint("cube")
        self.data.act = self.data.qpos[: self.model.nu] = pose
        self.data.joint("other_finger").qpos = self.data.joint("finger").qpos
        self.move_cube(layout.cube)
        self.move_pad(layout.pad)

    @property
    def cube_mass(self) -> float:
        """In kilograms. The fingers' friction lifts about half of one."""
        return float(self.model.body("cube").mass[0])

    @cube_mass.setter
    def cube_mass(self, mass: float) -> None:
        self.model.body("cube").mass, self.model.body("cube").inertia = mass, mass * CUBE**2 / 6
        mujoco.mj_setConst(self.model, mujoco.MjData(self.model))

    def positions(self) -> np.ndarray:
        """Return the joints' positions."""
        return self.data.qpos[: self.model.nu].copy()

    def cube(self) -> np.ndarray:
        """Return the cube's centre, shape (3,)."""
        return self._cube.qpos[:3].copy()

    def gripper(self) -> tuple[np.ndarray, float]:
        """Return the point between the fingers, and the yaw of the line that they leave free."""
        grip = self.data.body("grip")
        return grip.xpos.copy(), float(np.arctan2(grip.xmat[5], grip.xmat[2]))

    def move_cube(self, place: ArrayLike) -> None:
        """Set the cube down at once, at an x, a y and a yaw."""
        x, y, yaw = np.asarray(place)
        self._cube.qpos, self._cube.qvel = (x, y, CUBE / 2, *_about_z(yaw)), 0
        self._push: list[np.ndarray] = []
        mujoco.mj_forward(self.model, self.data)

    def move_pad(self, place: ArrayLike) -> None:
        """Put the pad at an x, a y and a yaw."""
        x, y, yaw = np.asarray(place)
        self.data.mocap_pos, self.data.mocap_quat = (x, y, 0), _about_z(yaw)
        mujoco.mj_forward(self.model, self.data)

    def push_cube(self, way: ArrayLike, *, speed: float = 0.25) -> None:
        """Begin to push the cube by an x and a y, at `speed` m/s, with more force than the grip.

        It then flies on, and may tumble.
        """
        steps = max(round(float(np.linalg.norm(way)) / speed / TIMESTEP), 1)
        self._push = list(self._cube.qpos[:2] + np.linspace((0, 0), np.asarray(way), steps + 1))

    def advance(self, targets: np.ndarray, seconds: float) -> None:
        """Take a step, at whose end the servos' set points have come to `targets`."""
        steps = max(round(seconds / TIMESTEP), 1)
        self.data.ctrl = np.nan_to_num(targets - self.data.act) / (steps * TIMESTEP)
        while steps and len(self._push) > 1:
            self._cube.qpos[:2] = self._push.pop(0)
            self._cube.qvel[:2] = (self._push[0] - self._cube.qpos[:2]) / TIMESTEP
            self._cube.qvel[3:] = 0
            mujoco.mj_step(self.model, self.data)
            steps -= 1
        mujoco.mj_step(self.model, self.data, steps)


def _about_z(yaw: float) -> np.ndarray:
    return Rotation.from_euler("z", yaw).as_quat()[[3, 0, 1, 2]]
