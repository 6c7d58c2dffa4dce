"""What the network learns from: hundreds of pieces of the motion, for places among the taught ones.

A network can learn a few demonstrations by heart, and has no reason to be right between their
places. So most pieces are drawn from

    x(t) = mean(phase(t), place) + spread(phase(t)) z(t)

where z is a smooth Gaussian process, and the log of the pace is one more component of x. Pieces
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
    pieces += _drawn_pieces(alignment, drawn, recipe, rng) if drawn else []
    return [pieces[index] for index in rng.permutation(count)]


def _drawn_pieces(
    alignment: Alignment, count: int, recipe: Recipe, rng: np.random.Generator
) -> list[Piece]:
    """A network that reads its phase gets a z with no memory, and heads straight for the mean."""
    template, phase, length = alignment.template, alignment.template.phase, recipe.pieces
    usual, modes = _scatter(alignment, rng)
    memory = 0.1 if recipe.reads_phase else 3 * alignment.motions.time_scale
    z = gaussian_filter1d(
        rng.standard_normal((length, count, modes.shape[-1])), memory, axis=0, mode="wrap"
    )
    z /= z.std()

    # On a line, pieces also begin before it, so that its start gets its share.
    before = 0.7 * length / template.steps * isinstance(phase, Line)
    phases = np.empty((length + 1, count))
    phases[0] = rng.uniform(-before, 1 - before / 3, count)
    from_start = phases[0] <= 0 if before else np.arange(count) % 4 == 0
    phases[0, from_start] = rng.choice([each[0] for each in alignment.phases], from_start.sum())
    scatter = np.empty((length, count, modes.shape[1]))
    for step in range(length):
        scatter[step] = np.einsum("pcm,pm->pc", phase.lookup(modes, phases[step]), z[step])
        slowness = phase.lookup(usual, phases[step]) + scatter[step, :, -1]
        phases[step + 1] = phases[step] + np.exp(-slowness) / template.steps

    means = _at_new_places(template, count, rng)
    fine = phase.curve(means.swapaxes(0, 1), phase.grid(3 * means.shape[1])).swapaxes(0, 1)
    pieces = []
    for number, own in enumerate(phases[:-1].T):
        values = phase.lookup(fine[number % len(fine)], own) + scatter[:, number, :-1]
        pieces.append(Piece(values, own, run_up=0 if from_start[number] else RUN_UP))
    return pieces


def _scatter(
    alignment: Alignment, rng: np.random.Generator, *, most: int = 24, few: int = 6
) -> tuple[np.ndarray, np.ndarray]:
    """Return the usual log of 1 / pace, shape (N,), and the spread, shape (N, L + 1, M).

    The spread has a column for each of M repetitions: how that differed from the mean, in each
    coordinate and in the log of 1 / pace. So coordinates vary together as the teacher's did.
    Mixtures of a `few` cycles reach poses far from any of them, so their spread is halved.
    """
    template, space, points = (
        alignment.template,
        alignment.motions.space,
        len(alignment.template.spread),
    )
    means, tables = template.at(template.places(alignment.sequences)), []
    for number, each in enumerate(alignment.motions.trajectories):
        phases, values = alignment.phases[number][each.lead_in :], alignment.repetitions[number]
        slowness = template.phase.repetitions(
            -np.log(np.gradient(phases) * template.steps), phases, points
        )
        scatter = (values - means[number]) * ~(space.is_switch | space.is_sensed)
        table = np.dstack([scatter, slowness - slowness.mean(axis=0) * (len(slowness) > 1)])
        if len(table) > 1:  # A cycle fades into the one before, and so leads to its own start.
            fading = np.interp((template.grid - phases[0]) % 1, (0.6, 1), (0, np.pi / 2))[:, None]
            table = np.cos(fading) * table[1:] + np.sin(fading) * table[:-1]
        table[..., -1] += slowness.mean(axis=0) * (len(slowness) > 1)
        tables.append(table)
    table = np.concatenate(tables)
    usual = table[..., -1].mean(axis=0)
    table[..., -1] -= usual
    if isinstance(template.phase, Line):  # Its pace is the policy's, and need only not matter.
        usual, table[..., -1] = 0 * usual, 0.2 * rng.choice([-1, 1], (len(table), 1))
    else:
        table[..., :-1] *= len(table) / (len(table) + few)
    chosen = rng.permutation(table)[:most]
    return usual - np.log(np.exp(usual).mean()), np.moveaxis(chosen, 0, -1) / np.sqrt(len(chosen))


def _at_new_places(template: Template, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return the mean motion at places drawn at random, shape (count, N, L), or at the only one.

    They reach 30 % beyond the taught ones, so that the edge is not the last. They also scatter off
    a line of places, so that the network learns to ignore a small step aside.
    """
    taught = template.regression.places
    outward = draw_places(taught, count if taught.size else 1, rng) - taught.mean(axis=0)
    outward *= rng.uniform(1, 1.3, (len(outward), 1))
    return template.at(rng.normal(taught.mean(axis=0) + outward, 0.1 * taught.std(axis=0)))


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
        pieces.append(
            Piece(values, phases, motions.trajectories[turn].index, RUN_UP * bool(first > 0))
        )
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
