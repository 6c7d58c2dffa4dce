"""Finding where a teacher let the arm go before they stopped the recording.

The poses of a demonstration have the shape (steps, channels). A result is how many steps to keep.
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from sctrnn_ros.data.motion import extent, path_length


def before_fall(
    poses: np.ndarray, rate: float, *, faster: float = 1.6, longest: float = 2.0
) -> int:
    """Cut a last movement that is brief, the fastest, and not shaped as a hand shapes one.

    A hand speeds up and slows down evenly, also in a strike. A fall speeds up until it hits a stop
    or, if it is damped or the rate is low, starts at full speed.

    Args:
        poses: Shape (steps, channels).
        rate: Steps a second.
        faster: A fall is at least so many times as fast as anything that was done before it.
        longest: The most seconds that a fall lasts.
    """
    scaled = _by_range(poses)
    blur = 0.02  # Seconds over which speeds are smoothed, so that an encoder's steps do not show.
    speeds = gaussian_filter1d(np.diff(path_length(scaled)), blur * rate, mode="nearest")
    peak = int(speeds.argmax())
    still = 0.1 * speeds[peak]
    first = 1 + np.flatnonzero(np.diff(speeds[: peak + 1], prepend=np.inf) <= 0)[-1]
    last = peak + int(np.argmax(np.append(speeds[peak:], 0) < still))
    if not last / 2 < first <= peak or last - first > longest * rate or not still:
        return len(poses)
    fall = speeds[first:last][speeds[first:last] >= still]
    ends_there = np.linalg.norm(scaled[last:] - scaled[-1], axis=1).max() < fall.sum() / 4
    added = fall - speeds[first - 1]  # A hand may begin one movement while another goes on.
    added = added[added >= 0.1 * added.max()]
    halfway = np.interp(added.sum() / 2, np.cumsum([0, *added]), np.linspace(0, 1, len(added) + 1))
    is_even = 0.33 < halfway < 0.6  # The share of its time in which a hand covers half its way.
    abrupt = not is_even or added[0] > added.max() / 2
    fell = abrupt and ends_there and speeds[peak] > faster * speeds[:first].max()
    return int(first) if fell else len(poses)


def before_leaving(sequences: Sequence[np.ndarray]) -> list[int]:
    """Cut the end of each cyclic motion that leaves the cycle for good, at whatever speed.

    It must end far from its own path, and well outside the range that any sequence had before.
    """
    pooled = np.vstack([_earlier(poses) for poses in sequences])
    middle, width = (pooled.min(axis=0) + pooled.max(axis=0)) / 2, np.ptp(pooled, axis=0)
    kept = []
    for poses in sequences:
        scaled = _by_range(poses)
        earlier = _earlier(scaled)
        between = np.linspace(earlier[:-1], earlier[1:], 4).reshape(-1, poses.shape[1])
        apart, size = KDTree(np.vstack([earlier, between])).query(scaled)[0], extent([earlier])
        leaves = apart[-1] > size and (np.abs(poses[-1] - middle) > width).any()
        kept.append(1 + int(np.flatnonzero(apart <= size / 4)[-1]) if leaves else len(poses))
    return kept


def _earlier(poses: np.ndarray) -> np.ndarray:
    return poses[: 2 * len(poses) // 3 + 1]


def _by_range(poses: np.ndarray) -> np.ndarray:
    ranges = np.ptp(poses, axis=0)
    return (poses - poses[0]) / np.where(ranges > 0, ranges, 1)
