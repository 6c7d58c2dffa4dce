"""Evaluations as one self-contained HTML page: the verdict first, and the tables last."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.evaluation.effective_tapping import effective_tapping
from sctrnn_ros.evaluation.evaluation import Evaluation
from sctrnn_ros.network.model import Verdict
from sctrnn_ros.report import evaluation_figures as figures
from sctrnn_ros.report.evaluation_summary import count_taught, findings, tables
from sctrnn_ros.report.hand_figures import compare_hands, draw_hand_paths, draw_trust
from sctrnn_ros.report.hands import Hands
from sctrnn_ros.report.influence import draw_influence
from sctrnn_ros.report.page import write_page
from sctrnn_ros.report.panels import MAX_CHANNELS
from sctrnn_ros.report.rollout_figures import draw_phase_plots, draw_rollouts
from sctrnn_ros.report.segments import HEADER, segments
from sctrnn_ros.report.trust import TrustMap
from sctrnn_ros.robot.description import read_robot, shipped_robots
from sctrnn_ros.robot.urdf import Urdf
from sctrnn_ros.tapping.diagram import draw_tapping


def write_report(
    path: Path, evaluations: Sequence[Evaluation], *, model_name: str, after_training: bool = False
) -> None:
    """Write a part for each skill.

    Args:
        path: The file to write.
        evaluations: One for each skill.
        model_name: For the title.
        after_training: Whether the verdict is the model's own, and not that on the given data.
    """
    parts = []
    for each in evaluations:
        verdict = each.model.verdict if after_training else each.judgement.verdict
        parts.append(_opening(each, verdict) | _details(each))
    write_page(
        path,
        "evaluation.html",
        title=f"{'Training' if after_training else 'Evaluation'} of {model_name}",
        parts=parts,
        segment_header=HEADER,
        most_channels=MAX_CHANNELS,
    )


def _opening(evaluation: Evaluation, verdict: Verdict) -> dict[str, Any]:
    """Return the headline, and what shows the motion in space."""
    model, taught = evaluation.model, count_taught(evaluation)
    count = len(evaluation.alignment.motions.demonstrations)
    data = f"the {count} demonstrations" if count > 1 else "the demonstration"
    if taught:
        data += " that it learned from" if taught == count else f" (it learned from {taught})"
    else:
        data += " that it had not seen"
    headline = f"The model passed: on its own, it moves as the teacher did in {data}."
    if not verdict.passed:
        headline = f"The model failed on {data}, so do not let it move a robot."
    part: dict[str, Any] = {"headline": headline, "verdict": verdict, "is_taught": bool(taught)}
    part |= {"model": model, "segments": segments(model), "path": None, "map": None}
    if not evaluation.closed_loop:
        return part

    hands = _hands(evaluation)
    units: dict[str, Any] = {}
    if hands.names:
        comparison = compare_hands(evaluation, hands)
        usual, most = np.quantile(comparison.distances(), (0.5, 0.95))
        units = {"scale": comparison.scale, "unit": comparison.unit}
        part["path"] = draw_hand_paths(comparison)
        part["apart"] = [f"{float(f'{x:.2g}'):g} {comparison.unit}" for x in (usual, most)]
    trust = TrustMap(model, hands).explore()
    if trust.channels:
        part["map"], part["body"] = draw_trust(trust, **units if trust.body else {}), trust.body
    return part


def _hands(evaluation: Evaluation) -> Hands:
    """A model of joint angles keeps no URDF. Its recordings may, or they name a shipped robot."""
    model = evaluation.model
    setup = {**model.setup, **evaluation.demonstrations[0].setup}
    urdf = Urdf(setup["urdf"], source="the recording's URDF") if setup.get("urdf") else None
    if not urdf and setup.get("robot") in shipped_robots():
        urdf = read_robot(setup["robot"]).stored_urdf()
    return Hands(model, urdf, list(filter(None, setup.get("hand", "").split(","))))


def _details(evaluation: Evaluation) -> dict[str, Any]:
    """Return the findings, the tables and every further picture that the model allows."""
    model = evaluation.model
    pictures: dict[str, Figure] = {
        "bands": figures.draw_variance_bands(evaluation),
        "calibration": figures.draw_calibration(evaluation),
        "context": figures.draw_context(evaluation),
    }
    if evaluation.closed_loop:
        pictures["rollouts"] = draw_rollouts(evaluation)
    if evaluation.closed_loop and not model.space.hands:
        pictures["phase"] = draw_phase_plots(evaluation)
    if model.history.learning_curve:
        pictures["learning"] = figures.draw_learning_curve(model)
    undrawn = None
    try:
        pictures["tapping"] = draw_tapping(model.tapping)
        if not model.network.reads_phase:  # Its dozens of phase inputs would fill pages.
            effective = effective_tapping(model, evaluation.demonstrations)
            pictures["influence"] = draw_influence(effective)
    except SctrnnError as error:
        undrawn = str(error)
    return {
        "demonstrations": evaluation.demonstrations,
        "findings": findings(evaluation),
        "tables": tables(evaluation),
        "pictures": pictures,
        "undrawn": undrawn,
    }
