"""`sctrnn demo --task correct`: picks that a new wall spoils, before and after one correction."""

import shutil
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from rclpy.parameter import Parameter
from tqdm import tqdm

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.experiments.correct import wall
from sctrnn_ros.experiments.demo import Results
from sctrnn_ros.experiments.pick.attempt import Attempt
from sctrnn_ros.experiments.pick.demo import PickDemo
from sctrnn_ros.experiments.pick.experiment import JOINT_RATE, Desk, open_desk
from sctrnn_ros.experiments.pick.pictures import film, table_map
from sctrnn_ros.launching.plans import Generate
from sctrnn_ros.network.model import Model
from sctrnn_ros.report.panels import BLUE, RED
from sctrnn_ros.sim.desk_arm import ROBOT, WALL
from sctrnn_ros.sim.layout import Layout
from sctrnn_ros.sim.pick_teacher import HOME, pose_for
from sctrnn_ros.training.correction import guided_phases


class CorrectDemo(PickDemo):
    """The pick is taught with no wall. The same layouts are then tried twice, with one."""

    title = "One correction teaches a simulated arm to clear a wall"
    template = "correct.html"
    performing = "A wall appears. The arm picks, the teacher corrects it once, and it picks again."

    def untaught(self, count: int) -> list[Layout]:
        """Return layouts with the cube on one side of the wall, and the pad on the other."""
        rng = np.random.default_rng([self.seed, 3])
        return [wall.across_the_wall(self.reach, rng) for _ in range(count)]

    def perform(self, model: Model) -> Results:
        """See `Demo`. The corrected model then takes the place of the first in `model_file`."""
        shown, *layouts = self.untaught(1 + self.picks)
        launch = Generate(
            robot=self.robot,
            model=str(self.model_file),
            correct=str(self.bags),
            seed=self.seed,
            headless=True,
        )
        changes = {"arm_bridge": {"wall": True}, "controller": {"autostart": False}}
        with open_desk(launch, seed=self.seed, **changes) as desk:
            before = _picks(desk, layouts)
            _begin_anew(desk)
            wall.correct(desk, shown, np.random.default_rng([self.seed, 4]))
            learned = desk.nodes["controller"].corrections.path
            if not desk.host.run_until(learned.exists, timeout=5):
                raise SctrnnError("the controller set the correction aside. Try another seed.")
            after = _picks(desk, layouts)
        shutil.move(learned, self.model_file)
        corrected = Model.load(self.model_file)

        old, new = (_path(each, shown) for each in (model, corrected))
        first, last = guided_phases(model, self.read()[-1])
        phases = corrected.preview({}).phases
        moved = np.linalg.norm(new - old, axis=1)[(phases < first) | (phases > last)].max()
        figures: dict[str, Any] = {
            "picks": len(layouts),
            "successes": sum(each.succeeded for each in after),
            "successes_before": sum(each.succeeded for each in before),
            "corrected_phases": [round(first, 3), round(last, 3)],
            "moved_elsewhere_mm": round(1e3 * float(moved), 2),
            "attempts": [each.summary() for each in after],
            "attempts_before": [each.summary() for each in before],
        }
        text = (
            "With the wall in the way, {successes_before} of {picks} picks succeeded. After one "
            "correction, {successes} of {picks} did. Outside the part that was guided, the hand's "
            "path moved by at most {moved_elsewhere_mm:.1f} mm."
        ).format(**figures)
        page = {
            "film": film([before[0], after[0]], rate=JOINT_RATE, wall=True),
            "table_map": table_map(after, self.taught()),
            "side_view": _side_view(old, new),
            "corrected": corrected,
        }
        return Results(figures, text, page)


def _picks(desk: Desk, layouts: Sequence[Layout]) -> list[Attempt]:
    attempts = []
    for layout in tqdm(layouts, unit="pick", leave=False, disable=None):
        _begin_anew(desk)
        attempts.append(wall.pick(desk, layout))
    return attempts


def _begin_anew(desk: Desk) -> None:
    """Forget a pick that is held, and lift the arm home, as a straight way may meet the wall."""
    desk.nodes["controller"].set_parameters([Parameter("skill", value="")])
    position, joints = desk.body.gripper()[0], desk.body.positions()
    if np.linalg.norm(position - HOME[:3]) > 0.03:
        here = np.array([*position, joints[0] - joints[4], HOME[4]])
        above = np.array([*here[:2], HOME[2], *here[3:]])
        for point in (*np.linspace(here, above, 10), *np.linspace(above, HOME, 10)):
            desk.bridge.guide(dict(zip(ROBOT.driven, pose_for(point), strict=True)))
            desk.host.run_for(0.1)


def _path(model: Model, layout: Layout) -> np.ndarray:
    """Return the hand's path, shape (steps, 3), with the objects turned as they were taught."""
    (cube_x, cube_y, _), (pad_x, pad_y, _) = layout
    preview = model.preview({"CubeX": cube_x, "CubeY": cube_y, "PadX": pad_x, "PadY": pad_y})
    return np.asarray(preview.hand)[:, 0]


def _side_view(old: np.ndarray, new: np.ndarray) -> Figure:
    figure = Figure(figsize=(8, 3.6), layout="constrained")
    axes = figure.subplots()
    _, width, height = 1e3 * np.array(WALL.size)
    axes.add_patch(Rectangle((-width / 2, 0), width, height, color="0.5", label="wall"))
    axes.plot(*1e3 * new[:, 1:].T, color=BLUE, linewidth=3, label="after the correction")
    axes.plot(*1e3 * old[:, 1:].T, color=RED, linewidth=1, label="before it")
    axes.set(xlabel="y (mm)", ylabel="z (mm)", aspect="equal")
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure
