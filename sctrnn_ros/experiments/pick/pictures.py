"""The report's animation, and its map of the table."""

from collections.abc import Iterator, Sequence

import mujoco
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from PIL import Image

from sctrnn_ros.experiments.pick.attempt import Attempt
from sctrnn_ros.sim.desk_arm import DeskArm
from sctrnn_ros.sim.layout import Layout
from sctrnn_ros.sim.pick_teacher import HOME, pose_for
from sctrnn_ros.sim.portrait import View, to_gif


def film(
    attempts: Sequence[Attempt],
    *,
    rate: float,
    wall: bool = False,
    speed: float = 3.0,
    frame_time: float = 0.1,
) -> bytes:
    """Return a GIF of attempts that were sampled `rate` times a second, `speed` times as fast."""
    arm = DeskArm(pose_for(HOME), attempts[0].layout, wall=wall)
    view = View(eye=(1.1, -0.15, 0.6), subject=(0.17, 0.0, 0.15), width=400)

    def frames() -> Iterator[Image.Image]:
        for attempt in attempts:
            arm.move_pad(attempt.layout.pad)
            for arm.data.qpos in attempt.states[:: round(speed * frame_time * rate)]:
                mujoco.mj_forward(arm.model, arm.data)
                yield view.draw(arm.model, arm.data)

    return to_gif(frames(), frame_time=frame_time)


def table_map(attempts: Sequence[Attempt], taught: Sequence[Layout]) -> Figure:
    """Return the table from above, in centimetres, with a line from each cube to its pad."""
    figure = Figure(figsize=(8, 4.8), layout="constrained")
    axes = figure.subplots()
    groups = {
        "taught": ("0.15", list(taught)),
        "untaught, placed": ("C0", [each.layout for each in attempts if each.succeeded]),
        "untaught, failed": ("C3", [each.layout for each in attempts if not each.succeeded]),
    }
    for label, (colour, layouts) in groups.items():
        if layouts:
            x, y = 100 * np.array(layouts)[..., :2].T
            axes.plot(y, x, color=colour, linewidth=0.6, alpha=0.4)
            axes.plot(y[0], x[0], "s", color=colour, label=label)
            axes.plot(y[1], x[1], "o", color=colour, fillstyle="none", markersize=8)
    axes.add_patch(Circle((0, 0), 5.5, color="0.8"))
    axes.set(xlabel="y (cm)", ylabel="x (cm)", aspect="equal")
    axes.invert_yaxis()
    figure.legend(loc="outside lower center", ncols=3)
    return figure
