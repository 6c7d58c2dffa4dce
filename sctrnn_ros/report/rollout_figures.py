"""Rollouts over the demonstrations that they are judged by, with a column for each of a few."""

from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from sctrnn_ros.evaluation.evaluation import Evaluation
from sctrnn_ros.report.page import plain
from sctrnn_ros.report.panels import BLUE, DARK, MAX_CHANNELS, RED, add_legend, make_panels, spaced

DEMONSTRATION = {"color": DARK, "linewidth": 1.8, "alpha": 0.55, "label": "demonstration"}
ROLLOUT = {"color": BLUE, "linewidth": 0.7, "label": "rollout"}


class _Column(NamedTuple):
    """A demonstration and its rollouts, as coordinates of shape (steps, L), each with its style."""

    title: str
    failed: bool
    curves: list[tuple[np.ndarray, dict[str, Any]]]


def draw_rollouts(evaluation: Evaluation) -> Figure:
    """Draw each coordinate that moves against time."""
    model, columns, moving = evaluation.model, _columns(evaluation), _moving(evaluation)
    step = model.learned.stride / (model.rate or 1)
    figure, grid = _grid(len(moving), columns, height=1.4)
    for row, coordinate in zip(grid, moving, strict=True):
        for axes, column in zip(row, columns, strict=True):
            for values, style in column.curves:
                axes.plot(step * np.arange(len(values)), values[:, coordinate], **style)
        row[0].set_ylabel(plain(model.space.names[coordinate]), fontsize="small")
    for axes in grid[-1]:
        axes.set_xlabel("seconds" if model.rate else "step")
    add_legend(figure)
    return figure


def draw_phase_plots(evaluation: Evaluation) -> Figure:
    """Draw the three widest coordinates against each other, and the widest against its step."""
    space, columns, moving = evaluation.model.space, _columns(evaluation), _moving(evaluation)
    widths = np.concatenate(evaluation.alignment.sequences).std(axis=0) * ~space.is_switch
    widest = sorted(moving, key=lambda coordinate: -widths[coordinate])[:3]
    pairs = [*combinations(widest, 2), (widest[0], widest[0])]
    figure, grid = _grid(len(pairs), columns, height=2.3)
    for row, (x, y) in zip(grid, pairs, strict=True):
        for axes, column in zip(row, columns, strict=True):
            for values, style in column.curves:
                ordinates = np.gradient(values[:, y]) if x == y else values[:, y]
                axes.plot(values[:, x], ordinates, **style)
            axes.set_xlabel(plain(space.names[x]))
        row[0].set_ylabel("its step" if x == y else plain(space.names[y]))
    add_legend(figure)
    return figure


def _grid(rows: int, columns: list[_Column], *, height: float) -> tuple[Figure, np.ndarray]:
    """Return titled columns of panels. Those of a row share their y axis."""
    figure, panels = make_panels(rows * len(columns), across=len(columns), height=height)
    grid = np.reshape(np.array(panels), (rows, len(columns)))
    for axes, column in zip(grid[0], columns, strict=True):
        title = plain(column.title) + " fails" * column.failed
        axes.set_title(title, fontsize="small", color=RED if column.failed else DARK)
    for first, *others in grid:
        for axes in others:
            axes.sharey(first)
            axes.tick_params(labelleft=False)
    return figure, grid


def _moving(evaluation: Evaluation) -> list[int]:
    """An orientation moves as a whole, but its axes that only jitter are not worth a panel."""
    alignment = evaluation.alignment
    shares = np.ptp(np.concatenate(alignment.sequences), axis=0) / alignment.template.sizes
    return np.flatnonzero(alignment.motions.moving & (shares > 0.01))[:MAX_CHANNELS].tolist()


def _columns(evaluation: Evaluation, *, most: int = 3, cycles: int = 4) -> list[_Column]:
    """Return some of the demonstrations, those that fail first."""
    alignment, is_cyclic = evaluation.alignment, evaluation.model.motion == "cyclic"
    steps = round(cycles * alignment.template.steps) if is_cyclic else None
    found = []
    for shown, match in zip(
        alignment.motions.trajectories, evaluation.judgement.matches, strict=True
    ):
        curves = [(shown.values[:steps], DEMONSTRATION)]
        curves += [(run[:steps], ROLLOUT) for run in match.runs]
        found.append(_Column(Path(shown.source).name, bool(match.fault), curves))
    failed = spaced([each for each in found if each.failed], most)
    return failed + spaced([each for each in found if not each.failed], most - len(failed))
