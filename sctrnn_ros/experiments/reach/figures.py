"""Figures 11 and 13 of Murata et al. (2013), for the simulated experiment."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sctrnn_ros.experiments.reach.run import Run
from sctrnn_ros.experiments.reach.score import describe
from sctrnn_ros.network.generation import predict
from sctrnn_ros.network.model import Model

CURVES = {"HeadPitch": "C0-", "RShoulderPitch": "C2-", "RElbowRoll": "C3--"}
PLANES = (("RShoulderPitch", "RShoulderRoll"), ("RElbowYaw", "RElbowRoll"))
STEPS_SHOWN = 72
GREY = "0.82"


class Shown(NamedTuple):
    """A demonstration's rows, shape (T, C), and whether the hand is on the sphere, shape (T,)."""

    values: np.ndarray
    touching: np.ndarray


class Column(NamedTuple):
    """One position: the robot's run there, and a demonstration if it was taught."""

    run: Run
    example: Shown | None


def time_series(model: Model, columns: Sequence[Column]) -> Figure:
    """Draw figure 11: training data, output and variance at each taught position."""
    taught = [(run, example) for run, example in columns if example]
    figure = Figure(figsize=(11, 6.5), layout="constrained")
    grid = figure.subplots(3, len(taught), sharex=True, sharey="row")
    shown = np.isin(model.channels, list(CURVES))
    for panel in grid[:2, 0]:
        panel.set_ylim(model.low[shown].min() - 0.1, model.high[shown].max() + 0.1)
    for (run, example), panels in zip(taught, grid.T, strict=True):
        rows = (example, (run.values, _on_sphere(run)), (run.variance, _on_sphere(run)))
        for panel, (values, touching) in zip(panels, rows, strict=True):
            time = np.arange(len(values))[:STEPS_SHOWN] / (model.rate or 1)
            for name, style in CURVES.items():
                series = values[:STEPS_SHOWN, model.channels.index(name)]
                panel.plot(time, series, style, linewidth=1.2, label=name)
            band = {"transform": panel.get_xaxis_transform(), "color": GREY, "label": "touching"}
            panel.fill_between(time, 0, 1, where=touching[:STEPS_SHOWN], **band)
        panels[0].set_title(describe(run.sphere[0]))
        panels[2].set_xlabel("time (s)")
    labels = ("taught (rad)", "output (rad)", "predicted variance (rad²)")
    for panel, label in zip(grid[:, 0], labels, strict=True):
        panel.set_ylabel(label)
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def phase_plots(model: Model, columns: Sequence[Column]) -> Figure:
    """Draw figure 13: shoulder and elbow of training data and output, and two context units."""
    contexts = [_context(model, run) for run, _ in columns]
    units = _liveliest_pair(np.vstack([context - context.mean(axis=0) for context in contexts]))
    figure = Figure(figsize=(11, 10.5), layout="constrained")
    grid = figure.subplots(5, len(columns))
    for panels in (grid[[0, 2]], grid[[1, 3]], grid[[4]]):
        for panel in panels.flat[1:]:
            panel.sharex(panels[0, 0])
            panel.sharey(panels[0, 0])
    for panel in grid[:, 1:].flat:
        panel.tick_params(labelleft=False)
    for (run, example), context, panels in zip(columns, contexts, grid.T, strict=True):
        panels[0].set_title(describe(run.sphere[0]))
        for row, plane in enumerate(PLANES):
            pair = [model.channels.index(name) for name in plane]
            _orbit(panels[row + 2], run.values[:, pair], _on_sphere(run), "C1")
            if example:
                _orbit(panels[row], example.values[:, pair], example.touching, "C0")
            else:
                place = {"ha": "center", "transform": panels[row].transAxes}
                panels[row].text(0.5, 0.5, "not taught", color="0.4", **place)
        _orbit(panels[4], context[:, units], _on_sphere(run), "C4")
    kinds = ("taught", "taught", "output", "output", "context")
    names = (*PLANES, *PLANES, [f"unit {unit}" for unit in units])
    for panels, kind, (across, up) in zip(grid, kinds, names, strict=True):
        panels[0].set_ylabel(f"{kind}\n{up}")
        panels[len(panels) // 2].set_xlabel(across)
    return figure


def _on_sphere(run: Run) -> np.ndarray:
    """Return the ticks that end in contact, which leaves out the one that breaks it."""
    return run.touching & np.append(run.touching[1:], False)


def _context(model: Model, run: Run) -> np.ndarray:
    """Replay the controller's inputs: the taught start and then its own commands."""
    rows = np.vstack([model.start, run.values])
    rows[:-1, :2] = run.values[:, :2]
    return predict(model, rows).context


def _liveliest_pair(context: np.ndarray) -> list[int]:
    """Return the two units whose covariance spans the largest area."""
    covariance = np.cov(context.T)
    areas = np.outer(covariance.diagonal(), covariance.diagonal()) - covariance**2
    return list(divmod(int(areas.argmax()), len(areas)))


def _orbit(panel: Axes, points: np.ndarray, touching: np.ndarray, colour: str) -> None:
    panel.plot(*points.T, color=colour, linewidth=0.6)
    panel.plot(*points[touching].T, "o", color=GREY, markersize=9, zorder=1)
