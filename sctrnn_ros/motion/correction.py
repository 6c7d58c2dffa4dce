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
        weights[hand.turn + hand.position[2:]] /= 5
    begin = min(round(first * (len(placed) - 1)), len(placed) - 2)

    # Of the points that are about as near to its end as any, such as those of a rest, the first.
    apart = np.linalg.norm((placed[begin + 1 :] - values[-1]) * weights, axis=1)
    end = begin + 1 + int(np.argmax(apart <= np.hypot(apart.min(), 0.15)))

    changes = np.flatnonzero(switch_changes(placed[:, space.is_switch])) + 1
    candidates = np.arange(changes[changes <= begin].max(initial=0), end + 1)
    apart = np.linalg.norm((values[:, None] - placed[candidates]) * weights, axis=-1)
    passed = candidates[apart.argmin(axis=1)]
    if passed.min() < min(begin, passed[0]) - 1:
        begin, values = passed.min(), values[min(passed.argmin(), len(values) - 2) :]
    points = np.arange(begin, end + 1)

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
    nothing changes beyond that end. From one that is clearly off, the offset fades. If a contact
    is near then, the offset is meant for that contact, and fades only after it.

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
    way = _way(motion)
    goals = np.interp(np.append(frames.contacts, [0, 1]), motion.template.grid, way)
    behind = np.min(way[first] - goals[goals <= way[first]], initial=reach / 2) + 1e-9
    ahead = np.min(goals[goals >= way[last]] - way[last], initial=np.inf)
    inside = goals[(way[first] < goals) & (goals < way[last])]
    length = min(reach, way[last] - way[first]) + 1e-9

    is_at_goal = np.abs(goals - way[last]).min() < reach / 10
    if not _is_off(motion, first, change[0]):
        span = np.min(inside - way[first], initial=length)
        change -= np.outer(_fade((way[points] - way[first]) / span), change[0])
    if not (is_at_goal or _is_off(motion, last, change[-1])):
        span = np.min(way[last] - inside, initial=length)
        change -= np.outer(_fade((way[last] - way[points]) / span), change[-1])

    onward = way[last:] - way[last] - (ahead if ahead < 1.5 * reach else 0)
    offsets = np.zeros_like(frames.offset)
    offsets[:first] = np.outer(_fade((way[first] - way[:first]) / behind), change[0])
    offsets[last:] = np.outer(_fade(onward / reach), change[-1])
    offsets[points] = change
    return replace(motion, frames=replace(frames, offset=frames.offset + offsets))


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


def _way(motion: Motion) -> np.ndarray:
    """Return how far the hands, or else the joints, have come at each point, in motion sizes."""
    space = motion.space
    columns = [x for hand in space.hands for x in hand.position] or np.concatenate(space.blocks)
    return path_length((motion.frames.path / motion.template.sizes)[:, columns])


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
