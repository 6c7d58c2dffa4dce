"""The robot's cameras without GL: rays cast into the MuJoCo scene."""

import mujoco
import numpy as np

from sctrnn_ros.robot.nao.kinematics import focal_length
from sctrnn_ros.sim.stage import SKY

BLOCKS = 40  # Across the image. The sphere spans at least six of them wherever the arm reaches.
ALL_BUT_THE_HEAD = np.array([1, 0, 0, 0, 0, 0], dtype=np.uint8)  # MuJoCo's geom groups.


def pixel_rays(width: int, height: int, focal: float) -> np.ndarray:
    """Return each pixel's direction, shape (height, width, 3): x right, y up, z backwards."""
    rows, columns = np.indices((height, width)) + 0.5
    return np.dstack([columns - width / 2, height / 2 - rows, np.full_like(rows, -focal)]) / focal


def cast(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    origin: np.ndarray,
    rays: np.ndarray,
    *,
    groups: np.ndarray | None = None,
    normals: np.ndarray | None = None,
) -> np.ndarray:
    """Return the geom that each of the (N, 3) rays meets, or -1. Fill `normals` if given."""
    geoms, distances = np.empty(len(rays), np.int32), np.empty(len(rays))
    flat = None if normals is None else normals.reshape(-1)
    mujoco.mj_multiRay(
        model, data, origin, rays.ravel(), groups, 1, -1, geoms, distances, flat, len(rays), 10.0
    )
    return geoms


def palette(model: mujoco.MjModel) -> np.ndarray:
    """Return each geom's RGB from 0 to 255, with the sky's last, where -1 finds it."""
    return 255 * np.vstack([model.geom_rgba[:, :3], SKY])


class RayCamera:
    """A 4:3 pinhole camera in flat colours.

    It casts a ray through each corner of a coarse grid, and one for every pixel only in the blocks
    whose corners meet different shapes. That is about a fifth of the rays.
    """

    def __init__(self, model: mujoco.MjModel, *, width: int) -> None:
        self._model = model
        self._colours = palette(model).astype(np.uint8)
        self._shape = (width * 3 // 4, width)
        side, rows = width // BLOCKS, BLOCKS * 3 // 4
        pixels = pixel_rays(width, self._shape[0], focal_length(width))
        self._blocks = pixels.reshape(rows, side, BLOCKS, side, 3).swapaxes(1, 2).copy()
        self._corners = pixel_rays(BLOCKS + 1, rows + 1, focal_length(BLOCKS))

    def shoot(self, data: mujoco.MjData, camera: str) -> np.ndarray:
        """Return the named camera's view as RGB bytes, shape (height, width, 3)."""
        pose = data.camera(camera)

        def look(directions: np.ndarray) -> np.ndarray:
            rays = directions.reshape(-1, 3) @ pose.xmat.reshape(3, 3).T
            geoms = cast(self._model, data, pose.xpos, rays, groups=ALL_BUT_THE_HEAD)
            return geoms.reshape(directions.shape[:-1])

        corners = look(self._corners)
        first = corners[:-1, :-1]
        mixed = (first != corners[1:, :-1]) | (first != corners[:-1, 1:])
        mixed |= first != corners[1:, 1:]
        geoms = np.empty(self._blocks.shape[:-1], np.int32)
        geoms[:] = first[..., None, None]
        if mixed.any():
            geoms[mixed] = look(self._blocks[mixed])
        return self._colours.take(geoms.swapaxes(1, 2).reshape(self._shape), axis=0)
