"""Finding the motion in demonstrations, for training and evaluation alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import CubicSpline

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.falls import before_fall, before_leaving
from sctrnn_ros.data.idle import busy_steps, moving_channels
from sctrnn_ros.data.motion import extent, time_scale
from sctrnn_ros.data.stillness import ROUGH, sensor_noise
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.motion.bodies import in_space
from sctrnn_ros.motion.contacts import without_stale_readings
from sctrnn_ros.motion.motion import USUAL_RATE
from sctrnn_ros.motion.phase import PHASES, Circle, Line, Phase
from sctrnn_ros.motion.rhythm import is_counted, is_cyclic, lead_in
from sctrnn_ros.motion.task_space import TaskSpace
from sctrnn_ros.motion.trajectory import Trajectory, hand_size
from sctrnn_ros.motion.waits import Wait, cut_waits


@dataclass(frozen=True, kw_only=True, eq=False)
class Motions:
    """Demonstrations without their idle ends, waits, falls and failed attempts.

    Attributes:
        demonstrations: All that were given, with only their ends cut, at the data's rate.
        trajectories: Those that are used, with every `stride`-th step.
        moving: Shape (L,): which coordinates are driven, and move.
        held: Shape (L,): the task parameters that a one-shot motion moves. They count with their
            value as it sets off, as a marker on a cube tells its place only until it is picked up.
        waits: What ends each wait.
        notes: What was cut, and why.
    """

    space: TaskSpace
    phase: Phase
    demonstrations: list[Demonstration]
    trajectories: list[Trajectory]
    moving: np.ndarray
    held: np.ndarray
    waits: list[Wait]
    notes: tuple[str, ...]
    stride: int = 1

    @property
    def rate(self) -> float:
        """The trajectories' steps a second."""
        return (self.demonstrations[0].rate or USUAL_RATE) / self.stride

    @property
    def time_scale(self) -> float:
        """The steps in which the motion covers its own extent."""
        return time_scale([each.values[:, self.moving] for each in self.trajectories])

    def strided(self, stride: int) -> "Motions":
        """Return the motions with every `stride`-th step. A one-shot one keeps its last."""
        kept = []
        for each in self.trajectories:
            end = len(each) + (stride - 1) * isinstance(self.phase, Line)
            kept.append(each.at(np.arange(0, max(end, stride + 1), stride).clip(max=len(each) - 1)))
        return replace(self, trajectories=kept, stride=stride)


def isolate_motions(
    demonstrations: Sequence[Demonstration], space: TaskSpace, *, motion: str | None
) -> Motions:
    """Cut each demonstration to its motion, and tell whether it is cyclic unless `motion` says."""
    rate = demonstrations[0].rate or USUAL_RATE
    driven = [name for name in space.channels if name not in space.sensed]
    whole = [Trajectory.of(each, space, index) for index, each in enumerate(demonstrations)]
    spans = [busy_steps(each, channels=driven) for each in demonstrations]
    moving = _moving([x.values[span] for x, span in zip(whole, spans, strict=True)], space)
    if not moving.any():
        raise SctrnnError(
            f"{demonstrations[0].source}: none of {', '.join(driven)} moves, so there is nothing "
            "to learn or measure. Make the arm limp and record again, or choose others with "
            "--joints."
        )
    posed = moving & ~space.is_switch if (moving & ~space.is_switch).any() else moving
    busy = [each.at(np.arange(len(each))[span]) for each, span in zip(whole, spans, strict=True)]
    kept = [_before_fall(each, posed, rate, hand_size(busy, space)) for each in busy]
    phase = PHASES[motion] if motion else _tell_phase(kept, space, moving)
    ends = list(map(len, kept))
    if isinstance(phase, Circle):
        ends = before_leaving([each.values[:, posed] for each in kept])
    notes = [
        f"The last {len(each) - end} steps of {each.source} are left out: the arm leaves the "
        "motion there, as if it was let go."
        for each, end in zip(busy, ends, strict=True)
        if end < len(each)
    ]
    spans = [slice(span.start, span.start + end) for span, end in zip(spans, ends, strict=True)]

    waits: list[Wait] = []
    held = np.zeros_like(moving)
    if isinstance(phase, Circle):
        kept = [each.at(np.arange(end)) for each, end in zip(kept, ends, strict=True)]
        kept = [replace(each, lead_in=lead_in(each.values[:, posed])) for each in kept]
    else:
        kept, waits = cut_waits(whole, spans, space, moving, rate)
        kept = _without_failed_attempts(kept, space, rate, notes)
        held = _moved_parameters(kept, space)
        for each in kept:
            each.values[:, held] = each.values[max(each.waits, default=0), held]
    return Motions(
        space=space,
        phase=phase,
        demonstrations=[_cut(*each, rate) for each in zip(demonstrations, spans, strict=True)],
        trajectories=without_stale_readings(kept, space),
        moving=moving,
        held=held,
        waits=waits,
        notes=tuple(notes),
    )


def choose_stride(motions: Motions, *, tolerance: float = 0.003) -> int:
    """Return how many of the data's steps the network takes at once.

    A spline through the network's steps gives the robot's. So the network needs 8 to 30 of them in
    the motion's time scale: as few as let that spline keep to the demonstrations, within their
    noise and a `tolerance` of their range.
    """
    smooth = motions.moving & ~motions.space.is_switch
    paths = [each.values[:, smooth] for each in motions.trajectories]
    scale, longest = motions.time_scale, max(paths, key=len)
    ranges = np.ptp(max(motions.trajectories, key=len).values, axis=0)
    for block in motions.space.blocks:
        ranges[block] = ranges[block].max()
    allowed = tolerance * ranges[smooth] + 3 * sensor_noise(paths)
    stride, least = min(int(scale / 8), len(longest) // 24), int(np.ceil(scale / 30))
    while stride > least:
        steps = np.arange(len(longest) - (len(longest) - 1) % stride)
        errors = CubicSpline(steps[::stride], longest[::stride])(steps) - longest[steps]
        if (np.quantile(np.abs(errors), 0.99, axis=0) <= allowed).all():
            break
        stride = max(least, int(0.8 * stride))
    return max(stride, 1)


def _moving(sequences: list[np.ndarray], space: TaskSpace) -> np.ndarray:
    shown = [
        Demonstration(source="", channels=space.names, values=values, kinds=space.coordinate_kinds)
        for values in sequences
    ]
    return np.isin(space.names, moving_channels(shown)) & ~space.is_sensed


def _before_fall(trajectory: Trajectory, posed: np.ndarray, rate: float, size: float) -> Trajectory:
    """A last quick movement that takes an object along is no fall."""
    end = before_fall(trajectory.values[:, posed], rate)
    is_work = np.any(np.ptp(trajectory.poses[end - 1 :, :, :3], axis=0) > size / 10)
    return trajectory if is_work else trajectory.at(np.arange(end))


def _tell_phase(trajectories: list[Trajectory], space: TaskSpace, moving: np.ndarray) -> Phase:
    """A motion that leaves an object elsewhere is done once. So is one that only follows one."""
    moves = [np.abs(x.poses[-1] - x.poses[0])[:, :3].max(initial=0) for x in trajectories]
    if np.median(moves) > hand_size(trajectories, space) / 10 and space.objects:
        return Line()
    for hand in space.hands if space.objects else ():
        paths = [in_space(each.values[len(each) // 3 :, hand.position]) for each in trajectories]
        for index in range(len(space.objects)):
            pairs = zip(paths, trajectories, strict=True)
            relative = [path - x.poses[len(x) // 3 :, index, :3] for path, x in pairs]
            if extent(relative) < extent(paths) / 2:
                return Line()
    sequences = [each.values[:, moving] for each in trajectories]
    if is_cyclic(sequences) and not is_counted(sequences, at_an_object=bool(space.objects)):
        return Circle()
    return Line()


def _without_failed_attempts(
    trajectories: list[Trajectory], space: TaskSpace, rate: float, notes: list[str]
) -> list[Trajectory]:
    """Where a gripper closes at the same thing again, more often than elsewhere, keep the last try.

    The approach to the first try is moved to where the last one was, and leads into it. A gripper
    that opens for under 0.1 s has let nothing go, and is held steady instead.
    """
    counts = [len(each.switchings(space)) for each in trajectories]
    fewest, size = min(filter(None, counts), default=0), hand_size(trajectories, space)
    mended = []
    for each in trajectories:
        while len(steps := each.switchings(space)) >= fewest + 2:
            if steady := _without_bounce(each, space, longest=0.1 * rate):
                each = steady
                continue
            skips = range((len(steps) - fewest) // 2 * 2, 0, -2)
            pairs = (pair for skip in skips for pair in zip(steps, steps[skip:], strict=False))
            again = next((x for x in pairs if _is_same_grasp(each, space, *x, size=size)), None)
            if again is None:
                break
            first, last = again
            each = each.at(np.arange(len(each)))
            for array in (each.values, each.poses, each.rows):
                array[:first] += array[last] - array[first]
            each = each.at(np.r_[:first, last : len(each)])
            notes.append(f"{each.source} shows a failed attempt, which is left out.")
        mended.append(each)
    return mended


def _without_bounce(
    trajectory: Trajectory, space: TaskSpace, *, longest: float
) -> Trajectory | None:
    """Return it without an opening of under `longest` steps, if it has one. It begins open."""
    steps = trajectory.switchings(space)
    for opens, closes in zip(steps[1::2], steps[2::2], strict=False):
        if closes - opens >= longest:
            continue
        values = trajectory.values.copy()
        values[opens:closes, space.is_switch] = values[opens - 1, space.is_switch]
        steady = replace(trajectory, values=values)
        if len(steady.switchings(space)) < len(steps):
            return steady
    return None


def _is_same_grasp(
    trajectory: Trajectory, space: TaskSpace, first: int, last: int, *, size: float
) -> bool:
    values = trajectory.values[[first, last]]
    if (
        np.ptp(values[:, space.is_switch], axis=0).max()
        > np.ptp(trajectory.values[:, space.is_switch]) / 2
    ):
        return False
    for hand in space.hands if space.objects else ():
        apart = space.distances(values[:, hand.position], trajectory.poses[[first, last]])
        if np.ptp(apart[:, apart[0].argmin()]) < 0.1 * size and apart[0].min() < size / 2:
            return True
    ranges = np.ptp(trajectory.values, axis=0)
    return not space.objects and bool((np.ptp(values, axis=0) <= ranges / 4).all())


def _moved_parameters(trajectories: list[Trajectory], space: TaskSpace) -> np.ndarray:
    """A wait's cue moves too, and so counts with the value that it has come to."""
    sequences = [each.values for each in trajectories]
    within = np.median([np.ptp(values, axis=0) for values in sequences], axis=0)
    is_large = within > np.ptp(np.concatenate(sequences), axis=0) / 4
    is_clear = np.median([x.std(axis=0) for x in sequences], 0) > ROUGH * sensor_noise(sequences)
    is_cue = any(each.waits for each in trajectories)
    return space.is_sensed & (is_large & is_clear | is_cue)


def _cut(demonstration: Demonstration, span: slice, rate: float) -> Demonstration:
    ends = {"start": span.start, "end": len(demonstration.values) - span.stop}
    lengths = [
        f"{steps / rate:.3g} s at the {end}"
        if demonstration.rate
        else f"{steps} steps at the {end}"
        for end, steps in ends.items()
        if steps
    ]
    notes = [f"Trimmed the idle {' and '.join(lengths)}."] if lengths else []
    return replace(demonstration.cut(span.start, span.stop), notes=(*demonstration.notes, *notes))
