"""The MuJoCo model of the NAO of resource/nao.urdf, seated. Friction and gains are estimates."""

from itertools import product

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from sctrnn_ros.robot.nao.joints import HEAD, JOINTS, URDF
from sctrnn_ros.robot.nao.kinematics import CAMERAS, focal_length
from sctrnn_ros.robot.shapes import build_spec
from sctrnn_ros.sim.scene import Scene
from sctrnn_ros.sim.stage import (
    BLUE,
    BOX,
    CYLINDER,
    GREEN,
    GREY,
    RED,
    SPHERE,
    WHITE,
    add_servo,
    decorate,
    set_stage,
)

EYES = (0.1, 0.15, 0.2, 1)
HIDDEN = 1  # The group of shapes that the robot's own cameras do not see.
ARMATURE, DAMPING = 0.003, 0.04  # Of every joint: kg m^2, and N m s.
ARM_FRICTION, HEAD_FRICTION = 0.02, 0.1  # Newton metres.


def build_model(scene: Scene) -> mujoco.MjModel:
    """Return the model. Its joints and its first actuators are those of `JOINTS`."""
    spec, _ = build_spec(URDF)
    _fit_joints(spec, scene)
    _paint(spec)
    set_stage(spec, floor=scene.floor, timestep=0.005)
    for name in JOINTS:
        add_servo(spec, stiffness=100, damping=1.2, trntype=mujoco.mjtTrn.mjTRN_JOINT, target=name)
    _add_teachers_grip(spec)
    _add_face(spec)
    _furnish(spec, scene)
    model = spec.compile()
    model.dof_damping[:] = DAMPING
    return model


def _fit_joints(robot: mujoco.MjSpec, scene: Scene) -> None:
    """Give the head and the arms their friction, and fix the legs in the scene's posture."""
    for joint in robot.joints:
        if joint.name in JOINTS:
            joint.armature, joint.actfrclimited = ARMATURE, False
            joint.frictionloss = HEAD_FRICTION if joint.name in HEAD else ARM_FRICTION
            joint.solimp_friction[:2] = 0.99
        else:
            turn = Rotation.from_rotvec(joint.axis * scene.posture.get(joint.name, 0.0))
            joint.parent.quat = np.roll(turn.as_quat(), 1)
            robot.delete(joint)


def _paint(robot: mujoco.MjSpec) -> None:
    for geom in robot.geoms:
        geom.rgba = GREY if geom.type == SPHERE else WHITE
    robot.body("torso").geoms[1].rgba = GREY
    robot.body("head").geoms[0].group = HIDDEN
    robot.body("right_hand").geoms[0].name = "hand"
    for side in ("right", "left"):
        robot.body(f"{side}_hand").geoms[0].rgba = BLUE
        robot.body(f"{side}_shin").geoms[1].rgba = GREY


def _add_teachers_grip(spec: mujoco.MjSpec) -> None:
    """Add a spring on the right hand along each axis, and one that keeps it from rolling over.

    Without the last, the elbow would hang into the chest.
    """
    spec.worldbody.add_site(name="origin", rgba=(0, 0, 0, 0))
    spec.body("right_hand").add_site(name="grip", rgba=(0, 0, 0, 0))
    grip = {"trntype": mujoco.mjtTrn.mjTRN_SITE, "target": "grip", "refsite": "origin"}
    for gear in np.eye(6)[:3]:
        add_servo(spec, stiffness=1500, damping=30, gear=gear, **grip)
    add_servo(spec, stiffness=1.5, damping=0.05, gear=np.eye(6)[3], **grip)


def _add_face(spec: mujoco.MjSpec) -> None:
    """Add the cameras, and eyes, ears and fingers, which are only for show."""
    head = spec.body("head")
    height = np.degrees(2 * np.arctan(120 / focal_length(320)))
    for name, (position, tilt, _) in CAMERAS.items():
        axes = (0, -1, 0, np.sin(tilt), 0, np.cos(tilt))
        head.add_camera(name=name, pos=position, xyaxes=axes, fovy=height)
    for y in (-0.024, 0.024):
        decorate(head, pos=(0.045, y, 0.056), size=(0.0105, 0, 0), rgba=EYES, group=HIDDEN)
    ears = (0, -0.066, 0.055, 0, 0.066, 0.055)
    decorate(head, type=CYLINDER, fromto=ears, size=(0.025, 0, 0), rgba=GREY, group=HIDDEN)
    for side in ("right", "left"):
        fingers = spec.body(f"{side}_fingers")
        decorate(fingers, pos=(0.018, 0, -0.01), size=(0.009, 0, 0), rgba=BLUE, group=HIDDEN)


def _furnish(spec: mujoco.MjSpec, scene: Scene) -> None:
    centre, half = np.array(scene.bench.centre), np.array(scene.bench.size) / 2
    spec.worldbody.add_body(name="bench").add_geom(type=BOX, pos=centre, size=half, rgba=GREEN)
    for corner in product((-0.9, 0.9), (-0.9, 0.9), [-1]):
        top = centre + half * corner
        leg = [*top, *top[:2], scene.floor]
        decorate(spec.worldbody, type=CYLINDER, fromto=leg, size=(0.007, 0, 0), rgba=GREEN)
    sphere = spec.worldbody.add_body(name="sphere", mocap=True, pos=scene.taught[0])
    foam = sphere.add_geom(name="sphere", size=(scene.sphere_radius, 0, 0), rgba=RED)
    foam.priority, foam.condim = 1, 1  # It gives about a centimetre under two newtons.
    foam.solref, foam.solimp[:2] = (-40, -2), 0.9
    stand = (0, 0, 0, 0, 0, min(centre[2] - z for *_, z in scene.taught))
    decorate(sphere, type=CYLINDER, fromto=stand, size=(0.003, 0, 0), rgba=GREY)
