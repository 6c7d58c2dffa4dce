"""Leaving out what would harm the model, with a note on each demonstration that is left out."""

from dataclasses import replace

from sctrnn_ros.data.agreement import find_copies
from sctrnn_ros.evaluation.causes import find_strays
from sctrnn_ros.motion.alignment import Alignment, align
from sctrnn_ros.motion.preparation import Motions


def screen(motions: Motions, *, strays: bool, use_frames: bool = True) -> Alignment:
    """Return the motions aligned, without their copies and, if asked, without their `strays`.

    At least three demonstrations are kept, and two thirds of all.
    """
    demonstrations = motions.demonstrations
    copies = find_copies(demonstrations).items()
    motions = _without(
        motions, {i: f"it is a copy of {demonstrations[x].source}" for i, x in copies}
    )
    least = max(3, 2 * len(motions.trajectories) / 3)
    alignment = align(motions, use_frames=use_frames)
    while strays and (reasons := find_strays(alignment)):
        if len(motions.trajectories) - len(reasons) < least:
            break
        motions = _without(motions, reasons)
        alignment = align(motions, use_frames=use_frames)
    return alignment


def _without(motions: Motions, reasons: dict[int, str]) -> Motions:
    notes = [
        f"{motions.demonstrations[i].source} is left out: {why}." for i, why in reasons.items()
    ]
    kept = [each for each in motions.trajectories if each.index not in reasons]
    return replace(motions, trajectories=kept, notes=(*motions.notes, *notes))
