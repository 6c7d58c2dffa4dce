"""The demo's report.html."""

from collections.abc import Sequence
from pathlib import Path

from sctrnn_ros.experiments.reach.figures import Column, phase_plots, time_series
from sctrnn_ros.experiments.reach.score import HEADER, Score
from sctrnn_ros.network.model import Model
from sctrnn_ros.report.page import write_page


def write_reach_report(
    path: Path, *, model: Model, score: Score, columns: Sequence[Column], film: bytes
) -> None:
    """Write the figures, the paper's plots and a GIF of the robot as one page."""
    write_page(
        path,
        "reach.html",
        title="A simulated NAO learns to reach",
        model=model,
        score=score,
        header=HEADER,
        rows=score.rows(),
        film=film,
        time_series=time_series(model, columns),
        phase_plots=phase_plots(model, columns),
    )
