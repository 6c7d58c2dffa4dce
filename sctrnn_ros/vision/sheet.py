"""The sheet to print: markers and the calibration board at their true size, as a PDF."""

import io
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.robot.sensor import Sensor
from sctrnn_ros.vision.board import Board
from sctrnn_ros.vision.markers import pattern

PAPERS = {"a4": (210.0, 297.0), "a3": (297.0, 420.0), "letter": (215.9, 279.4)}
"""Width and height in millimetres, which is the unit of this whole file."""
MARGIN, TOP = 12.0, 34.0


def make_sheet(markers: Mapping[str, Sensor], board: Board, *, paper: str = "a4") -> bytes:
    """Return a PDF of the markers, each above its line of the robot file, and the board."""
    width, height = PAPERS[paper]
    pages: list[Axes] = []
    left, top, row_height = MARGIN, height, 0.0
    for name, sensor in markers.items():
        cells = pattern(sensor.family, sensor.marker or 0)
        side = 1000 * sensor.size * len(cells) / (len(cells) - 2)
        _check_fit(side, side, f"a marker of {1000 * sensor.size:g} mm", paper)
        if left + max(side, 34) > width - MARGIN:
            left, top, row_height = MARGIN, top + row_height, 0.0
        if top + side + 8 > height - MARGIN:
            pages.append(_page(paper, "Cut along the grey lines, and keep the white margin."))
            left, top, row_height = MARGIN, TOP, 0.0
        _draw_cells(pages[-1], cells, left, top, side / len(cells))
        pages[-1].add_patch(Rectangle((left, top), side, side, fill=False, ec="0.7", lw=0.3))
        family = f",\nfamily: {sensor.family}" * (sensor.family != "4x4")
        label = f"{name}:\n{{marker: {sensor.marker}, size: {sensor.size:g}{family}}}"
        pages[-1].text(left, top + side + 1, label, size=7, va="top", parse_math=False)
        left, row_height = left + max(side, 34) + 6, max(row_height, side + 13)

    square = 1000 * board.square
    _check_fit(5 * square, 7 * square, f"a board with squares of {square:g} mm", paper)
    advice = (
        f"Calibration board with squares of {square:g} mm. Glue it to something stiff and flat."
    )
    pages.append(_page(paper, advice))
    _draw_cells(pages[-1], np.rot90(board.pattern()), (width - 5 * square) / 2, TOP + 8, square / 8)
    file = io.BytesIO()
    with PdfPages(file, metadata={"Creator": "sctrnn markers", "CreationDate": None}) as pdf:
        for page in pages:
            pdf.savefig(page.figure)
    return file.getvalue()


def _check_fit(width: float, height: float, what: str, paper: str) -> None:
    if width > PAPERS[paper][0] - 2 * MARGIN or height > PAPERS[paper][1] - TOP - MARGIN - 8:
        raise SctrnnError(f"{what} does not fit on {paper} paper. Make it smaller, or use --paper.")


def _page(paper: str, advice: str) -> Axes:
    """Return an empty page with a ruler. Its y runs down from the top."""
    width, height = PAPERS[paper]
    page = Figure(figsize=(width / 25.4, height / 25.4)).add_axes((0, 0, 1, 1))
    page.set(xlim=(0, width), ylim=(height, 0))
    page.set_axis_off()
    page.text(
        MARGIN, 15, 'Print at 100 %, not "fit to page". This ruler must be 100 mm long.', size=9
    )
    ticks = MARGIN + np.arange(0, 101, 10)
    page.hlines(21, ticks[0], ticks[-1], color="black", lw=0.5)
    page.vlines(ticks, 18, 21, color="black", lw=0.5)
    page.text(MARGIN, 28, advice, size=9)
    return page


def _draw_cells(page: Axes, cells: np.ndarray, left: float, top: float, cell: float) -> None:
    """Draw the black cells as one shape, so that no viewer shows seams between them."""
    corners = np.argwhere(cells == 0)[:, None, ::-1] + np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    shape = Path.make_compound_path_from_polys(corners * cell + (left, top))
    page.add_patch(PathPatch(shape, facecolor="black", linewidth=0))
