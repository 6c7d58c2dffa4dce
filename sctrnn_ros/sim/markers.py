"""What a camera's tracker would say of the markers on the desk arm's cube and pad."""

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from sctrnn_ros.sim.camera import cast


class Markers:
    """Gives a body's pose with noise, but only while all four corners of its marker are in view.

    Every face of the cube bears the same marker, and the one on top is read. So a cube that has
    tumbled is upright again, with another yaw.

    Args:
        model: Its marked bodies each have one box.
        rng: Draws the noise.
        eye: Where the camera is.
        size: The edge of a marker, in metres.
        noise: The standard deviation of a position on each axis, in metres.
        wobble: That of an orientation about each axis, in radians.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        *,
        rng: np.random.Generator,
        eye: tuple[float, float, float] = (0.8, 0.0, 0.6),
        size: float = 0.024,
        noise: float = 0.001,
        wobble: float = np.radians(1),
    ) -> None:
        self._model, self._rng, self._eye = model, rng, np.array(eye)
        self._noise, self._wobble = noise, wobble
        self._corners = size / 2 * np.array([[1, 1, 0], [1, -1, 0], [-1, 1, 0], [-1, -1, 0]])
        about_x = Rotation.from_euler("x", [[0], [90], [180], [270]], degrees=True)
        about_y = Rotation.from_euler("y", [[90], [270]], degrees=True)
        self._faces = Rotation.concatenate([about_x, about_y]).as_matrix()

    def read(self, data: mujoco.MjData, name: str) -> np.ndarray | None:
        """Return the body's centre and its quaternion (x, y, z, w), or None while it is hidden."""
        body, box = data.body(name), self._model.body(name).geomadr[0]
        faces = body.xmat.reshape(3, 3) @ self._faces
        top = faces[faces[:, 2, 2].argmax()]
        corners = body.xpos + (self._corners + self._model.geom_size[box] * (0, 0, 1)) @ top.T
        if (cast(self._model, data, self._eye, corners - self._eye) != box).any():
            return None
        quaternion = np.empty(4)
        mujoco.mju_mat2Quat(quaternion, top.ravel())
        mujoco.mju_quatIntegrate(quaternion, self._rng.normal(0, self._wobble, 3), 1)
        return np.concatenate([self._rng.normal(body.xpos, self._noise), quaternion[[1, 2, 3, 0]]])
