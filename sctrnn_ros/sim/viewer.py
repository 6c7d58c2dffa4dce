"""MuJoCo's own window on a `MujocoBody`, where a person drags the hand or the sphere."""

import copy
import textwrap
import threading
import warnings
from queue import SimpleQueue

import glfw
import mujoco
import mujoco.viewer
import numpy as np

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.sim.mujoco_body import MujocoBody

KEYS = {glfw.KEY_ENTER: "enter", glfw.KEY_LEFT: "left", glfw.KEY_RIGHT: "right"}
HELP = {
    "Ctrl + right drag": "move the hand up, down and sideways",
    "  with Shift": "move it nearer and farther",
    "Double-click": "drag the sphere instead, or the hand again",
    "Left, Right": "put the sphere at the next position",
    "Enter": "tap the robot's head",
}


class Viewer:
    """The window shows a copy of the body, so that MuJoCo's many keys cannot upset the physics."""

    def __init__(self, body: MujocoBody) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", glfw.GLFWError)
            if not glfw.init():  # MuJoCo would wait for ever.
                raise SctrnnError("the viewer found no display. Set DISPLAY, or do without it.")
        self._body = body
        self._model = copy.copy(body.model)
        self._data = mujoco.MjData(self._model)
        self._keys: SimpleQueue[int] = SimpleQueue()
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
            view = self._window.cam
            view.lookat, view.distance = (0.12, -0.05, 0.1), 0.6
            view.azimuth, view.elevation = 180, -15  # Facing the robot.
        self._sphere = self._model.body("sphere").id
        self._caption, self._status = "The robot has said nothing yet.", ""

    @property
    def is_open(self) -> bool:
        """False once the user has closed the window."""
        return self._window.is_running()

    def refresh(self, status: str) -> None:
        """Show the body as it is now, with a word on its state."""
        self._data.qpos, self._data.mocap_pos = self._body.data.qpos, self._body.data.mocap_pos
        mujoco.mj_forward(self._model, self._data)
        with self._window.lock():
            if self._window.perturb.select != self._sphere:
                grip = self._model.site("grip")
                self._window.perturb.select = grip.bodyid.item()
                self._window.perturb.localpos = grip.pos
        self._window.sync()
        if status != self._status:
            self._status = status
            self._write()

    def caption(self, text: str) -> None:
        """Show what the robot said."""
        self._caption = textwrap.fill(text, 60)
        self._write()

    def dragged(self) -> tuple[str, np.ndarray] | None:
        """Return "hand" or "sphere" and where the mouse is taking it, during a drag."""
        with self._window.lock():
            mouse = self._window.perturb
            if not mouse.active & mujoco.mjtPertBit.mjPERT_TRANSLATE.value:
                return None
            if mouse.select == self._sphere:
                return "sphere", mouse.refpos.copy()
            return "hand", mouse.refselpos.copy()

    def pressed(self) -> list[str]:
        """Return those of KEYS that were pressed since the last call."""
        codes = [self._keys.get() for _ in range(self._keys.qsize())]
        return [KEYS[code] for code in codes if code in KEYS]

    def close(self) -> None:
        """Close the window, and wait until it has gone: ending Python before that crashes it."""
        self._window.close()
        for thread in self._threads:
            thread.join()

    def _write(self) -> None:
        corner = mujoco.mjtGridPos
        self._window.set_texts(
            [
                (None, corner.mjGRID_TOPLEFT, "\n".join(HELP), "\n".join(HELP.values())),
                (None, corner.mjGRID_BOTTOMLEFT, self._caption, None),
                (None, corner.mjGRID_BOTTOMRIGHT, self._status, None),
            ]
        )
