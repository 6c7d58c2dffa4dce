"""Pictures of a robot from outside, for reports. Like the NAO's cameras, they need no GL."""

import io
from collections.abc import Iterable, Sequence

import mujoco
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from sctrnn_ros.robot.nao.joints import JOINTS
from sctrnn_ros.sim.camera import cast, palette, pixel_rays
from sctrnn_ros.sim.mujoco_body import MujocoBody
from sctrnn_ros.sim.scene import Scene

LIGHT = np.array([0.48, -0.36, 0.8])
INSET_WIDTH = 120


class View:
    """A 4:3 view of `subject` from `eye`, with plain shading."""

    def __init__(self, *, eye: ArrayLike, subject: ArrayLike, width: int) -> None:
        self._eye = np.asarray(eye, dtype=float)
        backwards = (self._eye - subject) / np.linalg.norm(self._eye - subject)
        right = np.cross((0, 0, 1), backwards) / np.hypot(*backwards[:2])
        axes = np.array([right, np.cross(backwards, right), backwards])
        self._rays = pixel_rays(width, width * 3 // 4, 1.25 * width) @ axes

    def draw(self, model: mujoco.MjModel, data: mujoco.MjData) -> Image.Image:
        """Return the picture of a simulation as it stands."""
        rays = self._rays.reshape(-1, 3)
        normals = np.empty_like(rays)
        geoms = cast(model, data, self._eye, rays, normals=normals)
        light = np.where(geoms < 0, 1.0, 0.68 + 0.36 * normals @ LIGHT)
        pixels = np.clip(palette(model)[geoms] * light[:, None], 0, 255).astype(np.uint8)
        return Image.fromarray(pixels.reshape(self._rays.shape))


def to_gif(frames: Iterable[Image.Image], *, frame_time: float) -> bytes:
    """Return a looping GIF in the first frame's colours, at `frame_time` seconds a frame."""
    first, *rest = frames
    first = first.quantize()
    rest = [frame.quantize(palette=first, dither=Image.Dither.NONE) for frame in rest]
    gif = io.BytesIO()
    first.save(gif, "GIF", save_all=True, append_images=rest, duration=1e3 * frame_time, loop=0)
    return gif.getvalue()


class Portraitist:
    """Draws poses of the NAO's scene, with what its camera sees in a corner."""

    def __init__(self, scene: Scene, *, width: int = 480) -> None:
        self._body = MujocoBody(scene, image_width=INSET_WIDTH)
        self._camera = scene.camera
        self._view = View(eye=(0.78, -0.27, 0.3), subject=(0.1, -0.06, 0.04), width=width)

    def draw(self, angles: ArrayLike, sphere: ArrayLike) -> Image.Image:
        """Return the picture of the first few `JOINTS`' angles and the sphere's centre."""
        self._body.move_sphere(np.asarray(sphere))
        self._body.place(dict(zip(JOINTS, np.asarray(angles), strict=False)))
        picture = self._view.draw(self._body.model, self._body.data)
        inset = Image.fromarray(self._body.image(self._camera))
        picture.paste(inset, (picture.width - INSET_WIDTH - 8, 8))
        return picture

    def film(self, angles: Sequence, spheres: Sequence, *, frame_time: float) -> bytes:
        """Return a looping GIF with one frame for each pose, shown for `frame_time` seconds."""
        return to_gif(map(self.draw, angles, spheres), frame_time=frame_time)
