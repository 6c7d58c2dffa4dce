"""The trials in figures."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sctrnn_ros.experiments.skills.trial import BegunMotion

HEADER = ("Skill", "Begun", "Finished", "Mistaken", "Named after (s)", "Largest jump (mm)")


def totals(trials: Sequence[BegunMotion]) -> dict[str, Any]:
    """Return the counts, and the largest jump in metres."""
    taught = [each for each in trials if each.exercise.skill]
    untaught = [each for each in trials if not each.exercise.skill]
    return {
        "begun": len(taught),
        "finished": sum(each.finished for each in taught),
        "mistaken": sum(each.said not in (None, each.exercise.skill) for each in taught),
        "largest_jump": max((each.jump or 0.0 for each in taught), default=0.0),
        "untaught": len(untaught),
        "left_alone": sum(not each.said and not each.moved for each in untaught),
    }


def rows(trials: Sequence[BegunMotion]) -> list[list[str]]:
    """Return a row under HEADER for each skill."""
    found = []
    for name in filter(None, dict.fromkeys(each.exercise.skill for each in trials)):
        own = [each for each in trials if each.exercise.skill == name]
        counts, shown = totals(own), [each.shown for each in own if each.shown]
        found.append(
            [
                name,
                *(str(counts[key]) for key in ("begun", "finished", "mistaken")),
                f"{np.median(shown):.1f}" if shown else "never",
                f"{1e3 * counts['largest_jump']:.1f}",
            ]
        )
    return found


def describe(trials: Sequence[BegunMotion]) -> str:
    """Return the totals as sentences."""
    counts = totals(trials)
    return (
        f"The robot finished {counts['finished']} of {counts['begun']} begun motions, and took "
        f"{counts['mistaken']} for another skill. The hand jumped by at most "
        f"{1e3 * counts['largest_jump']:.1f} mm at a take-over. It left {counts['left_alone']} of "
        f"{counts['untaught']} untaught motions alone."
    )
