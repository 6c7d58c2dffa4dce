"""Scoring a model for selection, and the verdict on the one that is kept."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sctrnn_ros.data.motion import distances, extent
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.evaluation.measures import (
    STRAY_AND_NEAR,
    ClosedLoop,
    compare,
    driven_poses,
    roll_out,
)
from sctrnn_ros.network.model import Model, Verdict
from sctrnn_ros.network.stepper import Stepper
from sctrnn_ros.training.lesson import Lesson

SEED = 0
"""Every model meets the same noise, so that luck does not decide between them."""

LEAST_DISTANCE = {True: 0.002, False: 0.05}
"""No cyclic motion, and no one-shot one, is asked to keep closer to the path than this."""


class Rehearsal(NamedTuple):
    """The figures of a model's rollouts, and `stray` and `near` of the teacher's held-out steps."""

    loop: ClosedLoop
    stray: float
    near: float


def rehearse(model: Model, lesson: Lesson, *, own_states: bool) -> Iterator[Rehearsal]:
    """Roll the model out from the lesson's starts. Measure in scaled units, then in the data's.

    Scaled, no channel is overlooked for its unit. Unscaled, a joint that hardly moves cannot drown
    the others with its drift.
    """
    taught = [demonstration.values for demonstration in lesson.demonstrations]
    rng = np.random.default_rng(SEED)
    runs = roll_out(model, taught, cyclic=lesson.cyclic, rng=rng, own_states=own_states)
    for scaled in (True, False):
        yield Rehearsal(
            compare(model, *runs, taught, scaled=scaled),
            *_teachers_own(driven_poses(model, taught, scaled=scaled), lesson.held_out),
        )


def _teachers_own(poses: list[np.ndarray], held_out: list[np.ndarray]) -> np.ndarray:
    rows = np.concatenate([x[1 : len(held) + 1] for x, held in zip(poses, held_out, strict=True)])
    held = np.concatenate(held_out)
    return np.quantile(distances(rows[held], rows[~held]), STRAY_AND_NEAR) / extent(poses)


def why_open(model: Model) -> str | None:
    """Return the reason that the model's tapping cannot run in closed loop, if there is one."""
    try:
        Stepper(model)
    except SctrnnError as error:
        return str(error)
    return None


def penalty(rehearsal: Rehearsal, lesson: Lesson) -> float:
    """Return what the model's rollouts add to its held-out loss, in nats.

    Each fault is the log of a ratio to the teacher, beyond a tolerance.
    """
    loop, teachers = rehearsal.loop, [rehearsal.stray, rehearsal.near]
    stray, near = np.maximum(teachers, LEAST_DISTANCE[lesson.cyclic])
    faults = [
        3 * (abs(np.log(loop.step)) - np.log(1.1)),
        3 * (abs(np.log(loop.extent)) - np.log(1.1)),
    ]
    if len(lesson.channels) - len(lesson.sensed) > 1:  # On a line, nothing is off the path.
        faults += [3 * np.log(loop.stray / stray / 1.2), 2 * np.log(loop.near / near + 1e-9)]
    if not lesson.cyclic:
        faults.append(60 * loop.end)
    return sum(max(0.0, fault) for fault in faults)


def judge(model: Model, lesson: Lesson) -> Verdict:
    """Say whether the model may drive a robot, by rollouts that start as the controller does."""
    if reason := why_open(model):
        return Verdict(False, f"Not for driving a robot: {reason}")
    loop, usual, _ = next(rehearse(model, lesson, own_states=False))
    faults = {
        "leave the taught path": loop.stray > max(3 * usual, 0.4),
        "stop short of the taught motion": loop.extent < 0.5,
        "move much faster than the teacher": loop.step > 2,
        "miss the taught end": not lesson.cyclic and loop.end > max(3 * usual, 0.4),
    }
    figures = (
        f"They stray up to {loop.stray:.0%} of the motion's size from it (teacher: {usual:.0%}), "
        f"span {loop.extent:.0%} of it, and move at {loop.step:.0%} of the teacher's speed."
    )
    if found := " and ".join(fault for fault, present in faults.items() if present):
        cure = "Teach more demonstrations that are alike, or lower --rate."
        return Verdict(False, f"Do not trust this model: its rollouts {found}. {figures} {cure}")
    return Verdict(True, f"Its rollouts stay on the taught motion. {figures}")
