"""The verdict on a model and some demonstrations, for training and for `evaluate` alike."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sctrnn_ros.data.recording import listing
from sctrnn_ros.evaluation import causes
from sctrnn_ros.evaluation.fidelity import ASTRAY, Match, match
from sctrnn_ros.evaluation.goals import expectation, find_goals, joint_expectations
from sctrnn_ros.evaluation.limits import ErrorLimits, limits_of
from sctrnn_ros.motion.alignment import Alignment, align
from sctrnn_ros.network.closed_loop import ClosedLoop
from sctrnn_ros.network.model import Model, Verdict
from sctrnn_ros.network.stepper import why_open


class Judgement(NamedTuple):
    """A verdict, and the comparison with each demonstration that it rests on."""

    verdict: Verdict
    matches: list[Match]


def judge(model: Model, alignment: Alignment, *, rng: np.random.Generator) -> Judgement:
    """Compare each demonstration with rollouts that start as the controller's do.

    Args:
        model: The model.
        alignment: Demonstrations on its template. Only training's own tells whether enough places
            were taught.
        rng: The source of the rollouts' noise.
    """
    network = model.network
    if reason := why_open(network.tapping, network.channels, network.sensed):
        return Judgement(Verdict(False, f"Not for driving a robot: {reason}"), [])
    judged = causes.judged_coordinates(alignment, model.settings.get("loose", ()))
    limits = limits_of(alignment.template, model.space, judged=judged)
    faults, place = [], None
    if model.default_sequence is None:
        matches = match(network, alignment, limits, rng)
        faults = list(causes.data_faults(alignment, limits, model.learned))
        place, is_unsure = causes.least_known_place(alignment, limits, rng) or (None, False)
        if is_unsure and not any("two motions" in fault for fault in faults):
            faults.append(
                f"Too few places were taught to tell the motion near {place}. Teach there."
            )
    else:
        matches = _match_each_alone(model, alignment, judged, rng)

    failures = _failures(matches, [each.source for each in alignment.motions.trajectories])
    if faults or failures:
        cure = [] if faults else ["Check those, teach more like them, or lower --rate."]
        summary = " ".join(["Do not trust this model.", *faults, *failures, *cure])
    else:
        summary = _praise(alignment, limits, matches)
        summary += f" To make it surer, teach next near {place}." if place else ""
    return Judgement(Verdict(not (faults or failures), summary), matches)


def _match_each_alone(
    model: Model, alignment: Alignment, judged: np.ndarray, rng: np.random.Generator
) -> list[Match]:
    """Where each demonstration has an initial state of its own, it may be a motion of its own.

    One that was not taught gets the state that predicts its beginning best.
    """
    matches = []
    for each, values in zip(alignment.motions.trajectories, alignment.sequences, strict=True):
        alone = align(replace(alignment.motions, trajectories=[each]), use_frames=False)
        limits = limits_of(alone.template, model.space, judged=judged)
        state = each.index if alignment.fit else _likeliest_state(model, values)
        matches += match(model.network, alone, limits, rng, states=[state])
    return matches


def _likeliest_state(model: Model, values: np.ndarray) -> int:
    states = np.arange(len(model.starts))
    loop = ClosedLoop(model.network, rng=np.random.default_rng(0), noise=0, sequence=states)
    errors = np.zeros(len(states))
    for now, following in pairwise(values[: 1 + round(model.network.steps)]):
        predicted = loop.step(np.tile(now, (len(states), 1)), guided=True)
        errors += np.square((predicted - following) / model.learned.template.sizes).sum(axis=1)
    return int(errors.argmin())


def _praise(alignment: Alignment, limits: ErrorLimits, matches: Sequence[Match]) -> str:
    """Say what to expect: of the hand at its goals or, with no objects, of the worst channel."""
    follows = f"Its rollouts follow all {len(matches)} demonstration(s)"
    if not alignment.motions.space.objects:
        worst = _miss(max(matches, key=lambda each: each.excess))
        expected = "; ".join(
            joint_expectations(alignment, [x.drawn for x in matches], limits.goals)
        )
        return f"{follows}: at worst {worst}." + f" Expect that {expected}." * bool(expected)
    means = alignment.template.at(alignment.template.places(alignment.sequences))
    drawn = np.concatenate([each.drawn - mean for each, mean in zip(matches, means, strict=True)])
    goals = find_goals(alignment, limits.goals)
    expected = "; ".join(expectation(goal, drawn, alignment.contacts.size) for goal in goals)
    alone = " One demonstration cannot show how much the teacher varies." * (len(matches) == 1)
    return f"{follows}. Expect that {expected}.{alone}"


def _failures(matches: Sequence[Match], sources: Sequence[str]) -> list[str]:
    """Return a sentence for each kind of fault."""
    found = []
    for fault in sorted({x.fault for x in matches if x.fault}, key=lambda x: (x == ASTRAY, x)):
        failed = {i: each for i, each in enumerate(matches) if each.fault == fault}
        worst = max(failed.values(), key=lambda each: each.excess)
        figures = f": at worst {_miss(worst)}" if worst.excess > 1 else ""
        found.append(f"Its rollouts {fault} for {listing([sources[i] for i in failed])}{figures}.")
    return found


def _miss(worst: Match) -> str:
    return (
        f"{worst.channel} is {worst.error:.2g} off, {100 * worst.phase:.0f} % of the way through, "
        f"where {worst.limit:.2g} is allowed"
    )
