"""The verdict on a model and some demonstrations, for training and for `evaluate` alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sctrnn_ros.data.alignment.alignment import align
from sctrnn_ros.data.alignment.regression import Fit
from sctrnn_ros.data.alignment.template import Template
from sctrnn_ros.data.channels import switch_mask
from sctrnn_ros.data.preparation import Motions
from sctrnn_ros.data.recording import listing
from sctrnn_ros.evaluation import causes
from sctrnn_ros.evaluation.fidelity import ASTRAY, Match, match
from sctrnn_ros.evaluation.limits import limits_of
from sctrnn_ros.network.model import Model, Verdict
from sctrnn_ros.network.stepper import why_open


class Judgement(NamedTuple):
    """A verdict, and the comparison with each demonstration that it rests on.

    Attributes:
        network_at_fault: Whether it failed with no cause in the data, so another network may pass.
    """

    verdict: Verdict
    matches: list[Match]
    template: Template | None
    network_at_fault: bool = False


def judge(
    model: Model, motions: Motions, *, rng: np.random.Generator, fit: Fit | None = None
) -> Judgement:
    """Compare each demonstration with rollouts that start as the controller's do.

    Args:
        model: Its template sets the limits. Format 1 has none, and gets that of the motions.
        motions: With the model's channels.
        rng: The source of the rollouts' noise.
        fit: Training's regression, which tells whether enough places were taught.
    """
    if reason := why_open(model.tapping, model.channels, model.sensed):
        return Judgement(Verdict(False, f"Not for driving a robot: {reason}"), [], None)
    sources = [each.source for each in motions.demonstrations]
    sequences = [each.values for each in motions.demonstrations]
    sensed = np.isin(model.channels, model.sensed)
    template = model.template or (
        align(sequences, cyclic=motions.cyclic, sensed=sensed, moving=motions.moving).template
    )
    is_switch = ~sensed & switch_mask(model.channels, model.kinds)
    judged = ~sensed & ~is_switch if (~sensed & ~is_switch).any() else ~sensed
    limits = limits_of(template, judged=judged, is_switch=is_switch)
    matches = match(model, template, limits, sequences, rng)

    aligned, faults = [each.aligned for each in matches], []
    if split := causes.split_among(template, sequences, aligned, judged):
        faults.append(causes.two_motions(split, sources, model.channels))
    faults += filter(None, [causes.unlike_switches(model, sequences, sources, is_switch)])
    failures = _failures(matches, sources)
    goals = causes.different_goals(model, template, limits, sequences, aligned, sources)
    faults += [goals] if goals else []
    place, unsure = (fit and causes.least_known_place(model, fit, limits, rng)) or (None, False)
    if unsure and not split:
        faults.append(f"Too few places were taught to tell the motion near {place}. Teach there.")

    worst = max(matches, key=lambda each: each.excess)
    if faults or failures:
        cure = [] if faults else ["Check those, teach more like them, or lower --rate."]
        summary = " ".join(["Do not trust this model.", *faults, *failures, *cure])
    else:
        summary = (
            f"Its rollouts follow all {len(matches)} demonstration(s): at worst {_miss(worst)}."
        )
        summary += f" To make it surer, teach next near {place}." if place else ""
    return Judgement(
        Verdict(not (faults or failures), summary), matches, template, bool(failures and not faults)
    )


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
