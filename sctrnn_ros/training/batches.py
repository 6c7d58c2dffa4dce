"""The batches that the optimiser's steps take in turn."""

import numpy as np

from sctrnn_ros.network.fused.batch import TrainingSequence
from sctrnn_ros.network.model import PROGRESS
from sctrnn_ros.training.blending import Episode, as_taught, blend_one_shot
from sctrnn_ros.training.cyclic_blending import blend_cyclic
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.training_set import TrainingSet

Batches = list[list[TrainingSequence]]

SEQUENCES = 12
"""So many sequences abreast keep two threads' registers full."""

BATCHES = 32
"""With the sequences in each, too many blends for a network to learn by heart."""

MAX_ROWS = 400_000
"""Long sequences come in fewer batches, which bounds the memory."""

SHORTEST_PIECE, PIECE_CYCLES = 60, 1.3
"""A piece of a cyclic motion is long beside its run-up, and spans any pause in the cycle."""


def make_batches(
    training_set: TrainingSet, settings: Settings, rng: np.random.Generator
) -> Batches:
    """Return blends or, where they make no sense, the demonstrations as they are.

    A one-shot motion has its progress as one more target.
    """
    if stays_whole(training_set, settings):
        return [[_tapped(each, training_set) for each in as_taught(training_set)]]
    steps = round(training_set.alignment.template.steps)
    if training_set.cyclic:
        steps = max(SHORTEST_PIECE, round(PIECE_CYCLES * steps))
    count = SEQUENCES * int(np.clip(MAX_ROWS // (SEQUENCES * steps), 1, BATCHES))
    if training_set.cyclic:
        episodes = blend_cyclic(training_set, count, rng, length=steps)
    else:
        episodes = blend_one_shot(training_set, count, rng)
    tapped = [_tapped(each, training_set) for each in episodes]
    return [tapped[first : first + SEQUENCES] for first in range(0, count, SEQUENCES)]


def stays_whole(training_set: TrainingSet, settings: Settings) -> bool:
    """Tell whether the network trains on the demonstrations themselves, each from its own state."""
    return not settings.blend or (settings.own_states and len(training_set.sequences) > 1)


def is_synthetic(batches: Batches) -> bool:
    """Tell whether the batches hold blends that are no one demonstration's."""
    return any(each.sequence < 0 for batch in batches for each in batch)


def _tapped(episode: Episode, training_set: TrainingSet) -> TrainingSequence:
    inputs, targets = training_set.supervised(episode.rows)
    if episode.progress is not None:
        targets = np.column_stack([targets, PROGRESS.scale(episode.progress[1 : len(targets) + 1])])
    counted = np.arange(len(inputs)) >= episode.run_up
    return TrainingSequence(inputs, targets, counted, episode.sequence)
