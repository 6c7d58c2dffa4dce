"""An evaluation as tables, as sentences and as JSON."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

from sctrnn_ros.evaluation.evaluation import (
    MODEL,
    REPEAT_LAST_STEP,
    STAY_STILL,
    Evaluation,
    OneStep,
    Rollouts,
)

LABELS = {MODEL: "model", STAY_STILL: "stay still", REPEAT_LAST_STEP: "repeat the last step"}
ONE_STEP_COLUMNS = ("-ln likelihood", "95 % coverage", "RMS error")
GOOD_COVERAGE = (0.91, 0.99)
ANY_MOTION = {
    "stray": "strays from the path (0 % is best)",
    "skip": "passes the path by (0 %)",
    "step": "speed (100 %)",
    "extent": "extent (100 %)",
}
ONE_SHOT = {**ANY_MOTION, "end": "misses the end by (0 %)", "lag": "is out of step by (0 %)"}


class Table(NamedTuple):
    """Cells of text. The first column labels the rows."""

    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]


def tables(evaluation: Evaluation) -> list[Table]:
    """Return the one-step figures, the closed-loop figures, and the model's on each channel."""
    overall = [(LABELS[name], *_cells(each)) for name, each in evaluation.overall().items()]
    found = [Table(("one step ahead", *ONE_STEP_COLUMNS), overall)]
    if isinstance(rollouts := evaluation.rollouts, Rollouts):
        rows = [
            (label, *(f"{100 * getattr(each, key):.0f} %" for each in rollouts.figures.values()))
            for key, label in _measures(rollouts).items()
        ]
        found.append(Table(("closed loop", *map(LABELS.__getitem__, rollouts.figures)), rows))
    channels = [(name, *_cells(each)) for name, each in evaluation.by_channel().items()]
    return [*found, Table(("model, by channel", *ONE_STEP_COLUMNS), channels)]


def findings(evaluation: Evaluation) -> list[str]:
    """Say in words what the figures show."""
    overall = evaluation.overall()
    own = overall.pop(MODEL)
    rival = min(overall, key=lambda name: overall[name].negative_log_likelihood)
    lead = overall[rival].negative_log_likelihood - own.negative_log_likelihood
    least, most = GOOD_COVERAGE
    width = "too narrow" if own.coverage_95 < least else "wider than need be"
    sentences = [
        f"One step ahead, the model is {abs(lead):.2f} nats {'better' if lead > 0 else 'worse'} "
        f"than the stronger baseline, '{LABELS[rival]}'.",
        f"Its 95 % intervals cover {100 * own.coverage_95:.1f} % of the steps: they are "
        f"{'well calibrated' if least <= own.coverage_95 <= most else width}.",
    ]
    if isinstance(evaluation.rollouts, str):
        sentences.append(f"There are no rollouts: {evaluation.rollouts}")
    return [*sentences, *evaluation.remarks]


def to_json(evaluation: Evaluation) -> dict[str, Any]:
    """Return every figure, with shares as fractions."""
    model, closed_loop = evaluation.model, None
    if isinstance(rollouts := evaluation.rollouts, Rollouts):
        closed_loop = {"cyclic": rollouts.cyclic} | {
            name: {key: float(getattr(each, key)) for key in _measures(rollouts)}
            for name, each in rollouts.figures.items()
        }
    return {
        "demonstrations": [each.source for each in evaluation.demonstrations],
        "steps": len(evaluation.forecasts[MODEL].errors),
        "scored_channels": list(compress(model.channels, evaluation.scored)),
        "one_step": {name: each._asdict() for name, each in evaluation.overall().items()},
        "closed_loop": closed_loop,
        "channels": {name: each._asdict() for name, each in evaluation.by_channel().items()},
        "findings": findings(evaluation),
        "training_verdict": model.verdict._asdict(),
    }


def _measures(rollouts: Rollouts) -> dict[str, str]:
    """A cyclic motion has no end to reach, and no timetable to keep."""
    return ANY_MOTION if rollouts.cyclic else ONE_SHOT


def _cells(figures: OneStep) -> tuple[str, str, str]:
    likelihood, covered, error = figures
    return f"{likelihood:.2f}", f"{100 * covered:.1f} %", f"{error:.3g}"
