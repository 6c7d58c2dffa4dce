"""A correction: the teacher guided the arm through one part of a motion, in another way.

It becomes an offset from the motion in the mean scene, over the phases that it covers. The frames
carry that offset to any scene, so it is relative to whatever the motion was relative to there.
"""

from dataclasses import replace

import numpy as np

from sctrnn_ros.data.motion import path_length
from sctrnn_ros.motion.motion import Motion
from sctrnn_ros.motion.phase import Line, interpolate
from sctrnn_ros.motion.warping import warp


def through(
    motion: Motion, values: np.ndarray, placed: np.ndarray, *, first: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the points of a one-shot motion that a piece stands for, and its values at each.

    Pauses in the piece do not count. It is matched mostly by the hand's level position, as it may
    well go over something that the motion went through.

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
    apart = np.linalg.norm(
        (placed[begin + 1 :] - values[-1]) / template.sizes * (weights > 0), axis=1
    )
    points = np.arange(begin, begin + 2 + int(np.argmax(apart <= np.hypot(apart.min(), 0.003))))

    way = path_length(values * weights) + 1e-6 * np.arange(len(values))
    even = interpolate(way, values, np.linspace(0, way[-1], 4 * len(points)))
    mean = Line().lookup(placed[points], np.linspace(0, 1, len(even)))
    (phases,) = warp(replace(template, weights=np.append(weights, 0 * weights)), [even], mean[None])
    return points, Line().mean(even, phases, len(points))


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

    The offset fades on either side, before the nearest contact. But one that ends clearly off the
    motion, with a contact near, is meant for that contact, and fades only after it.

    Args:
        motion: The motion.
        points: Consecutive ones.
        wanted: Shape (points, L).
        mean: Shape (N, L): the motion in the mean scene, at this place.
        start: The values that the run began with.
        scene: Shape (O, 6): the objects' poses.
        reach: The way over which an offset fades, as a share of the motion's size.
    """
    space, frames, template, grid = (
        motion.space,
        motion.frames,
        motion.template,
        motion.template.grid,
    )
    free = ~(space.is_sensed | space.is_switch)

    def placed(change: np.ndarray) -> np.ndarray:
        offset = frames.offset.copy()
        offset[points] += change
        changed = replace(motion, frames=replace(frames, offset=offset))
        return mean[points] + changed.shift(grid[points], start, scene)

    change = np.zeros_like(wanted)
    for _ in range(3):  # Newton's method, as a frame may turn the offset.
        now = placed(change)
        slopes = [(placed(change + 1e-6 * axis) - now) / 1e-6 for axis in np.eye(len(free))]
        change += free * (np.linalg.pinv(np.stack(slopes, -1)) @ (wanted - now)[..., None])[..., 0]

    columns = [x for hand in space.hands for x in hand.position] or np.flatnonzero(free)
    way = path_length((frames.path / template.sizes)[:, columns])
    goals = np.interp(np.append(frames.contacts, [0, 1]), grid, way)
    usual = 3 * np.linalg.norm((template.spread / template.sizes)[points[-1], columns]) + 0.01
    is_meant = np.linalg.norm((change[-1] / template.sizes)[columns]) > usual
    before, after = way[points[0]] - way[: points[0]], way[points[-1] :] - way[points[-1]]
    behind = np.min(way[points[0]] - goals[goals <= way[points[0]]], initial=reach)
    ahead = np.min(goals[goals >= way[points[-1]]] - way[points[-1]], initial=np.inf)
    if is_meant:
        onward = (after - ahead if ahead < 1.5 * reach else after) / reach
    else:
        onward = after / min(ahead + 1e-9, reach)
    offsets = np.zeros_like(frames.offset)
    offsets[: points[0]] = np.outer(_fade(before / min(behind + 1e-9, reach / 2)), change[0])
    offsets[points[-1] :] = np.outer(_fade(onward), change[-1])
    offsets[points] = change
    return replace(motion, frames=replace(frames, offset=frames.offset + offsets))


def _fade(shares: np.ndarray) -> np.ndarray:
    """Return 1 up to 0, and 0 from 1 on, with no corner between."""
    return (1 + np.cos(np.pi * shares.clip(0, 1))) / 2
