"""The pictures of an analysis. An attractor has the same colour in all of them."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sctrnn_ros.analysis.components import Components
from sctrnn_ros.analysis.survey import Analysis, Run
from sctrnn_ros.data.channels import switch_mask
from sctrnn_ros.report.page import plain
from sctrnn_ros.report.panels import BLUE, DARK, RED, make_panels, spaced

MOST_PANELS = 12


def draw_spectrum(analysis: Analysis) -> Figure:
    """Draw the Lyapunov exponents, the time constants and the fixed points' eigenvalues."""
    figure, (exponents, constants, circle) = make_panels(3, across=3, height=2.6)
    exponents.axhline(0, color=DARK, linewidth=0.6)
    exponents.plot(np.arange(len(analysis.lyapunov)) + 1, analysis.lyapunov, ".", color=BLUE)
    exponents.set(xlabel="Rank", ylabel="Lyapunov exponent, for each step")
    tau = analysis.model.weights.tau
    constants.plot(tau, ".", color=BLUE)
    constants.set(xlabel="Context unit", ylabel="Time constant", ylim=(0, 1.1 * max(tau)))
    for axes in (exponents, constants):
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    angles = np.linspace(0, 2 * np.pi, 200)
    circle.plot(np.cos(angles), np.sin(angles), color=DARK, linewidth=0.6)
    for point in analysis.fixed_points:
        colours = np.where(np.abs(point.eigenvalues) > 1, RED, BLUE).tolist()
        circle.scatter(point.eigenvalues.real, point.eigenvalues.imag, s=5, c=colours)
    circle.set(xlabel="Eigenvalue, real part", ylabel="Imaginary part", aspect="equal")
    return figure


def draw_phase_plots(analysis: Analysis) -> Figure:
    """Draw the runs to each attractor in the two driven channels that move most."""
    network = analysis.model.network
    scaled = [network.scaling.scale(run.rows) for run in analysis.runs]
    motion = np.sum([rows.var(axis=0) for rows in scaled], axis=0)
    motion[switch_mask(network.channels, network.kinds)] = 0
    driven = np.flatnonzero(~network.is_sensed[: network.coordinates])
    columns = np.sort(driven[np.argsort(-motion[driven])[:2]])
    shown = spaced(range(len(analysis.attractors)), MOST_PANELS)
    figure, panels = make_panels(len(shown), across=4, height=2.1 if len(shown) > 2 else 3.4)
    for axes in panels[1:]:
        axes.sharex(panels[0])
        axes.sharey(panels[0])
    for index, axes in zip(shown, panels, strict=True):
        for sequence in analysis.reaching(index):
            run = analysis.runs[sequence]
            rows = run.rows[:, columns]
            _draw_run(axes, rows if len(columns) > 1 else np.hstack([rows[:-1], rows[1:]]), run)
        axes.set_title(f"{index}: {analysis.attractors[index].kind}", fontsize="medium")
    names = [plain(network.channels[column]) for column in columns]
    figure.supxlabel(names[0], fontsize="medium")
    figure.supylabel(names[1] if len(names) > 1 else f"The next {names[0]}", fontsize="medium")
    return figure


def draw_context(analysis: Analysis) -> Figure:
    """Draw the runs and the fixed points in the context's principal components."""
    components = analysis.components
    pairs = [[0, other] for other in range(1, min(3, len(components.axes)))]
    figure, panels = make_panels(len(pairs), across=2, height=3.8)
    for pair, axes in zip(pairs, panels, strict=True):
        for run in analysis.runs:
            _draw_run(axes, components.project(run.loop.context(run.states), 3)[:, pair], run)
        for point in analysis.fixed_points:
            at = components.project(point.loop.context(point.state), 3)[pair]
            axes.plot(*at, "x" if point.unstable_directions else "*", color=DARK)
        _label(axes, components, pair)
    return figure


def draw_initial_states(analysis: Analysis) -> Figure:
    """Draw each learned initial state with its number, over the attractors' basins."""
    chart = analysis.initial_states
    figure, (axes,) = make_panels(1, across=1, height=4.4)
    if chart.basins:
        colours = [to_rgba(_colour(index), 0.35) for index in range(len(analysis.attractors))]
        picture = np.array([*colours, to_rgba("white")])[chart.basins.attractor]
        axes.pcolormesh(chart.basins.x, chart.basins.y, picture)
    for sequence, (point, run) in enumerate(zip(chart.points, analysis.runs, strict=True)):
        axes.plot(*point, "o", color=_colour(run.attractor), markeredgecolor=DARK)
        axes.annotate(str(sequence), point, (5, 5), textcoords="offset points")
    _label(axes, chart.components, [0, 1])
    return figure


def draw_explanations(analysis: Analysis) -> Figure:
    """Draw each demonstration's channels over the sequence that error regression takes it for."""
    shown = spaced(analysis.explanations, MOST_PANELS)
    figure, panels = make_panels(len(shown), across=2, height=1.9)
    network, stride = analysis.model.network, analysis.model.learned.stride
    for explanation, axes in zip(shown, panels, strict=True):
        rows = network.scaling.scale(explanation.rows)[:, : network.coordinates]
        steps = stride * np.arange(len(rows))
        sequences = np.array([window.sequence for window in explanation.windows])
        changes = np.flatnonzero(np.diff(sequences, prepend=-1))
        edges = [0, *explanation.steps[changes[1:]], steps[-1]]
        for sequence, first, last in zip(sequences[changes], edges, edges[1:], strict=False):
            colour = _colour(analysis.runs[sequence].attractor)
            axes.axvspan(first, last, color=colour, alpha=0.35, linewidth=0)
            if last - first > steps[-1] / 30:
                top = axes.get_xaxis_transform()
                axes.text((first + last) / 2, 0.97, sequence, transform=top, ha="center", va="top")
        axes.plot(steps, rows, color=DARK, linewidth=0.6)
        axes.margins(x=0, y=0.2)
        axes.set_title(plain(explanation.source[-60:]), fontsize="medium")
    figure.supxlabel("Step", fontsize="medium")
    return figure


def _colour(attractor: int) -> tuple[float, float, float, float]:
    """Return the ten strong colours first, and then their pale partners."""
    return colormaps["tab20"](2 * attractor % 20 + attractor // 10 % 2)


def _draw_run(axes: Axes, points: np.ndarray, run: Run) -> None:
    axes.plot(*points.T, color=_colour(run.attractor), linewidth=1)
    axes.plot(*points[:1].T, "o", color=_colour(run.attractor), markersize=4)


def _label(axes: Axes, components: Components, pair: list[int]) -> None:
    names = [f"Component {x + 1} ({100 * components.explained[x]:.0f} %)" for x in pair]
    axes.set(xlabel=names[0], ylabel=names[1])
