"""An analysis as tables and as JSON."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from sctrnn_ros.analysis.attractors import FixedPoint
from sctrnn_ros.analysis.survey import Analysis, Explanation


class Table(NamedTuple):
    """Text for the terminal or a page."""

    header: Sequence[str]
    rows: list[list[str]]


def findings(analysis: Analysis, *, shown: int = 6) -> list[str]:
    """Return the main results, a sentence each."""
    exponents = ", ".join(_exponent(x) for x in analysis.lyapunov[:shown])
    origin = "the mean initial state"
    if analysis.sequence is not None:
        origin = f"sequence {analysis.sequence}"
    kinds = Counter(each.kind for each in analysis.attractors)
    counts = ", ".join(f"{kind} x {count}" for kind, count in kinds.items())
    stable = sum(not each.unstable_directions for each in analysis.fixed_points)
    sentences = [
        f"The largest Lyapunov exponents from {origin}, for each step: {exponents}.",
        f"The runs of the {len(analysis.runs)} sequence(s) end in: {counts}.",
        f"{len(analysis.fixed_points)} fixed point(s) were found, and {stable} of them are stable.",
        f"Two principal components hold {100 * analysis.components.explained[:2].sum():.0f} % "
        "of the context's variance.",
    ]
    if analysis.model.network.reads_phase:
        sentences.append(
            "This network is given its phase, so the exponents and fixed points are those of its "
            "rest after the motion, and being early or late counts as an error."
        )
    return sentences


def tables(analysis: Analysis) -> dict[str, Table]:
    """Return the tables that have any rows, by name."""
    attractors = Table(("Attractor", "Kind", "Period", "Exponents", "Multiplier", "Sequences"), [])
    for index, each in enumerate(analysis.attractors):
        period = "" if each.period is None else f"{each.period:.2f}"
        multiplier = "" if each.multiplier is None else f"{each.multiplier:.3g}"
        exponents = ", ".join(map(_exponent, each.exponents))
        sequences = ", ".join(map(str, analysis.reaching(index)))
        attractors.rows.append([str(index), each.kind, period, exponents, multiplier, sequences])
    points = Table(("Fixed point", "Unstable directions", "Largest |eigenvalue|", "At"), [])
    for index, point in enumerate(analysis.fixed_points):
        largest = f"{abs(point.eigenvalues[0]):.3f}"
        points.rows.append([str(index), str(point.unstable_directions), largest, named(_at(point))])
    explained = Table(("Data", "Begins as sequence", "Ends as sequence", "Median error"), [])
    for shown in analysis.explanations:
        names = map(str, (shown.start.sequence, shown.windows[-1].sequence))
        error = np.median([window.error for window in shown.windows])
        explained.rows.append([shown.source, *names, f"{error:.2f}"])
    found = {"attractors": attractors, "fixed_points": points, "explained": explained}
    return {name: table for name, table in found.items() if table.rows}


def named(values: Mapping[str, float]) -> str:
    """Return A=0.1, B=0.2."""
    return ", ".join(f"{name}={value:.3g}" for name, value in values.items())


def to_json(analysis: Analysis) -> dict[str, Any]:
    """Return plain lists and numbers. docs/analysis.md explains the keys."""
    attractors = [
        {
            "kind": each.kind,
            "period": each.period,
            "exponents": each.exponents.tolist(),
            "multiplier": each.multiplier,
            "place": each.loop.place,
            "sequences": analysis.reaching(index),
        }
        for index, each in enumerate(analysis.attractors)
    ]
    fixed_points = [
        {
            "stable": not point.unstable_directions,
            "unstable_directions": point.unstable_directions,
            "eigenvalues": [[x.real, x.imag] for x in point.eigenvalues.tolist()],
            "at": _at(point),
            "state": point.state.tolist(),
        }
        for point in analysis.fixed_points
    ]
    chart = analysis.initial_states
    return {
        "skill": analysis.model.skill,
        "sequence": analysis.sequence,
        "lyapunov": analysis.lyapunov.tolist(),
        "stride": analysis.model.learned.stride,
        "tau": analysis.model.weights.tau.tolist(),
        "attractors": attractors,
        "fixed_points": fixed_points,
        "components": _lists(analysis.components._asdict()),
        "initial_states": {
            "points": chart.points.tolist(),
            "explained": chart.components.explained.tolist(),
            "basins": _lists(chart.basins._asdict()) if chart.basins else None,
        },
        "data": [_explanation(each) for each in analysis.explanations],
    }


def _explanation(explanation: Explanation) -> dict[str, Any]:
    return {
        "source": explanation.source,
        "sequence": explanation.start.sequence,
        "initial_state": explanation.start.initial_state.tolist(),
        "steps": explanation.steps.tolist(),
        "sequences": [window.sequence for window in explanation.windows],
        "errors": [window.error for window in explanation.windows],
    }


def _at(point: FixedPoint) -> dict[str, float]:
    return point.loop.named(point.loop.rows(point.state))


def _lists(arrays: Mapping[str, np.ndarray]) -> dict[str, list]:
    return {name: array.tolist() for name, array in arrays.items()}


def _exponent(value: float) -> str:
    return f"{round(value, 4) + 0:.4f}"  # Adding 0 turns -0 into 0.
