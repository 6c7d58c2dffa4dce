"""The picture of an effective tapping."""

import math

import numpy as np
from matplotlib.figure import Figure

from sctrnn_ros.evaluation.effective_tapping import EffectiveTapping
from sctrnn_ros.tapping.diagram import draw_panel, panel_inches
from sctrnn_ros.tapping.grid import Grid
from sctrnn_ros.tapping.tapping import Tapping


def draw_influence(effective: EffectiveTapping, *, most: int = 12) -> Figure:
    """Return a diagram for each of the first targets. An input's area is its influence."""
    inputs, targets = effective.tapping.inputs, effective.tapping.targets[:most]
    grids = [Grid.of(Tapping(inputs, (target,)), shorten=False) for target in targets]
    width, height = np.max([panel_inches(grid) for grid in grids], axis=0)
    columns = min(len(grids), 2)
    rows = math.ceil(len(grids) / columns)
    figure = Figure(figsize=(columns * width, rows * (height + 0.3)), layout="constrained")
    for index, (target, grid) in enumerate(zip(targets, grids, strict=True)):
        influence = effective.influence[:, index]
        strengths = dict(zip(inputs, influence / (influence.max() or 1.0), strict=True))
        axes = figure.add_subplot(rows, columns, index + 1)
        draw_panel(axes, grid, strengths=strengths)
        title = f"{target}: a full disc is a slope of {influence.max():.2g}"
        axes.set_title(title, fontsize="medium", parse_math=False)
    return figure
