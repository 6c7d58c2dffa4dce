"""A correction: the teacher guided the arm through one part of a motion, in another way.

It becomes an offset from the motion in the mean scene, over the phases that it covers. The frames
carry that offset to any scene, so it is relative to whatever the motion was relative to there.
"""

from dataclasses import replace

import numpy as np

from sctrnn_ros.data.motion import path_length
from sctrnn_ros.motion.motion import Motion
from sctrnn_ros.motion.phase import Line, interpolate
from sctrnn_ros.motion.trajectory import switch_changes
from sctrnn_ros.motion.warping import warp


def through(
    motion: Motion, values: np.ndarray, placed: np.ndarray, *, first: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the points of a one-shot motion that a piece stands for, and its values at each.

    Pauses in the piece do not count. It is matched mostly by the hand's level position, as it may
    well go over something that the motion went through. A teacher who took over too late first
    leads the arm back, so the piece counts from where it is farthest back. That part is returned
    third.

    Args:
        motion: The motion.
        values: Shape (T, L): the piece.
        placed: Shape (N, L): the motion in the piece's scene.
        first: The phase at which the teacher took over.
    """
    template, space = motion.template, motion.space
    weights = ~(space.is_sensed | space.is_switch) / (0.02 * template.sizes)
    for hand in space.hands:
        weights[hand.turn] /= 5
    # A gripper tells the way down from the way up: its other state is as far as half the size.
    ranges = np.ptp(placed, axis=0)
    is_used = space.is_switch & (ranges > 6 * template.spread.mean(axis=0) + 1e-9)
    gripping = 25 / np.where(is_used, ranges, np.inf)
    apart = np.linalg.norm((values[:, None] - placed) * (weights + gripping), axis=-1)

    begin = min(round(first * (len(placed) - 1)), len(placed) - 2)
    end = begin + 1 + _first_minimum(apart[-1, begin + 1 :])
    changes = gripper_changes(motion)
    earliest = changes[changes <= begin].max(initial=0)
    passed = end - np.array([_first_minimum(each[earliest : end + 1][::-1]) for each in apart])
    begin = min(begin, passed[0], end - 1)  # The arm lags its commands.
    if passed.min() < begin - 1:
        begin, values = passed.min(), values[min(passed.argmin(), len(values) - 2) :]
    points = np.arange(begin, end + 1)

    for hand in space.hands:
        weights[hand.position[2:]] /= 5
    way = path_length(values * weights) + 1e-6 * np.arange(len(values))
    even = interpolate(way, values, np.linspace(0, way[-1], 4 * len(points)))
    mean = Line().lookup(placed[points], np.linspace(0, 1, len(even)))
    (phases,) = warp(replace(template, weights=np.append(weights, 0 * weights)), [even], mean[None])
    return points, Line().mean(even, phases, len(points)), values


def bent(
    motion: Motion,
    points: np.ndarray,
    wanted: np.ndarray,
    *,
    mean: np.ndarray,
    start: np.ndarray,
    scene: np.ndarray,
    reach: float = 0.2,
) -> Motion:
    """Return a one-shot motion that has some values at some of its points, and is else the same.

    An end of the piece that is within the teacher's scatter of the motion is taken to be on it, and
    nothing changes beyond that end. From one that is clearly off, the offset fades. If a goal is
    near then, a contact or a change of a gripper, the offset across the way is meant for that goal,
    and fades only after it.

    Args:
        motion: The motion.
        points: Consecutive ones.
        wanted: Shape (points, L).
        mean: Shape (N, L): the motion in the mean scene, at this place.
        start: The values that the run began with.
        scene: Shape (O, 6): the objects' poses.
        reach: The way over which an offset fades, as a share of the motion's size.
    """
    frames, first, last = motion.frames, points[0], points[-1]
    change = _change(motion, points, wanted - mean[points], start, scene)
    way = _way(motion, frames.path)
    goals = np.interp(np.append(frames.contacts, [0, 1]), motion.template.grid, way)
    goals = np.append(goals, way[gripper_changes(motion)])
    behind = np.min(way[first] - goals[goals <= way[first]], initial=reach / 2) + 1e-9
    goal = np.max(goals[goals < way[last] + 1.5 * reach], initial=way[last])

    # Along the piece itself, from its beginning: each point, and each goal that it passes.
    own = _way(motion, wanted)
    inside = np.interp(goals[(way[first] < goals) & (goals < way[last])], way[points], own)
    length = min(reach / 2, own[-1])
    is_at_goal = np.abs(goals - way[last]).min() < reach / 10
    if not _is_off(motion, first, change[0]):
        span = np.min(inside, initial=length) + 1e-9
        change -= np.outer(_fade(own / span), change[0])
    if not (is_at_goal or _is_off(motion, last, change[-1])):
        span = np.min(own[-1] - inside, initial=length) + 1e-9
        change -= np.outer(_fade((own[-1] - own) / span), change[-1])

    # An arm that is given back too high has not been told to grasp too high.
    course = frames.path[max(last, way.searchsorted(goal))] - frames.path[last]
    course *= np.isin(np.arange(len(course)), _columns(motion)) * (goal - way[last] > reach / 10)
    along = course * (course @ change[-1]) / (course @ course + 1e-18)
    sizes = motion.template.sizes
    if np.linalg.norm(along / sizes) > np.linalg.norm((change[-1] - along) / sizes):
        along = change[-1]  # Nor was it aimed from up there.
    offsets = np.zeros_like(frames.offset)
    offsets[:first] = np.outer(_fade((way[first] - way[:first]) / behind), change[0])
    offsets[last:] = np.outer(_fade((way[last:] - goal) / reach), change[-1] - along)
    offsets[last:] += np.outer(_fade((way[last:] - way[last]) / (goal - way[last] + 1e-9)), along)
    offsets[points] = change
    return replace(motion, frames=replace(frames, offset=frames.offset + offsets))


def gripper_changes(motion: Motion) -> np.ndarray:
    """Return the points at which a gripper has just closed or opened."""
    states = motion.frames.path[:, motion.space.is_switch]
    return np.flatnonzero(switch_changes(states).any(axis=1)) + 1


def _first_minimum(distances: np.ndarray, *, slack: float = 0.15) -> int:
    """Return the first place that is about as near as any, such as the beginning of a rest."""
    is_near = distances <= np.hypot(1.2 * distances.min(), slack)
    stops_falling = np.diff(distances, append=np.inf) > -slack / 5
    return int(np.argmax(is_near & stops_falling))


def _change(
    motion: Motion, points: np.ndarray, shifts: np.ndarray, start: np.ndarray, scene: np.ndarray
) -> np.ndarray:
    """Return the further offset that gives these shifts. A frame may turn it: Newton's method."""
    frames, phases = motion.frames, motion.template.grid[points]
    is_free = ~(motion.space.is_sensed | motion.space.is_switch)

    def shifted(change: np.ndarray) -> np.ndarray:
        offset = frames.offset.copy()
        offset[points] += change
        return replace(motion, frames=replace(frames, offset=offset)).shift(phases, start, scene)

    change = np.zeros_like(shifts)
    for _ in range(3):
        now = shifted(change)
        slopes = [(shifted(change + 1e-6 * axis) - now) / 1e-6 for axis in np.eye(len(is_free))]
        step = np.linalg.pinv(np.stack(slopes, -1)) @ (shifts - now)[..., None]
        change += is_free * step[..., 0]
    return change


def _columns(motion: Motion) -> np.ndarray:
    """Return the coordinates of the hands' positions, or else those of the joints."""
    return np.concatenate([hand.position for hand in motion.space.hands] or motion.space.blocks)


def _way(motion: Motion, values: np.ndarray) -> np.ndarray:
    """Return how far those coordinates have come at each step, in sizes of the motion."""
    return path_length((values / motion.template.sizes)[:, _columns(motion)])


def _is_off(motion: Motion, point: int, change: np.ndarray) -> bool:
    """Tell whether a position, an orientation or a joint is beyond three standard deviations."""
    spread, sizes = motion.template.spread[point], motion.template.sizes
    for block in motion.space.blocks:
        usual = 3 * np.linalg.norm(spread[block]) + 0.01 * np.linalg.norm(sizes[block])
        if np.linalg.norm(change[block]) > usual:
            return True
    return False


def _fade(shares: np.ndarray) -> np.ndarray:
    """Return 1 up to 0, and 0 from 1 on, with no corner between."""
    return (1 + np.cos(np.pi * shares.clip(0, 1))) / 2
