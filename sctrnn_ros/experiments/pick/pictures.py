"""The report's animation, and its map of the table."""

from collections.abc import Iterator, Sequence

import mujoco
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from PIL import Image

from sctrnn_ros.experiments.pick.attempt import ON_TARGET, Attempt
from sctrnn_ros.sim.desk_arm import PAD, build_model
from sctrnn_ros.sim.pick_teacher import TAUGHT
from sctrnn_ros.sim.portrait import View, to_gif

SPEED_UP, FRAME_TIME = 3, 0.1


def film(attempts: Sequence[Attempt], *, rate: float) -> bytes:
    """Return a GIF of attempts that were sampled `rate` times a second."""
    model = build_model()
    data = mujoco.MjData(model)
    view = View(eye=(0.95, -0.25, 0.45), subject=(0.15, 0.04, 0.135), width=400)

    def frames() -> Iterator[Image.Image]:
        for attempt in attempts:
            for data.qpos in attempt.states[:: round(SPEED_UP * FRAME_TIME * rate)]:
                mujoco.mj_forward(model, data)
                yield view.draw(model, data)

    return to_gif(frames(), frame_time=FRAME_TIME)


def table_map(attempts: Sequence[Attempt]) -> Figure:
    """Return the table from above, in centimetres: where the cube lay, and where it ended."""
    figure = Figure(figsize=(8, 4.4), layout="constrained")
    axes = figure.subplots()
    axes.plot(*100 * TAUGHT.T[::-1], "s", color="0.6", markersize=9, label="taught")
    for succeeded, marker, colour, label in (
        (True, "o", "C0", "placed"),
        (False, "x", "C3", "failed"),
    ):
        if ends := [each.cube[[0, -1], 1::-1] for each in attempts if each.succeeded == succeeded]:
            starts, stops = 100 * np.swapaxes(ends, 0, 1)
            axes.plot(*starts.T, marker, color=colour, label=f"untaught, {label}")
            axes.plot(*stops.T, ".", color=colour, markersize=3)
    axes.add_patch(Circle(100 * PAD[::-1], 100 * ON_TARGET, fill=False))
    axes.annotate("target", 100 * PAD[::-1], (-30, 0), textcoords="offset points", ha="right")
    axes.set(xlabel="y (cm)", ylabel="x (cm)", aspect="equal")
    axes.invert_yaxis()
    axes.legend(loc="lower right")
    return figure
