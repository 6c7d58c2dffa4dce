"""The pictures of an evaluation. Demonstrations are always dark, and the model is always blue."""

import math
from itertools import combinations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import ndtri

from sctrnn_ros.data.motion import pace
from sctrnn_ros.evaluation.evaluation import MODEL, Evaluation, Rollouts
from sctrnn_ros.evaluation.measures import Z95, driven_poses
from sctrnn_ros.network.model import Model
from sctrnn_ros.report.evaluation_summary import LABELS
from sctrnn_ros.report.page import plain

DARK, BLUE, RED = "#1c2330", "#2a7fd4", "#c9372c"
MAX_CHANNELS = 12
MAX_CURVES = 12
MAX_STEPS = 300
CYCLES = 5
BINS = 10


def draw_rollouts(evaluation: Evaluation, rollouts: Rollouts) -> Figure:
    """Draw each channel of the demonstrations and the rollouts against time."""
    model, columns = evaluation.model, _shown_columns(evaluation)
    period = 2 * np.pi / pace(driven_poses(model, rollouts.motions))
    steps = math.ceil(CYCLES * period) if rollouts.cyclic else None
    figure, panels = _panels(len(columns), across=2, height=2.0)
    for axes, column in zip(panels, columns, strict=True):
        for rows, style in _curves(rollouts):
            shown = rows[:steps, column]
            axes.plot(np.arange(len(shown)) / (model.rate or 1), shown, **style)
        axes.set(xlabel=_time_label(model), ylabel=plain(model.channels[column]))
    _legend(figure)
    return figure


def draw_phase_plots(evaluation: Evaluation, rollouts: Rollouts) -> Figure:
    """Draw the widest channels against each other, and against their own steps."""
    names, columns = evaluation.model.channels, _shown_columns(evaluation)
    spread = np.concatenate(rollouts.motions).std(axis=0)
    widest = sorted(sorted(columns, key=spread.__getitem__)[-3:])
    pairs = [*combinations(widest, 2), *((column, column) for column in widest)]
    figure, panels = _panels(len(pairs), across=3, height=2.8)
    for axes, (x, y) in zip(panels, pairs, strict=True):
        for rows, style in _curves(rollouts):
            rows = rows[:MAX_STEPS] if rollouts.cyclic else rows
            axes.plot(rows[:, x], np.gradient(rows[:, y]) if x == y else rows[:, y], **style)
        axes.set(xlabel=plain(names[x]), ylabel="its step" if x == y else plain(names[y]))
    _legend(figure)
    return figure


def draw_variance_bands(evaluation: Evaluation) -> Figure:
    """Draw the first demonstration in its predicted band, and its errors magnified."""
    model, trace, columns = evaluation.model, evaluation.traces[0], _shown_columns(evaluation)
    figure, panels = _panels(2 * len(columns), across=2, height=1.8)
    for column, left, right in zip(columns, panels[::2], panels[1::2], strict=True):
        values, mean, variance = (array[:MAX_STEPS, column] for array in trace[:3])
        times, band = np.arange(1, len(values) + 1) / (model.rate or 1), Z95 * np.sqrt(variance)
        outside = np.abs(values - mean) > band
        for axes, origin in ((left, 0), (right, mean)):
            centre, seen = mean - origin, values - origin
            axes.fill_between(
                times, centre - band, centre + band, color=BLUE, alpha=0.3, label="95 % interval"
            )
            axes.plot(times, seen, color=DARK, linewidth=0.8, label="demonstration")
            axes.plot(times[outside], seen[outside], ".", color=RED, label="outside it")
        left.set_ylabel(plain(model.channels[column]))
        right.set_ylabel("error")
    for axes in panels[-2:]:
        axes.set_xlabel(_time_label(model))
    _legend(figure)
    return figure


def draw_context(evaluation: Evaluation) -> Figure:
    """Draw the context units over the first demonstration, and the principal plane of all."""
    contexts = [trace.context[:MAX_STEPS] for trace in _spaced(evaluation.traces)]
    figure, (units, plane) = _panels(2, across=2, height=3.2)
    image = units.imshow(
        contexts[0].T, aspect="auto", cmap="RdBu_r", vmin=-1, vmax=1, interpolation="nearest"
    )
    figure.colorbar(image, ax=units, label="activation")
    units.set(xlabel="step", ylabel="context unit")
    states = np.concatenate(contexts)
    centre = states.mean(axis=0)
    directions = np.linalg.svd(states - centre, full_matrices=False)[2]
    for context in contexts:
        path = (context - centre) @ directions[[0, min(1, len(directions) - 1)]].T
        (line,) = plane.plot(*path.T, linewidth=0.8)
        plane.plot(*path[0], "o", color=line.get_color())
    plane.set(xlabel="first principal component", ylabel="second")
    return figure


def draw_calibration(evaluation: Evaluation) -> Figure:
    """Draw promised against observed coverage, and predicted against observed spread."""
    figure, (levels, spreads) = _panels(2, across=2, height=3.4)
    promised = np.linspace(0, 0.99, 100)
    for (name, forecast), colour in zip(
        evaluation.forecasts.items(), (BLUE, "0.7", "tab:orange"), strict=True
    ):
        errors, variances = forecast.of(evaluation.scored)
        scores = np.sort(np.abs(errors) / np.sqrt(variances))
        observed = np.searchsorted(scores, ndtri(0.5 + promised / 2)) / len(scores)
        levels.plot(100 * promised, 100 * observed, color=colour, label=LABELS[name])
    levels.set(xlabel="promised coverage (%)", ylabel="observed (%)")

    errors, variances = evaluation.forecasts[MODEL].of(evaluation.scored)
    groups = np.array_split(np.argsort(variances), min(BINS, len(variances)))
    points = np.sqrt([(variances[each].mean(), np.square(errors[each]).mean()) for each in groups])
    spreads.plot(*points.T, "o", color=BLUE)
    spreads.set(xlabel="predicted standard deviation", ylabel="RMS error")
    for axes, ends in ((levels, (0, 100)), (spreads, (0, points.max()))):
        axes.plot(ends, ends, ":", color=DARK, label="ideal")
    _legend(figure)
    return figure


def draw_learning_curve(model: Model) -> Figure:
    """Draw the training loss, and the held-out loss at which training took its decisions."""
    figure, (axes,) = _panels(1, across=1, height=2.8)
    curve = model.learning_curve
    axes.plot(curve["step"], curve["loss"], color=BLUE, label="training")
    if curve.get("held_out"):
        axes.plot(curve["held_out_step"], curve["held_out"], "o", color=DARK, label="held out")
    axes.set(xlabel="optimiser step", ylabel="loss, in scaled units")
    _legend(figure)
    return figure


def _panels(count: int, *, across: int, height: float) -> tuple[Figure, list[Axes]]:
    across = min(across, count)
    down = math.ceil(count / across)
    figure = Figure(figsize=(9, height * down + 0.4), layout="constrained")
    return figure, [figure.add_subplot(down, across, index + 1) for index in range(count)]


def _legend(figure: Figure) -> None:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    once = dict(zip(labels, handles, strict=True))
    figure.legend(once.values(), once, loc="outside upper center", ncols=len(once), frameon=False)


def _curves(rollouts: Rollouts) -> list[tuple[np.ndarray, dict]]:
    shown = {"color": DARK, "linewidth": 1.0, "label": "demonstration"}
    generated = {"color": BLUE, "linewidth": 0.8, "alpha": 0.5, "label": "rollout"}
    return [
        *((rows, generated) for rows in _spaced(rollouts.runs)),
        *((rows, shown) for rows in _spaced(rollouts.motions)),
    ]


def _spaced(items: list) -> list:
    return items[:: math.ceil(len(items) / MAX_CURVES)]


def _shown_columns(evaluation: Evaluation) -> list[int]:
    return np.flatnonzero(evaluation.scored)[:MAX_CHANNELS].tolist()


def _time_label(model: Model) -> str:
    return "seconds" if model.rate else "step"
