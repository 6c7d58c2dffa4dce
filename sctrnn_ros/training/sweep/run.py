"""One run of a sweep: train on some demonstrations, and evaluate on the others."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.evaluation.evaluation import MODEL, evaluate
from sctrnn_ros.training.task import choose_settings, validated
from sctrnn_ros.training.trainer import train

HELD_OUT_SHARE = 0.25


def train_and_evaluate(
    demonstrations: Sequence[Demonstration], settings: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the held-out figures, or the error. A seed holds out the same for any settings."""
    try:
        rng = np.random.default_rng(validated(settings).seed)
        order = rng.permutation(len(demonstrations))
        parts = np.split(order, [max(1, round(HELD_OUT_SHARE * len(order)))])
        held_out, training = ([demonstrations[index] for index in sorted(x)] for x in parts)
        began = time.perf_counter()
        model = train(training, choose_settings(training, settings), threads=1)
        seconds = time.perf_counter() - began
        evaluation = evaluate(model, held_out, rng=rng)
    except Exception as error:  # Whatever one run does, the others go on.
        return {"error": str(error) if isinstance(error, SctrnnError) else repr(error)}
    closed_loop = evaluation.closed_loop.get(MODEL)
    return {
        "passed": evaluation.judgement.verdict.passed,
        **evaluation.overall()[MODEL]._asdict(),
        **(closed_loop._asdict() if closed_loop else {}),
        "seconds": round(seconds, 2),
    }
