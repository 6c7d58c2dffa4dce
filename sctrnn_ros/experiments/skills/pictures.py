"""The report's animation, and its plot of the probabilities over time."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageFont

from sctrnn_ros.control.loop import State
from sctrnn_ros.experiments.skills.trial import BegunMotion
from sctrnn_ros.nodes.simulation.world import GRIP_PERIOD
from sctrnn_ros.sim.portrait import Portraitist, to_gif
from sctrnn_ros.sim.scene import read_scene

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#808080")
NONE_FITS = "none fits"
WIDTH, PANEL, STRIDE, MOST_STEPS = 400, 260, 3, 75
DOING = {State.GUIDED: "The teacher guides", State.STIFFENING: "The arm stiffens"}


def examples(trials: Sequence[BegunMotion]) -> list[BegunMotion]:
    """Return the first trial of each skill, and the first untaught one."""
    first: dict[str | None, BegunMotion] = {}
    for each in trials:
        first.setdefault(each.exercise.skill, each)
    return list(first.values())


def film(trials: Sequence[BegunMotion]) -> bytes:
    """Return a GIF of the robot beside bars for the probabilities, at twice the real speed."""
    return to_gif(_frames(trials), frame_time=STRIDE * GRIP_PERIOD / 2)


def time_plots(trials: Sequence[BegunMotion]) -> Figure:
    """Plot each trial's probabilities for as long as the teacher guided it."""
    figure = Figure(figsize=(11, 2.6), layout="constrained")
    panels = figure.subplots(1, len(trials), sharey=True, squeeze=False)[0]
    for panel, trial in zip(panels, trials, strict=True):
        guided = [_with_rest(each.probabilities) for each in trial.frames[: trial.guided_steps]]
        seconds = GRIP_PERIOD * np.arange(1, len(guided) + 1)
        for name, colour in zip(guided[0], COLOURS, strict=False):
            panel.plot(seconds, [each[name] for each in guided], color=colour, label=name)
        if trial.shown:
            panel.axvline(trial.shown, color="black", linestyle=":")
        panel.set(title=trial.exercise.skill or "never taught", xlabel="seconds")
    panels[0].set_ylabel("probability")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def _frames(trials: Sequence[BegunMotion]) -> Iterator[Image.Image]:
    portraitist, font = Portraitist(read_scene(), width=WIDTH), ImageFont.load_default(15)
    for trial in trials:
        for angles, state, probabilities in trial.frames[:MOST_STEPS:STRIDE]:
            robot = portraitist.draw(angles, trial.exercise.sphere)
            frame = Image.new("RGB", (robot.width + PANEL, robot.height), "white")
            frame.paste(robot)
            pen, left = ImageDraw.Draw(frame), robot.width + 14
            pen.text((left, 14), DOING.get(state, "The robot carries on"), "black", font)
            if trial.said and state is not State.GUIDED:
                pen.text((left, 38), f'It said "{trial.said}"', "black", font)
            for row, (name, share) in enumerate(_with_rest(probabilities).items()):
                top, bar = 90 + 38 * row, left + 76
                pen.text((left, top), name, "black", font)
                pen.rectangle((bar, top, bar + 150, top + 20), outline=COLOURS[row], width=2)
                pen.rectangle((bar, top, bar + 150 * share, top + 20), COLOURS[row])
            yield frame


def _with_rest(probabilities: dict[str, float]) -> dict[str, float]:
    return probabilities | {NONE_FITS: max(0.0, 1 - sum(probabilities.values()))}
