"""MuJoCo's own window on a `MujocoBody`, where a person drags the hand or the sphere."""

import textwrap

import glfw
import mujoco
import numpy as np

from sctrnn_ros.sim.mujoco_body import MujocoBody
from sctrnn_ros.sim.passive_viewer import PassiveViewer

KEYS = {glfw.KEY_ENTER: "enter", glfw.KEY_LEFT: "left", glfw.KEY_RIGHT: "right"}
HELP = {
    "Ctrl + right drag": "move the hand up, down and sideways",
    "  with Shift": "move it nearer and farther",
    "Double-click": "drag the sphere instead, or the hand again",
    "Left, Right": "put the sphere at the next position",
    "Enter": "tap the robot's head",
}


class Viewer(PassiveViewer):
    """Also takes the mouse and the keys, and shows what the robot says."""

    def __init__(self, body: MujocoBody) -> None:
        super().__init__(body.model, body.data, subject=(0.12, -0.05, 0.1), distance=0.6)
        self._sphere = self._model.body("sphere").id
        self._caption, self._status = "The robot has said nothing yet.", ""

    def refresh(self, status: str) -> None:
        """Show the body as it is now, with a word on its state."""
        with self._window.lock():
            if self._window.perturb.select != self._sphere:
                grip = self._model.site("grip")
                self._window.perturb.select = grip.bodyid.item()
                self._window.perturb.localpos = grip.pos
        self.sync()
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

    def _write(self) -> None:
        corner = mujoco.mjtGridPos
        self._window.set_texts(
            [
                (None, corner.mjGRID_TOPLEFT, "\n".join(HELP), "\n".join(HELP.values())),
                (None, corner.mjGRID_BOTTOMLEFT, self._caption, None),
                (None, corner.mjGRID_BOTTOMRIGHT, self._status, None),
            ]
        )
