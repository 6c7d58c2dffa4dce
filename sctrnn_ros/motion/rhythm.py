"""Whether a motion repeats until it is stopped, and where it enters and leaves its cycle.

A sequence has the shape (steps, channels), and every channel moves.
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from sctrnn_ros.data.motion import activity, distances, extent, path_length, time_scale
from sctrnn_ros.motion.cycles import guess_phases


def is_cyclic(sequences: Sequence[np.ndarray]) -> bool:
    """Tell whether most of the data is in sequences whose last third retraces their own path.

    Thirds are measured along the path, so pauses and pace do not count. Direction does, so the way
    home does not retrace the way out.
    """
    weights = activity(sequences) / np.concatenate(sequences).std(axis=0)
    blur = time_scale(sequences) / 4
    paths = [gaussian_filter1d(rows, blur, axis=0, mode="nearest") for rows in sequences]
    repeats = [_retraces(path * weights) and not _advances(path) for path in paths]
    return bool(np.average(repeats, weights=list(map(len, paths))) > 0.5)


def is_counted(sequences: Sequence[np.ndarray], *, at_an_object: bool) -> bool:
    """Tell whether a rhythm is only part of a one-shot motion, as stirring eight times is.

    Every sequence then comes to the rhythm from far away, and leaves it again. Unless the rhythm
    is at an object, they must also agree on its count: a wave, too, begins and ends elsewhere.
    """
    loops = []
    for rows in sequences:
        apart, size, _ = _from_the_cycle(rows)
        if min(apart[0], apart[-1]) < 1.5 * size or not size:
            return False
        near = np.flatnonzero(apart < size / 2)
        loops.append(rows[near[0] : near[-1] + 1])
    if at_an_object or len(loops) == 1:
        return at_an_object
    return bool(np.ptp([np.ptp(each) for each in guess_phases(loops)]) < 0.9)


def lead_in(rows: np.ndarray) -> int:
    """Return the steps before a cyclic sequence is as near its cycle as it later stays."""
    apart, size, usual = _from_the_cycle(rows)
    is_near = apart[: len(rows) // 3 + 1] <= max(0.05 * size, 1.5 * usual)
    return int(is_near.argmax())


def _from_the_cycle(rows: np.ndarray) -> tuple[np.ndarray, float, float]:
    """Return each row's distance from the middle third, its extent, and how near the rest keeps."""
    ranges = np.ptp(rows, axis=0)
    scaled = rows / np.where(ranges > 0, ranges, 1)
    middle = scaled[len(rows) // 3 : 2 * len(rows) // 3 + 1]
    between = np.linspace(middle, np.vstack([middle[1:], middle[-1:]]), 4, endpoint=False)
    apart = KDTree(between.reshape(-1, rows.shape[1])).query(scaled)[0]
    return apart, extent([middle]), float(np.quantile(apart[2 * len(rows) // 3 :], 0.9))


def _advances(rows: np.ndarray, share: float = 0.025) -> bool:
    """Tell whether a channel leaves its first third's values far behind, as in a zigzag.

    Far is a `share` of the busiest channel's way to and fro. Less is mere drift.
    """
    first, _, last = np.array_split(rows, 3)
    if not len(last):
        return False
    gaps = np.maximum(last.min(axis=0) - first.max(axis=0), first.min(axis=0) - last.max(axis=0))
    return bool(gaps.max() > share * np.abs(np.diff(rows, axis=0)).sum(axis=0).max())


def _retraces(rows: np.ndarray) -> bool:
    """Compare each point, with the two points one and two extents before it, to earlier ones.

    A circle is 6 extents long. The longer a path, the less likely that it is one motion, and so the
    less near it needs to come.
    """
    travelled = path_length(rows)
    if not travelled[-1]:
        return False
    along = np.linspace(0, travelled[-1], max(100, 2 * len(rows)))

    def behind(distance: float) -> np.ndarray:
        return np.column_stack([np.interp(along - distance, travelled, each) for each in rows.T])

    size, split = extent([behind(0)]), 2 * travelled[-1] / 3
    points = np.hstack([behind(lag * size) for lag in range(3)]) / (size * np.sqrt(3))
    apart = distances(points[along > split], points[along <= max(0, split - size)])
    near = np.interp(travelled[-1] / size, (20, 40), (0.75, 1.2))
    return bool(np.quantile(apart, 0.7) < near)
