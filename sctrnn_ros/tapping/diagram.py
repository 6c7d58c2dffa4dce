"""The paper's diagram: channels by time, inputs and targets coloured, arrows between them."""

import io
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.files import write_atomically
from sctrnn_ros.tapping.grid import Grid
from sctrnn_ros.tapping.tapping import Tap, Tapping

INPUT_COLOUR, TARGET_COLOUR = "#0072b2", "#e69f00"
STYLES: dict[str | None, dict] = {
    None: {"color": "0.8", "markerfacecolor": "white"},
    "input": {"color": INPUT_COLOUR},
    "target": {"color": TARGET_COLOUR},
    "both": {"color": INPUT_COLOUR, "markerfacecoloralt": TARGET_COLOUR, "fillstyle": "left"},
}
NODE_POINTS = 17.0
RIM = NODE_POINTS / 2
CELL_INCHES = (0.62, 0.48)
WEAKEST_ARROW = 0.25
MAX_CELLS = 5000
MAX_ARROWS = 16
"""With more pairs of an input and a target than this, the arrows meet in one point."""

PICTURE_SUFFIXES = (".svg", ".png", ".pdf")

Place = tuple[float, float]


def draw_tapping(tapping: Tapping) -> Figure:
    """Return the diagram of a tapping, with its legend."""
    grid = Grid.of(tapping)
    width, height = panel_inches(grid)
    figure = Figure(figsize=(max(width, 2.3), height + 0.35), layout="constrained")
    draw_panel(figure.subplots(), grid)
    roles = [role for role in STYLES if role and role in grid.roles.values()]
    keys = [Line2D([], [], marker="o", markersize=9, linestyle="", **STYLES[r]) for r in roles]
    figure.legend(
        keys, roles, loc="outside upper center", ncols=len(roles), frameon=False, handletextpad=0
    )
    return figure


def panel_inches(grid: Grid) -> tuple[float, float]:
    """Return the width and height that `draw_panel` needs, refusing what nobody could read."""
    columns, rows = len(grid.columns), len(grid.rows)
    if columns * rows > MAX_CELLS or max(columns, rows) > 200:
        raise SctrnnError(
            f"a diagram of {rows} rows by {columns} steps is too large to draw. "
            "Put channels in groups, or read it as text."
        )
    labels = 0.085 * max(map(len, grid.rows))
    return 0.5 + labels + CELL_INCHES[0] * columns, 0.75 + CELL_INCHES[1] * rows


def draw_panel(axes: Axes, grid: Grid, *, strengths: Mapping[Tap, float] | None = None) -> None:
    """Draw a grid. `strengths`, from 0 to 1, sets the area of inputs and the width of arrows."""
    strengths = strengths or {}
    places = grid.places()
    for tap, place in places.items():
        size = NODE_POINTS * strengths.get(tap, 1.0) ** 0.5
        axes.plot(*place, marker="o", markersize=NODE_POINTS, **STYLES[None])
        if role := grid.roles.get(tap):
            axes.plot(*place, marker="o", markersize=size, markeredgewidth=0, **STYLES[role])

    sources: dict[Place, float] = {
        place: strengths.get(tap, 1.0)
        for tap, place in places.items()
        if grid.roles.get(tap) in ("input", "both") and strengths.get(tap, 1.0) >= WEAKEST_ARROW
    }
    sinks = [place for tap, place in places.items() if grid.roles.get(tap) in ("target", "both")]
    _draw_arrows(axes, sources, sinks)

    now = grid.columns.index(0)
    axes.axvspan(now - 0.4, now + 0.4, color="0.94", zorder=0)
    axes.set_xticks(range(len(grid.columns)), grid.headings())
    axes.set_yticks(range(len(grid.rows)), list(grid.rows), parse_math=False)
    axes.set(xlim=(-0.6, len(grid.columns) - 0.4), ylim=(len(grid.rows) - 0.4, -0.8))
    axes.set_aspect(CELL_INCHES[1] / CELL_INCHES[0])
    axes.set_xlabel("steps from now")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def check_picture_path(path: Path) -> None:
    """Refuse a file name that does not say which kind of picture to write."""
    if path.suffix.lower() not in PICTURE_SUFFIXES:
        raise SctrnnError(f"{path}: not a picture's name. End it in {', '.join(PICTURE_SUFFIXES)}.")


def save_figure(figure: Figure, path: Path) -> None:
    """Write a figure in the format that the file's suffix names."""
    check_picture_path(path)
    picture = io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:].lower(), dpi=130)
    write_atomically(path, picture.getvalue())


def _draw_arrows(axes: Axes, sources: Mapping[Place, float], sinks: Sequence[Place]) -> None:
    if len(sinks) == 1 or len(sources) * len(sinks) <= MAX_ARROWS:
        for source, sink in product(sources, sinks):
            _draw_arrow(axes, source, sink, width=1.2 * sources[source])
        return
    junction = (min(column for column, _ in sinks) - 0.5, sum(row for _, row in sinks) / len(sinks))
    for source in sources:
        axes.plot(*zip(source, junction, strict=True), color="0.6", linewidth=0.6, zorder=1)
    for sink in sinks:
        _draw_arrow(axes, junction, sink, width=0.8, gaps=(0.0, RIM))


def _draw_arrow(
    axes: Axes, start: Place, end: Place, *, width: float, gaps: tuple[float, float] = (RIM, RIM)
) -> None:
    """Draw an arrow that leaves `gaps` points free at its ends, and bends around other nodes."""
    across, down = end[0] - start[0], end[1] - start[1]
    length = max(abs(across), abs(down))
    bend = -0.9 / length if length > 1 and 0 in (across, down) else 0.0
    if start == end:  # An input that is its own target gets a loop on its right.
        start, end = (start[0] + 0.21, start[1] - 0.12), (end[0] + 0.21, end[1] + 0.12)
        bend, gaps = -3.0, (0.0, 0.0)
    arrow = FancyArrowPatch(
        start,
        end,
        arrowstyle="-|>",
        connectionstyle=f"arc3,rad={bend}",
        shrinkA=gaps[0],
        shrinkB=gaps[1],
        mutation_scale=9,
        linewidth=width,
        color="0.25",
        zorder=3,
    )
    axes.add_patch(arrow)
