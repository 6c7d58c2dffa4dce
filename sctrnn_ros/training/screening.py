"""Leaving out what would harm the model, with a note on each demonstration that loses anything."""

from dataclasses import replace

import numpy as np

from sctrnn_ros.data.agreement import find_copies
from sctrnn_ros.evaluation.causes import split_among
from sctrnn_ros.evaluation.fidelity import switch_changes
from sctrnn_ros.training.training_set import TrainingSet

STRAY_SHARE = 0.1
"""More demonstrations than this that agree with each other are a second motion, and no slip."""

LEAST_KEPT = 0.75


def screen(training_set: TrainingSet, *, strays: bool) -> TrainingSet:
    """Return the training set without its copies and, if asked, without its `strays`."""
    demonstrations = training_set.demonstrations
    copies = find_copies(demonstrations).items()
    reasons = {i: f"it is a copy of {demonstrations[original].source}" for i, original in copies}
    training_set = _without(training_set, reasons)
    least = max(3, LEAST_KEPT * len(training_set.sequences))
    while strays and (reasons := _strays(training_set)):
        if len(training_set.sequences) - len(reasons) < least:
            break
        training_set = _without(training_set, reasons)
    return training_set


def _strays(training_set: TrainingSet) -> dict[int, str]:
    indices, sequences = np.array([*training_set.sequences]), training_set.sequences.values()
    few, is_switch = max(1, STRAY_SHARE * len(indices)), training_set.is_switch
    counts = np.array([switch_changes(rows[:, is_switch]) for rows in sequences])
    odd = (counts != np.median(counts, axis=0)).any(axis=1)
    if not training_set.cyclic and 0 < odd.sum() <= few:
        names = ", ".join(np.array(training_set.channels)[is_switch])
        reason = f"{names} does not open and close as often as in the others"
        return dict.fromkeys(indices[odd].tolist(), reason)
    template, _, repetitions, _ = training_set.alignment
    split = split_among(template, list(sequences), repetitions, training_set.moving & ~is_switch)
    if not split or split.minority.sum() > few:
        return {}
    reason = (
        f"it strays from the others, by {100 * split.gap:.0f} % of the motion's size in "
        f"{training_set.channels[split.channel]}"
    )
    return dict.fromkeys(indices[split.minority].tolist(), reason)


def _without(training_set: TrainingSet, reasons: dict[int, str]) -> TrainingSet:
    sources = [each.source for each in training_set.demonstrations]
    notes = [f"{sources[index]} is left out: {reason}." for index, reason in reasons.items()]
    kept = {index: rows for index, rows in training_set.sequences.items() if index not in reasons}
    return replace(training_set, sequences=kept, notes=(*training_set.notes, *notes))
