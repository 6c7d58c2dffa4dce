"""Waits for the world: the teacher held still until something sensed had changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sctrnn_ros.data.stillness import white_noise
from sctrnn_ros.motion.task_space import TaskSpace
from sctrnn_ros.motion.trajectory import Trajectory, hand_size, rests

SETTLING = 0.3
"""The seconds over which a cue is told to have come to rest."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Wait:
    """The motion goes past a phase once a cue x has x . direction > threshold, and has settled.

    Attributes:
        name: The object or the task parameter that gives the cue.
        channels: Those of x.
        direction: The way that it went while the teacher waited, of length 1.
        goal: Where it then was, on average.
        tolerance: The most that it may still move in SETTLING seconds.
    """

    name: str
    channels: tuple[str, ...]
    direction: np.ndarray
    threshold: float
    goal: np.ndarray
    tolerance: float
    phase: float = 0.0

    def is_over(self, now: np.ndarray, before: np.ndarray) -> bool:
        """Tell from the cue's newest reading, and one SETTLING seconds older, whether to go on."""
        has_come = now @ self.direction > self.threshold
        return bool(has_come and np.linalg.norm(now - before) <= self.tolerance)


def cut_waits(
    trajectories: Sequence[Trajectory],
    busy: Sequence[slice],
    space: TaskSpace,
    moving: np.ndarray,
    rate: float,
) -> tuple[list[Trajectory], list[Wait]]:
    """Return the trajectories' busy steps with each wait cut to a moment, and what ends those.

    A cue rests, and then goes the same way, in a pause of most demonstrations.

    Args:
        trajectories: With their idle beginnings.
        busy: The steps of each that are to be kept.
        space: What their channels stand for.
        moving: Shape (L,): the driven coordinates that move.
        rate: Steps a second.
    """
    candidates = list(_candidates(trajectories, space))
    sizes = np.ptp(np.concatenate([each.values for each in trajectories]), axis=0)
    for block in space.blocks:
        sizes[block] = np.linalg.norm(sizes[block])
    pauses = []
    for each in trajectories if candidates else ():
        found = rests(each.values[:, moving] / sizes[moving], 0.01)
        pauses.append([(a, end - 1) for a, end in found[:-1] if end - a > SETTLING * rate])

    waits, spans = [], []
    for name, channels, least in candidates:
        cues = [each.rows[:, space.columns(channels)] for each in trajectories]
        changes = [
            [(a, b) for a, b in own if np.linalg.norm(cue[b] - cue[a]) > least]
            for cue, own in zip(cues, pauses, strict=True)
        ]
        for number in range(int(np.median(list(map(len, changes))))):
            shown = {i: own[number] for i, own in enumerate(changes) if len(own) > number}
            parts = [cues[index][a : b + 1] for index, (a, b) in shown.items()]
            if wait := _condition(name, channels, parts, rate):
                waits.append(wait)
                spans.append(shown)
    cut = [
        _cut(x, busy[i], [each.get(i) for each in spans], rate) for i, x in enumerate(trajectories)
    ]
    return cut, waits


def _candidates(
    trajectories: Sequence[Trajectory], space: TaskSpace
) -> Iterator[tuple[str, tuple[str, ...], float]]:
    """Yield each thing that may give a cue, with its channels and the least change that counts."""
    rows = [each.rows for each in trajectories]
    noise, ranges = white_noise(rows, robust=True), np.ptp(np.concatenate(rows), axis=0)
    for body in space.objects:
        jitter = float(np.linalg.norm(noise[space.columns(body.position)]))
        yield body.name, body.position, 0.15 * hand_size(trajectories, space) + 8 * jitter
    for column in space.plain:
        if (name := space.channels[column]) in space.sensed and ranges[column]:
            yield name, (name,), 0.4 * ranges[column] + 8 * noise[column]


def _condition(
    name: str, channels: tuple[str, ...], parts: list[np.ndarray], rate: float
) -> Wait | None:
    """Return what tells the ends of these pauses from their beginnings, if anything does."""
    before, after = np.array([each[0] for each in parts]), np.array([each[-1] for each in parts])
    change = (after - before).mean(axis=0)
    length = float(np.linalg.norm(change))
    low, high = (before @ change).max() / (length or 1), (after @ change).min() / (length or 1)
    early = np.median([np.linalg.norm(each[len(each) // 5] - each[0]) for each in parts])
    if high - low <= length / 4 or early > 0.08 * length:
        return None
    back = max(1, round(SETTLING * rate))
    late = np.median([np.linalg.norm(each[-1] - each[-1 - back :][0]) for each in parts])
    noise = np.linalg.norm(white_noise(parts, robust=True))
    return Wait(
        name=name,
        channels=channels,
        direction=change / length,
        threshold=float(low + 0.4 * (high - low)),
        goal=after.mean(axis=0),
        tolerance=float(max(0.02 * length + 4 * noise, 1.5 * late)),
    )


def _cut(
    trajectory: Trajectory, busy: slice, spans: list[tuple[int, int] | None], rate: float
) -> Trajectory:
    """Keep the end of each pause, in which the teacher has already begun to move."""
    kept, resumes = np.zeros(len(trajectory), bool), []
    kept[busy] = True
    for first, last in filter(None, spans):
        resumes.append(max(first, last - round(SETTLING * rate), busy.start))
        kept[first + round(SETTLING * rate) * bool(first) : resumes[-1]] = False
    waits = tuple(resumes) if all(spans) else ()
    return replace(trajectory, waits=waits).at(np.flatnonzero(kept))
