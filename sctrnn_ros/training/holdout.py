"""What is kept from training, to choose and calibrate by."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sctrnn_ros.training.training_set import TrainingSet

SHARE = 0.2


class HeldOut(NamedTuple):
    """A demonstration whose rows from `first` on were not trained on."""

    sequence: int
    rows: np.ndarray
    first: int


def hold_out(
    training_set: TrainingSet, *, own_states: bool, rng: np.random.Generator
) -> tuple[TrainingSet, list[HeldOut]]:
    """Return what is left to train on, and what is held out.

    Whole demonstrations go: those that the others make up for best, such as a second one at the
    same place. If none can be spared, a cyclic motion gives up its last cycles, and a one-shot
    motion is judged on what it was taught.
    """
    sequences = training_set.sequences
    if spare := [] if own_states else _spare(training_set, rng):
        kept = {index: rows for index, rows in sequences.items() if index not in spare}
        held = [HeldOut(index, sequences[index], 0) for index in spare]
    elif training_set.cyclic:
        least = len(training_set.tapping.window) + 1
        cuts = {index: max(least, round(len(x) * (1 - SHARE))) for index, x in sequences.items()}
        kept = {index: rows[: cuts[index]] for index, rows in sequences.items()}
        held = [HeldOut(i, rows, min(cuts[i], len(rows)) - 1) for i, rows in sequences.items()]
    else:
        return training_set, [HeldOut(index, rows, 0) for index, rows in sequences.items()]
    return replace(training_set, sequences=kept), held


def _spare(training_set: TrainingSet, rng: np.random.Generator) -> list[int]:
    """Return demonstrations whose places have little leverage on a quadratic fit to all places."""
    regression = training_set.alignment.template.regression
    indices, spare = list(training_set.sequences), []
    used = regression.places * regression.inverse_lengths
    centred = (used - used.mean(axis=0)) / (used.std(axis=0) + np.finfo(float).tiny)
    similarity = (1 + centred @ centred.T) ** 2
    for _ in range(round(SHARE * len(indices)) if len(indices) > 3 else 0):
        leverage = 1 - np.diag(np.linalg.inv(np.eye(len(indices)) + similarity))
        choice = int((leverage + 1e-3 * rng.random(len(indices))).argmin())
        spare.append(indices.pop(choice))
        similarity = np.delete(np.delete(similarity, choice, 0), choice, 1)
    return spare
