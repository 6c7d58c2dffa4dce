"""An evaluation as one self-contained HTML page."""

from pathlib import Path

from matplotlib.figure import Figure

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.evaluation.effective_tapping import effective_tapping
from sctrnn_ros.evaluation.evaluation import Evaluation, Rollouts
from sctrnn_ros.report import evaluation_figures as figures
from sctrnn_ros.report.evaluation_summary import findings, tables
from sctrnn_ros.report.page import write_page
from sctrnn_ros.tapping.diagram import draw_tapping


def write_report(path: Path, evaluation: Evaluation, *, model_name: str) -> None:
    """Write the findings, the tables and every picture that the model allows."""
    model = evaluation.model
    pictures: dict[str, Figure] = {
        "bands": figures.draw_variance_bands(evaluation),
        "calibration": figures.draw_calibration(evaluation),
        "context": figures.draw_context(evaluation),
    }
    if isinstance(evaluation.rollouts, Rollouts):
        pictures["rollouts"] = figures.draw_rollouts(evaluation, evaluation.rollouts)
        pictures["phase"] = figures.draw_phase_plots(evaluation, evaluation.rollouts)
    if model.learning_curve:
        pictures["learning"] = figures.draw_learning_curve(model)
    undrawn = None
    try:
        pictures["tapping"] = draw_tapping(model.tapping)
        pictures["influence"] = effective_tapping(model, evaluation.demonstrations).draw()
    except SctrnnError as error:
        undrawn = str(error)
    write_page(
        path,
        "evaluation.html",
        title=f"Evaluation of {model_name}",
        model=model,
        demonstrations=evaluation.demonstrations,
        findings=findings(evaluation),
        tables=tables(evaluation),
        pictures=pictures,
        undrawn=undrawn,
        most_channels=figures.MAX_CHANNELS,
    )
