"""One run of a sweep: train on some demonstrations, and evaluate on the others."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

import sctrnn_ros
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.evaluation.evaluation import MODEL, evaluate
from sctrnn_ros.training.task import validated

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
        model = sctrnn_ros.train(training, threads=1, **settings)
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
