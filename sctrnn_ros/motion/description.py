"""From an alignment to the `Motion` that a model keeps: its speeds, waits and outcomes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from sctrnn_ros.data.motion import path_length
from sctrnn_ros.data.stillness import white_noise
from sctrnn_ros.motion.alignment import Alignment
from sctrnn_ros.motion.frames import NEVER
from sctrnn_ros.motion.motion import Motion
from sctrnn_ros.motion.outcomes import Change, Displacement, offset_from, place_in
from sctrnn_ros.motion.phase import Circle
from sctrnn_ros.motion.trajectory import Trajectory, rests


def describe(alignment: Alignment) -> Motion:
    """Return what the aligned demonstrations show."""
    motions, template = alignment.motions, alignment.template
    pairs = list(zip(motions.trajectories, alignment.phases, strict=True))
    postures = [
        template.phase.mean(each.rows[each.lead_in :], own[each.lead_in :], len(template.spread))
        for each, own in pairs
    ]
    waited = [own[list(each.waits)] for each, own in pairs if each.waits]
    phases = np.median(waited, axis=0) if waited else ()
    waits = [replace(x, phase=float(at)) for x, at in zip(motions.waits, phases, strict=False)]
    moved = (alignment.contacts.hands >= 0) & (alignment.frames.contacts < NEVER)
    return Motion(
        space=motions.space,
        template=template,
        frames=alignment.frames,
        stride=motions.stride,
        posture=np.mean(postures, axis=0),
        speeds=_top_speeds(alignment),
        held=motions.held,
        waits=tuple(sorted(waits, key=lambda wait: wait.phase)),
        displacements=tuple(_displacement(alignment, int(x)) for x in np.flatnonzero(moved)),
        changes=tuple(_changes(alignment)),
    )


def variation(alignment: Alignment, *, reach: float = 0.6) -> np.ndarray:
    """Return the share of the teacher's scatter that a robot is to repeat, at each phase.

    At a goal that scatter is the teacher's error, and no freedom. So the share is 0 at the end of a
    one-shot motion, and where the hand touches or releases an object. It grows with the square of
    the way from there, up to a `reach` of the motion's size.
    """
    space, template, frames = alignment.motions.space, alignment.template, alignment.frames
    if isinstance(template.phase, Circle):
        return np.ones(2)
    shares = np.sin(np.interp(template.grid, (0.7, 1), (np.pi / 2, 0))) ** 2
    for hand in space.hands if space.objects else ():
        way = path_length(frames.path[:, hand.position]) / (reach * alignment.contacts.size)
        for goal in np.interp(np.append(frames.contacts, 1), template.grid, way):
            shares = np.minimum(shares, np.square(way - goal))
    return shares


def _top_speeds(alignment: Alignment) -> np.ndarray:
    """What the teacher hardly moved may still cover its size in a fifth of the motion's time.

    A task parameter gets the step from which a change of it is a surprise.
    """
    motions, template = alignment.motions, alignment.template
    steps = np.concatenate([np.diff(each.values, axis=0) for each in motions.trajectories])
    taught = np.diff(alignment.frames.path, axis=0) * len(template.spread) / template.steps
    speeds = 5 * template.sizes / template.steps
    for block in motions.space.blocks:
        shown = np.quantile(np.linalg.norm(steps[:, block], axis=1), 0.99)
        least = speeds[block].max() if shown < speeds[block].max() / 2 else 0
        speeds[block] = max(shown, 1.02 * np.linalg.norm(taught[:, block], axis=1).max(), least)
    speeds /= motions.stride
    shown = [motions.space.encode_path(each.values) for each in motions.demonstrations]
    sensed = motions.space.is_sensed
    jumps = np.max([np.abs(np.diff(x[:, sensed], axis=0)).max(axis=0, initial=0) for x in shown], 0)
    speeds[sensed] = 1.5 * jumps + 0.1 * np.ptp(np.concatenate(shown)[:, sensed], axis=0)
    return speeds + np.finfo(float).tiny ** 0.25


def _displacement(alignment: Alignment, index: int) -> Displacement:
    """A tolerance allows for the teacher's scatter, the marker's noise, and a camera's delay."""
    motions, contacts, template = alignment.motions, alignment.contacts, alignment.template
    hand, grid, frames = motions.space.hands[contacts.hands[index]], template.grid, alignment.frames
    noise = float(np.linalg.norm(contacts.noise[index, :3]))
    offsets, lasts, travels, scenes = [], [], [], []
    for number, (each, own) in enumerate(zip(motions.trajectories, alignment.phases, strict=True)):
        first, positions = contacts.steps[number, index], each.poses[:, index, :3]
        left = _release(each, alignment, index, first, tolerance=0.02 * contacts.size + 4 * noise)
        known = each.seen[:, index] & (np.arange(len(each)) > first)
        known[first] = True
        shown = offset_from(hand, each.values[np.arange(len(each)).clip(max=left)], positions)
        offsets.append([np.interp(grid, own[known], axis) for axis in shown[known].T])
        lasts.append(own[left])
        travels.append(np.linalg.norm(positions[first:] - positions[first], axis=1).max())
        scenes.append(each.poses[contacts.steps[number], np.arange(len(contacts.hands))])

    first, last = float(frames.contacts[index]), float(np.median(lasts))
    path = frames.path[:, hand.position]
    speeds = np.linalg.norm(np.gradient(path, axis=0), axis=1) * len(grid) / template.steps
    tolerance = 3 * _scatter(np.array(offsets)) + 0.1 * motions.rate * speeds
    tolerance = maximum_filter1d(tolerance, 1 + len(grid) // 20, mode="nearest")

    frame = int(template.phase.lookup(frames.weights, last)[hand.position].sum(axis=0).argmax())
    ends = np.array([each.poses[-1, index, :3] for each in motions.trajectories])
    ends = place_in(frame, np.array(scenes), ends)
    is_seen = [
        x.seen[own.searchsorted(last) :, index].any()
        for x, own in zip(motions.trajectories, alignment.phases, strict=True)
    ]
    ends = ends[is_seen] if any(is_seen) else ends
    doubt = 0.04 * contacts.size / np.sqrt(len(ends))  # A few ends understate their scatter.
    allowed = np.linalg.norm([4 * noise, 3 * _scatter(ends), doubt])
    apart = np.linalg.norm(path - template.phase.lookup(path, first), axis=1)
    is_clear = (apart >= min(contacts.size / 4, apart[grid <= first].max())) & (grid <= first)
    return Displacement(
        object=index,
        hand=int(contacts.hands[index]),
        first=first,
        last=last,
        retry=float(grid[is_clear][-1]),
        is_grasped=bool(contacts.is_grasped[index]),
        offsets=np.mean(offsets, axis=0).T,
        tolerance=tolerance + 4 * noise + 0.06 * contacts.size,
        frame=frame,
        end=ends.mean(axis=0),
        end_scatter=float(_scatter(ends)),
        end_tolerance=float(min(allowed, 4 * noise + np.median(travels) / 2)),
    )


def _scatter(positions: np.ndarray) -> np.ndarray:
    """Return the root mean square distance of positions, (S, 3, ...), from their true mean."""
    count = len(positions)
    return np.sqrt(positions.var(axis=0).sum(axis=0) * count / max(count - 1, 1))


def _release(
    trajectory: Trajectory, alignment: Alignment, index: int, first: int, *, tolerance: float
) -> int:
    """Return the step at which the gripper lets an object go, or else at which it comes to rest."""
    _, end = rests(trajectory.poses[::-1, index, :3], tolerance)[0]
    rest = len(trajectory) - end
    switchings = trajectory.switchings(alignment.motions.space)
    later = switchings[switchings > first + alignment.motions.rate / 2]
    if alignment.contacts.is_grasped[index]:
        return int(later[np.abs(later - rest).argmin()]) if len(later) else len(trajectory) - 1
    return rest


def _changes(alignment: Alignment) -> Iterator[Change]:
    """Yield the task parameters that end far from where they began, alike in all demonstrations."""
    motions = alignment.motions
    for name in (
        x for x in motions.space.channels if x in np.array(motions.space.names)[motions.held]
    ):
        column = motions.space.channels.index(name)
        readings = [x.rows[max(x.waits, default=0) :, column] for x in motions.trajectories]
        firsts, lasts = np.array([(each[0], each[-1]) for each in readings]).T
        is_relative = bool(np.std(lasts - firsts) < np.std(lasts))
        ends, least = lasts - firsts * is_relative, np.abs(lasts - firsts).min()
        noise = white_noise([each[:, None] for each in readings], robust=True)[0]
        tolerance = 3 * np.std(ends) + 4 * noise + 0.15 * least
        if tolerance < least / 2:
            value = float(np.mean(ends))
            yield Change(channel=name, is_relative=is_relative, value=value, tolerance=tolerance)
