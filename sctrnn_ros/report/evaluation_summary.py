"""An evaluation as tables, as sentences and as JSON."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from sctrnn_ros.evaluation.evaluation import (
    MODEL,
    REPEAT_LAST_STEP,
    STAY_STILL,
    Evaluation,
    OneStep,
)
from sctrnn_ros.evaluation.fidelity import Match

LABELS = {MODEL: "model", STAY_STILL: "stay still", REPEAT_LAST_STEP: "repeat the last step"}
ONE_STEP_COLUMNS = ("-ln likelihood", "95 % coverage", "RMS error")
GOOD_COVERAGE = (0.91, 0.99)
MATCH_COLUMNS = ("result", "RMS error", "worst error", "its limit", "channel", "phase")
ANY_MOTION = {
    "stray": "strays from the path (0 % is best)",
    "skip": "passes the path by (0 %)",
    "step": "speed (100 %)",
    "acceleration": "acceleration (100 %)",
    "extent": "extent (100 %)",
}
ONE_SHOT = {**ANY_MOTION, "end": "misses the end by (0 %)", "lag": "is out of step by (0 %)"}


class Table(NamedTuple):
    """Cells of text. The first column labels the rows."""

    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]


def tables(evaluation: Evaluation) -> list[Table]:
    """Return the figures of each demonstration, in closed loop, one step ahead and by channel."""
    found = []
    if closed_loop := evaluation.closed_loop:
        pairs = zip(evaluation.demonstrations, evaluation.judgement.matches, strict=True)
        matches = [(each.source, *_match_cells(match)) for each, match in pairs]
        rows = [
            (label, *(f"{100 * getattr(each, key):.0f} %" for each in closed_loop.values()))
            for key, label in _measures(evaluation).items()
        ]
        found.append(Table(("demonstration", *MATCH_COLUMNS), matches))
        found.append(Table(("closed loop", *map(LABELS.__getitem__, closed_loop)), rows))
    overall = [(LABELS[name], *_cells(each)) for name, each in evaluation.overall().items()]
    channels = [(name, *_cells(each)) for name, each in _by_channel(evaluation).items()]
    found.append(Table(("one step ahead", *ONE_STEP_COLUMNS), overall))
    return [*found, Table(("model, by channel", *ONE_STEP_COLUMNS), channels)]


def banner(evaluation: Evaluation) -> str:
    """Return the verdict on the given data."""
    passed, summary = evaluation.judgement.verdict
    data = "training data" if count_taught(evaluation) else "this data"
    return f"{'Passed' if passed else 'Failed'} on {data}. {summary}"


def count_taught(evaluation: Evaluation) -> int:
    """Return how many of the demonstrations begin exactly as one that the model learned from."""
    firsts = np.array([each.values[0] for each in evaluation.alignment.motions.demonstrations])
    return int((firsts[:, None] == evaluation.model.starts).all(axis=2).any(axis=1).sum())


def findings(evaluation: Evaluation) -> list[str]:
    """Say in words what the figures show."""
    overall = evaluation.overall()
    own = overall.pop(MODEL)
    rival = min(overall, key=lambda name: overall[name].negative_log_likelihood)
    lead = overall[rival].negative_log_likelihood - own.negative_log_likelihood
    least, most = GOOD_COVERAGE
    if own.coverage_95 < least:
        width = "they are too narrow"
    elif count_taught(evaluation):
        width = "this is training data, so that says little of new data"
    else:
        width = (
            "they are well calibrated" if own.coverage_95 <= most else "they are wider than need be"
        )
    sentences = [
        f"One step ahead, the model is {abs(lead):.2f} nats {'better' if lead > 0 else 'worse'} "
        f"than the stronger baseline, '{LABELS[rival]}'.",
        f"Its 95 % intervals cover {100 * own.coverage_95:.1f} % of the steps: {width}.",
    ]
    return [*sentences, *evaluation.remarks]


def to_json(evaluation: Evaluation) -> dict[str, Any]:
    """Return every figure, with shares as fractions."""
    model, judgement = evaluation.model, evaluation.judgement
    closed_loop = {
        name: {key: float(getattr(each, key)) for key in _measures(evaluation)}
        for name, each in evaluation.closed_loop.items()
    }
    matches = [
        {"source": each.source, "passed": not match.fault}
        | {key: x for key, x in match._asdict().items() if key not in ("runs", "drawn", "excess")}
        for each, match in zip(evaluation.demonstrations, judgement.matches, strict=False)
    ]
    return {
        **judgement.verdict._asdict(),
        "demonstrations": [each.source for each in evaluation.demonstrations],
        "taught": count_taught(evaluation),
        "steps": len(evaluation.forecasts[MODEL].errors),
        "scored_channels": list(compress(model.channels, evaluation.scored)),
        "one_step": {name: each._asdict() for name, each in evaluation.overall().items()},
        "closed_loop": {"cyclic": model.motion == "cyclic", **closed_loop} if closed_loop else None,
        "by_demonstration": matches,
        "channels": {name: each._asdict() for name, each in _by_channel(evaluation).items()},
        "findings": findings(evaluation),
        "training_verdict": model.verdict._asdict(),
    }


def _by_channel(evaluation: Evaluation) -> dict[str, OneStep]:
    """An object is only ever predicted to stay where it is, so its channels are left out."""
    objects = {name for channels in evaluation.model.objects.values() for name in channels}
    return {name: each for name, each in evaluation.by_channel().items() if name not in objects}


def _measures(evaluation: Evaluation) -> dict[str, str]:
    """A cyclic motion has no end to reach, and no timetable to keep."""
    return ANY_MOTION if evaluation.model.motion == "cyclic" else ONE_SHOT


def _match_cells(match: Match) -> tuple[str, ...]:
    errors = (f"{each:.3g}" for each in (match.rms_error, match.error, match.limit))
    return (
        "fails" if match.fault else "passes",
        *errors,
        match.channel,
        f"{100 * match.phase:.0f} %",
    )


def _cells(figures: OneStep) -> tuple[str, str, str]:
    likelihood, covered, error = figures
    return f"{likelihood:.2f}", f"{100 * covered:.1f} %", f"{error:.3g}"
