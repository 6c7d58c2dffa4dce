"""A webcam's images of a MuJoCo scene, with a real one's faults, drawn without GL.

Shapes are painted from far to near. Printed patterns are sampled through the lens, nine times for
each pixel, wherever a ray finds nothing in front of them. Blur and uneven light act on linear
brightness, and then come the gamma curve and the noise.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import cv2
import mujoco
import numpy as np

from sctrnn_ros.sim import stage
from sctrnn_ros.vision.lens import Lens

GAMMA = 2.2


class Print(NamedTuple):
    """A flat picture on a body.

    Attributes:
        body: The body's name.
        pose: That of the picture's middle in the body, (4, 4): x to its right, z at the viewer.
        size: Its width and height in metres.
        picture: Linear RGB bytes, shape (height, width, 3).
    """

    body: str
    pose: np.ndarray
    size: tuple[float, float]
    picture: np.ndarray


def printed(cells: np.ndarray, *, samples: int = 10) -> np.ndarray:
    """Return black and white cells as the picture that a printer makes of them."""
    grey = np.kron(np.where(cells, 215, 12), np.ones((samples, samples))).astype(np.uint8)
    return np.dstack([grey] * 3)


class Webcam:
    """Draws the boxes, cylinders, capsules and spheres of a model.

    Args:
        model: The scene.
        lens: The camera's.
        rng: Draws the light and the noise.
        backdrop: A picture behind everything else, such as a table's top.
        blur: The standard deviation of the optics' blur, in pixels.
        noise: That of each colour of each pixel, in levels of 255.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        lens: Lens,
        *,
        rng: np.random.Generator,
        backdrop: Print,
        blur: float = 0.7,
        noise: float = 4.0,
    ) -> None:
        self._model, self._lens, self._rng = model, lens, rng
        self._backdrop, self._blur = backdrop, blur
        width, height = lens.size
        pixels = np.indices((width, height)).T.reshape(-1, 2)
        self._rays = lens.rays(pixels).reshape(height, width, 3)
        self._widest = 1.3 * np.abs(self._rays).max(axis=(0, 1))[:2]
        self._light = _uneven_light(width, height, rng)
        self._noise = rng.normal(0, noise, 2 * self._light.size).round().astype(np.int8)
        self._curve = (255 * (np.arange(256) / 255) ** (1 / GAMMA)).round().astype(np.uint8)
        self._background: tuple[np.ndarray, np.ndarray] | None = None
        hidden = (model.body(backdrop.body).id, mujoco.mjtGeom.mjGEOM_PLANE)
        self._facets = {
            geom: _facets(model.geom_type[geom], model.geom_size[geom])
            for geom in range(model.ngeom)
            if model.geom_bodyid[geom] != hidden[0] and model.geom_type[geom] != hidden[1]
        }

    def shoot(self, data: mujoco.MjData, camera: np.ndarray, prints: Sequence[Print]) -> np.ndarray:
        """Return RGB bytes (height, width, 3) from a camera whose optical frame has this pose."""
        if self._background is None or not np.array_equal(self._background[0], camera):
            floor = np.full_like(self._light, 60)
            self._paste(floor, data, camera, self._backdrop, hide=False)
            self._background = camera.copy(), floor
        image = self._background[1].copy()
        distances = np.linalg.norm(data.geom_xpos - camera[:3, 3], axis=1)
        is_flat = data.geom_xpos[:, 2] < 0.005
        for geom in sorted(self._facets, key=lambda each: (not is_flat[each], -distances[each])):
            self._paint(image, data, camera, geom)
        for each in prints:
            self._paste(image, data, camera, each, hide=True)
        image = cv2.GaussianBlur(image, (5, 5), self._blur)
        image = cv2.LUT(cv2.multiply(image, self._light, scale=1 / 255), self._curve)
        start = self._rng.integers(image.size)
        noise = self._noise[start : start + image.size].reshape(image.shape)
        return cv2.add(image, noise, dtype=cv2.CV_8U)

    def _project(self, points: np.ndarray, camera: np.ndarray) -> np.ndarray | None:
        """Return the pixels of points (N, 3) of the world, or None if any is behind the camera."""
        seen = (points - camera[:3, 3]) @ camera[:3, :3]
        if seen[:, 2].min() < 0.005:
            return None
        seen /= seen[:, 2:]
        seen[:, :2] = seen[:, :2].clip(-self._widest, self._widest)  # Distortion folds back.
        return self._lens.project(seen)

    def _paint(self, image: np.ndarray, data: mujoco.MjData, camera: np.ndarray, geom: int) -> None:
        turn, centre = data.geom_xmat[geom].reshape(3, 3), data.geom_xpos[geom]
        colour = 230 * self._model.geom_rgba[geom, :3] ** GAMMA
        vertices, facets = self._facets[geom]
        pixels = self._project(vertices @ turn.T + centre, camera)
        if pixels is None:
            return
        corners = (16 * pixels).astype(np.int32)
        eye = (camera[:3, 3] - centre) @ turn
        for indices, normal in facets:
            if normal is None or (eye - vertices[indices[0]]) @ normal > 0:
                shade = 0.6 if normal is None else 0.6 + 0.4 * turn[2] @ normal
                outline = cv2.convexHull(corners[indices])
                cv2.fillConvexPoly(image, outline, (shade * colour).tolist(), shift=4)

    def _paste(
        self, image: np.ndarray, data: mujoco.MjData, camera: np.ndarray, item: Print, *, hide: bool
    ) -> None:
        body = data.body(item.body)
        axes = body.xmat.reshape(3, 3) @ item.pose[:3, :3]
        middle = body.xpos + body.xmat.reshape(3, 3) @ item.pose[:3, 3]
        eye = (camera[:3, 3] - middle) @ axes
        rim = np.array(list(product((-0.5, 0, 0.5), repeat=2))) * item.size
        pixels = self._project(middle + rim @ axes[:, :2].T, camera)
        left, top, right, bottom = 0, 0, *self._lens.size
        if pixels is not None and hide:
            left, top = np.maximum(pixels.min(axis=0) - 3, 0).astype(int)
            right, bottom = np.minimum(pixels.max(axis=0) + 4, self._lens.size).astype(int)
        if eye[2] <= 0 or left >= right or top >= bottom:
            return
        rays = self._rays[top:bottom, left:right].reshape(-1, 3) @ camera[:3, :3].T
        local = rays @ axes
        reach = eye[2] / np.maximum(-local[:, 2], 1e-6)
        shares = (eye[:2] + reach[:, None] * local[:, :2]) / item.size * (1, -1) + 0.5
        texels = (shares * item.picture.shape[1::-1] - 0.5).astype(np.float32)
        patch = image[top:bottom, left:right]
        fine = 3 if hide else 1
        texels = cv2.resize(texels.reshape(*patch.shape[:2], 2), None, fx=fine, fy=fine)
        drawn = cv2.resize(patch, None, fx=fine, fy=fine, interpolation=cv2.INTER_NEAREST)
        cv2.remap(item.picture, texels, None, cv2.INTER_LINEAR, drawn, cv2.BORDER_TRANSPARENT)  # type: ignore[call-overload]
        drawn = cv2.resize(drawn, patch.shape[1::-1], interpolation=cv2.INTER_AREA)
        is_clear = np.ones(len(rays), bool)
        if hide:
            geoms, met = np.empty(len(rays), np.int32), np.empty(len(rays))
            origin = camera[:3, 3].copy()
            mujoco.mj_multiRay(
                self._model, data, origin, rays.ravel(), None, 1, -1, geoms, met, None, len(rays), 9
            )
            is_clear = (geoms < 0) | (met > reach - 0.001)
        np.copyto(patch, drawn, where=is_clear.reshape(*patch.shape[:2], 1))


def _uneven_light(width: int, height: int, rng: np.random.Generator) -> np.ndarray:
    """Return the light on each pixel, in bytes: a lamp to one side, a shadow, and dark corners."""
    y, x = (np.indices((height, width)) - np.reshape([height, width], (2, 1, 1)) / 2) / width
    lamp, shadow = rng.uniform(0, 2 * np.pi, 2)
    light = 1 + 0.7 * (x * np.cos(lamp) + y * np.sin(lamp))
    beyond_edge = x * np.cos(shadow) + y * np.sin(shadow) - rng.uniform(0, 0.2)
    light *= 0.8 - 0.2 * np.tanh(beyond_edge / 0.03)
    light *= 1 - 0.8 * (x**2 + y**2)
    return (255 * light[..., None] / light.max() * (1.0, 0.95, 0.85)).astype(np.uint8)


def _facets(kind: int, size: np.ndarray) -> tuple[np.ndarray, list[tuple[np.ndarray, object]]]:
    """Return a shape's vertices, and its faces as indices with a normal. A round one has none."""
    if kind == stage.BOX:
        signs = np.array(list(product((-1.0, 1.0), repeat=3)))
        normals = np.vstack([np.eye(3), -np.eye(3)])
        return signs * size, [(np.flatnonzero(signs @ each > 0), each) for each in normals]
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    ring = size[0] * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    up = np.array([0.0, 0.0, 1.0])
    if kind == stage.CYLINDER:
        ends = [(np.arange(16), up), (np.arange(16, 32), -up)]
        return np.vstack([ring + size[1] * up, ring - size[1] * up]), [(np.arange(32), None), *ends]
    ball = np.vstack([np.roll(ring, axis, axis=1) for axis in range(3)])
    half_length = 0.0 if kind == stage.SPHERE else size[1]
    return np.vstack([ball + half_length * up, ball - half_length * up]), [(np.arange(96), None)]
