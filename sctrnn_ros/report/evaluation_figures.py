"""Pictures of an evaluation's one-step predictions, and of the training behind them."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtri

from sctrnn_ros.evaluation.evaluation import MODEL, Evaluation
from sctrnn_ros.evaluation.measures import Z95
from sctrnn_ros.network.model import Model
from sctrnn_ros.report.evaluation_summary import LABELS
from sctrnn_ros.report.page import plain
from sctrnn_ros.report.panels import BLUE, DARK, RED, add_legend, make_panels, shown_columns, spaced

MAX_CURVES = 10
MAX_STEPS = 300
BINS = 10


def draw_variance_bands(evaluation: Evaluation) -> Figure:
    """Draw the first demonstration in its predicted band, and its errors magnified."""
    model, trace, columns = evaluation.model, evaluation.traces[0], shown_columns(evaluation)
    figure, panels = make_panels(2 * len(columns), across=2, height=1.8)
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
        axes.set_xlabel("seconds" if model.rate else "step")
    add_legend(figure)
    return figure


def draw_context(evaluation: Evaluation) -> Figure:
    """Draw the context units over the first demonstration, and the principal plane of all."""
    contexts = [trace.context[:MAX_STEPS] for trace in spaced(evaluation.traces, MAX_CURVES)]
    figure, (units, plane) = make_panels(2, across=2, height=3.2)
    image = units.imshow(
        contexts[0].T, aspect="auto", cmap="RdBu_r", vmin=-1, vmax=1, interpolation="nearest"
    )
    figure.colorbar(image, ax=units, label="activation")
    units.set(xlabel="step", ylabel="context unit")
    states = np.concatenate(contexts)
    centre = states.mean(axis=0)
    directions = np.linalg.svd(states - centre, full_matrices=False)[2]
    for context, shown in zip(contexts, spaced(evaluation.demonstrations, MAX_CURVES), strict=True):
        path = (context - centre) @ directions[[0, min(1, len(directions) - 1)]].T
        (line,) = plane.plot(*path.T, linewidth=0.8, label=plain(Path(shown.source).name))
        plane.plot(*path[0], "o", color=line.get_color())
    plane.set(xlabel="first principal component", ylabel="second")
    plane.legend(fontsize="x-small", loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return figure


def draw_calibration(evaluation: Evaluation) -> Figure:
    """Draw promised against observed coverage, and predicted against observed spread."""
    figure, (levels, spreads) = make_panels(2, across=2, height=3.4)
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
    add_legend(figure)
    return figure


def draw_learning_curve(model: Model) -> Figure:
    """Draw the training loss."""
    figure, (axes,) = make_panels(1, across=1, height=2.8)
    curve = model.history.learning_curve
    axes.plot(curve["step"], curve["loss"], color=BLUE, label="training loss")
    axes.set(xlabel="optimiser step", ylabel="lower is better")
    add_legend(figure)
    return figure
