"""When the hand takes hold of each object. Until then an object is free, and is followed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sctrnn_ros.data.stillness import white_noise
from sctrnn_ros.motion.task_space import TaskSpace
from sctrnn_ros.motion.tracking import EXACT, is_noisy, track
from sctrnn_ros.motion.trajectory import Trajectory, hand_size, rests


class Contacts(NamedTuple):
    """What S demonstrations show of O objects.

    Attributes:
        steps: Shape (S, O): from when each object is no longer a target. Never is the last step.
        hands: Shape (O,): the hand that moves it, or -1 if none does.
        is_grasped: Shape (O,): whether a gripper closes or opens at it before it moves.
        noise: Shape (O, 6): the standard deviation of its readings.
        size: The motion's. See `hand_size`.
    """

    steps: np.ndarray
    hands: np.ndarray
    is_grasped: np.ndarray
    noise: np.ndarray
    size: float


def reading_noise(trajectories: Sequence[Trajectory], size: float) -> np.ndarray:
    """Return the standard deviation of each object's readings, shape (O, 6)."""
    noise = np.zeros(trajectories[0].poses.shape[1:])
    for index in range(len(noise)):
        readings = []
        for each in trajectories:
            poses = each.poses[each.seen[:, index], index]
            new = poses[np.diff(poses, axis=0, prepend=np.inf).any(axis=1)]
            readings.append(new if len(new) > len(poses) / 8 else poses)
        noise[index] = white_noise(readings, robust=True)
    return np.maximum(noise, EXACT * np.repeat([size, 1.0], 3))


def without_stale_readings(
    trajectories: Sequence[Trajectory], space: TaskSpace
) -> list[Trajectory]:
    """Mark as unseen where a recording only repeats a noisy marker's last reading."""
    size = hand_size(trajectories, space)
    noisy = is_noisy(reading_noise(trajectories, size), size)
    marked = []
    for each in trajectories:
        is_new = np.diff(each.poses, axis=0, prepend=np.inf).any(axis=2)
        marked.append(replace(each, seen=each.seen & (is_new | ~noisy)))
    return marked


def find_contacts(trajectories: Sequence[Trajectory], space: TaskSpace, rate: float) -> Contacts:
    """Return each object's contact, if most demonstrations show one.

    Either a gripper changes with that object the nearest free one, or the object leaves its rest as
    the hand comes to it. One that only moves by itself stays free.
    """
    size = hand_size(trajectories, space)
    noise = reading_noise(trajectories, size)
    shape = (len(trajectories), len(space.objects))
    ends = np.array([[len(each) - 1] for each in trajectories])
    pushes, moved, grasps = (np.full(shape, ends) for _ in range(3))
    for number, each in enumerate(trajectories if space.objects else ()):
        for index in range(len(space.objects)):
            tolerance = 0.02 * size + 4 * np.linalg.norm(noise[index, :3])
            poses, _ = track(each.poses[:, index], each.seen[:, index], noise[index], rate)
            push = _first_push(each, space, index, poses[:, :3], tolerance, rate)
            pushes[number, index], moved[number, index] = push
        for step in each.switchings(space):
            apart = _distances(each, space, step).min(axis=0)
            apart[np.minimum(moved[number], grasps[number]) < step - rate / 2] = np.inf
            if apart.min() < size / 2:
                grasps[number, apart.argmin()] = min(step, grasps[number, apart.argmin()])

    # A gripper may close on the way to an object, which is then free until it is last seen at rest.
    later = np.maximum(pushes, grasps)
    steps = np.where(later < ends, later, np.minimum(pushes, grasps))
    steps = np.where((steps < ends).mean(axis=0) > 0.5, steps, ends)
    hands = np.full(len(space.objects), -1)
    for index in np.flatnonzero((steps < ends).any(axis=0)).tolist():
        pairs = list(zip(trajectories, steps[:, index], strict=True))
        travels = [np.linalg.norm(np.ptp(x.poses[t:, index, :3], axis=0)) for x, t in pairs]
        if np.median(travels) > 0.04 * size + 8 * np.linalg.norm(noise[index, :3]):
            hands[index] = np.sum([_distances(x, space, t)[:, index] for x, t in pairs], 0).argmin()
    ways = [
        [_hand_way(x, space, a, b) for a, b in zip(own, at, strict=True)]
        for x, own, at in zip(trajectories, grasps, steps, strict=True)
    ]
    is_grasped = ((grasps < ends) & np.less(ways, size / 4)).mean(axis=0) > 0.5
    return Contacts(steps, hands, is_grasped, noise, size)


def _hand_way(trajectory: Trajectory, space: TaskSpace, first: int, last: int) -> float:
    way = trajectory.values[last] - trajectory.values[first]
    return max(float(np.linalg.norm(way[hand.position])) for hand in space.hands)


def _distances(trajectory: Trajectory, space: TaskSpace, step: int) -> np.ndarray:
    """Return the distance from each hand to each object, shape (hands, O)."""
    values, poses = trajectory.values[step], trajectory.poses[step]
    return np.array([space.distances(values[x.position], poses) for x in space.hands])


def _first_push(
    trajectory: Trajectory,
    space: TaskSpace,
    index: int,
    positions: np.ndarray,
    tolerance: float,
    rate: float,
) -> tuple[int, int]:
    """Find a rest of an object during which a hand came a long way.

    Returns:
        The last step at which it is seen there, and the first at which it is seen elsewhere.
    """
    hands = trajectory.values[:, [column for hand in space.hands for column in hand.position]]
    switchings = trajectory.switchings(space)
    for first, end in rests(positions, tolerance)[:-1]:
        came = np.linalg.norm(hands[first:end] - hands[first], axis=1).max() > 6 * tolerance
        away = np.linalg.norm(positions[first:end] - positions[first], axis=1)
        is_at_rest = (away <= tolerance / 2) & trajectory.seen[first:end, index]
        onset = first + int(np.flatnonzero(is_at_rest).max(initial=0))
        before = max(first, onset - round(rate / 4))
        is_acting = np.linalg.norm(hands[min(onset + 1, end)] - hands[before]) > tolerance / 3
        has_rested = away[2 * len(away) // 3] <= tolerance / 2.5  # A slow belt has not.
        if came and has_rested and (is_acting or np.any(switchings <= end)):
            return max(onset - 1, 0), end
    return len(trajectory) - 1, len(trajectory) - 1
