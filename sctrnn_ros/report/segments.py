"""A motion's segments, each with the frames that it follows and the outcome that is checked."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from sctrnn_ros.evaluation.goals import length
from sctrnn_ros.motion.frames import OBJECTS, START, WORLD
from sctrnn_ros.motion.motion import Motion
from sctrnn_ros.motion.trajectory import switch_changes
from sctrnn_ros.network.model import Model

HEADER = ("segment", "ends", "relative to", "outcome")


class Segment(NamedTuple):
    """One part of a motion, in words, under HEADER."""

    time: str
    end: str
    frames: str
    outcome: str


def segments(model: Model) -> list[Segment]:
    """Cut a motion at each change of a gripper and at each wait. Times leave the waits out."""
    motion = model.learned
    ends = sorted(_events(motion))
    ends.append((1.0, "with the cycle" if model.motion == "cyclic" else "with the motion"))
    duration, unit = motion.steps / (model.rate or 1), "s" if model.rate else "steps"
    found, first = [], 0.0
    for last, end in ends:
        outcomes = "; ".join(_outcomes(motion, first, last)) or "not checked"
        time = f"{first * duration:.1f} to {last * duration:.1f} {unit}"
        found.append(Segment(time, end, _frames(motion, first, last), outcomes))
        first = last
    return found


def _switchings(motion: Motion) -> dict[str, np.ndarray]:
    """Return the phases at which each gripper changes. It is taken to be open at the start."""
    found = {}
    for column in np.flatnonzero(motion.space.is_switch):
        states = motion.frames.path[:, [column]]
        if np.ptp(states) > 6 * motion.template.spread[:, column].mean():
            points = np.flatnonzero(switch_changes(states)) + 1
            found[motion.space.names[column]] = motion.template.grid[points]
    return found


def _events(motion: Motion) -> Iterator[tuple[float, str]]:
    for name, phases in _switchings(motion).items():
        for count, phase in enumerate(phases.tolist()):
            yield phase, f"as {name} {'opens' if count % 2 else 'closes'}"
    for wait in motion.waits:
        yield wait.phase, f"with a wait for {wait.name}"


def _frames(motion: Motion, first: float, last: float) -> str:
    """Name the frame that counts most at the segment's beginning, and that at its end."""
    space = motion.space
    groups = {hand.name: hand.position for hand in space.hands}
    groups = groups or {"": np.flatnonzero(~space.is_sensed).tolist()}
    texts = []
    for name, columns in groups.items():
        weights = motion.at(motion.frames.weights, np.linspace(first, last, 5))
        names = [_frame_name(motion, int(x)) for x in weights[:, columns].sum(1).argmax(axis=1)]
        order = ", then ".join(each for each, _ in groupby(names))
        texts.append(f"{name}: {order}" if len(groups) > 1 else order)
    parameters = np.array(space.names)[motion.template.sensed]
    used = parameters[motion.template.regression.inverse_lengths > 0]
    return "; ".join(texts) + (f", shaped by {', '.join(used)}" if len(used) else "")


def _frame_name(motion: Motion, frame: int) -> str:
    names = {WORLD: "the world", START: "the start"}
    return names.get(frame) or motion.space.objects[(frame - OBJECTS) // 2].name


def _outcomes(motion: Motion, first: float, last: float) -> Iterator[str]:
    space, middle = motion.space, (first + last) / 2
    for name, phases in _switchings(motion).items():
        if np.count_nonzero(phases < middle) % 2:
            yield f"{name} closes no further than taught"
    for each in motion.displacements:
        name = space.objects[each.object].name
        if each.is_grasped and each.first < middle < each.last:
            yield f"{name} goes with the hand"
        if last == 1:
            where = (
                f"at {_frame_name(motion, each.frame)}" if each.frame >= OBJECTS else "as taught"
            )
            yield f"{name} ends {where}, within {length(each.end_tolerance, motion.size)}"
    for change in motion.changes if last == 1 else ():
        verb = "changes by" if change.is_relative else "ends at"
        yield f"{change.channel} {verb} {change.value:.3g}, within {change.tolerance:.2g}"
