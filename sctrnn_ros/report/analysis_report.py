"""An analysis as one self-contained HTML page."""

from pathlib import Path

import numpy as np

from sctrnn_ros.analysis.survey import Analysis
from sctrnn_ros.report import analysis_figures as figures
from sctrnn_ros.report.analysis_summary import findings, named, tables
from sctrnn_ros.report.page import write_page


def write_report(path: Path | str, analysis: Analysis, *, model_name: str = "a model") -> None:
    """Write the findings, the tables and the pictures."""
    pictures = {
        "spectrum": figures.draw_spectrum(analysis),
        "phase": figures.draw_phase_plots(analysis),
        "context": figures.draw_context(analysis),
    }
    if np.ptp(analysis.initial_states.points, axis=0).max() > 1e-6:
        pictures["initial_states"] = figures.draw_initial_states(analysis)
    if analysis.explanations:
        pictures["explained"] = figures.draw_explanations(analysis)
    sources = dict(enumerate(analysis.model.sources))
    sequences = [
        [str(index), sources.get(index, ""), named(run.loop.place), str(run.attractor)]
        for index, run in enumerate(analysis.runs)
    ]
    write_page(
        Path(path),
        "analysis.html",
        title=f"Analysis of {model_name}",
        findings=findings(analysis),
        tables=tables(analysis),
        sequences=sequences,
        pictures=pictures,
        most_panels=figures.MOST_PANELS,
    )
