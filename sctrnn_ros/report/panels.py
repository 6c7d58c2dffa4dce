"""What an evaluation's figures share. Demonstrations are always dark, and the model always blue."""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sctrnn_ros.data.channels import switch_mask
from sctrnn_ros.evaluation.evaluation import Evaluation

DARK, BLUE, RED = "#1c2330", "#2a7fd4", "#c9372c"
MAX_CHANNELS = 12

Item = TypeVar("Item")


def make_panels(count: int, *, across: int, height: float) -> tuple[Figure, list[Axes]]:
    """Return a figure as wide as the page, and its axes row by row."""
    across = min(across, count)
    down = math.ceil(count / across)
    figure = Figure(figsize=(9, height * down + 0.6), layout="constrained")
    return figure, [figure.add_subplot(down, across, index + 1) for index in range(count)]


def add_legend(figure: Figure) -> None:
    """Name each kind of line of the first panel once, above the figure."""
    handles, labels = figure.axes[0].get_legend_handles_labels()
    once = dict(zip(labels, handles, strict=True))
    figure.legend(once.values(), once, loc="outside upper center", ncols=len(once), frameon=False)


def spaced(items: Sequence[Item], most: int) -> list[Item]:
    """Return at most so many items, evenly spaced from the first to the last."""
    chosen = np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    return [items[index] for index in chosen.tolist()]


def shown_columns(evaluation: Evaluation) -> list[int]:
    """Return the channels that the figures show."""
    model = evaluation.model
    switches = switch_mask(model.channels, model.kinds) & np.isin(model.channels, model.driven)
    is_shown = evaluation.scored | (evaluation.predicted & switches)
    return np.flatnonzero(is_shown)[:MAX_CHANNELS].tolist()
