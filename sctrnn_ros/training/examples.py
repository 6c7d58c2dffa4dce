"""The sequences that the network is trained on."""

import numpy as np

from sctrnn_ros.data.motion import comes_to_rest
from sctrnn_ros.network.fused.batch import Example
from sctrnn_ros.network.generation import supervised_rows
from sctrnn_ros.training.lesson import Lesson
from sctrnn_ros.training.recipe import Recipe, carry_and_span

REST = 0.3
"""How long the rest after a one-shot motion lasts, as a share of the motion."""

PIECES = 12
"""So many sequences abreast keep two threads' registers full."""

SHORTEST_PIECE = 100
GOLDEN = (5**0.5 - 1) / 2
RUN_UP = 3
"""Steps that the network reads before a piece, to find its place."""


def examples(lesson: Lesson, recipe: Recipe, *, hold_out: bool, whole: bool) -> list[Example]:
    """Return the demonstrations as the network sees them.

    A one-shot motion that comes to rest is continued at rest, so that the network stays there.
    Unless they must stay `whole`, a few long cyclic ones are cut into pieces.
    """
    carry, span = carry_and_span(lesson, recipe)
    found = []
    for sequence, demonstration in enumerate(lesson.demonstrations):
        values, held_out = lesson.scaling.scale(demonstration.values), lesson.held_out[sequence]
        rest = 0 if lesson.cyclic or not comes_to_rest(values) else round(REST * len(values))
        values = np.pad(values, ((0, rest), (0, 0)), mode="edge")
        inputs, targets = supervised_rows(lesson.tapping, values, lesson.channels)
        targets = (targets - inputs @ carry) / span
        counted = ~(np.pad(held_out, (0, rest), constant_values=held_out.all()) & hold_out)
        if steps := len(np.trim_zeros(counted, "b")):
            for rows in np.split(np.arange(steps), [] if whole else _cuts(lesson, steps)):
                read = np.arange(max(0, rows[0] - RUN_UP), rows[-1] + 1)
                scored = counted[read] & (read >= rows[0])
                found.append(Example(inputs[read], targets[read], scored, sequence))
    return found


def _cuts(lesson: Lesson, steps: int) -> list[int]:
    """Return where to cut a demonstration into pieces of a period or more, at unlike phases.

    Each starts from the demonstration's initial state, so the network learns to pick the motion up
    anywhere. Given one long sequence, it may keep a clock of its own and ignore its inputs.
    """
    if not lesson.cyclic:
        return []
    period = 2 * np.pi / lesson.pace
    pieces = min(PIECES // len(lesson.demonstrations), int(steps / max(SHORTEST_PIECE, period)))
    scatter = min(period, SHORTEST_PIECE / 2)
    return [round(n * steps / pieces + scatter * (n * GOLDEN % 1 - 0.5)) for n in range(1, pieces)]
