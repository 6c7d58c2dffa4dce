"""What the network learns from: hundreds of pieces of the motion, for places among the taught ones.

A network can learn a few demonstrations by heart, and has no reason to be right between their
places. So most pieces are drawn from

    x(t) = mean(phase(t), place) + spread(phase(t)) z(t)

where z is a smooth Gaussian process, and the log of the pace is one more of its components. Pieces
begin at any phase, so that the network learns to pick the motion up anywhere.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from sctrnn_ros.motion.alignment import Alignment
from sctrnn_ros.motion.phase import Line
from sctrnn_ros.motion.template import Template, draw_places
from sctrnn_ros.training.recipe import Recipe

RUN_UP = 3
"""Steps that the network reads before a piece counts, to find where it is."""


class Piece(NamedTuple):
    """One sequence to train on, in the mean scene.

    Attributes:
        values: Shape (T + 1, L).
        phases: Shape (T + 1,).
        sequence: The demonstration whose initial state it starts from, or -1 for their mean.
        run_up: How many of the first predictions do not count.
    """

    values: np.ndarray
    phases: np.ndarray
    sequence: int = -1
    run_up: int = 0


def augment(
    alignment: Alignment, recipe: Recipe, count: int, rng: np.random.Generator
) -> list[Piece]:
    """Return `count` pieces in a random order or, if the recipe has none, the demonstrations."""
    if not recipe.pieces:
        return _whole(alignment)
    drawn = round(recipe.drawn * count)
    pieces = _taught_pieces(alignment, count - drawn, recipe.pieces, rng)
    pieces += draw_pieces(
        alignment.template,
        drawn,
        recipe.pieces,
        rng,
        starts=np.array([each[0] for each in alignment.phases]),
        is_switch=alignment.motions.space.is_switch,
        time_scale=0.1 if recipe.reads_phase else alignment.motions.time_scale,
        slowness=_slowness(alignment),
    )
    return [pieces[index] for index in rng.permutation(count)]


def draw_pieces(
    template: Template,
    count: int,
    length: int,
    rng: np.random.Generator,
    *,
    starts: np.ndarray,
    is_switch: np.ndarray,
    time_scale: float,
    slowness: np.ndarray,
) -> list[Piece]:
    """Draw pieces from a template.

    Args:
        template: The mean and the spread.
        count: How many.
        length: The steps in each.
        rng: The source of chance.
        starts: The phases at which the demonstrations begin. Some pieces begin there too.
        is_switch: Shape (L,): the coordinates that get no scatter.
        time_scale: The steps for which z keeps its value.
        slowness: Shape (N, 2): the mean and the standard deviation of the log of 1 / pace.
    """
    if not count:
        return []
    phase, is_line = template.phase, isinstance(template.phase, Line)
    white = rng.standard_normal((count, length, len(is_switch) + 1))
    z = gaussian_filter1d(white, time_scale / 2, axis=1, mode="wrap")
    z /= z.std()

    # On a line, pieces also begin before it and end after it, so that its ends get their share.
    before = 0.7 * length / template.steps * is_line
    phases = np.empty((count, length))
    phases[:, 0] = rng.uniform(-before, 1 - before / 3, count)
    from_start = phases[:, 0] <= 0 if is_line else np.arange(count) % 4 == 0
    phases[from_start, 0] = rng.choice(starts, from_start.sum())
    for step in range(1, length):
        usual, spread = phase.lookup(slowness, phases[:, step - 1]).T
        phases[:, step] = (
            phases[:, step - 1] + np.exp(-usual - spread * z[:, step, -1]) / template.steps
        )

    means = _at_new_places(template, count, rng)
    fine = phase.curve(means.swapaxes(0, 1), phase.grid(3 * means.shape[1])).swapaxes(0, 1)
    values = np.array([phase.lookup(fine[n % len(fine)], own) for n, own in enumerate(phases)])
    values += phase.lookup(template.spread, phases) * z[..., :-1] * ~(is_switch | template.sensed)
    return [
        Piece(*each, run_up=RUN_UP * (not first))
        for *each, first in zip(values, phases, from_start, strict=True)
    ]


def _at_new_places(template: Template, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return the mean motion at places drawn at random, shape (count, N, L), or at the only one.

    They reach 30 % beyond the taught ones, so that the edge is not the last. They also scatter off
    a line of places, so that the network learns to ignore a small step aside.
    """
    taught = template.regression.places
    outward = draw_places(taught, count if taught.size else 1, rng) - taught.mean(axis=0)
    outward *= rng.uniform(1, 1.3, (len(outward), 1))
    return template.at(rng.normal(taught.mean(axis=0) + outward, 0.1 * taught.std(axis=0)))


def _slowness(alignment: Alignment) -> np.ndarray:
    """Return the mean and the standard deviation of the log of 1 / pace, shape (N, 2)."""
    template, tables = alignment.template, []
    if isinstance(template.phase, Line):
        return np.tile([0, 0.2], (len(template.spread), 1))
    for each, phases in zip(alignment.motions.trajectories, alignment.phases, strict=True):
        phases = phases[each.lead_in :]
        slowness = -np.log(np.gradient(phases) * template.steps)
        tables.append(template.phase.repetitions(slowness, phases, len(template.spread)))
    table = np.concatenate(tables)
    usual = table.mean(axis=0) - np.log(np.exp(table.mean(axis=0)).mean())
    return np.column_stack([usual, table.std(axis=0)])


def _taught_pieces(
    alignment: Alignment, count: int, length: int, rng: np.random.Generator
) -> list[Piece]:
    """Return pieces of the demonstrations, with their lead-ins, each shifted to a new place."""
    if not count:
        return []
    template, motions = alignment.template, alignment.motions
    own = template.at(template.places(alignment.sequences))
    means = _at_new_places(template, count, rng)
    sizes = np.array(list(map(len, alignment.sequences)))
    turns = np.searchsorted(sizes.cumsum(), (np.arange(count) + 0.5) / count * sizes.sum())
    pieces = []
    for number, turn in enumerate(turns):
        first = rng.integers(-length // 4, max(1, sizes[turn] - 3 * length // 4))
        steps = slice(max(0, first), max(first + length, length // 2))
        phases = alignment.phases[turn][steps]
        shift = template.phase.lookup(means[number % len(means)] - own[turn], phases)
        values = alignment.sequences[turn][steps] + shift * ~motions.space.is_switch
        pieces.append(Piece(values, phases, motions.trajectories[turn].index, RUN_UP * (first > 0)))
    return pieces


def _whole(alignment: Alignment) -> list[Piece]:
    """A one-shot motion goes on at rest for a quarter of its time, so that it learns to stay."""
    pieces = []
    for each, values in zip(alignment.motions.trajectories, alignment.sequences, strict=True):
        rest = len(values) // 4 + 1 if isinstance(alignment.template.phase, Line) else 0
        phases = np.arange(len(values) + rest) / max(len(values) - 1, 1)
        pieces.append(
            Piece(np.pad(values, ((0, rest), (0, 0)), "edge"), phases.clip(max=1.25), each.index)
        )
    return pieces
