"""The held-out figures of a sweep, against each setting that it varied."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sctrnn_ros.training.sweep.grid import Grid
from sctrnn_ros.training.sweep.results import Row, as_cell
from sctrnn_ros.training.sweep.summary import COMPARED, varied

MARKS = {True: ("o", "C0", "passed"), False: ("x", "C3", "did not pass")}
WIDE = 20
"""Nats. One overconfident model can lie so far off that it would flatten the rest."""


def draw_sweep(grid: Grid, rows: Sequence[Row]) -> Figure:
    """Return a column for each varied setting, with a mark for each run and a line of medians."""
    keys = varied(grid)
    figure = Figure(figsize=(1.5 + 3 * len(keys), 6.5), layout="constrained")
    panels = figure.subplots(len(COMPARED), len(keys), sharex="col", sharey="row", squeeze=False)
    for line, (name, label) in zip(panels, COMPARED.items(), strict=True):
        line[0].set_ylabel(label)
        for axes, key in zip(line, keys, strict=True):
            medians = []
            for place, value in enumerate(grid[key]):
                runs = [row for row in rows if row[key] == value and name in row]
                medians.append(np.median([row[name] for row in runs]) if runs else np.nan)
                offsets = np.linspace(-0.2, 0.2, len(runs) + 2)[1:-1]
                for offset, row in zip(offsets, runs, strict=True):
                    marker, colour, _ = MARKS[row.get("passed") is True]
                    axes.plot(place + offset, row[name], marker, color=colour, alpha=0.7)
            axes.plot(medians, color="0.3")
            labels = [str(as_cell(value)) for value in grid[key]]
            slant = 30 if sum(map(len, labels)) > 24 else 0
            axes.set_xticks(range(len(labels)), labels, rotation=slant, parse_math=False)
            axes.set_xlim(-0.5, len(labels) - 0.5)
    if np.ptp([row.get("negative_log_likelihood", 0) for row in rows]) > WIDE:
        panels[0, 0].set_yscale("symlog")
    for axes, key in zip(panels[-1], keys, strict=True):
        axes.set_xlabel(key)
    marks = [Line2D([], [], ls="", marker=m, color=c, label=text) for m, c, text in MARKS.values()]
    median = Line2D([], [], color="0.3", label="median")
    figure.legend(handles=[*marks, median], loc="outside lower center", ncols=3, frameon=False)
    figure.suptitle("On held-out demonstrations; lower is better")
    return figure
