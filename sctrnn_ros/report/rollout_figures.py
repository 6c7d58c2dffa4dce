"""Rollouts over the demonstrations that they are judged by, with a column for each place."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import fclusterdata

from sctrnn_ros.evaluation.evaluation import Evaluation
from sctrnn_ros.report.page import plain
from sctrnn_ros.report.panels import (
    BLUE,
    DARK,
    RED,
    add_legend,
    make_panels,
    shown_coordinates,
    spaced,
)

MAX_PLACES = 4
MAX_CURVES = 6
CYCLES = 4
SAME_PLACE = 0.1
"""In scaled units."""

DEMONSTRATION = {"color": DARK, "linewidth": 1.8, "alpha": 0.55, "label": "demonstration"}
ROLLOUT = {"color": BLUE, "linewidth": 0.7, "label": "rollout"}


class _Place(NamedTuple):
    title: str
    failed: bool
    curves: list[tuple[np.ndarray, dict[str, Any]]]


def draw_rollouts(evaluation: Evaluation) -> Figure:
    """Draw each channel against time."""
    model, columns, places = evaluation.model, shown_coordinates(evaluation), _places(evaluation)
    figure, panels = make_panels(len(columns) * len(places), across=len(places), height=1.5)
    grid = np.reshape(np.array(panels), (len(columns), len(places)))
    for row, column in zip(grid, columns, strict=True):
        for axes, place in zip(row, places, strict=True):
            for rows, style in place.curves:
                axes.plot(
                    model.learned.stride * np.arange(len(rows)) / (model.rate or 1),
                    rows[:, column],
                    **style,
                )
        row[0].set_ylabel(plain(model.space.names[column]))
    for axes in grid[-1]:
        axes.set_xlabel("seconds" if model.rate else "step")
    return _finish(figure, grid, places)


def draw_phase_plots(evaluation: Evaluation) -> Figure:
    """Draw the widest channels against each other, and the widest against its own step."""
    names, places = evaluation.model.space.names, _places(evaluation)
    spread = np.concatenate(
        [each.values for each in evaluation.alignment.motions.trajectories]
    ).std(axis=0)
    smooth = [x for x in shown_coordinates(evaluation) if not evaluation.model.space.is_switch[x]]
    widest = sorted(smooth or shown_coordinates(evaluation), key=spread.__getitem__)[::-1][:3]
    pairs = [*combinations(widest, 2), (widest[0], widest[0])]
    figure, panels = make_panels(len(pairs) * len(places), across=len(places), height=2.3)
    grid = np.reshape(np.array(panels), (len(pairs), len(places)))
    for row, (x, y) in zip(grid, pairs, strict=True):
        for axes, place in zip(row, places, strict=True):
            for rows, style in place.curves:
                axes.plot(rows[:, x], np.gradient(rows[:, y]) if x == y else rows[:, y], **style)
            axes.set_xlabel(plain(names[x]))
        row[0].set_ylabel("its step" if x == y else plain(names[y]))
    return _finish(figure, grid, places)


def _finish(figure: Figure, grid: np.ndarray, places: list[_Place]) -> Figure:
    for axes, place in zip(grid[0], places, strict=True):
        axes.set_title(place.title, fontsize="small", color=RED if place.failed else DARK)
    for row in grid:
        ends = np.array([axes.get_ylim() for axes in row])
        for axes in row:
            axes.set_ylim(ends.min(), ends.max())
            axes.tick_params(labelleft=axes is row[0])
    add_legend(figure)
    return figure


def _places(evaluation: Evaluation) -> list[_Place]:
    """Return some of the places, those that fail first."""
    found = list(_each_place(evaluation))
    failed = spaced([place for place in found if place.failed], MAX_PLACES)
    return failed + spaced([place for place in found if not place.failed], MAX_PLACES - len(failed))


def _each_place(evaluation: Evaluation) -> Iterator[_Place]:
    model, matches, alignment = evaluation.model, evaluation.judgement.matches, evaluation.alignment
    sequences = [each.values for each in alignment.motions.trajectories]
    steps = round(CYCLES * alignment.template.steps) if model.motion == "cyclic" else None
    sensed, sizes = model.space.is_sensed, alignment.template.sizes
    means = np.array([rows.mean(axis=0) for rows in sequences])
    scaled = (
        model.network.scaling.scale(model.network.with_phase(means, 0))[:, : len(sizes)] * sensed
    )
    scenes = (alignment.shifts / sizes).reshape(len(means), -1) * bool(model.objects)
    places = np.hstack([scaled, np.sqrt(np.square(scenes).mean(axis=1, keepdims=True))])
    # The copy of the first lets a single demonstration be clustered too.
    labels = fclusterdata(
        np.vstack([places, places[0]]),
        SAME_PLACE / (1 + 99 * bool(model.objects)),
        criterion="distance",
        method="complete",
    )[:-1]
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label).tolist()
        values = zip(
            np.array(model.space.names)[sensed], means[members].mean(axis=0)[sensed], strict=True
        )
        failed = any(matches[index].fault for index in members)
        lines = [plain(f"{name} {value:.3g}") for name, value in values][:3] + ["fails"] * failed
        shown = spaced([sequences[index] for index in members], MAX_CURVES)
        runs = spaced([run for index in members for run in matches[index].runs], MAX_CURVES)
        curves = [(x[:steps], DEMONSTRATION) for x in shown] + [(x[:steps], ROLLOUT) for x in runs]
        yield _Place("\n".join(lines), failed, curves)
