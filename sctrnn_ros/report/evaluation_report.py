"""An evaluation as one self-contained HTML page."""

from pathlib import Path

from matplotlib.figure import Figure

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.evaluation.effective_tapping import effective_tapping
from sctrnn_ros.evaluation.evaluation import Evaluation
from sctrnn_ros.report import evaluation_figures as figures
from sctrnn_ros.report.evaluation_summary import banner, findings, tables
from sctrnn_ros.report.page import write_page
from sctrnn_ros.report.panels import MAX_CHANNELS
from sctrnn_ros.report.rollout_figures import draw_phase_plots, draw_rollouts
from sctrnn_ros.tapping.diagram import draw_tapping


def write_report(path: Path, evaluation: Evaluation, *, model_name: str) -> None:
    """Write the findings, the tables and every picture that the model allows."""
    model = evaluation.model
    pictures: dict[str, Figure] = {
        "bands": figures.draw_variance_bands(evaluation),
        "calibration": figures.draw_calibration(evaluation),
        "context": figures.draw_context(evaluation),
    }
    if evaluation.closed_loop:
        pictures["rollouts"] = draw_rollouts(evaluation)
        pictures["phase"] = draw_phase_plots(evaluation)
    if model.history.learning_curve:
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
        passed=evaluation.judgement.verdict.passed,
        banner=banner(evaluation),
        findings=findings(evaluation),
        tables=tables(evaluation),
        pictures=pictures,
        undrawn=undrawn,
        most_channels=MAX_CHANNELS,
    )
