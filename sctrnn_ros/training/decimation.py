"""Training coarse to fine, for a motion of very many steps.

A CTRNN is a differential equation, so it behaves much alike at any step size. It can learn from
every k-th row, k times as fast, and then needs only a short round on all the rows.
"""

from dataclasses import replace

import numpy as np

from sctrnn_ros.tapping.tapping import Tapping
from sctrnn_ros.training.batches import Batches, is_synthetic
from sctrnn_ros.training.blank import untrained
from sctrnn_ros.training.candidate import Candidate
from sctrnn_ros.training.descent import Round
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.training_set import MIN_STEPS, TrainingSet

FINE_ENOUGH = 12
"""The least time scale that is left, in steps. A sine then has 75 of them in a period."""

REFINEMENT = Round(steps=1000, rate_share=0.2)
"""The last round, on all the rows."""


def choose_stride(training_set: TrainingSet, settings: Settings, batches: Batches) -> int:
    """Return k. It is 1 where little would be gained, or the user has set anything in steps."""
    shortest = min(map(len, training_set.sequences.values()))
    stride = min(int(training_set.time_scale / FINE_ENOUGH), shortest // MIN_STEPS)
    in_steps = settings.tau is not None or settings.carry is not None
    in_steps |= training_set.tapping != Tapping.one_step(training_set.channels)
    return stride if stride > 2 and is_synthetic(batches) and not in_steps else 1


def decimate(training_set: TrainingSet, stride: int) -> TrainingSet:
    """Return the training set with every `stride`-th row."""
    sequences = {index: rows[::stride] for index, rows in training_set.sequences.items()}
    return replace(training_set, sequences=sequences, time_scale=training_set.time_scale / stride)


def refine(
    coarse: Candidate, stride: int, training_set: TrainingSet, settings: Settings, batches: Batches
) -> Candidate:
    """Return a network that learned from decimated rows, made to take the whole set's steps."""
    carry = 1 - (1 - coarse.regularisation.carry) / stride
    chosen = settings.model_copy(update=coarse.regularisation._replace(carry=carry)._asdict())
    (fine,) = untrained(training_set, chosen, batches, coarse.blank.region)
    # The output units keep their meaning, or the short round would have to learn them anew.
    span = coarse.blank.readout.span / np.where(training_set.sensed, 1, stride)
    readout = replace(fine.blank.readout, span=span)
    return replace(
        fine,
        weights=replace(coarse.weights, tau=stride * coarse.weights.tau),
        blank=replace(fine.blank, readout=readout, learning_curve=coarse.blank.learning_curve),
    )
