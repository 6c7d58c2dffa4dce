"""Scoring a model for selection, and the verdict on the one that is kept."""

import numpy as np

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.model import Model, Verdict
from sctrnn_ros.network.stepper import Stepper
from sctrnn_ros.training.lesson import Lesson
from sctrnn_ros.training.measures import STRAY_AND_NEAR, ClosedLoop, compare, driven_poses, roll_out
from sctrnn_ros.training.motion import distances, extent

SEED = 0
"""Every model meets the same noise, so that luck does not decide between them."""

LEAST_DISTANCE = {True: 0.002, False: 0.05}
"""No cyclic motion, and no one-shot one, is asked to keep closer to the path than this."""


def rehearse(model: Model, lesson: Lesson, *, own_states: bool) -> ClosedLoop:
    """Roll the model out from the lesson's starts, and measure the result against the lesson."""
    taught = [demonstration.values for demonstration in lesson.demonstrations]
    rng = np.random.default_rng(SEED)
    runs = roll_out(model, taught, cyclic=lesson.cyclic, rng=rng, own_states=own_states)
    return compare(model, *runs, taught)


def teachers_own(model: Model, lesson: Lesson) -> np.ndarray:
    """Return `ClosedLoop.stray` and `near` for the held-out steps."""
    poses = driven_poses(model, [each.values for each in lesson.demonstrations])
    rows = np.concatenate(
        [x[1 : len(held) + 1] for x, held in zip(poses, lesson.held_out, strict=True)]
    )
    held = np.concatenate(lesson.held_out)
    return np.quantile(distances(rows[held], rows[~held]), STRAY_AND_NEAR) / extent(poses)


def why_open(model: Model) -> str | None:
    """Return the reason that the model's tapping cannot run in closed loop, if there is one."""
    try:
        Stepper(model)
    except SctrnnError as error:
        return str(error)
    return None


def penalty(loop: ClosedLoop, model: Model, lesson: Lesson) -> float:
    """Return what the model's rollouts add to its held-out loss, in nats.

    Each fault is the log of a ratio to the teacher, beyond a tolerance.
    """
    stray, near = np.maximum(teachers_own(model, lesson), LEAST_DISTANCE[lesson.cyclic])
    faults = [
        3 * (abs(np.log(loop.step)) - np.log(1.1)),
        3 * (abs(np.log(loop.extent)) - np.log(1.1)),
    ]
    if len(model.driven) > 1:  # On a line, every value in the range is on the path.
        faults += [3 * np.log(loop.stray / stray / 1.2), 2 * np.log(loop.near / near + 1e-9)]
    if not lesson.cyclic:
        faults.append(60 * loop.end)
    return sum(max(0.0, fault) for fault in faults)


def judge(model: Model, lesson: Lesson) -> Verdict:
    """Say whether the model may drive a robot, by rollouts that start as the controller does."""
    if reason := why_open(model):
        return Verdict(False, f"Not for driving a robot: {reason}")
    loop = rehearse(model, lesson, own_states=False)
    usual, _ = teachers_own(model, lesson)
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
