"""MuJoCo's own window on a running simulation."""

import copy
import threading
import warnings
from queue import SimpleQueue

import glfw
import mujoco
import mujoco.viewer

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.robot.urdf import Vector

FRAME_PERIOD = 0.04  # Wall seconds.


class PassiveViewer:
    """The window shows a copy, so that MuJoCo's many keys cannot upset the physics."""

    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, *, subject: Vector, distance: float
    ) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", glfw.GLFWError)
            if not glfw.init():  # MuJoCo would wait for ever.
                raise SctrnnError("the viewer found no display. Set DISPLAY, or do without it.")
        self._source = data
        self._model = copy.copy(model)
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
            view.lookat, view.distance = subject, distance
            view.azimuth, view.elevation = 180, -15  # Facing the robot.

    @property
    def is_open(self) -> bool:
        """False once the user has closed the window."""
        return self._window.is_running()

    def sync(self) -> None:
        """Show the simulation as it is now."""
        self._data.qpos, self._data.mocap_pos = self._source.qpos, self._source.mocap_pos
        mujoco.mj_forward(self._model, self._data)
        self._window.sync()

    def close(self) -> None:
        """Close the window, and wait until it has gone: ending Python before that crashes it."""
        self._window.close()
        for thread in self._threads:
            thread.join()
