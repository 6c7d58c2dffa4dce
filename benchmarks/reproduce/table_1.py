"""The paper's Table 1, beside the same figures of our model."""

import numpy as np

from benchmarks.reproduce.experiments import Outcome
from benchmarks.reproduce.signals import STEPS

HEADER = ("Sequence", "True", "v1", "v2", "SD1", "SD2", "Paper's v1", "v2", "SD1", "SD2")
UNIT = 1e-6

# Murata et al. (2013): the mean predicted variance of each channel, then its standard deviation.
PAPERS = (
    (84, 80, 9.0, 5.8),
    (874, 901, 91.9, 82.7),
    (2452, 2414, 257.4, 262.3),
    (4813, 4799, 536.8, 571.2),
    (90, 86, 9.4, 10.1),
    (837, 854, 71.7, 91.2),
    (2525, 2448, 270.5, 184.0),
    (4602, 4654, 427.1, 330.4),
    (94, 94, 13.0, 9.0),
    (846, 854, 67.9, 70.0),
    (2614, 2521, 206.1, 202.5),
    (4581, 4545, 542.5, 442.8),
)


def rows(outcome: Outcome) -> list[list[str]]:
    """Return a row for each of Experiment 2's sequences, in millionths."""
    variance = outcome.closed_loop.variance[:, :STEPS]
    ours = [outcome.signal.variance[:, 0, :1], variance.mean(axis=1), variance.std(axis=1)]
    table = np.hstack([np.hstack(ours) / UNIT, PAPERS])
    return [[str(index), *(f"{x:.0f}" for x in row)] for index, row in enumerate(table, start=1)]
