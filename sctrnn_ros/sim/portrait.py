"""Pictures of the robot from outside, for reports. Like its cameras, they need no GL."""

import io
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from sctrnn_ros.robot.nao.joints import JOINTS
from sctrnn_ros.sim.camera import cast, palette, pixel_rays
from sctrnn_ros.sim.mujoco_body import MujocoBody
from sctrnn_ros.sim.scene import Scene

EYE = np.array([0.78, -0.27, 0.3])
SUBJECT = np.array([0.1, -0.06, 0.04])
LIGHT = np.array([0.48, -0.36, 0.8])
INSET_WIDTH = 120


class Portraitist:
    """Draws poses of the scene, with what the robot's camera sees in a corner."""

    def __init__(self, scene: Scene, *, width: int = 480) -> None:
        self._body = MujocoBody(scene, image_width=INSET_WIDTH)
        self._camera = scene.camera
        backwards = (EYE - SUBJECT) / np.linalg.norm(EYE - SUBJECT)
        right = np.cross((0, 0, 1), backwards) / np.hypot(*backwards[:2])
        axes = np.array([right, np.cross(backwards, right), backwards])
        self._rays = pixel_rays(width, width * 3 // 4, 1.25 * width) @ axes

    def draw(self, angles: ArrayLike, sphere: ArrayLike) -> Image.Image:
        """Return the picture of the first few `JOINTS`' angles and the sphere's centre."""
        model, data = self._body.model, self._body.data
        self._body.move_sphere(np.asarray(sphere))
        self._body.place(dict(zip(JOINTS, np.asarray(angles), strict=False)))
        rays = self._rays.reshape(-1, 3)
        normals = np.empty_like(rays)
        geoms = cast(model, data, EYE, rays, normals=normals)
        light = np.where(geoms < 0, 1.0, 0.68 + 0.36 * normals @ LIGHT)
        pixels = np.clip(palette(model)[geoms] * light[:, None], 0, 255).astype(np.uint8)
        picture = Image.fromarray(pixels.reshape(self._rays.shape))
        inset = Image.fromarray(self._body.image(self._camera))
        picture.paste(inset, (picture.width - INSET_WIDTH - 8, 8))
        return picture

    def film(self, angles: Sequence, spheres: Sequence, *, frame_time: float) -> bytes:
        """Return a looping GIF with one frame for each pose, shown for `frame_time` seconds."""
        first, *rest = (self.draw(*pose) for pose in zip(angles, spheres, strict=True))
        first = first.quantize()
        rest = [frame.quantize(palette=first, dither=Image.Dither.NONE) for frame in rest]
        gif = io.BytesIO()
        first.save(gif, "GIF", save_all=True, append_images=rest, duration=1e3 * frame_time, loop=0)
        return gif.getvalue()
