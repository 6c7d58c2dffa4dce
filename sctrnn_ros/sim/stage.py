"""What every simulated robot's MuJoCo model is given: a floor, light, sky and servos."""

from typing import Any

import mujoco

SKY = (0.87, 0.9, 0.93)
WHITE, GREY, BLUE = (0.93, 0.93, 0.92, 1), (0.42, 0.45, 0.48, 1), (0.1, 0.25, 0.9, 1)
RED, GREEN = (0.85, 0.06, 0.06, 1), (0.55, 0.62, 0.58, 1)
BOX, SPHERE = mujoco.mjtGeom.mjGEOM_BOX, mujoco.mjtGeom.mjGEOM_SPHERE
CYLINDER = mujoco.mjtGeom.mjGEOM_CYLINDER


def set_stage(spec: mujoco.MjSpec, *, floor: float, timestep: float) -> None:
    """Choose the integrator, and add a floor at a height, a light and a sky."""
    spec.option.timestep = timestep
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.stat.extent, spec.stat.meansize = 0.5, 0.03
    lamp = spec.visual.headlight
    lamp.ambient, lamp.diffuse, lamp.specular = [0.4] * 3, [0.4] * 3, [0.0] * 3
    sun = spec.worldbody.add_light(dir=(-0.2, 0.1, -1), diffuse=[0.35] * 3, castshadow=False)
    sun.type = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL
    sky = spec.add_texture(name="sky", rgb1=SKY, rgb2=SKY, width=8, height=48)
    sky.type, sky.builtin = mujoco.mjtTexture.mjTEXTURE_SKYBOX, mujoco.mjtBuiltin.mjBUILTIN_FLAT
    plane = {"type": mujoco.mjtGeom.mjGEOM_PLANE, "size": (0, 0, 1), "pos": (0, 0, floor)}
    decorate(spec.worldbody, **plane, rgba=(0.76, 0.79, 0.82, 1))


def decorate(body: Any, **shape: Any) -> None:
    """Add a shape that is seen, but weighs and touches nothing."""
    body.add_geom(contype=0, conaffinity=0, density=0, **shape)


def add_servo(spec: mujoco.MjSpec, *, stiffness: float, damping: float, **target: Any) -> None:
    """Add a damped spring to a set point. The control is that point's speed, so it ramps."""
    servo = spec.add_actuator(forcelimited=True, forcerange=(-1, 1), **target)
    servo.dyntype, servo.biastype = mujoco.mjtDyn.mjDYN_INTEGRATOR, mujoco.mjtBias.mjBIAS_AFFINE
    servo.gainprm[0], servo.biasprm[1:3] = stiffness, (-stiffness, -damping)
