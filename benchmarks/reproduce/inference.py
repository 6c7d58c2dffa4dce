"""Error regression on a network of Experiment 2, with curves whose noise it has not seen."""

import time

import numpy as np

from benchmarks.reproduce.signals import PERIOD, STEPS, lissajous
from sctrnn_ros.analysis.error_regression import ErrorRegression
from sctrnn_ros.analysis.survey import analyse
from sctrnn_ros.network.model import Model


def measure(model: Model, seed: int, *, switches: int = 24) -> dict[str, float]:
    """Name each curve from one period at each of its phases, and then follow random switches."""
    rng = np.random.default_rng([4, seed])
    curves, network = lissajous(rng).values, model.network
    regression = ErrorRegression(network, window=PERIOD)
    named = np.zeros((len(curves), PERIOD), bool)
    for curve, phase in np.ndindex(named.shape):
        first = phase * (PERIOD + 1)
        named[curve, phase] = (
            regression.infer(curves[curve, first : first + PERIOD]).sequence == curve
        )

    delays, errors, seconds, curve = [], [], [], 0
    for _ in range(1 + switches):
        curve = (curve + rng.integers(1, len(curves))) % len(curves)
        first, found = rng.integers(STEPS - 3 * PERIOD), []
        for row in curves[curve, first : first + 3 * PERIOD]:
            before = time.process_time()
            found.append(regression.step(row))
            seconds.append(time.process_time() - before)
        wrong = [step for step, each in enumerate(found, start=1) if each.sequence != curve]
        delays.append(max(wrong, default=0) + 1)
        errors.append(found[-1].error)
    cycles = [each.period for each in analyse(model).attractors if each.period]
    return {
        "Distinct limit cycles": len(cycles),
        "Curves named from one period, at all 25 phases": int(named.all(axis=1).sum()),
        "Rows until a switch is followed for good, median": float(np.median(delays[1:])),
        f"The same, the most of {switches} switches": max(delays[1:]),
        "Error after that, in predicted variances, median": float(np.median(errors)),
        "Milliseconds for a step, median": 1000 * float(np.median(seconds)),
        "The same, the longest": 1000 * max(seconds),
    }
