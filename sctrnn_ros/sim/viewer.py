"""MuJoCo's own window on a running simulation, where a person drags the hand and the objects."""

import copy
import threading
import warnings
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from queue import SimpleQueue

import glfw
import mujoco
import mujoco.viewer
import numpy as np
from numpy.typing import ArrayLike

from sctrnn_ros.errors import SctrnnError

KEYS = {glfw.KEY_ENTER: "enter", glfw.KEY_LEFT: "left", glfw.KEY_RIGHT: "right"}
GEOM = mujoco.mjtGeom


class Viewer:
    """The window shows a copy, so that MuJoCo's many keys cannot upset the physics.

    Args:
        model: What is simulated.
        data: Its state.
        view: Attributes of MuJoCo's camera, such as `lookat` and `distance`.
        hand: The body that the mouse drags, and the point on it.
        movable: The bodies that it drags instead, after a double click.
        legend: What each gesture does.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        *,
        view: Mapping[str, object],
        hand: tuple[int, ArrayLike],
        movable: Collection[str],
        legend: Mapping[str, str],
    ) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", glfw.GLFWError)
            if not glfw.init():  # MuJoCo would wait for ever.
                raise SctrnnError("the viewer found no display. Set DISPLAY, or do without it.")
        self._source, self._hand, self._legend = data, hand, legend
        self._movable = {model.body(name).id: name for name in movable}
        self._model = copy.copy(model)
        self._data = mujoco.MjData(self._model)
        self._keys: SimpleQueue[int] = SimpleQueue()
        self._texts: tuple[str, str] | None = None
        others = set(threading.enumerate())
        self._window = mujoco.viewer.launch_passive(
            self._model,
            self._data,
            key_callback=self._keys.put,
            show_left_ui=False,
            show_right_ui=False,
        )
        self._threads = set(threading.enumerate()) - others
        with self._window.lock():
            for name, value in view.items():
                setattr(self._window.cam, name, value)

    @property
    def is_open(self) -> bool:
        """False once the user has closed the window."""
        return self._window.is_running()

    def refresh(self, left: str, right: str) -> None:
        """Show the simulation as it is now, with a text in each bottom corner."""
        with self._window.lock():
            mouse = self._window.perturb
            if mouse.select not in self._movable:
                mouse.select, mouse.localpos = self._hand
        self._data.qpos = self._source.qpos
        self._data.mocap_pos, self._data.mocap_quat = (
            self._source.mocap_pos,
            self._source.mocap_quat,
        )
        mujoco.mj_forward(self._model, self._data)
        self._window.sync()
        if (left, right) != self._texts:
            self._texts, corner, legend = (left, right), mujoco.mjtGridPos, self._legend
            self._window.set_texts(
                [
                    (None, corner.mjGRID_TOPLEFT, "\n".join(legend), "\n".join(legend.values())),
                    (None, corner.mjGRID_BOTTOMLEFT, left, None),
                    (None, corner.mjGRID_BOTTOMRIGHT, right, None),
                ]
            )

    def dragged(self) -> tuple[str, np.ndarray] | None:
        """Return "hand" or a movable body's name, and where the mouse is taking it, in a drag."""
        with self._window.lock():
            mouse = self._window.perturb
            if not mouse.active & mujoco.mjtPertBit.mjPERT_TRANSLATE.value:
                return None
            if mouse.select in self._movable:
                return self._movable[mouse.select], mouse.refpos.copy()
            return "hand", mouse.refselpos.copy()

    def pressed(self) -> list[str]:
        """Return those of KEYS that were pressed since the last call."""
        codes = [self._keys.get() for _ in range(self._keys.qsize())]
        return [KEYS[code] for code in codes if code in KEYS]

    def erase(self) -> None:
        """Remove all that was drawn. Like drawing, this shows at the next `refresh`."""
        self._window.user_scn.ngeom = 0

    def draw_balls(self, points: np.ndarray, size: ArrayLike, colour: Sequence[float]) -> None:
        """Draw an ellipsoid with these three diameters at each of the points, (points, 3)."""
        for point in points:
            self._add(GEOM.mjGEOM_ELLIPSOID, point, np.divide(size, 2), colour)

    def draw_boxes(self, points: np.ndarray, edges: ArrayLike, colour: Sequence[float]) -> None:
        """Draw a box at each of the points."""
        for point in points:
            self._add(GEOM.mjGEOM_BOX, point, np.divide(edges, 2), colour)

    def draw_line(self, points: np.ndarray, width: float, colour: Sequence[float]) -> None:
        """Draw a line through the points."""
        for start, end in pairwise(points):
            geom = self._add(GEOM.mjGEOM_CAPSULE, start, np.zeros(3), colour)
            mujoco.mjv_connector(geom, GEOM.mjGEOM_CAPSULE, width / 2, start, end)

    def draw_label(self, point: np.ndarray, text: str) -> None:
        """Write a few words at a point."""
        self._add(GEOM.mjGEOM_LABEL, point, np.zeros(3), (1, 1, 1, 1)).label = text[:24]

    def close(self) -> None:
        """Close the window, and wait until it has gone: ending Python before that crashes it."""
        self._window.close()
        for thread in self._threads:
            thread.join()

    def _add(
        self, kind: mujoco.mjtGeom, point: np.ndarray, size: ArrayLike, colour: Sequence[float]
    ) -> mujoco.MjvGeom:
        scene = self._window.user_scn
        scene.ngeom = min(scene.ngeom + 1, scene.maxgeom)
        geom = scene.geoms[scene.ngeom - 1]
        rgba = np.array(colour, np.float32)
        mujoco.mjv_initGeom(geom, kind, np.array(size, float), point, np.eye(3).ravel(), rgba)
        geom.category, geom.emission = mujoco.mjtCatBit.mjCAT_DECOR, 0.5  # It casts no shadow.
        return geom
