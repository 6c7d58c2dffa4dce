"""The pictures that a report opens with: the hand's path, and where the model can be trusted."""

from typing import NamedTuple

import numpy as np
from matplotlib.collections import EllipseCollection, PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from scipy.spatial import KDTree

from sctrnn_ros.evaluation.evaluation import Evaluation
from sctrnn_ros.report.hands import HandPath, Hands
from sctrnn_ros.report.page import plain
from sctrnn_ros.report.panels import BLUE, DARK, RED, add_legend, make_panels, spaced
from sctrnn_ros.report.trust import TrustMap


class Comparison(NamedTuple):
    """The hands in some demonstrations, and the model's own in the scene of each.

    Attributes:
        shown: Each of shape (steps, hands, 3).
        scale: From the data's unit to `unit`. A motion smaller than 3 is taken to be in metres.
    """

    shown: list[np.ndarray]
    paths: list[HandPath]
    scale: float
    unit: str

    def distances(self) -> np.ndarray:
        """Return how far each step of the demonstrations is from the model's path, in `unit`."""
        found = []
        for shown, path in zip(self.shown, self.paths, strict=True):
            fine = np.concatenate(np.linspace(path.positions[:-1], path.positions[1:], 20))
            for hand in range(shown.shape[1]):
                found.append(KDTree(fine[:, hand]).query(shown[:, hand])[0])
        return self.scale * np.concatenate(found)


def compare_hands(evaluation: Evaluation, hands: Hands, *, most: int = 6) -> Comparison:
    """Preview the model from the first row of some of the demonstrations."""
    model, shown, paths = evaluation.model, [], []
    for each in spaced(evaluation.alignment.motions.trajectories, most):
        row = dict(zip(model.channels, each.rows[0].tolist(), strict=True))
        paths.append(hands.path({name: row.pop(name) for name in model.sensed}, row))
        shown.append(hands.at(each.values))
    in_metres = model.learned.size < 3
    return Comparison(shown, paths, *((1000, "mm") if in_metres else (1, "units")))


def draw_hand_paths(comparison: Comparison) -> Figure:
    """Draw the paths from above and, unless they are level, from the side that shows more."""
    scale, ranges = comparison.scale, np.ptp(np.concatenate(comparison.shown), axis=(0, 1))
    views = {"from above": [0, 1], "from the side": [int(ranges[:2].argmax()), 2]}
    figure, panels = make_panels(1 + (ranges[2] > 0), across=2, height=4)
    for axes, (title, columns) in zip(panels, views.items(), strict=False):
        for shown, path in zip(comparison.shown, comparison.paths, strict=True):
            points = scale * path.positions[..., columns]
            axes.plot(*scale * shown[..., columns].transpose(2, 0, 1), color=DARK, linewidth=0.6)
            axes.plot(*points.transpose(2, 0, 1), color=BLUE, linewidth=1.6)
        first = comparison.paths[0]
        widths, heights = 4 * scale * first.spread[..., columns].reshape(-1, 2).T
        centres = scale * first.positions[..., columns].reshape(-1, 2)
        style = {"offset_transform": axes.transData, "color": "#d4e5f6", "zorder": 0}
        axes.add_collection(
            EllipseCollection(widths, heights, 0, units="xy", offsets=centres, **style)
        )
        radii = np.column_stack([widths, heights]) / 2
        axes.update_datalim([*centres - radii, *centres + radii])
        axes.autoscale_view()
        x, y = (f"{'xyz'[column]} ({comparison.unit})" for column in columns)
        axes.set(title=title, xlabel=x, ylabel=y, aspect="equal", adjustable="datalim")
    panels[0].plot([], color=DARK, linewidth=0.6, label="demonstration")
    panels[0].plot([], color=BLUE, linewidth=1.6, label="model")
    panels[0].plot([], color="#d4e5f6", linewidth=8, label="its spread")
    add_legend(figure)
    return figure


def draw_trust(trust: TrustMap, *, scale: float = 1.0, unit: str = "") -> Figure:
    """Draw the cells, the taught places and where to teach next. One channel gives one row."""
    is_row = len(trust.channels) == 1
    figure, (axes,) = make_panels(1, across=1, height=1.2 if is_row else 4.2)

    def planar(places: np.ndarray) -> np.ndarray:
        return np.pad(scale * np.atleast_2d(places), ((0, 0), (0, int(is_row))))

    size = planar(trust.step)[0] + (0, is_row)
    legend = []
    for label, colour, trusted in (
        ("expected to work", "#bfe5cc", True),
        ("refused", "#f3d3d0", False),
    ):
        cells = [Rectangle(x - size / 2, *size) for x in planar(trust.places(trusted=trusted))]
        axes.add_collection(PatchCollection(cells, facecolor=colour, edgecolor="white"))
        legend.append(Patch(color=colour, label=label))
    axes.plot(*planar(trust.taught).T, "o", color=DARK, label="taught")
    if (place := trust.teach_next()) is not None:
        axes.plot(*planar(place).T, "*", color=RED, markersize=16, label="teach next")
    labels = [plain(name) + (f" ({unit})" if unit else "") for name in trust.channels]
    axes.set(xlabel=labels[0], aspect="equal" if trust.body else "auto")
    if is_row:
        axes.set_yticks([])
    else:
        axes.set_ylabel(labels[1])
    axes.autoscale_view()
    figure.legend(
        handles=[*legend, *axes.lines], loc="outside upper center", ncols=4, frameon=False
    )
    return figure
