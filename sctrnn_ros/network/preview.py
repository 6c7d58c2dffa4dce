"""What a model would do from one start among some objects, and whether it can be trusted to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sctrnn_ros.motion.bodies import TURNS, in_space
from sctrnn_ros.motion.phase import Circle
from sctrnn_ros.network.closed_loop import ClosedLoop
from sctrnn_ros.network.generation import run
from sctrnn_ros.network.rollout import Step

if TYPE_CHECKING:
    from sctrnn_ros.network.model import Model


class Preview(NamedTuple):
    """The motion with no noise, or one cycle and a half, in T of the network's steps.

    Attributes:
        rows: Shape (T, C), from the start on.
        variance: Shape (T, C): what the network predicts for each.
        phases: Shape (T,). They are 0 if the network does not know its phase.
        hand: Shape (T, hands, 3): where the hands are, or None if there are none.
        spread: Shape (T, hands): the teacher's standard deviation about that.
        distance: The most by which a hand leaves the places that the teacher's passed.
        refusal: Why the model cannot be trusted here, with the cure, or None if it can.
    """

    rows: np.ndarray
    variance: np.ndarray
    phases: np.ndarray
    hand: np.ndarray | None
    spread: np.ndarray | None
    distance: float
    refusal: str | None


def preview(
    model: Model,
    place: Mapping[str, float],
    start: Mapping[str, float] | None = None,
    margins: Mapping[str, float] | None = None,
) -> Preview:
    """Return the motion with the objects at rest. See `Model.preview`."""
    motion, space = model.learned, model.space
    read = {
        name: x
        for name, x in place.items()
        if name in space.channels or name not in model.region.channels
    }
    row = model.row({**read, **(start or {})}, like=model.taught_start(model.default_sequence))
    for wait in motion.waits:  # A cue that has not come is taken to come as it did.
        cue = row[space.columns(wait.channels)]
        if not wait.is_over(cue, cue):
            row[space.columns(wait.channels)] = wait.goal

    network = model.network
    loop = ClosedLoop(
        network, rng=np.random.default_rng(0), noise=0, sequence=model.default_sequence
    )
    steps = round(network.steps * (1 if network.reads_phase else 1.5))
    trace, placed = run(model, loop, row, steps=max(steps, 1), pace=motion.stride)
    rows, phases = np.vstack([row, trace.values]), np.append(placed.phase[0], placed.phase)
    variance = np.vstack([trace.variance[0], trace.variance])
    place = dict(zip(space.channels, row, strict=True)) | {x: place[x] for x in place.keys() - read}
    refusals = list(_unknown(model, place, margins))
    if not space.hands:
        return Preview(rows, variance, phases, None, None, 0.0, next(iter(refusals), None))

    reached, spread = space.encode(rows), motion.at(motion.template.spread, phases)
    hands = np.stack([in_space(reached[:, each.position]) for each in space.hands], axis=1)
    spreads = np.stack([np.linalg.norm(spread[:, x.position], axis=1) for x in space.hands], axis=1)
    apart = np.linalg.norm(hands[:, None] - model.taught.hands, axis=-1).min(axis=1)
    if space.urdf:
        refusals += _out_of_reach(model, placed, reached[1:])
    elif apart.max() > 3 * motion.size and space.objects:
        refusals.append("the objects are far from where any was taught. Teach there.")
    return Preview(
        rows, variance, phases, hands, spreads, float(apart.max()), next(iter(refusals), None)
    )


def _unknown(
    model: Model, place: Mapping[str, float], margins: Mapping[str, float] | None
) -> Iterator[str]:
    """Nothing says how a motion depends on a task parameter beyond the values that were taught."""
    region = model.region
    if region.channels:
        ranges = np.ptp(region.places, axis=0)
        usual = 0.1 * np.maximum(ranges, ranges.max() / 2) + 1e-6
        margins = dict(zip(region.channels, usual, strict=True)) | dict(margins or {})
        for name, offset in region.offset(place, margins=margins).items():
            if abs(offset) > margins[name]:
                yield f"{name} is {abs(offset):.2g} outside what was taught. Teach there."


def _out_of_reach(model: Model, wanted: Step, reached: np.ndarray) -> Iterator[str]:
    """The hand must be exact where the teacher was, and may cut a corner where they were loose.

    An arm of fewer than five joints cannot choose its hand's orientation, and is not held to it.
    """
    motion, space = model.learned, model.space
    frames, spread = motion.frames, motion.at(motion.template.spread, wanted.phase)
    for hand in space.hands:
        follows = motion.at(frames.weights[:, hand.position[0], 2:].sum(axis=1), wanted.phase)
        exactness = np.linalg.norm(spread[:, hand.position], axis=1)
        is_exact = (follows > 0.99) & (exactness < exactness[follows > 0.99].min(initial=1) + 0.003)
        if isinstance(motion.template.phase, Circle):
            is_exact[: len(is_exact) // 3] = False
        misses = np.linalg.norm((reached - wanted.values)[:, hand.position], axis=1)
        allowed = np.where(is_exact, 0.003, 0.1 * motion.size) + 2 * exactness
        if (misses > allowed).any():
            yield (
                f"{hand.name} cannot reach the motion here, by {1000 * misses.max():.0f} mm. "
                "Bring the objects within reach."
            )
        turns = TURNS.read(reached[:, hand.turn]) * TURNS.read(wanted.values[:, hand.turn]).inv()
        allowed = 0.1 + 3 * np.linalg.norm(spread[:, hand.turn], axis=1)
        angles = turns.magnitude() * is_exact * space.can_turn
        if (angles > allowed).any():
            yield (
                f"{hand.name} cannot turn as the motion needs here, by "
                f"{np.degrees(angles.max()):.0f} degrees. Turn the objects, or move them."
            )
